"""The backend while 20 annotators tag spans in 50,000 synthetic titles in a real Label Studio.

    python -m benchmarks.span_load [--texts N] [--seconds S] [--pause SECONDS]

As in `studio_load`, each annotator opens a task anywhere in the project, pauses and submits, so the
default tagger never stops training. Another process times /predict meanwhile.
"""

import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from statistics import median
from time import perf_counter, sleep

import numpy as np
import typer

from benchmarks.studio_load import ANNOTATORS, probe, spread
from benchmarks.studio_speed import servers
from benchmarks.synthetic_titles import titles
from e2l.ner import Example
from ml_backend.commands.client import Backend
from ml_backend.studio import label_config
from ml_backend.studio.api import Studio
from ml_backend.studio.transport import StudioError
from tests.e2e.driver import StudioProject, eventually
from tests.e2e.span_driver import span_results

_ANNOTATED_BEFORE = 30


def work(
    project: StudioProject, waiting: list[tuple[int, Example]], pause: float, seconds: float
) -> int:
    submits, end = 0, perf_counter() + seconds
    sleep(random.uniform(0, pause))
    while perf_counter() < end:
        task, example = waiting.pop()
        with suppress(StudioError):  # Label Studio's SQLite is locked now and then
            project.streamed(task)
            sleep(random.uniform(0.5, 1.5) * pause)
            project.annotate(task, span_results(example))
            submits += 1
    return submits


def main(texts: int = 50_000, seconds: float = 60.0, pause: float = 4.0) -> None:
    examples, config = titles(texts), label_config.shipped("music_config.xml")
    with servers() as (settings, url):
        data = [{"data": {"text": each.text}} for each in examples]
        project = StudioProject(Studio(*settings.values()), config, data)
        waiting = random.Random(0).sample([*zip(project.tasks, examples, strict=True)], texts)
        for task, example in (waiting.pop() for _ in range(_ANNOTATED_BEFORE)):
            project.annotate(task, span_results(example))
        idle = probe(url, {"/health": [None]}, 0.005, 3)["/health"]
        project.connect(url)

        def status() -> dict:
            return Backend(url, None).status(project.created)

        eventually(lambda: status()["ready"], 900)
        with ProcessPoolExecutor(1) as probes, ThreadPoolExecutor(ANNOTATORS) as people:
            eventually(lambda: "encoder" in status()["answering"], 900, 0.5)
            asked = [{"id": task, "data": {"text": each.text}} for task, each in waiting[:2000]]
            bodies = [{"project": project.key, "label_config": config, "tasks": [e]} for e in asked]
            working = [
                people.submit(work, project, waiting, pause, seconds) for _ in range(ANNOTATORS)
            ]
            sleep(pause)
            probing = probes.submit(probe, url, {"/predict": bodies}, 0.05, seconds - pause)
            times, submits = probing.result()["/predict"], sum(each.result() for each in working)
            print(f"{texts:,} texts, {submits / (seconds + pause):.1f} submits a second")
            print(f"At the end, suggestions came from {status()['answering']}")
    print(f"idle /health: {spread(idle)}\n/predict: {spread(times)}")
    ratio = np.percentile(times, 95) / median(idle)
    print(f"p95 of /predict is {ratio:.1f}x the median idle /health; target 10x")


if __name__ == "__main__":
    typer.run(main)
