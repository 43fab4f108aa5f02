"""`e2l-studio push`: from records to a project that is ready to review.

Every step looks at what is there already, so it can be run again at any point.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from e2l.api import label
from e2l.errors import InputError
from e2l.options import Options
from e2l.records import Record
from ml_backend import label_config
from ml_backend.client import Backend
from ml_backend.decisions import lone_id
from ml_backend.studio import Json, Studio
from ml_backend.views.cluster_task import task_data

CONFIGS = {"cluster": "cluster_config.xml", "record": "label_config.xml"}
# Few, large requests: after each, Label Studio counts the whole project again.
_BYTES_A_REQUEST = 30_000_000
_LONGEST_TITLE = 50


@dataclass(frozen=True)
class Pusher:
    studio: Studio
    backend: Backend
    say: Callable[[str], None]

    def push(
        self, records: Sequence[Record], view: str, title: str, params: Json, options: Options
    ) -> Json:
        """Returns the project. Label Studio needs the steps in this order."""
        if view not in CONFIGS:
            raise InputError(f"There is no view {view!r}. Use one of: {', '.join(CONFIGS)}.")
        self.backend.check()
        wanted = review_tasks(records, view, options)
        project = self.studio.find_project(title) or self.studio.call(
            "POST",
            "/api/projects/",
            {"title": title, "label_config": label_config.shipped(CONFIGS[view])},
        )
        tasks = self._existing(project)
        imported, new = (
            {_identity(task["data"]) for task in tasks},
            {_identity(data): data for data in wanted},
        )
        if imported - new.keys():
            raise InputError(
                f"The project {title!r} holds other records, or another view. "
                "Choose another --title."
            )
        missing = [data for key, data in new.items() if key not in imported]
        self.say(f"Importing {len(missing):,} tasks; {len(tasks):,} were there already.")
        for batch in _batches(missing):
            ids = self.studio.call(
                "POST",
                f"/api/projects/{project['id']}/import",
                [{"data": data} for data in batch],
                return_task_ids="true",
            )["task_ids"]
            tasks += [{"id": key, "data": data} for key, data in zip(ids, batch, strict=True)]
        self._predict(project, self._connect(project, params), tasks)
        return project

    def refresh(self, project: Json, params: Json) -> None:
        """Give each unreviewed task a prediction from the present model."""
        self.backend.check()
        self._predict(project, self._connect(project, params), self._existing(project))

    def _existing(self, project: Json) -> list[Json]:
        keys = "id,data,total_annotations,predictions,model_version"
        return [task for page in self.studio.task_pages(project["id"], keys=keys) for task in page]

    def _connect(self, project: Json, params: Json) -> Json:
        connection = self.studio.connection(project["id"], self.backend.url)
        if connection is None or params or not self.studio.webhook(project["id"], self.backend.url):
            kept = connection["extra_params"] if connection else None
            connection = self.studio.connect(
                project["id"],
                self.backend.url,
                extra_params=json.dumps(params) if params else kept,
                **self.backend.login,
            )
        else:  # a new connection makes the backend pull; an old one must be told to
            self.studio.use_for_prelabelling(project["id"], connection["title"])
            self.backend.start_training(project)
        return connection

    def _predict(self, project: Json, connection: Json, tasks: list[Json]) -> None:
        self.say("Waiting for the backend's model.")
        while True:
            version = self.backend.setup(project, connection["extra_params"])
            status = self.backend.status(project)
            if status["last_error"] and not status["ready"]:
                raise InputError(status["last_error"])
            if status["ready"] and status["tasks"] >= len(tasks) and status["version"] == version:
                break
            time.sleep(0.03)
        stale = [
            {"id": task["id"], "data": task["data"]}
            for task in tasks
            if not task.get("total_annotations")
            and version not in (each["model_version"] for each in task.get("predictions", ()))
        ]
        self.say(f"Importing {len(stale):,} predictions.")
        for batch in _batches(stale):
            found = zip(batch, self.backend.predict(project, batch), strict=True)
            self._import(
                project,
                [
                    each | {"task": task["id"], "model_version": version}
                    for task, each in found
                    if each
                ],
            )

    def _import(self, project: Json, predictions: list[Json]) -> None:
        """Label Studio drops an invalid prediction without a word, so they are counted."""
        path = f"/api/projects/{project['id']}/import/predictions"
        if predictions and (
            created := self.studio.call("POST", path, predictions)["created"]
        ) != len(predictions):
            raise InputError(
                f"Label Studio took only {created} of {len(predictions)} predictions. "
                "Run `e2l-studio doctor`."
            )


def default_title(stem: str, view: str) -> str:
    suffix = f" ({view}s)"
    return stem[: _LONGEST_TITLE - len(suffix)] + suffix


def review_tasks(records: Sequence[Record], view: str, options: Options) -> list[Json]:
    """The tasks' data, the doubtful first: the order of import is the order of review."""
    texts = {str(record.record_id): record.text for record in records}
    if view == "cluster":
        records = [
            each if each.entity_id else replace(each, entity_id=lone_id(each.record_id))
            for each in records
        ]
    labelling = label(records, replace(options.fast, alternatives=0))
    entities = sorted(labelling.entities, key=lambda entity: entity.soundness)
    if view == "cluster":
        return [task_data(entity, texts) for entity in entities]
    groups = [(entity.entity_id, entity.records) for entity in entities]
    groups.insert(sum(entity.flagged for entity in entities), ("", labelling.unclustered))
    return [
        {"text": texts[member.record_id], "cluster_id": key, "record_id": member.record_id}
        for key, members in groups
        for member in sorted(members, key=lambda each: not each.stray)
    ]


def _identity(data: Json) -> str:
    """The records that a task holds, however they were laid out."""
    held = (
        sorted(each[:2] for each in data["records"])
        if "records" in data
        else [data.get("record_id"), data.get("text")]
    )
    return json.dumps([data.get("cluster_id"), held])


def _batches(items: list[Json]) -> Iterator[list[Json]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(json.dumps(item)) + 1000  # with room for its prediction
        if size > _BYTES_A_REQUEST:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
