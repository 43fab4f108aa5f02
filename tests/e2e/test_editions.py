"""Label Studio's other editions, as a proxy in front of the real Community edition plays them."""

import re
import time

import pytest

from ml_backend.commands import local
from ml_backend.studio.api import Studio
from ml_backend.studio.transport import StudioError
from tests.e2e.driver import LOGIN
from tests.e2e.proxy import HostedProxy


@pytest.fixture
def hosted(studio):
    proxy = HostedProxy(studio.url)
    yield proxy
    proxy.stop()


def test_push_with_polled_imports_and_a_rate_limit(command, studio, hosted, file, tmp_path):
    settings = {"LABEL_STUDIO_URL": hosted.url, "LABEL_STUDIO_API_KEY": LOGIN.token}
    with local.backend(tmp_path / "backend", local.free_port(), settings) as url:
        said = command("push", file, "--view", "record", "--backend", url, **settings)
    project = studio.project(int(re.search(r"Project (\d+) is ready", said)[1]))[0]
    versions = studio.call("GET", f"/api/projects/{project['id']}/model-versions/")
    assert (project["task_number"], max(versions.values())) == (285, 285)
    assert {method for method, _ in hosted.refused} >= {"GET", "POST"}


def test_a_failed_import_gives_its_reason(hosted, new_project):
    hosted.import_error = "Error creating tasks: the disk is full"
    with pytest.raises(StudioError, match="the disk is full"):
        Studio(hosted.url, LOGIN.token).import_tasks(new_project([], url=None).id, [{"text": "a"}])


def test_retry_after_is_obeyed_unless_it_is_too_long(hosted):
    hosted.retry_after, started = "1", time.monotonic()
    assert Studio(hosted.url, LOGIN.token).call("GET", "/api/current-user/whoami")["email"]
    assert time.monotonic() - started >= 1
    hosted.retry_after = "3600"
    with pytest.raises(StudioError, match="limits how often"):
        Studio(hosted.url, LOGIN.token).projects()


def test_pulled_annotations_say_who_made_them_and_when(studio, new_project):
    project = new_project([{"text": "Aero", "cluster_id": 1}], url=None)
    made = project.annotate(project.tasks[0], [])
    studio.call("PATCH", f"/api/annotations/{made['id']}/", {"result": []})
    (pulled,) = studio.first_task(project.id)[0]["annotations"]
    emails = studio.annotators(project.id)
    assert emails[pulled["completed_by"]] == emails[pulled["updated_by"]] == LOGIN.user
    assert made["created_at"] == pulled["created_at"] < pulled["updated_at"]
