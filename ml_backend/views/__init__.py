"""A view is one way to put records before an annotator. The label config chooses it."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ml_backend.studio.api import Json
from ml_backend.views import cluster, record, spans
from ml_backend.views.decisions import Decision, Reading
from ml_backend.views.layout import Layout

DecisionsIn = Callable[[set[str]], dict[str, list[Decision]]]


class View(Protocol):
    def read(self, task: Json, layout: Layout) -> Reading: ...

    def predict(
        self,
        model: Any,
        tasks: Sequence[Json],
        layout: Layout,
        decisions_in: DecisionsIn,
        warning: str,
    ) -> list[Json | None]:
        """The model's suggestions, overruled by what annotators have decided since it was made."""


VIEWS: dict[str, View] = {"record": record, "cluster": cluster, "spans": spans}


def read_task(task: Json, layout: Layout) -> Reading:
    return VIEWS[layout.view].read(task, layout) if _is_task(task) else Reading(())


def predict(
    model: Any, tasks: Sequence[Any], layout: Layout, decisions_in: DecisionsIn, warning: str
) -> list[Json | list[Json]]:
    """One entry for each task. An empty list tells Label Studio to ask again next time."""
    found = iter(
        VIEWS[layout.view].predict(
            model, list(filter(_is_task, tasks)), layout, decisions_in, warning
        )
    )
    return [(next(found) if _is_task(task) else None) or [] for task in tasks]


def _is_task(task: object) -> bool:
    return isinstance(task, dict) and isinstance(task.get("data"), dict)
