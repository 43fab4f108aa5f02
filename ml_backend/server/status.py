"""How each project is doing, as JSON and as Prometheus metrics."""

from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from e2l.errors import InputError
from ml_backend.storage.state import State
from ml_backend.studio.api import Json
from ml_backend.studio.project_key import ProjectKey
from ml_backend.training.jobs import is_slow_due

_GAUGES = {
    "ready": ("ready", "1 if the model has learnt all that was pulled"),
    "failing": ("failing", "1 if the last pull or training failed"),
    "records": ("records", "Records that the model was trained on"),
    "entities": ("entities", "Entities that the model knows"),
    "reviewed": ("reviewed_suggestions", "Suggested names that were submitted"),
    "accepted_share": ("accepted_ratio", "Share of those that were submitted unedited"),
    "trained_at": ("last_training_timestamp_seconds", "When the last training ended"),
    "training_seconds": ("last_training_duration_seconds", "How long it took"),
}


def status_of(key: ProjectKey, state: State, signature: str) -> Json:
    reviewed, trained = state.training.get("reviewed"), state.trained_on == state.recipe
    layout, slow, unusable = None, False, ""
    try:
        if state.config:
            layout, slow = state.layout.describe(), is_slow_due(state)
    except InputError as error:  # which no pull may have met yet, and must not hide other projects
        unusable = str(error)
    return {
        "project": key.id,
        "key": str(key),
        "version": state.version + signature,
        "version_when_ready": state.version_when_ready + signature,
        "pulled": bool(state.cursor) and not state.pulling,
        "trained": trained,
        "ready": trained and not state.pulling,
        "layout": layout,
        "tasks": state.task_count,
        **dict.fromkeys(
            ("records", "entities", "reviewed", "accepted", "trained_at", "training_seconds")
        ),
        **{name: value for name, value in state.training.items() if name != "queue"},
        "accepted_share": round(state.training["accepted"] / reviewed, 4) if reviewed else None,
        "slow_training": slow and not state.problem,
        "stopped": bool(state.stopped_by or unusable),
        "last_error": state.problem or unusable or None,
    }


class Metrics(Collector):
    """Project figures come from the stores. Request times are those of this server process."""

    def __init__(self, statuses: Callable[[], list[Json]]) -> None:
        self._statuses, self._registry = statuses, CollectorRegistry()
        self.requests = Histogram(
            "e2l_request_duration_seconds",
            "Time to answer",
            ["route", "status"],
            registry=self._registry,
        )
        self._registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        statuses = [each | {"failing": bool(each["last_error"])} for each in self._statuses()]
        for field, (name, meaning) in _GAUGES.items():
            family = GaugeMetricFamily(f"e2l_project_{name}", meaning, labels=["project"])
            for status in statuses:
                if status[field] is not None:
                    family.add_metric([status["key"]], float(status[field]))
            yield family

    def text(self) -> bytes:
        return generate_latest(self._registry)
