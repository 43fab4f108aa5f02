"""Ways in which a connection goes wrong, and what `doctor` and `status` say of them."""

import json
import re
import threading

import pytest
import requests
from playwright.sync_api import expect
from werkzeug import Request, Response
from werkzeug.serving import make_server

from ml_backend.commands import local
from ml_backend.commands.client import Backend
from ml_backend.studio import label_config
from ml_backend.studio.transport import StudioError
from tests.e2e.driver import eventually, values

TASKS = [{"text": f"Kestrix KD-750 {kind}", "cluster_id": 1} for kind in ("drill", "cordless")]


def failed(printed):
    return re.findall(r"FAILED  (?:Project \d+: )?(.*)", printed)


def ask(backend, project):
    body = {"project": project.key, "tasks": [{"id": 1, "data": TASKS[0]}]}
    return requests.post(f"{backend}/predict", json=body, timeout=60)


def listed(backend):
    return {each["project"] for each in requests.get(f"{backend}/status").json()["projects"]}


@pytest.fixture
def other_model():
    """Somebody else's ML backend, as far as Label Studio needs one to connect it."""
    answer = Request.application(lambda request: Response('{"model_version": "1"}'))
    server = make_server(local.HOST, local.free_port(), answer, threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    yield f"http://{local.HOST}:{server.port}"
    server.shutdown()


def test_another_model_was_connected_first(command, studio, new_project, backend, other_model):
    project = new_project(TASKS, url=None)
    body = {"project": project.id, "title": "Theirs", "url": other_model}
    theirs = studio.call("POST", "/api/ml/", body)
    assert "another model, 'Theirs'" in command("push", "--project", project.id, status=2)
    studio.call("POST", "/api/ml/", body | {"title": "By hand", "url": backend})
    studio.call("PATCH", f"/api/projects/{project.id}/", {"model_version": "By hand"})
    assert project.prediction(project.tasks[0]) is None
    said = command("doctor", "--project", project.id, status=1)
    assert (failed(said), "another model, 'Theirs'" in said) == (["the model connection"], True)
    assert "another model, 'Theirs'" in command("push", "--project", project.id, status=2)

    studio.call("DELETE", f"/api/ml/{theirs['id']}")
    assert not failed(command("doctor", "--project", project.id))
    assert "KD-750" in project.suggested(project.tasks[0])[0]


def test_new_params_keep_our_model_the_first(command, studio, new_project, other_model):
    project = new_project(TASKS)
    studio.call("POST", "/api/ml/", {"project": project.id, "title": "Later", "url": other_model})
    command("push", "--project", project.id, "--composer", "top-k", "-k", 1)
    assert [each["title"] for each in studio.connections(project.id)] == ["E2L", "Later"]
    assert " " not in project.suggested(project.tasks[0])[0]


def test_the_doctor_fails_when_the_tasks_would_be_blank(command, studio, new_project):
    project = new_project([{"text": each["text"], "bucket": 1} for each in TASKS])
    said = command("doctor", "--project", project.id, status=1)
    assert (failed(said), "columns (bucket, text)" in said) == (["suggestions"], True)
    project.connect(project.backend, extra_params='{"cluster_column": "bucket"}')
    assert "2 of the first 2 tasks get one" in command("doctor", "--project", project.id)


TEXT = '<Text name="t" value="$text"/>'
NAME = '<TextArea name="name" toName="t"/>'
LABELS = '<Labels name="spans" toName="t"><Label value="Brand"/></Labels>'
MOOD = '<Choices name="mood" toName="t"><Choice value="good"/></Choices>'


@pytest.mark.parametrize(
    ("controls", "column", "chosen"),
    [
        (NAME, "group_id", "Clusters come from the column 'group_id'. Names go to 'name'."),
        (LABELS, "entity", "The job is tagging"),
        (LABELS + MOOD, "cluster_id", "The job is naming"),
    ],
)
def test_the_doctor_and_status_say_what_was_chosen(command, new_project, controls, column, chosen):
    tasks = [{"text": each["text"], column: 1} for each in TASKS]
    project = new_project(tasks, f"<View>{TEXT}{controls}</View>")
    assert chosen in command("doctor", "--project", project.id)
    assert chosen in re.search(rf"Project {project.id}: .*\n.*", command("status"))[0]


def test_texts_behind_addresses_get_their_own_reason(new_project):
    config = f"<View>{TEXT}{NAME}</View>".replace("value=", 'valueType="url" value=')
    with pytest.raises(StudioError, match="the tasks hold only addresses"):
        new_project([{"text": "/data/a.txt", "cluster_id": 1}], config)


def test_the_doctor_blames_the_right_thing(command, environment, tmp_path):
    said = command("doctor", "--project", 987654, status=1)
    assert "has no project 987654" in said
    assert "LABEL_STUDIO_URL" not in said
    with_page = environment["LABEL_STUDIO_URL"] + "/projects"
    said = command("doctor", status=1, LABEL_STUDIO_URL=with_page)
    assert failed(said) == ["Label Studio's URL and token, from here"]
    assert "no page after it" in said

    wrong = environment | {"LABEL_STUDIO_API_KEY": "mistyped"}
    with local.backend(tmp_path, local.free_port(), wrong) as url:
        said = command("doctor", "--backend", url, status=1)
    assert failed(said) == ["Label Studio's URL and token, as the backend has them"]
    assert "refused the token" in said


def test_a_backend_that_is_set_to_another_label_studio(backend):
    body = {"project": "987654.17", "schema": label_config.shipped()}
    answer = requests.post(f"{backend}/setup", json=body, timeout=30)
    assert "Check that LABEL_STUDIO_URL" in answer.reason


def test_the_doctor_and_status_give_the_reason_of_a_later_error(command, studio, new_project):
    project = new_project(TASKS)
    project.trained()
    config = '<View><Image name="i" value="$text"/><Rating name="r" toName="i"/></View>'
    studio.call("PATCH", f"/api/projects/{project.id}/", {"label_config": config})
    assert failed(command("doctor", "--project", project.id, status=1)) == ["the label config"]
    eventually(lambda: re.search(rf"Project {project.id}: .*\n  E2L cannot", command("status")))
    studio.call("DELETE", f"/api/projects/{project.id}/")


def test_localhost_is_127_0_0_1(command, studio, new_project, backend):
    project = new_project(TASKS, url=backend.replace("127.0.0.1", "localhost"))
    assert not failed(command("doctor", "--project", project.id))
    command("push", "--project", project.id)
    hooks = studio.call("GET", "/api/webhooks/", project=project.id)
    assert (len(studio.connections(project.id)), len(hooks)) == (1, 1)


def test_a_backend_that_has_moved(command, studio, new_project, environment, tmp_path):
    with local.backend(tmp_path, local.free_port(), environment) as url:
        project = new_project(TASKS, url=url, extra_params='{"composer": "top-k", "k": 1}')
    assert "push --project" in command("doctor", "--project", project.id, status=1)
    command("push", "--project", project.id)
    assert not failed(command("doctor", "--project", project.id))
    assert len(studio.call("GET", "/api/webhooks/", project=project.id)) == 1
    assert " " not in project.suggested(project.tasks[0])[0]


def test_a_changed_password(command, new_project, environment, tmp_path):
    port, login = local.free_port(), {"BASIC_AUTH_USER": "u", "BASIC_AUTH_PASS": "new"}
    with local.backend(tmp_path, port, environment) as url:
        project = new_project(TASKS, url=url)
    with local.backend(tmp_path, port, environment | login):
        options = "--project", project.id, "--backend", url
        assert failed(command("doctor", *options, status=1)) == ["The backend, from here"]
        assert "its password is refused" in command("doctor", *options, status=1, **login)
        command("push", *options, **login)
        assert not failed(command("doctor", *options, **login))


def test_only_connected_projects_are_pulled_and_revealed(
    command, studio, new_project, environment, tmp_path
):
    settings = environment | {"SYNC_INTERVAL": "1"}
    with local.backend(tmp_path, local.free_port(), settings) as url:
        assert "None uses this backend yet" in command("doctor", "--backend", url)
        assert "No project uses" in command("status", "--backend", url)
        for stranger in new_project(TASKS, url=None), new_project(TASKS):  # of another E2L backend
            stranger.backend, stranger.params = url, None
            assert "connecting" in stranger.version()
            training = {"action": "START_TRAINING", "project": stranger.created}
            for answer in ask(url, stranger), requests.post(f"{url}/webhook", json=training):
                assert "is not connected to this backend" in answer.json()["error"]

        ours = new_project(TASKS, url=None)
        connection = studio.call("POST", "/api/ml/", {"project": ours.id, "url": url})
        assert eventually(lambda: listed(url)) == {ours.id}  # without being asked again
        assert "KD-750" in ask(url, ours).text
        studio.call("DELETE", f"/api/ml/{connection['id']}")
        eventually(lambda: not listed(url))
        assert ask(url, ours).status_code == 400


def test_a_connection_from_before_signatures_keeps_its_copy(studio, new_project, backend):
    project = new_project(TASKS)
    project.trained()
    # Label Studio overwrites a version at once, unless auto_update is off.
    unsigned = {"model_version": "e2l-0123456789", "auto_update": False}
    body = unsigned | {"project": project.id, "url": backend}
    studio.call("PATCH", f"/api/ml/{project.connection['id']}", body)
    training = {"action": "START_TRAINING", "project": project.created}
    assert requests.post(f"{backend}/webhook", json=training).ok
    assert "KD-750" in ask(backend, project).text


def test_start_training_finds_edits_that_leave_no_stamp(studio, new_project):
    project = new_project(TASKS)
    version, (before,) = project.trained(), studio.first_task(project.id)
    edit = {"value_name": "cluster_id", "value_type": "String", "value": "2"}
    edit["selectedItems"] = {"all": False, "included": project.tasks[:1]}
    studio.call("POST", "/api/dm/actions/", edit, id="add_data_field", project=project.id)
    (after,) = studio.first_task(project.id)
    assert (after["data"]["cluster_id"], after["updated_at"]) == ("2", before["updated_at"])
    studio.call("POST", f"/api/ml/{project.connection['id']}/train")
    eventually(lambda: project.trained() != version, 20)
    assert Backend(project.backend).status(project.created)["entities"] == 2


@pytest.mark.parametrize(
    ("value", "wrap"),
    [
        ("$text[1]", lambda text: ["Another text", text]),
        ("$text[0].title", lambda text: [{"title": text}]),
        ("$text", lambda text: [7, None, True, {}, *text.split(" ", 1)]),
    ],
)
def test_texts_in_lists_are_read_as_the_editor_shows_them(new_project, example, page, value, wrap):
    tasks = [{"text": wrap(each.text), "cluster_id": each.entity_id} for each in example[:40]]
    project = new_project(tasks, label_config.shipped().replace("$text", value))
    prediction = project.prediction(project.tasks[0])
    assert "Aero X200" in values(prediction, "name")[0]
    marked = [each["value"]["text"] for each in prediction["result"] if each["type"] == "labels"]
    page.goto(f"/projects/{project.id}/data?task={project.tasks[0]}")
    expect(page.locator(".htx-highlight")).to_have_text(marked)


def test_a_nul_is_not_sent_as_postgresql_cannot_store_it(command, studio, file):
    file.write_text(file.read_text().replace("X200", "X200\0"))
    for view in "record", "cluster":
        project = int(re.search(r"Project (\d+)", command("push", file, "--view", view))[1])
        stored = json.dumps(
            list(studio.task_pages(project, keys="id,data,annotations,predictions,result"))
        )
        assert (r"X200\ufffd" in stored, r"\u0000" in stored) == (True, False)
    assert "has these records and clusters already" in command("push", file, "--view", view)
    command("export", file, "--project", project, "--out", file.with_name("clean.csv"))
    assert "X200\0" in file.with_name("clean.csv").read_text()
