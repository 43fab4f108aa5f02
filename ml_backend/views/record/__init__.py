"""The record view: one task for each record. It also serves users' own label configs."""

from collections.abc import Mapping, Sequence

from e2l.model import Model
from e2l.records import Record, Role
from e2l.results import Entity
from ml_backend.studio import label_config
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.studio.params import Params
from ml_backend.views import display, screens
from ml_backend.views.answers import read_annotations
from ml_backend.views.held import PUSHED, Held, holding, id_of
from ml_backend.views.inference import infer
from ml_backend.views.layout import Layout
from ml_backend.views.reading import Reading
from ml_backend.views.record import suggesting
from ml_backend.views.record.changes import Changes
from ml_backend.views.record.task import RecordTask
from ml_backend.views.review import Ledger

NAME = "record"
WHOLE_CLUSTERS = False
_TOLD = ("headline", "confirmed", "alternatives", "terms", "findings", "mates", "split")
CONTROLS = {
    **dict.fromkeys([*_TOLD, *(f"candidate{n}" for n in screens.SLOTS)], "textarea"),
    **dict.fromkeys(("pick", "flags", "whole"), "choices"),
    **dict.fromkeys((f"same{n}" for n in screens.SLOTS), "choices"),
}


def config() -> str:
    return label_config.shipped()


def fit(tags: Sequence[ConfigTag], params: Params, columns: Sequence[str] | None) -> Layout:
    """Any config that no other view claims. One for span tagging gets that view's layout."""
    return infer(tags, params, columns, CONTROLS)


def tasks(entity: Entity, records: Mapping[str, Record], fields: Mapping[str, Role]) -> list[Json]:
    members = sorted(entity.records, key=lambda each: not each.stray)
    return [
        {
            "name": entity.name,
            "text": display.card(record, "").text,
            "cluster_id": record.entity_id or "",
            "record_id": id_of(str(record.record_id)),
            PUSHED: Held.of([record], fields).as_json(),
        }
        for record in (records[each.record_id] for each in members)
    ]


def read(task: Json, layout: Layout) -> Reading:
    shown = RecordTask.of(task, layout)
    reading = holding(task["data"], [shown.record])
    return read_annotations(
        task, layout, reading, shown.key, lambda one: Changes(one, shown, layout).say()
    )


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
) -> list[Json | None]:
    return suggesting.predict(model, tasks, layout, ledger, warning)
