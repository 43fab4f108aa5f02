"""From a matcher's file to a clean one, with the commands alone."""

import csv
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import requests
from playwright.sync_api import expect

from ml_backend.commands import local
from ml_backend.studio.api import Studio
from tests.e2e.driver import LOGIN, StudioProject, eventually
from tests.e2e.screen import accept, boxes, button, entry, label_all, open_task, submit_will


def pushed(command, *arguments):
    return int(re.search(r"Project (\d+) is ready", command("push", *arguments))[1])


def tasks_of(studio, project_id):
    return [task for page in studio.task_pages(project_id) for task in page]


def exported(command, file, *arguments):
    command("export", *arguments, "--out", file.with_name("clean.csv"))
    return list(csv.DictReader(file.with_name("clean.csv").read_text("utf-8-sig").splitlines()))


def test_push_review_and_export(command, studio, page, file):
    project = pushed(command, file)
    tasks = {task["data"]["cluster_id"]: task for task in tasks_of(studio, project)}
    given, names = list(csv.DictReader(file.read_text().splitlines())), {}

    # The merge: move a record between the parts, take one out, and rename a part.
    open_task(page, project, tasks["104"]["id"])
    submit_will(page, "split them by letter", "confirm the names")
    moved, removed = tasks["104"]["data"]["lines"][1:3]
    button(page, 2, "B").click()
    button(page, 3, "Out").click()
    entry(page, "name_B").fill("The drill")
    page.keyboard.press("Enter")
    expect(entry(page, "name_B")).not_to_be_focused()

    # One chord accepts that, a stray, a twin, and whatever the stream brings next.
    for key in "104", "102", "115", "next":
        if key == "next":
            label_all(page, project)
        elif names:
            open_task(page, project, tasks[key]["id"])
        shown = page.locator(".e2l-summary").inner_text().split()[1].removesuffix(":")
        names[shown] = boxes(page, "name").inner_text()
        accept(page)

    rows = exported(command, file, file)
    assert [{column: row[column] for column in given[0]} for row in rows] == given
    for row in rows:
        key, entity = row["cluster_id"], row["e2l_entity_id"]
        found = entity, row["e2l_name"], row["e2l_confirmed"]
        if row["record_id"] == "r14":
            assert entity == "103"
        elif row["text"] == removed:
            assert (entity, found[2]) == (f"record:{row['record_id']}", "False")
        elif key == "104" and ("750" in row["text"] or row["text"] == moved):
            assert found == ("104", "The drill", "True")  # now the larger piece
        elif key == "104":
            assert found == ("104:part-A", names[key], "True")
        elif key in ("115", "125"):
            assert found == ("125", names["115"], "True")
        elif key == "102":
            assert found == (key, names[key], "True")
        elif key and key not in names:
            assert found[1]
    seen = [row["cluster_id"] for row in rows if row["e2l_reviewed"] == "True"]
    assert seen.count("104") == 20
    assert len(seen) < 100
    assert len(exported(command, file, "--project", project)) == len(given)
    accepted = rf"Project {project}: .*285 records.* {len(names) - 1} of {len(names)} suggestions"
    assert eventually(lambda: re.search(accepted, command("status")))


def test_pushing_again_duplicates_nothing(command, studio, file):
    def counts():
        found = studio.project(project)[0]
        versions = studio.call("GET", f"/api/projects/{project}/model-versions/", extended="true")
        hooks, models = (
            studio.call("GET", path, project=project) for path in ("/api/webhooks/", "/api/ml/")
        )
        return (
            found["task_number"],
            # Those under the model's title only order the stream.
            sum(each["count"] for each in versions["static"] if each["model_version"] != "E2L"),
            len(hooks),
            len(models),
            found["model_version"],
        )

    project = pushed(command, file, "--view", "record")
    assert counts() == (285, 285, 1, 1, "E2L")
    assert pushed(command, file, "--view", "record") == project
    assert counts() == (285, 285, 1, 1, "E2L")

    # As if it had been interrupted: some tasks are missing, and so is the connection.
    for task in tasks_of(studio, project)[-3:]:
        studio.call("DELETE", f"/api/tasks/{task['id']}/")
    studio.call("DELETE", f"/api/ml/{studio.call('GET', '/api/ml/', project=project)[0]['id']}")
    pushed(command, file, "--view", "record")
    assert counts()[::2] == (285, 1, "E2L")

    before = counts()[1]
    pushed(command, "--project", project, "--composer", "top-k")
    assert counts()[1] == before + 285
    file.write_text(file.read_text().replace("Aero", "Aura"))
    assert "0 new, 19 changed, 0 removed" in command("push", file, "--view", "record")
    assert counts()[::2] == (285, 1, "E2L")
    assert sum("Aura" in row["text"] for row in exported(command, file, "--project", project)) == 19


