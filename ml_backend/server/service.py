"""All projects, and what each of Label Studio's requests means for them."""

import logging
import re
import shutil
import threading
import time
from contextlib import closing, suppress
from typing import Any

from e2l.errors import InputError
from ml_backend.server.project import Project
from ml_backend.server.status import status_of
from ml_backend.settings import BackendSettings
from ml_backend.storage import store
from ml_backend.storage.database import DiskError
from ml_backend.storage.state import State
from ml_backend.storage.sync import Submit
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.params import parse_params
from ml_backend.studio.project_key import ProjectKey
from ml_backend.training.pool import TrainerPool

logger = logging.getLogger(__name__)

_SUBMITS = (
    "ANNOTATION_CREATED",
    "ANNOTATION_UPDATED",
    "ANNOTATIONS_CREATED",
    "ANNOTATIONS_DELETED",
)
_CHANGES = ("TASKS_CREATED", "TASKS_DELETED", "PROJECT_UPDATED", "START_TRAINING")
# An unused project leaves memory, and is no longer polled, after this many seconds.
_IDLE = 3600.0
_STUDIO_PATIENCE = 120.0
_SHORTEST_ROUND = 2.0


class Service:
    def __init__(self, settings: BackendSettings) -> None:
        self.settings, self._folder = settings, settings.model_dir
        self.studio = Studio(settings.studio_url, settings.token, _STUDIO_PATIENCE)
        self._trainers = TrainerPool()
        self._projects: dict[ProjectKey, Project] = {}
        self._lock = threading.Lock()
        self._closed, self._cue_missed = threading.Event(), threading.Event()
        self._swept_at = 0.0
        threading.Thread(target=self._reconcile, daemon=True).start()

    def setup(self, project: str, config: str, extra_params: object) -> str:
        # Label Studio stores it stripped, and a pull must not look like a change of config.
        return self.project(self.key(project)).setup(config.strip(), parse_params(extra_params))

    def predict(
        self, project: str | int, tasks: list[Any], config: str | None
    ) -> list[Json | list[Json]]:
        return self.project(self.key(project)).predict(tasks, config and config.strip())

    def notify(self, action: str, project: object, submit: Submit, trusted: bool) -> None:
        """Anyone can send a webhook, so an untrusted one only stirs a project that exists."""
        if action not in _SUBMITS + _CHANGES:
            return
        if action == "START_TRAINING" and trusted:
            self.project(self.key(project)).check()
            return
        named = _named(project)
        keys = [named] if named in self._projects else self._stored()
        for found in (self.project(key) for key in keys if named in (key, key.id)):
            found.submitted(submit) if action in _SUBMITS else found.refresh()

    def cue_missed(self) -> None:
        """A webhook was refused unread, so any project may have changed."""
        self._cue_missed.set()

    def key(self, project: object) -> ProjectKey:
        named = _named(project)
        return ProjectKey.of(self.studio.project(named)[0]) if isinstance(named, int) else named

    def statuses(self) -> list[Json]:
        return [status_of(key, self._state(key)) for key in self._stored()]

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
        """Pull each project in use, forget idle ones, and remove our copy of deleted ones."""
        now = time.time()
        for key, project in list(self._projects.items()):
            self._forget(key) if project.is_idle(now - _IDLE) else project.refresh()
        doubtful = [key for key in list(self._projects) if self._state(key).studio_problem]
        if now - self._swept_at > self.settings.audit_interval:
            self._swept_at = now
            doubtful += [key for key in self._stored() if key not in self._projects]
        # Backends of several Label Studios may share a folder.
        if doubtful := [
            key for key in doubtful if self._state(key).source in ("", self.studio.url)
        ]:
            self._remove_deleted(set(doubtful))

    def _remove_deleted(self, keys: set[ProjectKey]) -> None:
        """Only if Label Studio answers, takes the token, and no longer has them."""
        with suppress(InputError):
            existing = map(ProjectKey.of, self.studio.projects(include="id,created_at"))
            for key in keys.difference(existing):
                self._forget(key)
                shutil.rmtree(self._folder / str(key), ignore_errors=True)

    def _forget(self, key: ProjectKey) -> None:
        with self._lock:
            project = self._projects.pop(key, None)
        if project:
            project.store.close()

    def _stored(self) -> list[ProjectKey]:
        # A slow training can leave its result after the rest was removed.
        found = (path for own in (store.FILE, "slow") for path in self._folder.glob(f"*/{own}"))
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
