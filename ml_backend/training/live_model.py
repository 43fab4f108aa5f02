"""One project's model: when it is trained, and which one answers."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from filelock import FileLock

from e2l.errors import InputError
from e2l.files.atomic import discard_drafts
from ml_backend.storage.background import BackgroundRunner
from ml_backend.storage.state import State
from ml_backend.storage.store import Store
from ml_backend.training.jobs import JOBS, is_slow_due
from ml_backend.training.pool import TrainerPool
from ml_backend.training.trainer import Outcome

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    trained_on: str = ""
    job: str = ""
    model: Any = None


class LiveModel:
    def __init__(
        self, store: Store, trainers: TrainerPool, up_to_date: Callable[[], None] = lambda: None
    ) -> None:
        """`up_to_date` is called after each training, and after each pull that needed none."""
        self._store, self._trainers, self._up_to_date = store, trainers, up_to_date
        self.fast, self.slow = (
            BackgroundRunner(self._train_fast),
            BackgroundRunner(self._train_slow),
        )
        self._loading = BackgroundRunner(self._load_saved)
        self._swapping, self._loaded = threading.Lock(), Loaded()
        self._may_retry = True

    def retry(self) -> None:
        """Give a failed slow part another try, as its cause may have been a failed download."""
        self._may_retry = True

    def loaded(self, state: State) -> Loaded:
        """The saved model, or the last good one."""
        if state.trained_on not in ("", self._loaded.trained_on):
            if self._loaded.job == state.trained_job and JOBS[state.trained_job].SLOW_TO_LOAD:
                self._loading.kick()
            else:
                self._load_saved()
        return self._loaded

    def _load_saved(self) -> None:
        """After a restart, or a training by another server process."""
        with self._swapping:
            state = self._store.state()
            if state.trained_on in ("", self._loaded.trained_on):
                return
            if found := self._load(state):
                self._loaded = found
            elif self._store.state().trained_on == state.trained_on:  # not merely superseded
                self._store.update(trained_on="")
                self.fast.kick()

    def _load(self, state: State) -> Loaded | None:
        try:
            model = JOBS[state.trained_job].load(self._store, state)
        except (InputError, OSError) as error:
            logger.warning("A model has to be trained again: %s", error)
            return None
        return Loaded(state.trained_on, state.trained_job, model)

    @contextmanager
    def _turn(self, pace: str) -> Iterator[State]:
        """The right to train and to write in the pace's folder, among all server processes."""
        self._store.state()  # makes the project's folder, or raises if the project is closed
        folder = self._store.folder / pace
        folder.mkdir(exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            try:
                yield self._store.state()
            finally:
                discard_drafts(folder)

    def _train_fast(self) -> None:
        with self._turn("fast") as state:
            if state.is_read and state.trained_on != state.recipe:
                self._publish(self._trainers.train("fast", self._store.folder))
            elif state.is_read and state.training_problem:  # what it failed on has been undone
                self._store.update(training_problem="")
            state = self._store.state()
            for path in (self._store.folder / "fast").iterdir():
                if path.stem != state.trained_on:
                    path.unlink()
        self._load_saved()
        self._up_to_date()
        if state.trained_on and self._is_slow_due(state):
            self.slow.kick()

    def _is_slow_due(self, state: State) -> bool:
        retrying = self._may_retry and state.slow_problem
        return is_slow_due(replace(state, slow_on="") if retrying else state)

    def _publish(self, outcome: Outcome) -> None:
        """A model is announced once it is in memory, so that no request waits for it."""
        state = self._store.state()
        if outcome.problem:
            problem = f"Training failed: {outcome.problem}"
            self._store.update(training_problem=problem)
            if problem != state.training_problem:
                logger.warning("%s: %s", self._store.folder, problem)
        elif outcome.trained_on:
            changes: dict[str, Any] = {"trained_on": outcome.trained_on, "trained_job": outcome.job}
            if not JOBS[outcome.job].has_slow_part(state):
                changes["slow_problem"] = ""
            if found := self._load(replace(state, **changes)):
                with self._swapping:
                    self._store.update(training_problem="", training=outcome.figures, **changes)
                    self._loaded = found
            else:
                self._store.update(training_problem="The new model cannot be loaded. See the log.")

    def _train_slow(self) -> None:
        """Never interrupted: submits meanwhile lead to one more run, and the last result serves."""
        with self._turn("slow") as state:
            if not self._is_slow_due(state):
                return
            self._may_retry = False
            outcome = self._trainers.train("slow", self._store.folder)
            if outcome.problem:
                logger.warning("%s: %s", self._store.folder, outcome.problem)
                self._store.update(
                    slow_problem="The chosen method failed, so a simpler one answers: "
                    + outcome.problem,
                    # Otherwise it is too costly to try again before something changes.
                    slow_on=state.slow_on if outcome.temporary else state.inputs,
                )
            elif outcome.trained_on:
                self._store.update(slow_on=outcome.trained_on, slow_problem="")
        if not outcome.temporary:
            self.fast.kick()
