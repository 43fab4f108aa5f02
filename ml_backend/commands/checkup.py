"""What `e2l-studio doctor` checks: each thing that can keep suggestions from annotators."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from e2l.errors import InputError
from ml_backend.commands.client import Backend
from ml_backend.commands.status import answering
from ml_backend.studio import label_config
from ml_backend.studio.api import MODEL_TITLE, Json, Studio, other_model_error, same_address
from ml_backend.studio.params import parse_params
from ml_backend.views import resolve
from ml_backend.views.layout import Layout

_SAMPLE = 100
_FIRST_TRAINING_PATIENCE = 60.0


@dataclass(frozen=True)
class Check:
    title: str
    problem: str = ""
    """What is wrong and how to mend it; nothing if all is well."""
    note: str = ""


def examine(studio: Studio, backend: Backend, project_id: int | None) -> Iterator[Check]:
    """A check that depends on a failed one is left out, so that each cause is blamed once."""
    basics = [
        _try("Label Studio's URL and token, from here", studio.check),
        _try("The backend, from here", backend.check),
    ]
    if not basics[-1].problem:
        basics.append(_try("Label Studio's URL and token, as the backend has them", backend.probe))
    yield from basics
    if any(each.problem for each in basics):
        return
    yield _try("The backend, from Label Studio", lambda: _rehearse(studio, backend))
    try:
        projects = [studio.project(project_id)[0]] if project_id else studio.projects()
    except InputError as error:
        yield Check(f"Project {project_id}" if project_id else "The projects", str(error))
        return
    signature = backend.probe()
    checkups = [_ProjectCheckup(studio, backend, signature, each) for each in projects]
    if not (checkups := [each for each in checkups if project_id or each.is_meant_for_us]):
        yield Check("The projects", note="None uses this backend yet. `e2l-studio push` makes one.")
    for checkup in checkups:
        for each in checkup.checks():
            yield replace(each, title=f"Project {checkup.project['id']}: {each.title}")


def _try(title: str, attempt: Callable[[], object]) -> Check:
    try:
        attempt()
    except InputError as error:
        return Check(title, str(error))
    return Check(title)


def _rehearse(studio: Studio, backend: Backend) -> None:
    """Label Studio does not reveal its guards' settings, so connect an empty project and see."""
    project = studio.call(
        "POST", "/api/projects/", {"title": "E2L doctor", "label_config": label_config.shipped()}
    )
    try:
        # Label Studio then does not save the backend's signature, so the backend makes no copy.
        studio.connect(project["id"], backend.url, auto_update=False, **backend.login)
    finally:
        studio.call("DELETE", f"/api/projects/{project['id']}/")


class _ProjectCheckup:
    def __init__(self, studio: Studio, backend: Backend, signature: str, project: Json) -> None:
        self._studio, self._backend, self.project = studio, backend, project
        self._models = studio.connections(project["id"])
        ours = (
            each
            for each in self._models
            if same_address(each["url"], backend.url)
            or (each["model_version"] or "").endswith(signature)
        )
        self._connection = next(ours, None)
        self._mend = f"`e2l-studio push --project {project['id']}` mends this."

    @property
    def is_meant_for_us(self) -> bool:
        """Also if it was connected to an E2L backend that has since moved."""
        return bool(self._connection) or any(
            each["title"] == MODEL_TITLE and each["state"] == "DI" for each in self._models
        )

    def checks(self) -> Iterator[Check]:
        tasks, layout = self._studio.first_tasks(self.project["id"], _SAMPLE), None
        try:
            layout = self._layout(tasks)
            yield Check("the label config", note=layout.describe())
        except InputError as error:
            yield Check("the label config", str(error))
        if not (connection := self._connection):
            missing = f"The project has no model at {self._backend.url}. {self._mend}"
            yield Check("the model connection", self._other_model() or missing)
            return
        broken = self._other_model() or (self._failure(connection) if layout else "")
        if layout or broken:
            yield Check("the model connection", broken)
        yield Check("the webhook", self._webhook_problem(connection))
        yield Check("pre-labelling", self._prelabelling_problem(connection))
        if layout and not broken:
            yield from self._model_checks(layout, tasks)

    def _layout(self, tasks: list[Json]) -> Layout:
        params = parse_params(self._connection and self._connection["extra_params"])
        columns = sorted({key for task in tasks for key in task["data"]})
        return resolve(self.project["label_config"], params, columns or None)

    def _other_model(self) -> str:
        """Label Studio asks whichever its database lists first, and on PostgreSQL that changes."""
        others = [
            each
            for each in self._models
            if each is not self._connection and (self._connection or each["title"] != MODEL_TITLE)
        ]
        return str(other_model_error(others[0])) if others else ""

    def _failure(self, connection: Json) -> str:
        if not connection["auto_update"]:
            return f"Its auto_update is off, so Label Studio ignores new models. {self._mend}"
        now = self._studio.call("GET", f"/api/ml/{connection['id']}")  # Label Studio calls it
        if now["state"] == "DI":
            return (
                f"Label Studio gets no answer from {connection['url']}, or its password is "
                f"refused. {self._mend}"
            )
        return now["error_message"] if now["state"] == "ER" else ""

    def _webhook_problem(self, connection: Json) -> str:
        if self._studio.webhook(self.project["id"], connection["url"]):
            return ""
        return (
            f"No active webhook sends all actions to {connection['url'].rstrip('/')}/webhook, so "
            f"submits count late. {self._mend}"
        )

    def _prelabelling_problem(self, connection: Json) -> str:
        project, title = self.project, connection["title"]
        if project["show_collab_predictions"] and project["model_version"] == title:
            return ""
        return f"Settings > Annotation does not pre-label with {title!r}. {self._mend}"

    def _model_checks(self, layout: Layout, tasks: list[Json]) -> Iterator[Check]:
        try:
            status = self._status_with_a_model()
            yield Check("training", status["last_error"] or "", answering(status))
            if tasks and status["trained_at"]:
                yield self._suggestions(layout, tasks)
        except InputError as error:
            yield Check("training", str(error))

    def _status_with_a_model(self) -> Json:
        deadline = time.monotonic() + _FIRST_TRAINING_PATIENCE
        self._backend.setup(self.project, self._connection and self._connection["extra_params"])
        while time.monotonic() < deadline:
            status = self._backend.status(self.project)
            if status["ready"] or status["last_error"]:
                return status
            time.sleep(0.05)
        if status["trained_at"]:  # annotators keep it busy
            return status
        raise InputError("The first model is not ready yet. Run this again in a few minutes.")

    def _suggestions(self, layout: Layout, tasks: list[Json]) -> Check:
        """What an annotator would be shown, on the first tasks."""
        if not any(layout.text.render(task["data"]).strip() for task in tasks):
            shown = layout.text.attributes["value"]
            return Check("suggestions", f"The tasks would be blank: {shown} is empty in them.")
        predictions = self._backend.predict(self.project, tasks)
        answers = {tag.name for tag in (layout.name, layout.cluster, *layout.labels) if tag}
        filled = sum(
            any(result["from_name"] in answers for result in each["result"])
            for each in filter(None, predictions)
        )
        if filled or layout.job == "tagging":  # a tagger may have to learn first
            return Check("suggestions", note=f"{filled} of the first {len(tasks)} tasks get one.")
        columns = ", ".join(sorted({key for task in tasks for key in task["data"]}))
        return Check(
            "suggestions",
            f"The tasks would be blank: none of the first {len(tasks)} is in a cluster. If one of "
            f"their columns ({columns}) holds the cluster ids, name it in the model's extra "
            'params: {"cluster_column": "NAME"}.',
        )
