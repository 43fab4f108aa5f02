"""E2L as a `label-studio-ml` model. The library makes new instances often, so they hold nothing."""

import os
from functools import cache
from typing import Any

from label_studio_ml.model import LabelStudioMLBase

from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings
from ml_backend.studio.api import Json


@cache
def _service(process_id: int) -> Service:
    """One for each process: the library forks to train, and threads do not survive a fork."""
    return Service(BackendSettings.from_environment())


class E2LModel(LabelStudioMLBase):  # type: ignore[misc]
    TRAIN_EVENTS = (
        "ANNOTATION_CREATED",
        "ANNOTATION_UPDATED",
        "ANNOTATIONS_DELETED",
        "PROJECT_UPDATED",
        "START_TRAINING",
    )

    def predict(
        self, tasks: list[Json], context: object = None, **keywords: Any
    ) -> list[Json | list[Json]]:
        if not tasks:
            return []
        # The library mixes projects up, so the tasks' own project and its stored config decide.
        return _service(os.getpid()).predict(
            tasks[0].get("project") or getattr(self, "project_id", ""), tasks, None
        )

    def fit(self, *arguments: Any, **keywords: Any) -> Json:
        """Takes `fit(event, data)`, and the `fit(tasks, event=, data=)` of version 1.0.9."""
        data = keywords.get("data") or next(
            (each for each in arguments if isinstance(each, dict)), {}
        )
        project = data.get("project") or next(iter(arguments[0]))["project"]
        service = _service(os.getpid())
        return {"model_version": service.project(service.key(project)).refresh_now()}