def test_the_record_views_export_applies_moves_and_confirmed_findings(
    command, new_project, file, example
):
    project = new_project()
    task = dict(zip((each.record_id for each in example), project.tasks, strict=True))
    project.submit(task["r14"], cluster="103")
    project.submit(task["r113"])
    project.submit(task["r42"], name="The drill")
    project.submit(task["r277"], name="The robot")
    rows = {int(row["task_id"]): row for row in exported(command, file, "--project", project.id)}
    assert rows[task["r14"]]["e2l_entity_id"] == "103"
    assert rows[task["r113"]]["e2l_entity_id"] == "111"
    assert {row["e2l_name"] for row in rows.values() if "750" in row["text"]} == {"The drill"}
    assert {row["e2l_confirmed"] for row in rows.values() if "410" in row["text"]} == {"False"}
    assert {
        (row["e2l_entity_id"], row["e2l_name"]) for row in rows.values() if "R9" in row["text"]
    } == {("125", "The robot")}


def test_the_doctor_finds_what_push_then_mends(command, studio, new_project, backend):
    project: StudioProject = new_project()
    assert "FAILED" not in command("doctor", "--project", project.id)
    studio.call(
        "DELETE",
        f"/api/webhooks/{studio.call('GET', '/api/webhooks/', project=project.id)[0]['id']}/",
    )
    studio.call("PATCH", f"/api/projects/{project.id}/", {"show_collab_predictions": False})
    failed = re.findall(
        r"FAILED  Project \d+: (.*)", command("doctor", "--project", project.id, status=1)
    )
    assert failed == ["the webhook", "pre-labelling"]
    command("push", "--project", project.id)
    assert "FAILED" not in command("doctor", "--project", project.id)
    assert "refused the token" in command("doctor", status=1, LABEL_STUDIO_API_KEY="wrong")
    assert "e2l-studio serve" in command(
        "doctor", "--backend", f"http://127.0.0.1:{local.free_port()}", status=1
    )
    metrics = requests.get(f"{backend}/metrics", timeout=5).text
    assert f'e2l_project_records{{project="{project.key}"}} 285.0' in metrics
    assert 'e2l_request_duration_seconds_count{route="setup",status="200"}' in metrics


def test_the_doctor_explains_label_studios_guards(command, studio_program, tmp_path):
    half_open = {"SSRF_PROTECTION_ENABLED": "true"}
    with (
        local.label_studio(studio_program, tmp_path, local.free_port(), LOGIN, half_open) as url,
        local.backend(
            tmp_path / "backend",
            local.free_port(),
            {"LABEL_STUDIO_URL": url, "LABEL_STUDIO_API_KEY": LOGIN.token},
        ) as backend,
    ):
        assert "USER_ADDITIONAL_BANNED_SUBNETS" in command(
            "doctor", "--backend", backend, status=1, LABEL_STUDIO_URL=url
        )
        assert Studio(url, LOGIN.token).projects() == []


def test_push_waits_for_a_backend_that_is_still_starting(command, file, environment, tmp_path):
    port = local.free_port()
    with ExitStack() as started, ThreadPoolExecutor(1) as shell:
        shell.submit(started.enter_context, local.backend(tmp_path / "backend", port, environment))
        assert pushed(command, file, "--backend", f"http://{local.HOST}:{port}")
