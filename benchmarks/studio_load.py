"""The backend under gunicorn while 20 annotators work on 50,000 records in a real Label Studio.

    python -m benchmarks.studio_load [--view cluster] [--pause SECONDS] [--password] [--keep FOLDER]

Each annotator opens a task in the labelling stream, pauses, and submits; one in four corrects the
name. So training never stops. Meanwhile another process sends what Label Studio sends, at random
moments and on a new connection each time, and times the answers.
"""

import json
import random
import shutil
import tempfile
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import Any

import numpy as np
import typer

from benchmarks import synthetic
from benchmarks.studio_speed import servers
from e2l import Options
from e2l.files.columns import Columns
from e2l.files.table import Table
from ml_backend.commands.client import Backend
from ml_backend.commands.matcher_run import MatcherRun
from ml_backend.commands.push_plan import PushPlan
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.params import Params
from ml_backend.studio.transport import StudioError
from ml_backend.views import NEW_CONFIGS
from tests.e2e.driver import StudioProject, as_submitted, eventually, values

ANNOTATORS = 20
TIME_OUTS = {"/health": 1, "/setup": 3, "/webhook": 1}
LOGIN = "e2l", "throwaway"
HEADERS = {
    "Content-Type": "application/json",
    "Authorization": "Basic " + b64encode(":".join(LOGIN).encode()).decode(),
}
Times = dict[str, list[float]]


def ask(url: str, path: str, body: object = None) -> tuple[float, Any]:
    """The seconds from connecting to the last byte. `requests` would add its own to each."""
    sent = json.dumps(body).encode() if body else None
    connection, started = HTTPConnection(url.removeprefix("http://")), perf_counter()
    connection.request("POST" if body else "GET", path, sent, HEADERS)
    response = connection.getresponse()
    answer, seconds = response.read(), perf_counter() - started
    connection.close()
    assert response.status == 200, answer
    return seconds, json.loads(answer)


def probe(url: str, bodies: dict[str, list[Json | None]], gap: float, seconds: float) -> Times:
    times: Times = defaultdict(list)
    rng, end = random.Random(0), perf_counter() + seconds
    while perf_counter() < end:
        for path, choices in bodies.items():
            sleep(rng.expovariate(1 / gap))
            times[path].append(ask(url, path, rng.choice(choices))[0])
    return times


@dataclass
class Team:
    project: StudioProject
    tasks: list[Json]
    times: Times = field(default_factory=lambda: defaultdict(list))
    unanswered: int = 0
    failed: int = 0

    def __post_init__(self) -> None:
        self.waiting = random.Random(0).sample(self.tasks, len(self.tasks))
        self.uncorrected = {task["data"]["cluster_id"]: task for task in self.tasks}

    def request(self, *tasks: Json) -> Json:
        return {"project": self.project.key, "label_config": self.project.config, "tasks": tasks}

    def work(self, number: int, pause: float, seconds: float) -> None:
        rng, end = random.Random(number), perf_counter() + seconds
        sleep(rng.uniform(0, pause))
        while perf_counter() < end:
            try:
                self.review(rng.uniform(0.5, 1.5) * pause, correct=rng.random() < 0.25)
            except StudioError:
                self.failed += 1

    def review(self, pause: float, correct: bool) -> None:
        task, started = self.waiting.pop(), perf_counter()
        prediction = self.project.streamed(task["id"])
        self.times["opening a task"].append(perf_counter() - started)
        sleep(pause)
        if prediction is None:
            self.unanswered += 1
            return
        # The cluster's last task shows when the correction has arrived, unless it is cut off.
        plain = correct and not any(values(prediction, box) for box in ("findings", "split"))
        witness = plain and self.uncorrected.pop(task["data"]["cluster_id"], None)
        name = f"Name {task['id']}"
        results = as_submitted(prediction, {"name": name} if witness else {})
        sent = perf_counter()
        self.project.annotate(task["id"], results)
        saved = perf_counter()
        self.times["Submit"].append(saved - sent)
        if witness:
            eventually(lambda: self.name_for(witness) == [name], seconds=60, step=0.01)
            self.times["correction"].append(perf_counter() - saved)

    def name_for(self, task: Json) -> list[str]:
        answer = ask(self.project.backend, "/predict", self.request(task))[1]
        return values(answer["results"][0], "name")


@contextmanager
def connected(
    folder: Path, view: str, tasks: list[Json], password: bool
) -> Iterator[StudioProject]:
    with servers(folder, LOGIN if password else None) as (settings, backend):
        studio = Studio(*settings.values())
        if found := studio.projects():
            project = StudioProject.existing(studio, found[0], [task["id"] for task in tasks])
        else:
            config = NEW_CONFIGS[view]()
            project = StudioProject(studio, config, [{"data": task["data"]} for task in tasks])
            sleep(5)  # as long as a person takes to get from the import to the model settings
        project.connect(backend, **Backend(backend, LOGIN if password else None).login)
        sleep(2)
        settled(project)
        yield project


def settled(project: StudioProject) -> Json:
    backend = Backend(project.backend, LOGIN)
    return eventually(lambda: (now := backend.status(project.created))["ready"] and now, 900)


