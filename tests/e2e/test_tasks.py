"""Changing tasks through the API."""

from contextlib import closing

import pytest

from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings
from ml_backend.studio import label_config
from tests.e2e.driver import LOGIN


def test_which_tasks_are_worked_on_and_changing_the_others(studio, new_project):
    project = new_project([{"text": f"Aero {n}", "cluster_id": n} for n in range(400)], url=None)
    submitted, skipped, unasked, *untouched, drafted = project.tasks
    for task in submitted, skipped, unasked:
        project.annotate(task, [], skip=task == skipped)
    studio.call("POST", f"/api/tasks/{drafted}/drafts", {"result": []})
    asked = [submitted, skipped, *untouched, drafted]
    assert studio.worked_on(project.id, asked) == {submitted, skipped, drafted}
    assert studio.worked_on(project.id, []) == set()

    studio.update_task(submitted, meta={"note": 1})
    (task,) = studio.first_task(project.id)
    assert (task["meta"], task["data"]["text"], len(task["annotations"])) == (
        {"note": 1},
        "Aero 0",
        1,
    )
    with pytest.raises(ValueError, match="means all"):
        studio.delete_tasks(project.id, [])
    studio.delete_tasks(project.id, untouched)
    assert studio.project(project.id)[0]["task_number"] == 4


def test_only_a_tagging_projects_predictions_are_pulled(studio, new_project, tmp_path):
    settings = BackendSettings(studio.url, LOGIN.token, tmp_path, only_connected=False)
    with closing(Service(settings)) as service:
        for config, count in ("music_config.xml", 1), ("label_config.xml", 0):
            data = {"text": "Aero"} | ({} if count else {"cluster_id": 1})
            project = new_project([data], label_config.shipped(config), url=None)
            studio.import_predictions(project.id, [{"task": project.tasks[0], "result": []}])
            ours = service.project(service.key(project.key))
            ours.refresh_now()
            assert len(ours.store.small_task(project.tasks[0]).get("predictions", ())) == count
