"""A job is what the backend learns for a project: naming clusters, or tagging spans."""

from collections.abc import Sequence
from typing import Any, Protocol

from ml_backend.storage.state import State
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json
from ml_backend.training.jobs import naming, tagging
from ml_backend.views.reading import Reading


class Job(Protocol):
    """Each part writes only in the store's folder of its own name, `fast` or `slow`."""

    SLOW_TO_LOAD: bool
    """If so, a request never waits for a new model while there is an older one."""

    def train_fast(self, store: Store, state: State, readings: Sequence[Reading]) -> Json:
        """Make what `load` needs, within seconds. Returns figures for the status.

        Its file is named after the recipe, and all others are removed once it is in use.
        """

    def has_slow_part(self, state: State) -> bool: ...

    def train_slow(self, store: Store, state: State, readings: Sequence[Reading]) -> str | None:
        """Leave a result for the next `train_fast` to take up.

        To be called again after that, return a mark of the progress, another one in each round.
        """

    def load(self, store: Store, state: State) -> Any:
        """What the job's views predict with."""


JOBS: dict[str, Job] = {"naming": naming, "tagging": tagging}


def is_slow_due(state: State) -> bool:
    due = state.is_read and state.slow_on != state.inputs
    return due and JOBS[state.layout.job].has_slow_part(state)
