"""The export is what people decided: two annotators, a real Label Studio and the real commands."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from e2l.cli.main import app
from e2l.evaluation.audit import FEWEST_REVIEWED
from ml_backend.commands import local
from ml_backend.views.dates import KEY
from ml_backend.views.held import PUSHED
from tests.e2e.driver import LOGIN, StudioProject, eventually
from tests.e2e.test_released import RELEASED, restore, stored
from tests.editor import Editor

THINGS = "Kestrix KD-750 drill", "Oddo PX-1 lamp", "Norvane Aero headphones", "Velto R9 robot"
ROWS = [
    [f"{letter}{number}", letter.upper(), f"{thing} {extra}", "Private note"]
    for letter, thing in zip("abcd", THINGS, strict=True)
    for number, extra in enumerate(["new", "boxed", "used"], 1)
]
HEADER = ["id", "cluster_id", "title", "remark"]


def saved(path, *rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines(keepends=True)))


class Review:
    def __init__(self, command, studio, file, *options):
        self._command, self.studio, self.file = command, studio, file
        self.said = command("push", file, *options)
        self.id = int(re.search(r"Project (\d+) is ready", self.said)[1])
        self.project = StudioProject.existing(studio, studio.project(self.id)[0])

    def tasks(self):
        return [task for page in self.studio.task_pages(self.id) for task in page]

    def open(self, record_id):
        *_, task = (
            each
            for each in sorted(self.tasks(), key=lambda each: each["id"])
            if record_id in (row[0] for row in each["data"][PUSHED]["rows"])
        )
        return Editor(self.project.config, task, self.project.prediction(task["id"])["result"])

    def submit(self, editor, session=None):
        return self.project.save(editor, session)

    def export(self, *options, file=None):
        out = self.file.with_name("out.csv")
        arguments = file or self.file, "--project", self.id, "--out", out, *options
        self.said = self._command("export", *arguments)
        return {row["id"]: row for row in read(out)}

    def entities(self, *options, **keywords):
        return entities(self.export(*options, **keywords))


def entities(rows):
    """Each entity's records, and its name if that is confirmed."""
    found = {}
    for key, row in rows.items():
        name = row["e2l_name"] if row["e2l_confirmed"] == "True" else None
        found.setdefault(row["e2l_entity_id"], {})[key] = name
    return {" ".join(own): next(filter(None, own.values()), None) for own in found.values()}


def labelled(*arguments):
    out = arguments[0].with_name("labelled.json")
    done = CliRunner().invoke(app, ["label", *map(str, arguments), "--out", str(out)])
    assert done.exit_code == 0, done.output
    return json.loads(out.read_text())["entities"]


@pytest.fixture
def week1(tmp_path):
    return saved(tmp_path / f"{tmp_path.name}.csv", HEADER, *ROWS)


