"""Changing tasks through the API."""

import pytest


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
