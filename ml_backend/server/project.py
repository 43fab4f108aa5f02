"""One Label Studio project, as the backend serves it."""

import time
from dataclasses import replace
from typing import Any

import msgspec

from e2l.errors import InputError
from ml_backend.server.queue_order import QueueOrder
from ml_backend.settings import BackendSettings
from ml_backend.storage.background import BackgroundRunner
from ml_backend.storage.database import DamageError
from ml_backend.storage.date_keeper import DateKeeper
from ml_backend.storage.state import State
from ml_backend.storage.store import Store
from ml_backend.storage.sync import Submit, Sync
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.params import Params
from ml_backend.studio.project_key import ProjectKey
from ml_backend.training.live_model import LiveModel
from ml_backend.training.pool import TrainerPool
from ml_backend.views import predict

# Label Studio gives /setup three seconds.
_SETUP_PATIENCE = 1.8
# A project that was just connected gets this long to have a model for its first task.
_FIRST_MODEL_PATIENCE = 8.0
_PULL_PATIENCE = 120.0
_TURN_PATIENCE = 2.0


class Project:
    def __init__(
        self, key: ProjectKey, settings: BackendSettings, studio: Studio, trainers: TrainerPool
    ) -> None:
        self.store = Store(settings.model_dir / str(key))
        self.opened_at = self.used_at = time.time()
        self._sync_interval = settings.sync_interval
        queue = QueueOrder(key.id, self.store, studio, lambda tasks: self.predict(tasks, None))
        self._model = LiveModel(self.store, trainers, queue.following.kick)
        self._dates = DateKeeper(self.store, studio)
        self._sync = Sync(key, self.store, studio, settings, self._pulled)
        BackgroundRunner(self._read_upgraded_store).kick()

    def _read_upgraded_store(self) -> None:
        """This needs no Label Studio, which may be down."""
        if (state := self.store.state()).cursor and not state.trained_on:
            self.store.read_again()
            self._model.fast.kick()

    def _pulled(self) -> None:
        self._dates.writing.kick()
        self._model.fast.kick()

    def is_idle(self, since: float) -> bool:
        """A slow training may outlast the annotators, and its result must still be taken up."""
        return self.used_at < since and not self._model.slow.is_running

    def setup(self, config: str, params: Params) -> str:
        """The model version. Waits briefly for a submit to be pulled, never for training."""
        started, state = time.time(), self.store.state()
        wanted = replace(
            state, config=config, params=msgspec.json.decode(msgspec.json.encode(params))
        )
        _ = wanted.layout  # raises if the config cannot be used
        params.require()
        if wanted != state:
            self.store.update(config=config, params=wanted.params)
        unproven = not state.trained_on and (state.problem or not state.checked_at)
        stale = state.checked_at < max(self.opened_at, started - self._sync_interval)
        if wanted != state or stale or unproven:
            self.refresh()
        if unproven and (problem := self._checked_since(started).problem):
            raise InputError(problem)
        cued_at = self.store.cued_at()
        return self.store.wait(
            lambda now: now.pulled_at >= cued_at or bool(now.disk_problem),
            min(cued_at, started) + _SETUP_PATIENCE,
        ).version

    def submitted(self, submit: Submit) -> None:
        self._sync.submitted(submit)

    def refresh(self, deleted: tuple[int, ...] = ()) -> None:
        self._sync.changed(deleted)

    def refresh_in_turn(self) -> None:
        """Waits a while for the pull. Many at once would keep annotators out of Label Studio."""
        self.refresh()
        self._sync.everything.join(_TURN_PATIENCE)

    def tasks(self) -> bytes:
        """As JSON, pulled just now."""
        started = time.time()
        self.refresh()
        state = self.store.wait(
            lambda now: bool(now.stopped_by) or (now.checked_at >= started and not now.pulling),
            started + _PULL_PATIENCE,
        )
        if state.stopped_by or state.checked_at < started or state.pulling:
            raise InputError(state.stopped_by or "The project is still being pulled.")
        return self.store.tasks()

    def check(self, thorough: bool = True) -> None:
        """Start a refresh, and raise if its first steps show that it cannot work."""
        started = time.time()
        if thorough:
            self._sync.compare_soon()
            self._model.retry()
        self.refresh()
        if problem := self._checked_since(started).studio_problem:
            raise InputError(problem)

    def refresh_now(self) -> str:
        """Pull and train, and return the version once both are done."""
        self.refresh()
        self._sync.everything.join()
        self._model.fast.join()
        state = self.store.state()
        if state.problem:
            raise InputError(state.problem)
        return state.version

    def predict(self, tasks: list[Any], config: str | None) -> list[Json | list[Json]]:
        state, not_ready = self.store.state(), list[Json | list[Json]]([] for _ in tasks)
        if config and config != state.config:
            _ = replace(state, config=config).layout  # refused now, not after the wait
        if not state.trained_on:
            self.refresh()
            state = self.store.wait(
                lambda now: bool(now.trained_on or now.problem),
                self.opened_at + _FIRST_MODEL_PATIENCE,
            )
        loaded = self._model.loaded(state)
        if loaded.model is None and state.problem:
            raise InputError(state.problem)
        # While the store is rebuilt it lacks decisions, and confirmed names would seem withdrawn.
        if loaded.model is None or not state.cursor:
            return not_ready
        layout = replace(state, config=config or state.config).layout
        if loaded.job != layout.job:  # the config has just changed
            return not_ready
        stopped = state.stopped_by
        warning = f"E2L has stopped learning. {stopped}" if stopped else state.slow_problem
        try:
            return predict(loaded.model, tasks, layout, self.store, warning)
        except DamageError:
            self.refresh()
            return not_ready

    def _checked_since(self, moment: float) -> State:
        return self.store.wait(lambda now: now.checked_at >= moment, moment + _SETUP_PATIENCE)
