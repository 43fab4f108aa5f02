"""Reviews that the first release stored give the same answers today. See tests/released."""

import csv
import gzip
import io
import json
import socket
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import requests

from ml_backend.commands import local
from tests.e2e.driver import StudioProject, eventually, values

RELEASED = Path(__file__).parents[1] / "released"
TYPED = {"103": "Norvane Pulse 5", "114": "Tessaly Note S4 „Pro“", "125": "Orvello RoboClean R9"}


def stored(name, view):
    return json.loads(gzip.decompress((RELEASED / name / f"{view}_project.json.gz").read_bytes()))


def restore(studio, old):
    """Label Studio dates annotations itself, so they are submitted again in their order."""
    tasks = old["tasks"]
    project = StudioProject(studio, old["label_config"], [{"data": t["data"]} for t in tasks])
    pairs = list(zip(project.tasks, tasks, strict=True))
    studio.import_predictions(
        project.id,
        [
            {"task": key} | {name: each[name] for name in ("result", "score", "model_version")}
            for key, task in pairs
            for each in task["predictions"]
        ],
    )
    annotations = [(key, each) for key, task in pairs for each in task["annotations"]]
    for key, each in sorted(annotations, key=lambda pair: pair[1]["updated_at"]):
        body = {name: each[name] for name in ("result", "was_cancelled", "lead_time")}
        if each["parent_prediction"]:
            body["parent_prediction"] = studio.call("GET", "/api/predictions/", task=key)[0]["id"]
        studio.call("POST", f"/api/tasks/{key}/annotations/", body)
    return project


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def confirmed(rows, key):
    return {
        key(place, row): (row["e2l_entity_id"], row["e2l_name"])
        for place, row in enumerate(rows)
        if row["e2l_confirmed"] == "True"
    }


@pytest.mark.parametrize("view", ["cluster", "record"])
@pytest.mark.parametrize("name", ["products", "people", "no_ids"])
def test_an_old_review_exports_the_same_confirmed_rows(studio, command, tmp_path, name, view):
    project, out = restore(studio, stored(name, view)), tmp_path / "out.csv"
    for file, kind, key in (
        ([RELEASED / name / "records.csv"], "export", lambda place, row: place),
        ([], "export_alone", lambda place, row: row["record_id"]),
    ):
        command("export", *file, "--project", project.id, "--out", out)
        then = rows_of(gzip.decompress((RELEASED / name / f"{view}_{kind}.csv.gz").read_bytes()))
        now = rows_of(out.read_bytes())
        assert len(now) == len(then)
        assert confirmed(now, key) == confirmed(then, key) != {}


def unpack_backend(folder, studio_url):
    """The folder of the `products` project, as if that Label Studio had held it."""
    with tarfile.open(RELEASED / "products/cluster_backend.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    (own,) = folder.iterdir()
    with closing(sqlite3.connect(own / "store-2.sqlite")) as store, store:
        store.execute("UPDATE state SET value = ? WHERE key = 'source'", [json.dumps(studio_url)])
    return own


def typed_names_served(backend, key, tasks):
    asked = [
        {"id": task["id"], "data": task["data"]}
        for task in tasks
        if task["data"]["cluster_id"] in TYPED
    ]
    answer = requests.post(f"{backend}/predict", json={"project": key, "tasks": asked}, timeout=60)
    found = zip(asked, answer.json().get("results") or [], strict=False)
    return {task["data"]["cluster_id"]: each and values(each, "name")[0] for task, each in found}


def test_an_old_store_serves_its_decisions_without_label_studio(environment, tmp_path):
    with socket.socket() as down:
        down.bind((local.HOST, 0))
        url = f"http://{local.HOST}:{down.getsockname()[1]}"
        key, tasks = unpack_backend(tmp_path, url).name, stored("products", "cluster")["tasks"]
        settings = environment | {"LABEL_STUDIO_URL": url}
        with local.backend(tmp_path, local.free_port(), settings) as backend:
            eventually(lambda: typed_names_served(backend, key, tasks) == TYPED, 30, 0.3)
    assert "Traceback" not in (tmp_path / "backend.log").read_text()


def test_an_old_store_goes_on_with_its_project(studio, environment, tmp_path):
    project = restore(studio, stored("products", "cluster"))
    unpack_backend(tmp_path, studio.url).rename(tmp_path / project.key)
    task_of = {
        task["data"]["cluster_id"]: task["id"]
        for page in studio.task_pages(project.id)
        for task in page
    }
    with local.backend(tmp_path, local.free_port(), environment) as backend:
        project.connect(backend)
        eventually(lambda: project.suggested(task_of["113"]) == ["Tessaly Slate 11"], 30, 0.3)
        project.submit(task_of["113"], name="Slate 11")
        eventually(lambda: project.suggested(task_of["112"]) == ["Slate 11"], 30, 0.3)
    assert "Traceback" not in (tmp_path / "backend.log").read_text()
