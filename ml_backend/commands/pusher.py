"""The steps of a push that every view shares: importing tasks, connecting, and predictions."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from e2l.errors import InputError
from ml_backend.commands.client import Backend
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio.api import Json, Studio, batches


@dataclass(frozen=True)
class Pusher:
    studio: Studio
    backend: Backend
    say: Callable[[str], None]

    def upload(self, project: Json, wanted: Sequence[Json]) -> list[Json]:
        """From the tasks' data to tasks with ids."""
        self.say(f"Importing {len(wanted):,} tasks.")
        sent = [{"data": data} for data in wanted]
        ids = self.studio.import_tasks(project["id"], sent)
        return [task | {"id": key} for key, task in zip(ids, sent, strict=True)]

    def connect(self, project: Json, params: Json, thorough: bool = True) -> Json:
        return self.backend.connect(self.studio, project, params, thorough)

    def pull(self, project: Json) -> StoredProject:
        return StoredProject.pull(self.studio, project, self.backend.tasks(self.studio, project))

    def existing(self, project: Json) -> list[Json]:
        keys = "id,data,total_annotations,predictions,model_version"
        return [task for page in self.studio.task_pages(project["id"], keys=keys) for task in page]

    def refresh(self, project: Json, params: Json) -> None:
        """Give each unreviewed task a prediction from the present model."""
        connection, tasks = self.connect(project, params), self.existing(project)
        self.update_predictions(project, connection, tasks, len(tasks))

    def update_predictions(
        self, project: Json, connection: Json, tasks: Sequence[Json], task_count: int
    ) -> None:
        """For these of the project's `task_count` tasks."""
        version = self.wait(project, connection, task_count, "ready")
        stale = [
            {"id": task["id"], "data": task["data"]}
            for task in tasks
            if not task.get("total_annotations")
            and version not in (each["model_version"] for each in task.get("predictions", ()))
        ]
        found = [each for batch in batches(stale) for each in self.backend.predict(project, batch)]
        self.import_predictions(project, stale, found, version)

    def wait(self, project: Json, connection: Json, task_count: int, stage: str) -> str:
        """Until the backend's status shows the stage. Returns its version for the tasks."""
        self.backend.setup(project, connection["extra_params"])
        started = time.time()
        while True:
            status = self.backend.status(project)
            if status[stage] and status["tasks"] >= task_count:
                return str(status["version_when_ready"])
            if status["stopped"] and not status["ready"]:  # a failed slow part stops nothing
                raise InputError(status["last_error"])
            time.sleep(min(0.03 + (time.time() - started) / 50, 0.5))

    def import_predictions(
        self, project: Json, tasks: Sequence[Json], predictions: Sequence[Any], version: str
    ) -> None:
        found = zip(tasks, predictions, strict=True)
        body = [
            each | {"task": task["id"], "model_version": version} for task, each in found if each
        ]
        self.say(f"Importing {len(body):,} predictions.")
        self.studio.import_predictions(project["id"], body)
