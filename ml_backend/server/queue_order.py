"""Making Label All Tasks follow the order that the last training asks for.

Label Studio has no order of tasks to set. But it can take the task whose prediction has the lowest
score, among those predictions whose version is the model's title. We give the next few tasks one
such prediction each, and call it their ticket.
"""

import time
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from typing import Any

from filelock import FileLock

from ml_backend.storage.background import BackgroundRunner
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.review_setup import BY_SCORE

_SPARE_TICKETS = 8
_STEP = 1e-6
# Somebody may delete predictions or change the settings, so we look again after these seconds.
_TRUSTED_FOR = 20.0
# Annotators come first: we take at most a fifth of Label Studio's time.
_REST_TO_WORK = 4
_TASK_KEYS = "id,data,total_annotations,cancelled_annotations,predictions"


class QueueOrder:
    def __init__(
        self,
        project_id: int,
        store: Store,
        studio: Studio,
        predict: Callable[[list[Any]], list[Any]],
    ) -> None:
        self._project_id, self._store, self._studio = project_id, store, studio
        self._predict = predict
        self.following = BackgroundRunner(self._follow)
        self._title, self._size, self._settings_read_at = "", 0, -_TRUSTED_FOR
        self._issued: list[int] = []

    def _follow(self) -> None:
        queue, started = self._store.state().training.get("queue"), time.monotonic()
        if not queue:
            return
        if is_old := started - self._settings_read_at > _TRUSTED_FOR:
            self._read_settings()
        # A skip teaches nothing, so no training has taken the task out of the queue.
        wanted = [key for key in queue if not self._is_annotated(key)][: self._size]
        if self._title and (is_old or wanted != self._issued):
            with FileLock(self._store.folder / "queue.lock"):
                self._issue(wanted)
            time.sleep(_REST_TO_WORK * (time.monotonic() - started))

    def _read_settings(self) -> None:
        project = self._studio.project(self._project_id)[0]
        self._title = project["model_version"] if project["sampling"] == BY_SCORE else ""
        if self._title:
            # Each user may hold a task. If all with a ticket are held, the next user gets none.
            path = f"/api/organizations/{project['organization']}/memberships"
            self._size = _SPARE_TICKETS + 2 * self._studio.call("GET", path, page_size=1)["count"]
        self._settings_read_at = time.monotonic()

    def _is_annotated(self, task_id: int) -> bool:
        return bool((self._store.small_task(task_id) or {}).get("annotations"))

    def _issue(self, wanted: list[int]) -> None:
        """New tickets come before old ones go, since without any the stream is random."""
        asked = list({*wanted, *self._issued})
        tasks = {
            task["id"]: task
            for task in self._studio.chosen_tasks(self._project_id, asked, _TASK_KEYS)
            if not task["total_annotations"] + task["cancelled_annotations"]
        }
        order = [key for key in wanted if key in tasks]
        tickets = [
            each
            for task in tasks.values()
            for each in task["predictions"]
            if each["model_version"] == self._title
        ]
        kept = {each["task"]: each for each in tickets if each["task"] in order}
        self._issued = asked  # until all has worked
        for key, score in new_scores(order, {key: each["score"] for key, each in kept.items()}):
            if key in kept:
                self._studio.call("PATCH", f"/api/predictions/{kept[key]['id']}/", {"score": score})
            else:
                self._create(tasks[key], score)
        for ticket in tickets:
            if ticket is not kept.get(ticket["task"]):
                self._studio.call("DELETE", f"/api/predictions/{ticket['id']}/")
        self._issued = wanted

    def _create(self, task: Json, score: float) -> None:
        """With a real suggestion, because a row of the Data Manager opens with its newest one."""
        (prediction,) = self._predict([task])
        if prediction:
            ticket = {"task": task["id"], "model_version": self._title, "score": score}
            self._studio.call("POST", "/api/predictions/", {**prediction, **ticket})


def new_scores(order: list[int], scores: dict[int, float]) -> Iterator[tuple[int, float]]:
    """The few scores to give or change so that they rise along `order`, the first task's first."""
    by_score = list({scores[key]: key for key in sorted(scores, key=scores.__getitem__)}.values())
    in_place = SequenceMatcher(None, by_score, order, autojunk=False).get_matching_blocks()
    done = 0
    for _, start, size in in_place:  # the last is empty, and starts past the end
        between = order[done:start]
        low = scores[order[done - 1]] if done else None
        high = scores[order[start]] if size else None
        if low is None:
            low = (0.5 if high is None else high) - _STEP * (len(between) + 1)
        step = _STEP if high is None else (high - low) / (len(between) + 1)
        yield from ((key, low + step * place) for place, key in enumerate(between, 1))
        done = start + size
