"""A simulated reviewer reads a tenth of a real matcher's output in a real Label Studio.

    python -m benchmarks.studio_review FOLDER SET

It takes each task from the labelling stream and answers it by the truth, on the screen's own
controls. A record costs a line, and so does each other cluster on the screen. The figure is the
share of the matcher's B-cubed error that the export has removed.
"""

import csv
import gzip
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from benchmarks.mistakes import b_cubed
from benchmarks.studio_speed import servers
from ml_backend.studio.api import Studio
from ml_backend.views.held import id_of
from ml_backend.views.offer import OUT
from tests.e2e.driver import StudioProject
from tests.editor import Editor

READ_SHARE = 0.1


def column(path: Path, name: str) -> dict[str, str]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return {row["unique_id"]: row[name] for row in csv.DictReader(file)}


def candidates(editor: Editor) -> dict[str, str]:
    """The first record of each other cluster on the screen, by its slot."""
    places = editor.offer.places.items()
    return {slot: id_of(each.records[0]) for slot, each in places if each.records}


def answer(editor: Editor, truth: Mapping[str, str]) -> None:
    """The largest entity is A. Another goes to its cluster if that is shown, else gets a letter."""
    main, *others = (e for e, _ in Counter(map(truth.get, editor.places)).most_common())
    slots = {truth[record]: slot for slot, record in reversed(candidates(editor).items())}
    buttons = (each["value"] for each in editor.task["data"]["groups"][0])
    letters = (each for each in buttons if len(each) == 1)
    place = {main: next(letters)} | {e: slots.get(e) or next(letters, OUT) for e in others}
    for record in editor.places:
        editor.put(place[truth[record]], record)
    for slot, record in candidates(editor).items():
        editor.set(**{f"same{slot[1:]}": "Same entity" if truth[record] == main else None})


def review(project: StudioProject, truth: Mapping[str, str]) -> tuple[int, int]:
    """The tasks and the lines that were read."""
    tasks = lines = 0
    while True:
        task = project.studio.call("GET", f"/api/projects/{project.id}/next/")
        editor = Editor(project.config, task, task["predictions"][0]["result"])
        cost = len(editor.places) + len(candidates(editor))
        if lines + cost > READ_SHARE * len(truth):
            return tasks, lines
        answer(editor, truth)
        project.annotate(task["id"], editor.submitted())
        tasks, lines = tasks + 1, lines + cost
        project.trained()  # which takes less time than a person needs for a task


def score(found: Mapping[str, str], truth: Mapping[str, str]) -> float:
    ids = ([each[key] for key in truth] for each in (found, truth))
    return b_cubed(*(np.unique(each, return_inverse=True)[1] for each in ids))


def main(folder: Path, name: str) -> None:
    given = folder / "matched" / name
    file, truth = given / "clusters.csv", column(given / "truth.csv", "true_id")
    before = score(column(file, "cluster_id"), truth)
    with servers() as (settings, backend), tempfile.TemporaryDirectory() as scratch:

        def command(*arguments: object) -> None:
            program = [sys.executable, "-m", "ml_backend.commands.main", *map(str, arguments)]
            subprocess.run([*program, "--title", name], env=os.environ | settings, check=True)

        pairs, out = Path(scratch, "pairs.csv"), Path(scratch, "out.csv")
        pairs.write_bytes(gzip.decompress((given / "pairs.csv.gz").read_bytes()))
        command("push", file, "--all-columns", "--pairs", pairs, "--backend", backend)
        studio = Studio(*settings.values())
        project = StudioProject.existing(studio, studio.find_project(name))
        project.backend, project.params = backend, studio.connections(project.id)[0]["extra_params"]
        print("Read {} tasks, {} lines.".format(*review(project, truth)))
        for options in (), ("--repair",):
            command("export", file, "--out", out, *options)
            after = score(column(out, "e2l_entity_id"), truth)
            print(
                f"{name}, export {' '.join(options)}: B-cubed F1 {before:.3f} to {after:.3f}, "
                f"{(after - before) / (1 - before):.3f} of the error removed"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
