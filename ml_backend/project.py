"""One Label Studio project, as the backend serves it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import msgspec
from filelock import FileLock

from e2l.errors import InputError
from e2l.model import Model
from ml_backend import sync
from ml_backend.jobs import is_slow_due, job_of
from ml_backend.lane import Lane
from ml_backend.params import Params
from ml_backend.project_key import ProjectKey
from ml_backend.store import State, Store
from ml_backend.studio import Json, Studio
from ml_backend.trainer import Trainers
from ml_backend.views import predict

logger = logging.getLogger(__name__)

# Label Studio gives /setup three seconds.
_SETUP_PATIENCE = 1.8
# A project that was just connected gets this long to have a model for its first task.
_FIRST_MODEL_PATIENCE = 8.0
SYNC_INTERVAL = 30.0


class Project:
    def __init__(self, key: ProjectKey, store: Store, studio: Studio, trainers: Trainers) -> None:
        self.key, self._store, self._studio, self._trainers = key, store, studio, trainers
        self.opened_at = self.used_at = time.time()
        self._newest, self._sync, self._training = (
            Lane(self._pull_newest),
            Lane(self._pull_all),
            Lane(self._train),
        )
        self._slow_training = Lane(self._train_slowly)
        self._loading = threading.Lock()
        self._loaded: tuple[str, Any] = "", None

    def setup(self, config: str, params: Params) -> str:
        """The model version. Waits briefly for a submit to be pulled, never for training."""
        started, state = time.time(), self._store.state()
        wanted = replace(
            state, config=config, params=msgspec.json.decode(msgspec.json.encode(params))
        )
        sync.layout_of(wanted)
        params.require()
        if wanted != state:
            self._store.update(config=config, params=wanted.params)
        unproven = not state.trained_on and (state.problem or not state.checked_at)
        stale = state.checked_at < max(self.opened_at, started - SYNC_INTERVAL)
        if wanted != state or stale or unproven:
            self.refresh()
        if unproven:
            state = self._wait(lambda now: now.checked_at >= started, started + _SETUP_PATIENCE)
            if state.problem:
                raise InputError(state.problem)
        cued_at = state.cued_at
        state = self._wait(
            lambda now: now.pulled_at >= cued_at, min(cued_at, started) + _SETUP_PATIENCE
        )
        return state.version

    def submitted(self) -> None:
        self._store.update(cued_at=time.time())
        self._newest.kick()

    def refresh(self) -> None:
        self._sync.kick()

    def check(self) -> None:
        """Start a refresh, and raise if its first steps show that it cannot work."""
        started = time.time()
        self.refresh()
        if problem := self._wait(
            lambda now: now.checked_at >= started, started + _SETUP_PATIENCE
        ).studio_problem:
            raise InputError(problem)

    def is_deleted(self) -> bool:
        """Label Studio answers, takes the token, and no longer has the project."""
        if not self._store.state().studio_problem:
            return False
        try:
            return self.key.id not in (each["id"] for each in self._studio.projects())
        except InputError:
            return False

    def refresh_now(self) -> str:
        """Pull and train, and return the version once both are done."""
        self.refresh()
        self._sync.join()
        self._training.join()
        state = self._store.state()
        if state.problem:
            raise InputError(state.problem)
        return state.version

    def predict(self, tasks: list[Any], config: str | None) -> list[Json | list[Json]]:
        state = self._store.state()
        if not state.trained_on:
            self.refresh()
            state = self._wait(
                lambda now: bool(now.trained_on or now.problem),
                self.opened_at + _FIRST_MODEL_PATIENCE,
            )
        model = self._loaded[1]
        # A tagger takes seconds to load, so its predecessor answers meanwhile.
        if model is None or isinstance(model, Model) or not self._loading.locked():
            model = self._model(state)
        if model is None and state.problem:
            raise InputError(state.problem)
        if model is None:
            return [[] for _ in tasks]
        layout = sync.layout_of(replace(state, config=config or state.config))
        if isinstance(model, Model) != (layout.job == "naming"):  # the config has just changed job
            return [[] for _ in tasks]
        stopped = state.studio_problem or state.training_problem
        warning = f"E2L has stopped learning. {stopped}" if stopped else state.slow_problem
        return predict(model, tasks, layout, self._store.decisions, warning)

    def _wait(self, reached: Callable[[State], bool], deadline: float) -> State:
        """Polls the store, since the work may be another server process's."""
        while not reached(state := self._store.state()) and time.time() < deadline:
            time.sleep(0.01)
        return state

    def _model(self, state: State) -> Any:
        with self._loading:
            if state.trained_on and state.trained_on != self._loaded[0]:
                try:
                    self._loaded = state.trained_on, job_of(state).load(self._store, state)
                except (InputError, OSError) as error:
                    logger.warning("Project %s is trained again: %s", self.key.id, error)
                    self._store.update(trained_on="")
                    self.refresh()
            return self._loaded[1]

    @contextmanager
    def _reporting(self, stamp: str) -> Iterator[float]:
        """Keep a failure for the user to see, and note when the attempt started."""
        started, before = time.time(), self._store.state().studio_problem
        try:
            yield started
        except InputError as error:
            if str(error) != before:
                logger.warning("Project %s: %s", self.key.id, error)
            self._store.update(studio_problem=str(error), **{stamp: started})
        else:
            self._store.update(studio_problem="", **{stamp: started})
            self._training.kick()

    def _pull_newest(self) -> None:
        with self._reporting("pulled_at"):
            if not sync.pull_newest(self._studio, self.key, self._store):
                self.refresh()

    def _pull_all(self) -> None:
        with FileLock(self._store.folder / "sync.lock"), self._reporting("checked_at") as started:
            sync.pull_all(
                self._studio,
                self.key,
                self._store,
                lambda: self._store.update(studio_problem="", checked_at=started),
            )

    def _train(self) -> None:
        state = self._store.state()
        if state.cursor and state.trained_on != state.recipe:
            self._trainers.fast.train(self._store)
        state = self._store.state()
        self._model(state)
        if state.trained_on and is_slow_due(state):
            self._slow_training.kick()

    def _train_slowly(self) -> None:
        """Never interrupted: submits meanwhile lead to one more run, and the last result serves."""
        if is_slow_due(self._store.state()):
            self._trainers.slow.train(self._store)
            self._training.kick()