def make_tasks(view: str, count: int) -> list[Json]:
    rows = synthetic.generate("listings", count // 4)[0][:count]
    table = Table.of_dicts(
        [{key: row[key] for key in ("record_id", "entity_id", "text")} for row in rows]
    )
    blank = StoredProject.of({"title": "", "label_config": NEW_CONFIGS[view]()}, {}, Params())
    found = PushPlan(blank, MatcherRun.read(table, Columns(), blank)).new_tasks(Options())[1]
    return [{"id": number, "data": data} for number, data in enumerate(found, 1)]


def spread(times: list[float]) -> str:
    middle, high, top = 1000 * np.percentile(times, [50, 95, 100])
    return f"median {middle:.1f} ms, p95 {high:.1f} ms, slowest {top:.0f} ms of {len(times)}"


def compare_correction(when: str, times: Times) -> None:
    retrain = median(times["retrain"])
    middle, high = np.percentile(times["correction"], [50, 95]) / retrain
    print(
        f"{when}, a correction takes {middle:.3f} (median) and {high:.3f} (p95) of a "
        f"retrain of {retrain:.2f} s; target 0.1. From Submit's reply: "
        + spread(times["correction"])
    )


def measure_quiet(team: Team) -> None:
    while len(team.times["correction"]) < 5:
        team.review(0, correct=True)
        team.times["retrain"].append(settled(team.project)["training_seconds"])
    compare_correction("With one annotator", team.times)
    team.times.clear()


def measure_load(team: Team, pause: float, seconds: float) -> None:
    project, url = team.project, team.project.backend
    predicts = {"/predict": [team.request(task) for task in team.waiting[:2000]]}
    others = {
        "/health": [None],
        "/setup": [{"project": project.key, "schema": project.config}],
        "/webhook": [
            {"action": "ANNOTATION_CREATED", "project": project.created, "task": team.tasks[0]}
        ],
    }
    with ProcessPoolExecutor(2) as probes, ThreadPoolExecutor(ANNOTATORS) as people:
        idle = probes.submit(probe, url, {"/health": [None]}, 0.005, 3).result()["/health"]
        working = [people.submit(team.work, n, pause, seconds) for n in range(ANNOTATORS)]
        sleep(pause)
        probing = [
            probes.submit(probe, url, bodies, gap, seconds - pause)
            for bodies, gap in ((predicts, 0.05), (others, 0.2))
        ]
        trainings = {}
        while not all(each.done() for each in working):
            status = Backend(url, LOGIN).status(project.created)
            trainings[status["trained_at"]] = status["training_seconds"]
            sleep(1)
        for each in working:
            each.result()
        times = team.times | probing[0].result() | probing[1].result()
    times["retrain"] = list(trainings.values())[1:]
    pace = len(times["Submit"]) / (seconds + pause)
    print(f"{pace:.1f} submits a second; Label Studio itself failed {team.failed} requests")
    print(f"idle /health: {spread(idle)}")
    for what in "/predict", *TIME_OUTS, "opening a task", "Submit", "retrain":
        print(f"{what}: {spread(times[what])}")
    ratio = np.percentile(times["/predict"], 95) / median(idle)
    print(f"p95 of /predict is {ratio:.1f}x the median idle /health; target 10x")
    late = sum(each > limit for path, limit in TIME_OUTS.items() for each in times[path])
    print(f"{late} probes passed a time-out; {team.unanswered} tasks opened without a suggestion")
    compare_correction("Under load", times)


def measure_bulk(team: Team) -> None:
    url = team.project.backend
    with ProcessPoolExecutor(1) as probes:
        health = probes.submit(probe, url, {"/health": [None]}, 0.02, 15)
        seconds, answer = ask(url, "/predict", team.request(*team.tasks))
        assert all(answer["results"])
        print(f"One /predict of all {len(team.tasks):,} tasks: {seconds:.1f} s")
        print(f"/health meanwhile: {spread(health.result()['/health'])}")


def main(
    view: str = "record",
    records: int = 50_000,
    pause: float = 4.0,
    seconds: float = 60.0,
    password: bool = False,
    keep: Path | None = None,
) -> None:
    """With --keep, the first run only imports and pulls, and later runs start from a copy.

    With --password the backend has one, as in Docker.
    """
    tasks = make_tasks(view, records)
    if keep and not keep.exists():
        with connected(keep, view, tasks, password):
            print(f"{keep} is ready. Run the same command again to measure.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        if keep:
            shutil.copytree(keep, scratch, dirs_exist_ok=True)
        with connected(Path(scratch), view, tasks, password) as project:
            print(f"{view} view, {records:,} records in {len(tasks):,} tasks")
            team = Team(project, tasks)
            measure_quiet(team)
            measure_load(team, pause, seconds)
            settled(project)
            measure_bulk(team)
        log = Path(scratch, "studio", "label-studio.log").read_text()
        for phrase in "timed out", "database is locked":
            print(f"Label Studio's log has {phrase!r} {log.count(phrase)} times")


if __name__ == "__main__":
    typer.run(main)
