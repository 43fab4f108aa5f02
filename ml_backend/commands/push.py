"""`e2l-studio push`: from records to a project that is ready to review.

Every step looks at what is there already, so it can be run again at any point.
"""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from e2l.api import train
from e2l.errors import InputError
from e2l.model import Model
from e2l.ner.examples import Example, as_row
from e2l.options import Options
from e2l.records import Record
from ml_backend.commands.client import Backend
from ml_backend.studio import label_config
from ml_backend.studio.api import Json, Studio, batches
from ml_backend.studio.params import Params
from ml_backend.views import predict
from ml_backend.views.cluster_task import task_data
from ml_backend.views.decisions import lone_id
from ml_backend.views.layout import resolve

CONFIGS = {"cluster": "cluster_config.xml", "record": "label_config.xml"}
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
            raise InputError(f"There is no view {view!r}. Use one of: {', '.join(CONFIGS)}, span.")
        self.backend.check()
        model, wanted = review_tasks(records, view, options)
        config = label_config.shipped(CONFIGS[view])
        if found := self.studio.find_project(title):
            self._complete(found, wanted, params)
            return found
        project = self._create(title, config)
        with ThreadPoolExecutor(1) as meanwhile:
            # Until somebody annotates, the backend's model is the one that we have.
            predictions = meanwhile.submit(_first_predictions, model, wanted, config)
            tasks = self._upload(project, [], wanted)
            connection = self._connect(project, params)
        if tasks:
            version = self._wait(project, connection, len(tasks), "pulled")
            self._import(project, tasks, predictions.result(), version)
            # Not "ready": the predictions touched every task, and pulling those changes nothing.
            self._wait(project, connection, len(tasks), "trained")
        return project

    def push_spans(self, examples: Sequence[Example], title: str, params: Json) -> Json:
        """A span tagging project, with a label for each that the examples have."""
        self.backend.check()
        counts = Counter(tag.label for each in examples for tag in each.tags)
        if not counts:
            raise InputError(
                "The file has no spans, so its labels are unknown. Tag it with `e2l ner tag` first."
            )
        wanted = [{key: row[key] for key in ("text", "spans")} for row in map(as_row, examples)]
        config = label_config.for_spans([label for label, _ in counts.most_common()])
        project = self.studio.find_project(title) or self._create(title, config)
        self._complete(project, wanted, params)
        return project

    def _create(self, title: str, config: str) -> Json:
        return self.studio.call("POST", "/api/projects/", {"title": title, "label_config": config})

    def _complete(self, project: Json, wanted: list[Json], params: Json) -> None:
        """Add the tasks that are missing, with the backend's own predictions."""
        tasks = self._upload(project, self._existing(project), wanted)
        self._update_predictions(project, self._connect(project, params), tasks)

    def _upload(self, project: Json, tasks: list[Json], wanted: list[Json]) -> list[Json]:
        """Returns the `tasks` that it had, and the new ones."""
        imported, new = (
            {_identity(task["data"]) for task in tasks},
            {_identity(data): data for data in wanted},
        )
        if imported - new.keys():
            raise InputError(
                f"The project {project['title']!r} holds other records, or another view. "
                "Choose another --title."
            )
        missing = [data for key, data in new.items() if key not in imported]
        self.say(f"Importing {len(missing):,} tasks; {len(tasks):,} were there already.")
        sent = [{"data": data} for data in missing]
        ids = self.studio.import_tasks(project["id"], sent)
        return tasks + [task | {"id": key} for key, task in zip(ids, sent, strict=True)]

    def refresh(self, project: Json, params: Json) -> None:
        """Give each unreviewed task a prediction from the present model."""
        self.backend.check()
        self._update_predictions(project, self._connect(project, params), self._existing(project))

    def _existing(self, project: Json) -> list[Json]:
        keys = "id,data,total_annotations,predictions,model_version"
        return [task for page in self.studio.task_pages(project["id"], keys=keys) for task in page]

    def _connect(self, project: Json, params: Json) -> Json:
        return self.backend.connect(self.studio, project, params)

    def _wait(self, project: Json, connection: Json, task_count: int, stage: str) -> str:
        """Until the backend's status shows the stage. Returns its version for the tasks."""
        self.backend.setup(project, connection["extra_params"])
        while True:
            status = self.backend.status(project)
            if status[stage] and status["tasks"] >= task_count:
                return str(status["version_when_ready"])
            if status["last_error"] and not status["ready"]:
                raise InputError(status["last_error"])
            time.sleep(0.03)

    def _update_predictions(self, project: Json, connection: Json, tasks: list[Json]) -> None:
        version = self._wait(project, connection, len(tasks), "ready")
        stale = [
            {"id": task["id"], "data": task["data"]}
            for task in tasks
            if not task.get("total_annotations")
            and version not in (each["model_version"] for each in task.get("predictions", ()))
        ]
        predictions = [
            each for batch in batches(stale) for each in self.backend.predict(project, batch)
        ]
        self._import(project, stale, predictions, version)

    def _import(
        self, project: Json, tasks: list[Json], predictions: list[Any], version: str
    ) -> None:
        found = zip(tasks, predictions, strict=True)
        body = [
            each | {"task": task["id"], "model_version": version} for task, each in found if each
        ]
        self.say(f"Importing {len(body):,} predictions.")
        self.studio.import_predictions(project["id"], body)


def default_title(stem: str, view: str) -> str:
    suffix = f" ({view}s)"
    return stem[: _LONGEST_TITLE - len(suffix)] + suffix


def review_tasks(
    records: Sequence[Record], view: str, options: Options
) -> tuple[Model, list[Json]]:
    """A model, and the tasks' data with the doubtful first: import order is review order."""
    texts = {str(record.record_id): record.text for record in records}
    if view == "cluster":
        records = [
            each if each.entity_id else replace(each, entity_id=lone_id(each.record_id))
            for each in records
        ]
    model = train(records, options.fast)
    labelling = model.labelling
    entities = sorted(labelling.entities, key=lambda entity: entity.soundness)
    if view == "cluster":
        return model, [task_data(entity, texts) for entity in entities]
    groups = [(entity.entity_id, entity.records) for entity in entities]
    groups.insert(sum(entity.flagged for entity in entities), ("", labelling.unclustered))
    return model, [
        {"text": texts[member.record_id], "cluster_id": key, "record_id": member.record_id}
        for key, members in groups
        for member in sorted(members, key=lambda each: not each.stray)
    ]


def _first_predictions(model: Model, wanted: list[Json], config: str) -> list[Any]:
    asked = [{"id": data.get("record_id"), "data": data} for data in wanted]
    return predict(model, asked, resolve(config, Params(), list(wanted[0])), lambda keys: {}, "")


def _identity(data: Json) -> str:
    """The records that a task holds, however they were laid out."""
    held = (
        sorted(each[:2] for each in data["records"])
        if "records" in data
        else [data.get("record_id"), data.get("text")]
    )
    return json.dumps([data.get("cluster_id"), held])
