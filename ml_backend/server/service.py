"""All projects, and what each of Label Studio's requests means for them."""

import logging
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from e2l.errors import InputError
from ml_backend.server.newcomers import Newcomers
from ml_backend.server.project import Project
from ml_backend.server.status import status_of
from ml_backend.settings import PULL, BackendSettings
from ml_backend.storage import schema, store
from ml_backend.storage.database import DiskError
from ml_backend.storage.signature import Signature
from ml_backend.storage.state import State
from ml_backend.storage.sync import NotConnectedError, Submit
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.params import Params, parse_params, stored_params
from ml_backend.studio.project_key import ProjectKey
from ml_backend.training.pool import TrainerPool

logger = logging.getLogger(__name__)

_SUBMITS = (
    "ANNOTATION_CREATED",
    "ANNOTATION_UPDATED",
    "ANNOTATIONS_CREATED",
    "ANNOTATIONS_DELETED",
)
_CHANGES = ("TASKS_CREATED", "TASKS_DELETED", "PROJECT_UPDATED", "START_TRAINING", PULL)
# An unused project leaves memory, and is no longer polled, after this many seconds.
_IDLE = 3600.0
_STUDIO_PATIENCE = 120.0
_SHORTEST_ROUND = 2.0
# Label Studio gives /setup three seconds.
_FIRST_SETUP_PATIENCE = 2.4
_CONNECTING = "e2l-connecting-0"