def test_two_annotators_change_their_minds_and_the_matcher_runs_again(
    command, studio, week1, colleague, environment, tmp_path
):
    review = Review(command, studio, week1)
    assert "not sent without --all-columns" in review.said
    assert "Private" not in json.dumps(review.tasks())

    stale = review.open("a1")
    older = review.submit(review.open("a1").set(name="Older").put("Out", "a3"))
    review.submit(stale, colleague)
    joining = review.submit(review.open("b1").set(same_as="C", name="Both"))
    eventually(lambda: review.open("c1")["name"] == ["Both"])
    review.submit(review.open("c1"), colleague)
    rows = review.export()
    assert entities(rows) == {
        "a1 a2": "Older",
        "a3": None,
        "b1 b2 b3 c1 c2 c3": "Both",
        "d1 d2 d3": None,
    }
    assert [rows[key]["e2l_reviewed"] for key in ("c1", "d1")] == ["True", "False"]
    assert rows["b1"]["e2l_reviewed_by"] == LOGIN.user != rows["c1"]["e2l_reviewed_by"]

    eventually(lambda: KEY in (studio.call("GET", f"/api/tasks/{older.task['id']}/")["meta"] or {}))
    review.submit(stale.set(name="Newer"), colleague)
    review.submit(older)
    review.submit(joining.set(same_as=None))
    decided = {"a1 a2": "Newer", "a3": None, "b1 b2 b3": "Both", "c1 c2 c3": None, "d1 d2 d3": None}
    before = review.export()
    assert entities(before) == decided
    assert '"Older"' in before["a1"]["e2l_note"]
    assert "Overruled" in review.said

    renumbered = {"A": "D", "B": "A", "C": "B", "D": "C"}
    rows = [[key, renumbered[cluster], *rest] for key, cluster, *rest in ROWS[:-1]]
    rows[8][2], new = "Norvane Aero headphones, grey", ["e1", "E", "Brisa T4 toaster", ""]
    week2 = saved(tmp_path / "week2.csv", HEADER, *reversed(rows), new)
    unpushed = review.export(file=week2)
    assert "2 rows are new or changed since the last push" in review.said
    # A backend that has no store of this project must find the dates in the tasks.
    with local.backend(tmp_path / "other", local.free_port(), environment) as other:
        for connection in studio.connections(review.id):
            studio.call("DELETE", f"/api/ml/{connection['id']}")
        said = command("push", week2, "--project", review.id, "--backend", other)
        assert "1 new, 1 changed, 1 removed, 0 in another cluster" in said
        assert review.open("a1")["name"] == ["Newer"]
    assert sum(len(task["annotations"]) for task in review.tasks()) == 4
    for rows in unpushed, review.export(file=week2):
        for key in before.keys() & rows.keys():
            assert rows[key]["e2l_entity_id"] == before[key]["e2l_entity_id"]
        assert (rows["a1"]["e2l_name"], rows["a1"]["e2l_confirmed"]) == ("Newer", "True")
        assert [rows[key]["e2l_reviewed"] for key in ("c2", "c3", "e1")] == ["True", *["False"] * 2]
    foreign = saved(tmp_path / "foreign.csv", HEADER, *([*row[:2], "Other", ""] for row in ROWS))
    assert "Only 0 of" in command("push", foreign, "--project", review.id, status=2)


def test_the_record_view_and_every_output(command, studio, week1, colleague, tmp_path):
    scored = [["a1", "a2", 0.99], ["a2", "a3", 0.6], ["a1", "b1", 0.1], ["a1", "gone", 0.5]]
    header = ["unique_id_l", "unique_id_r", "match_probability"]
    pairs = saved(tmp_path / "pairs.csv", header, *scored)
    review = Review(command, studio, week1, "--view", "record", "--all-columns", "--pairs", pairs)
    assert "1 pairs are left out" in review.said
    assert "Private" in json.dumps(review.tasks())
    stale = review.open("a3")
    review.submit(review.open("a3").set(cluster="B"))
    review.submit(stale, colleague)
    review.submit(review.open("a1").set(name="Drill"))
    review.submit(review.open("a2"), colleague)
    review.submit(review.open("d1").set(flags="Wrong record"))

    golden, grouped = tmp_path / "entities.csv", {"a1 a2", "a3 b1 b2 b3", "c1 c2 c3", "d1", "d2 d3"}
    for labels in tmp_path / "labels.csv", tmp_path / "labels.json":
        found = review.entities("--labels-out", labels, "--entities-out", golden)
        assert (found.keys(), found["a1 a2"]) == (grouped, "Drill")
        result = labelled(week1, "--labels", labels)
        at = {e["record_id"]: e["repaired_id"] for entity in result for e in entity["records"]}
        assert at["a1"] == at["a2"] != at["a3"] == at["b1"]
        assert at["d1"] != at["d2"]
    assert sum("Drill" in row.values() for row in read(golden)) == 1
    assert len(read(golden)) == len(grouped)
    again = labelled(week1.with_name("out.csv"))
    assert {" ".join(sorted(e["record_id"] for e in each["records"])) for each in again} == grouped
    assert [each["name"] for each in again if each["confirmed"]] == ["Drill"]

    for name in "report.html", "alone.csv":
        command("export", "--project", review.id, "--out", tmp_path / name)
    assert "Drill" in (tmp_path / "report.html").read_text()
    alone = {row["record_id"]: row for row in read(tmp_path / "alone.csv")}
    assert entities(dict(sorted(alone.items()))) == found


