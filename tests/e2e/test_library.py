"""The backend through the real `label-studio-ml` package."""

import os
import sys
from pathlib import Path

import pytest

from ml_backend.commands import local
from tests.e2e.driver import values


@pytest.fixture(autouse=True)
def _library():
    pytest.importorskip("label_studio_ml", reason="needs the library: make label-studio-ml")


def test_its_start_command_serves_predictions(new_project, environment, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    programs, port = Path(sys.executable).parent, local.free_port()
    settings = environment | {
        "MODEL_DIR": str(tmp_path),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }
    command = [str(programs / "label-studio-ml"), "start", "ml_backend", "--port", str(port)]
    with local.running(command, settings, port, tmp_path / "log") as url:
        project = new_project(url=url)
        assert "X200" in project.suggested(project.tasks[0])[0]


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
