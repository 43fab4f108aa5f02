"""Keeping a store equal to its project. Webhooks are only cues: the API is the source."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from ml_backend import layout
from ml_backend.decisions import Reading
from ml_backend.params import parse_params
from ml_backend.project_key import ProjectKey
from ml_backend.store import State, Store, digest_of
from ml_backend.studio import Json, Studio, StudioError
from ml_backend.views import read_task

_NEWEST = 30
# A change is stamped a moment before it can be read.
_OVERLAP = timedelta(seconds=3)


def layout_of(state: State) -> layout.Layout:
    return layout.resolve(state.config, parse_params(state.params), state.columns)


def pull_newest(studio: Studio, key: ProjectKey, store: Store) -> bool:
    """One quick request for what was just submitted. False if there may be more."""
    cursor = store.state().cursor
    if not cursor:
        return False
    tasks = studio.newest_tasks(key.id, cursor, _NEWEST)
    store.absorb(tasks, _reader)
    return len(tasks) < _NEWEST


def pull_all(studio: Studio, key: ProjectKey, store: Store, usable: Callable[[], None]) -> None:
    """Pull every change. `usable` is called once the token and the config are known to work."""
    project, now = studio.project(key.id)
    if ProjectKey.of(project) != key:
        raise StudioError(
            f"Project {key.id} at {studio.url} is not the project that asks. "
            "LABEL_STUDIO_URL must be the address of the Label Studio that uses this backend."
        )
    store.update(config=project["label_config"].strip(), pulling=True)
    store.absorb(studio.first_task(key.id), _reader)
    usable()
    if cursor := store.state().cursor:
        _pull_changed(studio, key, store, cursor)
    else:
        _pull_since(studio, key, store, "")
    # Deleted tasks leave no trace, and those of a slow import are stamped before the cursor.
    if store.state().task_count != project["task_number"]:
        _pull_changed(studio, key, store, "")
    store.update(cursor=_stamp(now - _OVERLAP), pulling=False)


def _pull_changed(studio: Studio, key: ProjectKey, store: Store, since: str) -> None:
    """Compare stamps first: they are several times quicker to list than whole tasks."""
    here = store.stamps()
    pages = studio.task_pages(key.id, since, "id,updated_at")
    there = {task["id"]: task["updated_at"] for page in pages for task in page}
    if not since:
        store.absorb([], _reader, deleted=here.keys() - there.keys())
    if missed := [stamp for task_id, stamp in there.items() if here.get(task_id) != stamp]:
        _pull_since(studio, key, store, _stamp(datetime.fromisoformat(min(missed))))


def _pull_since(studio: Studio, key: ProjectKey, store: Store, since: str) -> None:
    for page in studio.task_pages(key.id, since):
        store.absorb(page, _reader)


def _reader(state: State) -> tuple[str, Callable[[Json], Reading]]:
    found = layout_of(state)
    return digest_of(found), partial(read_task, layout=found)


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
