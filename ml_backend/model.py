"""E2L as a `label-studio-ml` model. The library makes new instances often, so they hold nothing."""

import json
import os
import threading
from dataclasses import replace
from functools import cache
from typing import Any

from label_studio_ml.model import LabelStudioMLBase

from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings
from ml_backend.storage.sync import Submit
from ml_backend.studio.api import Json

_starting = threading.Lock()


@cache
def _service_of(process_id: int, only_connected: bool) -> Service:
    """One for each process: the library forks to train, and threads do not survive a fork."""
    return Service(replace(BackendSettings.from_environment(), only_connected=only_connected))


class E2LModel(LabelStudioMLBase):  # type: ignore[misc]
    TRAIN_EVENTS = (
        "ANNOTATION_CREATED",
        "ANNOTATION_UPDATED",
        "ANNOTATIONS_DELETED",
        "PROJECT_UPDATED",
        "START_TRAINING",
    )

    def setup(self) -> None:
        """Version 2 calls this for every request, and answers /setup with the version set here."""
        if self._served_project:
            self._report_version(self.extra_params)

    def set_extra_params(self, extra_params: object) -> None:
        """Version 2 calls this after `setup`. Unusable params are refused before they are kept."""
        text = extra_params if isinstance(extra_params, str) else json.dumps(extra_params)
        if text != self.get("extra_params"):
            self._report_version(text)
            super().set_extra_params(text.strip())

    def predict(
        self, tasks: list[Json], context: object = None, **keywords: Any
    ) -> list[Json | list[Json]]:
        if not tasks:
            return []
        # Version 1 mixes projects up, so the tasks' own project and its stored config decide.
        return self._service.predict(
            self._served_project or tasks[0].get("project", ""), tasks, None
        )

    def fit(self, *arguments: Any, **keywords: Any) -> Json:
        """Takes `fit(event, data)`, and the `fit(tasks, event=, data=)` of version 1."""
        data = keywords.get("data") or next(
            (each for each in arguments if isinstance(each, dict)), {}
        )
        project, service = data.get("project") or next(iter(arguments[0]))["project"], self._service
        if not self._served_project:
            return {"model_version": service.connected(project).refresh_now()}
        # Version 2 calls this inside the annotator's Submit, which must not wait for training.
        submit = Submit(data.get("task", {}).get("id"), data.get("annotation"))
        service.notify(keywords.get("event") or arguments[0], project, submit, trusted=True)
        return {"model_version": self.get("model_version")}

    @property
    def _served_project(self) -> str:
        """Only the server of version 2 says which project asks, and passes our version on."""
        return str(getattr(self, "project_id", ""))

    @property
    def _service(self) -> Service:
        with _starting:
            return _service_of(os.getpid(), bool(self._served_project))

    def _report_version(self, extra_params: object) -> None:
        version = self._service.setup(self._served_project, self.label_config, extra_params)
        self.set("model_version", version)
