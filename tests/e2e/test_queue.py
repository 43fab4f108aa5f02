"""The order of Label All Tasks, and the table of tasks, in a project that is set up for review."""

import re
import threading
from contextlib import closing
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from ml_backend.commands import local
from ml_backend.server.app import create_app
from ml_backend.server.queue_order import QueueOrder
from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings
from ml_backend.storage.state import State
from ml_backend.studio.review_setup import set_up_review
from tests.e2e.driver import LOGIN, StudioProject, as_submitted, eventually, values
from tests.e2e.screen import label_all, on_task, submit


@pytest.fixture
def review(new_project, studio, tmp_path, monkeypatch):
    """A project, and a function that plays a training which ends with the given queue."""
    monkeypatch.setattr("ml_backend.server.project.QueueOrder", Mock())  # the real trainings' own
    with closing(Service(BackendSettings(studio.url, LOGIN.token, tmp_path))) as service:
        server = make_server(local.HOST, local.free_port(), create_app(service), threaded=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        project = new_project(url=f"http://{local.HOST}:{server.port}")
        set_up_review(studio, project.id, ["text"])
        ours = service.connected(project.key)
        store = Mock(wraps=ours.store, folder=ours.store.folder)
        order = QueueOrder(project.id, store, studio, lambda tasks: ours.predict(tasks, None))

        def follow(queue):
            ours.refresh_now()
            store.state.return_value = State(training={"queue": queue})
            order.following.kick()
            order.following.join()

        yield project, follow
        server.shutdown()


def test_a_pushed_project_starts_with_its_queue_and_refills_it(command, studio, file):
    key = int(re.search(r"Project (\d+) is ready", command("push", file))[1])
    project = StudioProject.existing(studio, studio.project(key)[0])

    def queued():
        found = studio.call("GET", "/api/predictions/", project=key)
        return {each["task"] for each in found if each["model_version"] == "E2L"}

    task = studio.call("GET", f"/api/projects/{key}/next/")
    assert task["id"] == project.tasks[0]
    members = studio.call("GET", "/api/organizations/1/memberships")["count"]
    eventually(lambda: len(queued()) == 8 + 2 * members)
    project.annotate(task["id"], as_submitted(task["predictions"][0], {}))
    eventually(lambda: len(queued() - {task["id"]}) == 8 + 2 * members)


def test_two_annotators_follow_the_queue_as_it_changes(review, studio, page, colleague):
    project, follow = review
    queue = project.tasks[:-61:-1]
    follow(queue)
    label_all(page, project.id)
    on_task(page, queue[0])
    theirs = colleague.get(f"{studio.url}/api/projects/{project.id}/next/").json()
    assert theirs["id"] == queue[1]
    assert len(theirs["predictions"]) == 1
    submit(page, queue[2])

    follow([project.tasks[7], queue[9], *queue[1:9]])
    submit(page, project.tasks[7])
    submit(page, queue[9])
    submit(page, queue[3])
    (ticket,) = studio.call("GET", "/api/predictions/", task=queue[4])
    assert values(ticket, "name")
    assert not studio.call("GET", "/api/predictions/", task=queue[10])


def test_skips_deleted_predictions_and_another_sampling(review, studio, monkeypatch):
    monkeypatch.setattr("ml_backend.server.queue_order._TRUSTED_FOR", 0)
    project, follow = review
    queue = project.tasks[:-61:-1]

    def skip_next():
        task = studio.call("GET", f"/api/projects/{project.id}/next/")["id"]
        project.annotate(task, [], skip=True)
        return task

    for start in 0, 8:  # more in all than have a ticket at a time
        follow(queue)
        assert [skip_next() for _ in range(8)] == queue[start : start + 8]
    studio.call("POST", "/api/dm/actions/", {}, id="delete_tasks_predictions", project=project.id)
    follow(queue)
    assert skip_next() == queue[16]
    studio.call("PATCH", f"/api/projects/{project.id}/", {"sampling": "Sequential sampling"})
    follow([project.tasks[50]])
    assert not studio.call("GET", "/api/predictions/", task=project.tasks[50])
    assert skip_next() == project.tasks[0]


def test_the_table_hides_other_columns_and_the_settings_can_be_saved(new_project, studio, page):
    project = new_project([{"text": "Aero X200", "cluster_id": 1, "bulk": "Bulky"}], url=None)
    for _ in range(2):
        set_up_review(studio, project.id, ["text", "cluster_id"])
    assert len(studio.call("GET", "/api/dm/views/", project=project.id)) == 1
    page.goto(f"/projects/{project.id}/data")
    expect(page.get_by_text("Aero X200")).to_be_visible()
    expect(page.get_by_text("Bulky")).to_be_hidden()

    page.goto(f"/projects/{project.id}/settings")
    page.fill("input[name=title]", "Renamed")
    page.get_by_role("button", name="Save").click()
    eventually(lambda: studio.project(project.id)[0]["title"] == "Renamed", 10)
    assert studio.project(project.id)[0]["sampling"] == "Uncertainty sampling"
