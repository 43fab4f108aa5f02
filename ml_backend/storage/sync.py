"""Keeping a store equal to its project. The API is the source, and has the last word."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from filelock import FileLock

from e2l.errors import InputError
from ml_backend.settings import BackendSettings
from ml_backend.storage.background import BackgroundRunner
from ml_backend.storage.database import DamageError
from ml_backend.storage.signature import Signature
from ml_backend.storage.store import Store
from ml_backend.studio.api import TASK_KEYS, Json, Studio
from ml_backend.studio.params import parse_params, stored_params
from ml_backend.studio.project_key import ProjectKey
from ml_backend.studio.transport import StudioError

logger = logging.getLogger(__name__)

_NEWEST = 30
# A change is stamped a moment before it can be read.
_OVERLAP = timedelta(seconds=3)
# Label Studio can send Start Training with each submit, and must still have time for annotators.
_REST_TO_COMPARISON = 9
# In seconds: about a quarter of what it takes to list a task.
_CUE_PATIENCE_A_TASK = 0.00005


class NotConnectedError(StudioError):
    def __init__(self, key: ProjectKey) -> None:
        super().__init__(
            f"Project {key.id} is not connected to this backend. Add the backend under "
            f"Settings > Model, or run `e2l-studio push --project {key.id}`."
        )


@dataclass(frozen=True)
class Submit:
    """What a webhook tells of a submit."""

    task_id: int | None = None
    annotation: Json | None = None
    """Only from a sender who may use the whole backend."""
    deleted: tuple[int, ...] = ()
    """Tasks that are said to be deleted. Label Studio is asked whether they are."""


class Sync:
    """Pulls what was just submitted, which is quick, and apart from that every other change."""

    def __init__(
        self,
        key: ProjectKey,
        store: Store,
        studio: Studio,
        settings: BackendSettings,
        pulled: Callable[[], None],
    ) -> None:
        self._key, self._store, self._studio = key, store, studio
        self._settings, self._pulled = settings, pulled
        self._signature = Signature(settings.model_dir)
        self._comparison_wanted, self._comparison_allowed_at = False, 0.0
        self._newest, self.everything = (
            BackgroundRunner(self._pull_newest),
            BackgroundRunner(self._pull_everything),
        )
        self._submitted: deque[int | None] = deque(maxlen=_NEWEST)
        self._said_deleted: deque[tuple[int, ...]] = deque(maxlen=_NEWEST)
        self._deletion_cued = threading.Event()

    def submitted(self, submit: Submit) -> None:
        if not self._anticipate(submit):
            self._store.cue()
        self._submitted.append(submit.task_id)
        self._newest.kick()

    def changed(self, deleted: tuple[int, ...] = ()) -> None:
        if deleted:
            self._said_deleted.append(deleted)
            self._deletion_cued.set()
        self.everything.kick()

    def compare_soon(self) -> None:
        """With the next pull, compare every task, whatever its stamp says."""
        self._comparison_wanted = True

    @property
    def _keys(self) -> str:
        """Only a task's predictions show that an annotator deleted every suggested span."""
        is_tagging = self._store.state().layout.job == "tagging"
        return f"{TASK_KEYS},predictions" if is_tagging else TASK_KEYS

    def _anticipate(self, submit: Submit) -> bool:
        """Count the annotation until its pull, which takes a second if Label Studio is busy.

        The task keeps its old stamp, so any pull replaces it. False if nothing was done.
        """
        if not (submit.task_id and (new := submit.annotation)):
            return False
        with suppress(InputError):
            task = self._store.small_task(submit.task_id)
            if not task or not self._store.state().is_read:
                return False
            known = task.get("annotations", [])
            # A repeated or overtaken webhook tells nothing new.
            if all(new["updated_at"] > each["updated_at"] for each in [task, *known]):
                others = [each for each in known if each.get("id") != new.get("id")]
                self._store.absorb([task | {"annotations": [*others, new]}])
                return True
        return False

    @contextmanager
    def _reporting(self, stamp: str) -> Iterator[float]:
        """Keep a failure for the user to see, and note when the attempt started."""
        started, before = time.time(), self._store.state().studio_problem
        try:
            yield started
        except DamageError:
            self.everything.kick()
        except InputError as error:
            self._store.update(studio_problem=str(error), **{stamp: started})
            if str(error) != before:
                logger.warning("Project %s: %s", self._key.id, error)
        else:
            self._store.update(**{stamp: started})
            self._pulled()

    def _pull_newest(self) -> None:
        with self._reporting("pulled_at"):
            complete, state = self._absorb_newest(), self._store.state()
            if not complete or state.studio_problem or not state.is_read:
                self.everything.kick()

    def _absorb_newest(self) -> bool:
        """One request. False if there may be more."""
        cued = [self._submitted.popleft() for _ in range(len(self._submitted))]
        if not (cursor := self._store.state().cursor):
            return False
        if None in cued or len(cued) == _NEWEST:
            tasks = self._studio.newest_tasks(self._key.id, cursor, _NEWEST, self._keys)
        else:
            task_ids = [*filter(None, set(cued))]
            tasks = self._studio.chosen_tasks(self._key.id, task_ids, self._keys)
        # This does not check whose the id is now, so it takes only tasks that we already have.
        created = self._store.creation_times([task["id"] for task in tasks])
        ours = [task for task in tasks if created.get(task["id"]) == task["created_at"]]
        self._store.absorb(ours)
        return len(ours) == len(tasks) < _NEWEST

    def _pull_everything(self) -> None:
        store, studio, key = self._store, self._studio, self._key
        with self._reporting("checked_at") as started, FileLock(store.folder / "sync.lock"):
            project, now = key.fetch(studio)
            if self._settings.only_connected:
                self._check_connection()
            store.update(config=project["label_config"].strip(), source=studio.url, pulling=True)
            store.absorb(studio.first_tasks(key.id, 1, self._keys))
            store.update(studio_problem="", checked_at=started)
            state = store.state()
            if not state.cursor:
                self._pull_since("")
                store.update(audited_at=started)
            elif self._is_comparison_due(started - state.audited_at):
                self._compare_every_task()
                store.update(audited_at=started)
            else:
                self._pull_since(state.cursor)
            if store.state().task_count != project["task_number"]:  # deletions leave no trace
                self._find_deleted()
            store.read_again()
            store.update(cursor=_stamp(now - _OVERLAP), pulling=False)

    def _check_connection(self) -> None:
        state = self._store.state()
        found = self._signature.among(self._studio.connections(self._key.id), bool(state.cursor))
        if not found:
            raise NotConnectedError(self._key)
        if not self._store.state().params:  # otherwise /setup has brought newer ones
            self._store.update(params=stored_params(parse_params(found["extra_params"])))

    def _is_comparison_due(self, since_last: float) -> bool:
        wanted = self._comparison_wanted and time.monotonic() >= self._comparison_allowed_at
        return wanted or abs(since_last) > self._settings.comparison_interval

    def _compare_every_task(self) -> None:
        """Finds what stamps hide.

        The Data Manager's bulk edits leave them alone, a slow write is stamped before the cursor,
        and a restored backup takes them back.
        """
        self._comparison_wanted, started = False, time.monotonic()
        unseen = self._store.stamps()
        for page in self._studio.task_pages(self._key.id, keys=self._keys):
            older = [task["id"] for task in page if task["updated_at"] < unseen.pop(task["id"], "")]
            changed = [task for task in page if task != self._store.small_task(task["id"])]
            self._store.absorb(changed, deleted=older)
        self._store.absorb([], deleted=unseen)
        ended = time.monotonic()
        self._comparison_allowed_at = ended + _REST_TO_COMPARISON * (ended - started)

    def _find_deleted(self) -> None:
        """A webhook may name them, a moment after they are gone. That spares listing all tasks."""
        store = self._store
        self._deletion_cued.wait(store.state().task_count * _CUE_PATIENCE_A_TASK)
        self._deletion_cued.clear()
        said = [key for _ in range(len(self._said_deleted)) for key in self._said_deleted.popleft()]
        if doubtful := list(store.creation_times(said)):
            there = self._studio.chosen_tasks(self._key.id, doubtful, "id")
            store.absorb([], deleted=set(doubtful).difference(task["id"] for task in there))
        if store.state().task_count != self._studio.project(self._key.id)[0]["task_number"]:
            self._compare_stamps()

    def _compare_stamps(self) -> None:
        """Finds deleted and missed tasks, without having all annotations listed."""
        here = self._store.stamps()
        pages = self._studio.task_pages(self._key.id, keys="id,updated_at")
        there = {task["id"]: task["updated_at"] for page in pages for task in page}
        gone = [task_id for task_id, stamp in here.items() if there.get(task_id, "") < stamp]
        self._store.absorb([], deleted=gone)
        if missed := [stamp for task_id, stamp in there.items() if here.get(task_id) != stamp]:
            self._pull_since(_stamp(datetime.fromisoformat(min(missed))))

    def _pull_since(self, since: str) -> None:
        for page in self._studio.task_pages(self._key.id, since, self._keys):
            self._store.absorb(page)


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
