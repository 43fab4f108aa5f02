"""A job is what the backend learns for a project: naming clusters, or tagging spans."""

from collections.abc import Sequence
from typing import Any, Protocol

from ml_backend.decisions import Reading
from ml_backend.jobs import naming, tagging
from ml_backend.store import State, Store
from ml_backend.studio import Json
from ml_backend.sync import layout_of


class Job(Protocol):
    def train_fast(self, store: Store, state: State, readings: Sequence[Reading]) -> Json:
        """Make what `load` needs, within seconds. Returns figures for the status."""

    def has_slow_part(self, state: State) -> bool: ...

    def train_slow(self, store: Store, state: State, readings: Sequence[Reading]) -> None:
        """Leave a result for the next `train_fast` to take up."""

    def load(self, store: Store, state: State) -> Any:
        """What the job's views predict with."""


JOBS: dict[str, Job] = {"naming": naming, "tagging": tagging}


def job_of(state: State) -> Job:
    return JOBS[layout_of(state).job]


def is_slow_due(state: State) -> bool:
    return state.slow_on != state.inputs and job_of(state).has_slow_part(state)
