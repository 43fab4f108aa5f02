"""`e2l-studio push` of 5,000 records, against Label Studio's own share of that work.

python -m benchmarks.push_speed FOLDER SET
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter, sleep

from benchmarks import sets, synthetic
from benchmarks.studio_speed import servers
from ml_backend.studio.api import MODEL_TITLE, Json, Studio
from tests.e2e.driver import StudioProject

RECORDS = 5000
ROUNDS = 3
E2L_STUDIO = Path(sys.executable).with_name("e2l-studio")


def own_time(studio: Studio, project: Json) -> float:
    """Import the same tasks into a new project, read them back, and import the same predictions."""
    pages = studio.task_pages(project["id"], keys="id,data,annotations,predictions,result,score")
    tasks = [task for page in pages for task in page]
    started = perf_counter()
    copy = StudioProject(
        studio, project["label_config"], [{"data": task["data"]} for task in tasks]
    )
    list(studio.task_pages(copy.id))
    predictions = [
        {"task": key, "result": each["result"], "score": each["score"], "model_version": "copy"}
        for key, task in zip(copy.tasks, tasks, strict=True)
        for each in task["predictions"]
        if each["model_version"] != MODEL_TITLE  # not those that order the queue
    ]
    studio.import_predictions(copy.id, predictions)
    return perf_counter() - started


def main(folder: Path, name: str) -> None:
    records = sets.load(folder, name)[0][:RECORDS]
    with servers() as (settings, backend), tempfile.TemporaryDirectory() as scratch:
        file, studio = Path(scratch, "records.csv"), Studio(*settings.values())
        synthetic.save(
            file, [{"cluster_id": str(each.entity_id), "text": each.text} for each in records]
        )
        for view in "record", "cluster":
            ours, theirs = [], []
            for title in (f"{view} {number}" for number in range(ROUNDS)):
                command = [E2L_STUDIO, "push", file, "--view", view, "--title", title]
                started = perf_counter()
                subprocess.run(
                    [*command, "--backend", backend],
                    env=os.environ | settings,
                    check=True,
                    capture_output=True,
                )
                ours.append(perf_counter() - started)
                sleep(5)  # lets the backend finish ordering the queue
                theirs.append(own_time(studio, studio.find_project(title)))
            rounds = ", ".join(f"{a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
            print(
                f"{view} view: push {min(ours):.1f} s, Label Studio alone {min(theirs):.1f} s, "
                f"{min(ours) / min(theirs):.2f}x (each round: {rounds})"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