class Service:
    def __init__(self, settings: BackendSettings) -> None:
        self.settings, self._folder = settings, settings.model_dir
        self.studio = Studio(settings.studio_url, settings.token, _STUDIO_PATIENCE)
        self.signature = Signature(settings.model_dir)
        self._trainers = TrainerPool()
        self._newcomers, self._first_setups = Newcomers(self._admit), ThreadPoolExecutor(4)
        self._projects: dict[ProjectKey, Project] = {}
        self._lock = threading.Lock()
        self._closed, self._cue_missed = threading.Event(), threading.Event()
        self._swept_at = 0.0
        self._cue_missed.set()  # so that copies which are no longer wanted go at once
        threading.Thread(target=self._reconcile, daemon=True).start()

    def setup(self, project: str, config: str, extra_params: object) -> str:
        """The model version, with our signature."""
        # Label Studio stores it stripped, and a pull must not look like a change of config.
        key, config, params = self.key(project), config.strip(), parse_params(extra_params)
        if self._is_served(key):
            return self.project(key).setup(config, params) + self.signature.text
        _ = State(config, stored_params(params)).layout  # raises if the config cannot be used
        params.require()
        asked, version = self._first_setups.submit(self._first_setup, key, config, params), None
        with suppress(TimeoutError):
            version = asked.result(_FIRST_SETUP_PATIENCE)
        return (version or _CONNECTING) + self.signature.text

    def predict(
        self, project: str | int, tasks: list[Any], config: str | None
    ) -> list[Json | list[Json]]:
        return self.connected(project).predict(tasks, config and config.strip())

    def notify(self, action: str, project: object, submit: Submit, trusted: bool) -> None:
        """Anyone can send a webhook, so an untrusted one only stirs a project that exists."""
        if action not in _SUBMITS + _CHANGES:
            return
        if action in ("START_TRAINING", PULL) and trusted:
            self.connected(project).check(thorough=action != PULL)
            return
        named = _named(project)
        keys = [named] if named in self._projects else self._stored()
        for found in (self.project(key) for key in keys if named in (key, key.id)):
            found.submitted(submit) if action in _SUBMITS else found.refresh(submit.deleted)

    def cue_missed(self) -> None:
        """A webhook was refused unread, so any project may have changed."""
        self._cue_missed.set()

    def key(self, project: object) -> ProjectKey:
        named = _named(project)
        if isinstance(named, ProjectKey):
            return named
        in_use = [key for key in list(self._projects) if key.id == named]
        if len(in_use) == 1 and not self._state(in_use[0]).studio_problem:
            return in_use[0]
        return ProjectKey.of(self.studio.project(named)[0])

    def connected(self, project: object) -> Project:
        """The project, unless it is one that the backend must neither pull nor reveal."""
        key = self.key(project)
        if not self._admit(key):
            raise NotConnectedError(key)
        return self.project(key)

    def statuses(self) -> list[Json]:
        return [status_of(key, self._state(key), self.signature.text) for key in self._stored()]

    def project(self, key: ProjectKey) -> Project:
        with self._lock:
            if key not in self._projects:
                self._projects[key] = Project(key, self.settings, self.studio, self._trainers)
            self._projects[key].used_at = time.time()
            return self._projects[key]

    def close(self) -> None:
        self._closed.set()
        self._cue_missed.set()
        for key in list(self._projects):
            self._forget(key)
        self._trainers.close()
        self._first_setups.shutdown(wait=False, cancel_futures=True)

    def _is_served(self, key: ProjectKey) -> bool:
        """Each pull checks the connection, so a request need not wait for Label Studio's word."""
        if not self.settings.only_connected:
            return True
        has_copy = key in self._projects or any(
            (self._folder / str(key) / name).exists() for name in schema.FILES
        )
        return has_copy and self._state(key).studio_problem != str(NotConnectedError(key))

    def _admit(self, key: ProjectKey) -> bool:
        """Start pulling the project, if it is connected to this backend."""
        if self._is_served(key):
            return True
        if self._closed.is_set() or not self._connection(key, has_copy=False):
            return False
        key.fetch(self.studio)
        project = self.project(key)
        project.store.update(studio_problem="")
        project.refresh()
        return True

    def _connection(self, key: ProjectKey, has_copy: bool) -> Json | None:
        return self.signature.among(self.studio.connections(key.id), has_copy)

    def _first_setup(self, key: ProjectKey, config: str, params: Params) -> str:
        """Also while Label Studio tries out a connection, the one moment when it shows a reason."""
        key.fetch(self.studio)
        if self._admit(key):
            return self.project(key).setup(config, params)
        self._newcomers.expect(key)
        columns = [list(task["data"]) for task in self.studio.first_task(key.id)]
        _ = State(config, stored_params(params), next(iter(columns), None)).layout
        return _CONNECTING

    def _reconcile(self) -> None:
        """Edits of task data and some deletions fire no webhook, and a lost one is never resent."""
        pause = min(_SHORTEST_ROUND, self.settings.sync_interval)
        while not self._closed.wait(pause):
            self._cue_missed.wait(self.settings.sync_interval - pause)
            self._cue_missed.clear()
            try:
                if not self._closed.is_set():
                    self.tidy()
            except Exception:
                logger.exception("Checking the projects failed")

    def tidy(self) -> None:
        """Pull each project in use, forget idle ones, and remove our copy of those that left."""
        now = time.time()
        for key, project in list(self._projects.items()):
            self._forget(key) if project.is_idle(now - _IDLE) else project.refresh_in_turn()
        doubtful = [key for key in list(self._projects) if self._state(key).studio_problem]
        if now - self._swept_at > self.settings.comparison_interval:
            self._swept_at = now
            doubtful += [key for key in self._stored() if key not in self._projects]
        self._remove_unwanted(doubtful)

    def _remove_unwanted(self, keys: list[ProjectKey]) -> None:
        """Only if Label Studio takes the token, and says that they are deleted or disconnected."""
        # Backends of several Label Studios may share a folder.
        keys = [key for key in keys if self._state(key).source in ("", self.studio.url)]
        if not keys:
            return
        with suppress(InputError):
            existing = set(map(ProjectKey.of, self.studio.projects(include="id,created_at")))
            for key in keys:
                if key not in existing or (
                    self.settings.only_connected and not self._connection(key, has_copy=True)
                ):
                    self._forget(key)
                    shutil.rmtree(self._folder / str(key), ignore_errors=True)

    def _forget(self, key: ProjectKey) -> None:
        with self._lock:
            project = self._projects.pop(key, None)
        if project:
            project.store.close()

    def _stored(self) -> list[ProjectKey]:
        # A slow training can leave its result after the rest was removed.
        found = (path for own in (*schema.FILES, "slow") for path in self._folder.glob(f"*/{own}"))
        return sorted({key for path in found if (key := ProjectKey.parse(path.parent.name))})

    def _state(self, key: ProjectKey) -> State:
        try:
            if project := self._projects.get(key):
                return project.store.state()
            with closing(store.Store(self._folder / str(key))) as unopened:
                return unopened.state()
        except DiskError as error:
            return State(disk_problem=str(error))


def _named(project: object) -> ProjectKey | int:
    """From `3.1798895283`, from a webhook's project object, or from a bare id."""
    if isinstance(project, dict):
        fields, project = project, project.get("id")
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            project = ProjectKey.of(fields)
    if re.fullmatch(r"[0-9]{1,15}", str(project)):
        return int(str(project))
    if key := ProjectKey.parse(str(project)):
        return key
    raise InputError('The request names no project. Label Studio sends one like "3.1798895283".')
