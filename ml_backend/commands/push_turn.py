"""One push at a time for each project, also from different machines.

Label Studio has no locks, so a push leaves a marker in the project: a webhook that is switched off.
Annotators never see it, and Label Studio dates it by its own clock.
"""

import random
import re
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from e2l.errors import InputError
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.transport import NotFoundError, StudioError

Say = Callable[[str], None]

_DESCRIPTION = "Made by e2l-studio push."
_PATH = "/a-push-is-running/"
_MARKER = re.compile(_PATH + "([0-9a-f]{32})$")
_RENEWAL_SECONDS = 20.0
# Generous, since with SQLite a long import keeps the marker from being renewed.
_ABANDONED_SECONDS = 300.0


@contextmanager
def sole_push(
    studio: Studio, backend_url: str, title: str, config: str, say: Say
) -> Iterator[tuple[Json, bool]]:
    """The project of that title, and whether this call made it and it is still empty."""
    title = title.strip()  # as Label Studio stores it
    made = None
    while True:
        if not (ids := _ids_called(studio, title)):
            made = _create(studio, title, config)
            ids = sorted({*_ids_called(studio, title), *filter(None, [made])})
        with ExitStack() as stack:
            try:
                held = [stack.enter_context(holding(studio, backend_url, key, say)) for key in ids]
            except StudioError:
                if ids == _ids_called(studio, title):
                    raise
                continue  # another push has deleted a twin
            if ids and set(ids).issuperset(_ids_called(studio, title)):
                project = _without_twins(studio, held, made)
                yield project, project["id"] == made and not studio.first_task(project["id"])
                return


@contextmanager
def holding(studio: Studio, backend_url: str, project_id: int, say: Say) -> Iterator[Json]:
    """The project, as it is once no other push is at work in it."""
    turn = _Turn(studio, project_id)
    done = threading.Event()
    with ExitStack() as stack:
        stack.callback(_lock_path(turn.token).unlink, missing_ok=True)
        stack.enter_context(FileLock(_lock_path(turn.token)))
        stack.callback(turn.leave)
        stack.callback(done.set)
        marker = turn.take(backend_url, say)
        threading.Thread(target=turn.renew, args=(marker, done), daemon=True).start()
        yield studio.project(project_id)[0]


class _Turn:
    def __init__(self, studio: Studio, project_id: int) -> None:
        self._studio, self._project_id, self.token = studio, project_id, uuid.uuid4().hex

    def take(self, backend_url: str, say: Say) -> Json:
        """Each push marks before it looks, so no two can both find themselves alone."""
        said = False
        while True:
            if not self._is_taken():
                marker = self._studio.add_marker(self._project_id, backend_url, _PATH + self.token)
                if list(self._markers()) == [self.token]:
                    return marker
                self._remove(marker)
            elif not said:
                say(
                    f"Another push is at work in project {self._project_id}. This one waits until "
                    f"it ends, or has been silent for {_ABANDONED_SECONDS / 60:.0f} minutes."
                )
                said = True
            _pause()

    def renew(self, marker: Json, done: threading.Event) -> None:
        while not done.wait(_RENEWAL_SECONDS):
            with suppress(StudioError):
                self._studio.call("PATCH", f"/api/webhooks/{marker['id']}/", {"is_active": False})

    def leave(self) -> None:
        """A marker that cannot be removed expires, and must not hide why the push ended."""
        with suppress(StudioError):
            if marker := self._markers().get(self.token):
                self._remove(marker)

    def _is_taken(self) -> bool:
        now, taken = self._studio.project(self._project_id)[1], False
        for token, marker in self._markers().items():
            silence = now - datetime.fromisoformat(marker["updated_at"])
            if silence.total_seconds() > _ABANDONED_SECONDS or _died_here(token):
                self._remove(marker)
            else:
                taken = True
        return taken

    def _markers(self) -> dict[str, Json]:
        hooks = self._studio.webhooks(self._project_id)
        return {found[1]: hook for hook in hooks if (found := _MARKER.search(hook["url"]))}

    def _remove(self, marker: Json) -> None:
        with suppress(NotFoundError):
            self._studio.call("DELETE", f"/api/webhooks/{marker['id']}/")


def _ids_called(studio: Studio, title: str) -> list[int]:
    return sorted(each["id"] for each in studio.projects(title=title) if each["title"] == title)


def _create(studio: Studio, title: str, config: str) -> int | None:
    body = {"title": title, "label_config": config, "description": _DESCRIPTION}
    try:
        return int(studio.call("POST", "/api/projects/", body)["id"])
    except StudioError:
        # With SQLite, two at once can fail after the project is stored.
        if _ids_called(studio, title):
            return None
        raise


def _without_twins(studio: Studio, projects: list[Json], made: int | None) -> Json:
    """Only an empty project that a push made is ever deleted."""
    if len(projects) == 1:
        return projects[0]
    needed = [
        each
        for each in projects
        if each["description"] != _DESCRIPTION or studio.first_task(each["id"])
    ]
    if len(needed) > 1:
        raise InputError(
            f"Projects {', '.join(str(each['id']) for each in needed)} are all called "
            f"{needed[0]['title']!r}. Rename all but one."
        )
    kept = (needed or [each for each in projects if each["id"] == made] or projects)[0]
    for each in projects:
        if each is not kept:
            studio.call("DELETE", f"/api/projects/{each['id']}/")
    return kept


def _died_here(token: str) -> bool:
    """A push that was killed on this machine has left its lock file, but holds it no longer."""
    path = _lock_path(token)
    with suppress(OSError):  # also the timeout
        if path.exists():
            with FileLock(path, timeout=0):
                pass
            path.unlink(missing_ok=True)
            return True
    return False


def _lock_path(token: str) -> Path:
    return Path(tempfile.gettempdir()) / f"e2l-push-{token}.lock"


def _pause() -> None:
    """Of random length, so that two pushes that met do not meet again."""
    time.sleep(random.uniform(0.1, 1.0))
