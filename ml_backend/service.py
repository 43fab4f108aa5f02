"""All projects, and what each of Label Studio's requests means for them."""

import logging
import re
import shutil
import threading
import time
from typing import Any

from e2l.errors import InputError
from ml_backend.params import parse_params
from ml_backend.project import SYNC_INTERVAL, Project
from ml_backend.project_key import ProjectKey
from ml_backend.settings import Settings
from ml_backend.status import status_of
from ml_backend.store import Store
from ml_backend.studio import Json, Studio
from ml_backend.trainer import Trainers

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


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.studio = Studio(settings.studio_url, settings.token)
        self._trainers = Trainers()
        self._projects: dict[ProjectKey, Project] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._reconcile, daemon=True).start()

    def setup(self, project: str, config: str, extra_params: object) -> str:
        # Label Studio stores it stripped, and a pull must not look like a change of config.
        return self.project(self.key(project)).setup(config.strip(), parse_params(extra_params))

    def predict(
        self, project: str | int, tasks: list[Any], config: str | None
    ) -> list[Json | list[Json]]:
        return self.project(self.key(project)).predict(tasks, config)

    def notify(self, action: str, project: object, trusted: bool) -> None:
        """Anyone can send a webhook, so an untrusted one only stirs a project that exists."""
        if action not in _SUBMITS + _CHANGES:
            return
        key = self.key(project)
        if action == "START_TRAINING" and trusted:
            self.project(key).check()
        elif (self.settings.model_dir / str(key)).is_dir():
            found = self.project(key)
            found.submitted() if action in _SUBMITS else found.refresh()

    def key(self, project: object) -> ProjectKey:
        """From `3.1798895283`, from a webhook's project object, or from a bare id."""
        try:
            if isinstance(project, dict):
                return ProjectKey.of(project)
        except (KeyError, TypeError, ValueError, OverflowError):
            project = project.get("id") if isinstance(project, dict) else None
        if key := ProjectKey.parse(str(project)):
            return key
        if not re.fullmatch(r"[0-9]{1,15}", str(project)):
            raise InputError(
                'The request names no project. Label Studio sends one like "3.1798895283".'
            )
        return ProjectKey.of(self.studio.project(int(str(project)))[0])

    def statuses(self) -> list[Json]:
        folder = self.settings.model_dir
        keys = sorted(filter(None, (ProjectKey.parse(path.name) for path in folder.glob("*"))))
        return [status_of(key, Store(folder / str(key)).state()) for key in keys]

    def project(self, key: ProjectKey) -> Project:
        with self._lock:
            if key not in self._projects:
                store = Store(self.settings.model_dir / str(key))
                self._projects[key] = Project(key, store, self.studio, self._trainers)
            self._projects[key].used_at = time.time()
            return self._projects[key]

    def close(self) -> None:
        self._closed.set()
        self._trainers.close()

    def _reconcile(self) -> None:
        """Edits of task data and some deletions fire no webhook, and a lost one is never resent."""
        while not self._closed.wait(SYNC_INTERVAL):
            try:
                self.tidy()
            except Exception:
                logger.exception("Checking the projects failed")

    def tidy(self) -> None:
        """Pull each project in use, forget idle ones, and remove our copy of deleted ones."""
        for key, project in list(self._projects.items()):
            deleted = project.is_deleted()
            if deleted or project.used_at < time.time() - _IDLE:
                with self._lock:
                    del self._projects[key]
                    if deleted:
                        shutil.rmtree(self.settings.model_dir / str(key), ignore_errors=True)
            else:
                project.refresh()
