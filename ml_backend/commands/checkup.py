"""`e2l-studio doctor`: each thing that can keep suggestions from annotators, with its fix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from e2l.errors import InputError
from ml_backend.commands.client import Backend
from ml_backend.studio import label_config
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.params import parse_params
from ml_backend.views import layout


@dataclass(frozen=True)
class Finding:
    check: str
    problem: str = ""
    """What is wrong and how to mend it; nothing if all is well."""


def examine(studio: Studio, backend: Backend, project_id: int | None) -> Iterator[Finding]:
    basics = [
        _try(
            "Label Studio's URL and token", lambda: studio.call("GET", "/api/current-user/whoami")
        ),
        _try("The backend, from here", backend.check),
    ]
    yield from basics
    if any(each.problem for each in basics):
        return
    yield _try(
        "Label Studio and the backend reach each other, past its guards",
        lambda: _rehearse(studio, backend),
    )
    projects = [studio.project(project_id)[0]] if project_id else studio.projects()
    for project in projects:
        connection = studio.connection(project["id"], backend.url)
        if connection or project_id:
            for each in _examine_project(studio, backend, project, connection):
                yield Finding(f"Project {project['id']}: {each.check}", each.problem)


def _try(check: str, attempt: Callable[[], object]) -> Finding:
    try:
        attempt()
    except InputError as error:
        return Finding(check, str(error))
    return Finding(check)


def _rehearse(studio: Studio, backend: Backend) -> None:
    """Label Studio does not reveal its guards' settings, so connect an empty project and see."""
    project = studio.call(
        "POST", "/api/projects/", {"title": "E2L doctor", "label_config": label_config.shipped()}
    )
    try:
        studio.connect(project["id"], backend.url, **backend.login)
    finally:
        studio.call("DELETE", f"/api/projects/{project['id']}/")


def _examine_project(
    studio: Studio, backend: Backend, project: Json, connection: Json | None
) -> Iterator[Finding]:
    mend = f"`e2l-studio push --project {project['id']}` mends this."
    params = connection and connection["extra_params"]
    first = studio.first_task(project["id"])
    columns = list(first[0]["data"]) if first else None
    yield _try(
        "the label config",
        lambda: layout.resolve(project["label_config"], parse_params(params), columns),
    )
    if connection is None:
        yield Finding("the model connection", f"The project has no model at {backend.url}. {mend}")
        return
    state = studio.call("GET", f"/api/ml/{connection['id']}")  # this makes Label Studio call it
    failure = f"{state['error_message'] or state['readable_state']}. Check Settings > Model."
    yield Finding("the model connection", failure * (state["state"] in ("DI", "ER")))
    deaf = (
        f"No active webhook sends all actions to {backend.url}/webhook, so submits count "
        f"late. {mend}"
    )
    yield Finding("the webhook", "" if studio.webhook(project["id"], backend.url) else deaf)
    used = project["show_collab_predictions"] and project["model_version"] == connection["title"]
    unused = f"Settings > Annotation does not pre-label with {connection['title']!r}. {mend}"
    yield Finding("pre-labelling", "" if used else unused)
    if state["state"] not in ("DI", "ER"):
        yield Finding("training", backend.status(project)["last_error"] or "")
