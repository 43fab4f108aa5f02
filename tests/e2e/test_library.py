"""The backend through the real `label-studio-ml` 1.0.9, and a stand-in for its version 2."""

import os
import sys
from pathlib import Path

import pytest
import requests

from ml_backend.commands import local
from ml_backend.commands.client import Backend
from ml_backend.studio.transport import StudioError
from tests.e2e import library_v2
from tests.e2e.driver import eventually, values

ROOT, PROGRAMS = Path(__file__).parents[2], Path(sys.executable).parent


@pytest.fixture(autouse=True)
def _library():
    pytest.importorskip("label_studio_ml", reason="needs the library: make label-studio-ml")


@pytest.fixture
def settings(environment, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    return environment | {"MODEL_DIR": str(tmp_path), "PATH": path}


def test_its_start_command_takes_a_password(new_project, settings, tmp_path):
    port, login = local.free_port(), ["--basic-auth-user", "u", "--basic-auth-pass", "p"]
    command = ["label-studio-ml", "start", "ml_backend", "--port", str(port), *login]
    with local.running(command, settings, port, tmp_path / "log") as url:
        assert requests.get(f"{url}/health", timeout=5).status_code == 401
        project = new_project(url=url, **Backend(url, ("u", "p")).login)
        assert "X200" in project.suggested(project.tasks[0])[0]


def test_gunicorn_as_its_dockerfiles_run_it(new_project, settings, tmp_path):
    port = local.free_port()
    options = f"--preload --bind {local.HOST}:{port} --workers 1 --threads 8 --timeout 0"
    command = ["gunicorn", "--chdir", "ml_backend", "--no-control-socket", *options.split()]
    with local.running([*command, "_wsgi:app"], settings, port, tmp_path / "log") as url:
        project = new_project(url=url)
        project.submit(project.tasks[0], name="Mine")
        assert project.suggested(project.tasks[1]) == ["Mine"]


def test_under_version_2_corrections_and_params_show(
    new_project, settings, tmp_path, studio, command
):
    port = local.free_port()
    server = [sys.executable, library_v2.__file__, str(port)]
    with local.running(server, settings, port, tmp_path / "log") as url:
        project = new_project(url=url, extra_params='{"composer": "top-k", "k": 1}')
        first, second = project.tasks[:2]
        assert values(project.streamed(second), "name") == ["X200"]
        project.connect(url, extra_params={"k": 2})
        eventually(lambda: values(project.streamed(second), "name") != ["X200"])
        with pytest.raises(StudioError):
            project.connect(url, extra_params='{"unknown": 1}')
        project.submit(first, name="Mine")
        assert values(project.streamed(second), "name") == ["Mine"]

        stranger = new_project(url=None)
        task = studio.call("GET", f"/api/tasks/{stranger.tasks[0]}/")
        body = {"project": stranger.key, "label_config": stranger.config, "tasks": [task]}
        assert not requests.post(f"{url}/predict", json=body, timeout=30).ok
        assert "label-studio-ml's server" in command("doctor", "--backend", url, status=1)


def test_the_subclass_keeps_two_projects_apart(
    new_project, studio, environment, tmp_path, monkeypatch
):
    from label_studio_ml.model import LabelStudioMLBase

    from ml_backend.model import E2LModel

    for name, value in (environment | {"MODEL_DIR": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    first, second = (
        new_project([{"text": text, "cluster_id": 1}] * 2, url=None)
        for text in ("Aero X200", "Pulse 5")
    )

    def name_in(project):
        task = studio.call("GET", f"/api/tasks/{project.tasks[1]}/")
        return values(E2LModel(label_config=project.config).predict([task])[0], "name")

    assert isinstance(E2LModel(), LabelStudioMLBase)
    assert [name_in(first), name_in(second)] == [["Aero X200"], ["Pulse 5"]]
    for project, name in (first, "One"), (second, "Two"):
        result = {
            "from_name": "name",
            "to_name": "text",
            "type": "textarea",
            "value": {"text": [name]},
        }
        studio.call("POST", f"/api/tasks/{project.tasks[0]}/annotations/", {"result": [result]})
    old = E2LModel().fit(
        (), event="ANNOTATION_CREATED", data={"project": first.created}, job_id="1"
    )
    new = E2LModel().fit("ANNOTATION_CREATED", {"project": second.created})
    assert old["model_version"] != new["model_version"]
    assert [name_in(first), name_in(second)] == [["One"], ["Two"]]
