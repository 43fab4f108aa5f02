"""What an annotator waits for, with a set imported into a real Label Studio.

python -m benchmarks.studio_speed FOLDER SET
"""

import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import requests

from benchmarks import sets
from ml_backend.commands import local
from ml_backend.studio import label_config
from ml_backend.studio.api import Studio
from tests.e2e.driver import LOGIN, StudioProject, eventually, values

SUBMITS = 20


def probe(project: StudioProject, times: dict[str, list[float]], stop: threading.Event) -> None:
    task = project.studio.call("GET", f"/api/tasks/{project.tasks[-1]}/")
    calls = {
        "/health": None,
        "/setup": {"project": project.key, "schema": project.config},
        "/predict": {"project": project.key, "label_config": project.config, "tasks": [task]},
    }
    while not stop.wait(0.1):
        for path, body in calls.items():
            times[path].append(timed(project, path, body))


def timed(project: StudioProject, path: str, body: object) -> float:
    response = requests.request(
        "POST" if body else "GET", project.backend + path, json=body, timeout=30
    )
    response.raise_for_status()
    return response.elapsed.total_seconds()


def review(project: StudioProject, times: dict[str, list[float]]) -> int:
    """Correct each name in the labelling stream; count the next tasks that already show it."""
    studio, known = project.studio, 0
    task = studio.call("GET", f"/api/projects/{project.id}/next/")
    for number in range(SUBMITS):
        result = [each for each in task["predictions"][0]["result"] if each["from_name"] != "name"]
        result.append(
            {
                "from_name": "name",
                "to_name": "text",
                "type": "textarea",
                "value": {"text": [f"Name {number}"]},
            }
        )
        started = perf_counter()
        studio.call("POST", f"/api/tasks/{task['id']}/annotations/", {"result": result})
        task = studio.call("GET", f"/api/projects/{project.id}/next/")
        times["submit to next task"].append(perf_counter() - started)
        known += values(task["predictions"][0], "name") == [f"Name {number}"]
        times["/webhook"].append(
            timed(project, "/webhook", {"action": "PROJECT_UPDATED", "project": project.created})
        )
        project.trained()
        times["submit to retrained"].append(perf_counter() - started)
    return known


@contextmanager
def servers(
    folder: Path | None = None, auth: tuple[str, str] | None = None
) -> Iterator[tuple[dict[str, str], str]]:
    """A Label Studio and a backend: the backend's settings, and its address."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        local.label_studio(
            ".venv-studio/bin/label-studio",
            Path(folder or scratch, "studio"),
            local.free_port(),
            LOGIN,
            {"DJANGO_SETTINGS_MODULE": "label_studio.core.settings.label_studio"},  # as installed
        ) as url,
    ):
        settings = {"LABEL_STUDIO_URL": url, "LABEL_STUDIO_API_KEY": LOGIN.token}
        guard = {"BASIC_AUTH_USER": auth[0], "BASIC_AUTH_PASS": auth[1]} if auth else {}
        with local.backend(
            Path(folder or scratch, "backend"), local.free_port(), settings | guard
        ) as backend:
            yield settings, backend


def main(folder: Path, name: str) -> None:
    clusters = sorted(sets.by_entity(sets.load(folder, name)[0]).values(), key=len, reverse=True)
    tasks = [{"text": r.text, "cluster_id": r.entity_id} for members in clusters for r in members]
    with servers() as (settings, backend), ExitStack() as stack:
        project = StudioProject(Studio(*settings.values()), label_config.shipped(), tasks)
        sleep(5)  # as long as a person takes to get from the import to the model settings
        started = perf_counter()
        project.connect(backend)
        eventually(lambda: project.version().count("-") == 1, 600)
        print(f"{name}, {len(tasks):,} tasks: first model after {perf_counter() - started:.1f} s")
        times: dict[str, list[float]] = defaultdict(list)
        stop = threading.Event()
        threading.Thread(target=probe, args=(project, times, stop)).start()
        stack.callback(stop.set)
        print(f"the next task had the correction {review(project, times)} of {SUBMITS} times")
        for what, found in times.items():
            print(
                f"{what}: median {median(found):.3f} s, slowest {max(found):.3f} s of {len(found)}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