def test_repairs_are_marked_and_change_no_decision_and_the_audit_is_reported(
    command, studio, example_path, tmp_path
):
    rows = [[row["record_id"], row["cluster_id"], row["text"]] for row in read(example_path)]
    rows += [[key, key, "Brisa T4 toaster"] for key in ("t1", "t2", "t3")]
    rows += [[key, key, "Gault D5 dehumidifier"] for key in ("u1", "u2")]
    file = saved(tmp_path / f"{tmp_path.name}.csv", HEADER[:3], *rows)
    review = Review(command, studio, file, "--audit", FEWEST_REVIEWED)
    audited = [task["data"][PUSHED] for task in review.tasks() if task["data"][PUSHED].get("audit")]
    for held in audited:
        review.submit(review.open(held["rows"][0][0]))
    denying = review.open("u1")
    review.submit(denying.set(**{f"same{denying.slot_of('u2')}": None}))

    decided, repaired = review.export(), review.export("--repair")
    assert "Audit of 10" in review.said
    moved = {
        k for k, row in repaired.items() if row["e2l_entity_id"] != decided[k]["e2l_entity_id"]
    }
    assert moved == {key for key, row in repaired.items() if row["e2l_repaired"] == "True"} != set()
    assert {(decided[k]["e2l_reviewed"], repaired[k]["e2l_confirmed"]) for k in moved} == {
        ("False", "False")
    }
    assert len({repaired[key]["e2l_entity_id"] for key in ("t1", "t2", "t3", "u1", "u2")}) == 3
    estimate = next(line for line in review.said.splitlines() if "Audit of 10" in line)
    eventually(lambda: estimate in " ".join(command("status").split()), step=0.5)


def test_the_next_export_hands_on_the_ids_that_the_project_has_stored(command, studio, week1):
    review = Review(command, studio, week1)
    assert {row["e2l_entity_id"] for row in review.export().values()} == set("ABCD")
    (hook,) = (each for each in studio.webhooks(review.id) if not each["is_active"])
    ((header, ids),), path = hook["headers"].items(), f"/api/webhooks/{hook['id']}/"
    studio.call("PATCH", path, {"headers": {header: ids.replace('"A"', '"Earlier"')}})
    review.submit(review.open("a1").set(name="Drill").put("Out", "a3"))
    rows = review.export()
    assert (rows["a1"]["e2l_entity_id"], rows["a1"]["e2l_name"]) == ("Earlier", "Drill")
    assert rows["a3"]["e2l_entity_id"] in studio.call("GET", path)["headers"][header]

    studio.call("PATCH", path, {"headers": {header: ids.replace('"format":1', '"format":2')}})
    said = command("export", week1, "--out", week1.with_name("out.csv"), status=2)
    assert "newer E2L" in said
    studio.call("DELETE", path)
    assert review.export()["a1"]["e2l_entity_id"] == "A"


def test_two_pushes_at_once_make_one_project(studio, backend, environment, week1):
    def push(_):
        program = [sys.executable, "-m", "ml_backend.commands.main", "push", week1]
        done = subprocess.run(
            [*program, "--backend", backend], env=os.environ | environment, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return re.search(rb"Project (\d+) is ready", done.stdout)[1]

    with ThreadPoolExecutor(2) as shells:
        (project_id,) = set(shells.map(push, range(2)))
    (found,) = studio.projects(title=studio.project(int(project_id))[0]["title"])
    assert studio.project(found["id"])[0]["task_number"] == 4


@pytest.mark.parametrize("view", ["cluster", "record"])
def test_a_review_of_the_first_release_survives_the_next_run(command, studio, tmp_path, view):
    project, out = restore(studio, stored("people", view)), tmp_path / "out.csv"
    file = Path(shutil.copy(RELEASED / "people/records.csv", tmp_path))

    def exported():
        command("export", file, "--project", project.id, "--out", out)
        columns = "e2l_entity_id", "e2l_name", "e2l_confirmed", "e2l_reviewed"
        return [
            [row[name] for name in columns] for row in read(out) if row["e2l_reviewed"] == "True"
        ]

    before, rows = exported(), read(file)
    rows.append({name: f"{cell}9" for name, cell in rows[0].items()})
    rows = [row | {"cluster_id": row["cluster_id"] and f"n{row['cluster_id']}"} for row in rows]
    saved(file, rows[0], *(row.values() for row in rows))
    said = command("push", file, "--project", project.id)
    assert "1 new, 0 changed, 0 removed, 0 in another cluster. 1 task to review" in said
    assert exported() == before != []
