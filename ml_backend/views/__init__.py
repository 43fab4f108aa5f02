"""A view is one way to put records before an annotator, and owns all about its screen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from e2l.records import Record, Role
from e2l.results import Entity
from ml_backend.studio import label_config
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.studio.params import Params
from ml_backend.views import record, spans
from ml_backend.views.cluster import marked, rows
from ml_backend.views.layout import Layout
from ml_backend.views.reading import Reading
from ml_backend.views.review import Ledger


class View(Protocol):
    NAME: str

    def read(self, task: Json, layout: Layout) -> Reading: ...

    def predict(
        self, model: Any, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
    ) -> list[Json | None]:
        """The model's suggestions, overruled by what annotators have decided since it was made."""


class NamingView(View, Protocol):
    WHOLE_CLUSTERS: bool
    """Whether a task holds a cluster, rather than one record."""

    def fit(
        self, tags: Sequence[ConfigTag], params: Params, columns: Sequence[str] | None
    ) -> Layout | None:
        """None if the label config is not this view's."""

    def tasks(
        self, entity: Entity, records: Mapping[str, Record], fields: Mapping[str, Role]
    ) -> list[Json]:
        """The data of a cluster's tasks."""


NAMING_VIEWS: dict[str, NamingView] = {rows.NAME: rows, marked.NAME: marked, record.NAME: record}
"""In the order in which they are asked whether a config is theirs."""
VIEWS: dict[str, View] = {**NAMING_VIEWS, spans.NAME: spans}
NEW_CONFIGS = {rows.NAME: rows.config, record.NAME: record.config}
"""The views that `push --view` sets up for naming."""


def resolve(config: str, params: Params, columns: Sequence[str] | None) -> Layout:
    """`columns` are the keys of the tasks' data, or None while there are no tasks."""
    tags = label_config.parse(config)
    return next(filter(None, (view.fit(tags, params, columns) for view in NAMING_VIEWS.values())))


def read_task(task: Json, layout: Layout) -> Reading:
    if not _is_task(task):
        return Reading()
    task_id = task["id"] if isinstance(task.get("id"), int) else 0
    reading = VIEWS[layout.view].read(task, layout)
    return replace(reading, task_id=task_id, is_open=not task.get("annotations"))


def predict(
    model: Any, tasks: Sequence[Any], layout: Layout, ledger: Ledger, warning: str = ""
) -> list[Json | list[Json]]:
    """One entry for each task. An empty list tells Label Studio to ask again next time."""
    sound = list(filter(_is_task, tasks))
    found = iter(VIEWS[layout.view].predict(model, sound, layout, ledger, warning))
    return [(next(found) if _is_task(task) else None) or [] for task in tasks]


def _is_task(task: object) -> bool:
    return isinstance(task, dict) and isinstance(task.get("data"), dict)
