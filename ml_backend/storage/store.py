"""One project's local copy, in SQLite. All of it can be pulled from Label Studio again."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from e2l.decisions import Kind, stand_in
from e2l.records import as_text
from ml_backend.storage import schema
from ml_backend.storage.database import DamageError, Database, DiskError
from ml_backend.storage.state import State, digest_of
from ml_backend.studio.api import Json
from ml_backend.views import read_task
from ml_backend.views.dates import lacks_dates, meta_to_keep, with_dates
from ml_backend.views.reading import DatedCorrection, Dates, Problem, Reading

_AMONG = "IN (SELECT value FROM json_each(?))"
_READ_AGAIN_AT_ONCE = 500
_SMALL_TASK = 500_000
_READING, _READINGS = msgspec.json.Decoder(Reading), msgspec.json.Decoder(list[Reading])
# From keys to the tasks that bind them, to those tasks' other keys, and so on. A task that only
# says that a key differs from something is read too, but leads no further.
_READINGS_ABOUT = """
WITH RECURSIVE reached(item) AS (
    SELECT value FROM json_each(?)
    UNION SELECT task FROM mentions JOIN reached ON key = item AND binds
    UNION SELECT key FROM mentions JOIN reached ON task = item AND binds
)
SELECT '[' || coalesce(group_concat(reading), '') || ']' FROM tasks
WHERE id IN (SELECT task FROM mentions WHERE key IN reached)
"""
# Those of the last minute of work, so that their authors see them on the next task.
_LATEST_PROBLEMS = """
SELECT json_group_array(json_array(task, json(problem))) FROM (
    SELECT task, problem FROM problems
    WHERE made_at >= (SELECT strftime('%Y-%m-%dT%H:%M:%S', max(annotated_at), '-1 minute')
        FROM work)
    AND NOT EXISTS (SELECT 1 FROM mentions WHERE key = unless AND holds)
    ORDER BY made_at DESC LIMIT 3
)
"""
_CORRECTIONS = msgspec.json.Decoder(list[DatedCorrection])


class Store:
    """Queries that a request waits for return one row: every further one gives up the GIL."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        schema.upgrade(folder)
        self._database = Database(folder / schema.FILE, schema.TABLES)
        self._written = threading.Condition()
        self._disk_problem = ""

    def close(self) -> None:
        self._database.close()

    def state(self) -> State:
        try:
            with self._database.transaction() as db:
                state = _state(db)
        except DamageError:
            state = State()
        return replace(state, disk_problem=self._disk_problem) if self._disk_problem else state

    def wait(self, reached: Callable[[State], bool], deadline: float) -> State:
        """Polls too, since the work may be another server process's."""
        while not reached(state := self.state()) and time.time() < deadline:
            with self._written:
                self._written.wait(0.02)
        return state

    def update(self, **changes: Any) -> None:
        with self._writing() as db:
            _update(db, **changes)

    def cue(self) -> None:
        """Note a submit in a file's time, so that a webhook never waits for the database."""
        path, now = self.folder / "cue", time.time()
        with suppress(OSError):
            path.touch()
            os.utime(path, (now, now))

    def cued_at(self) -> float:
        try:
            return (self.folder / "cue").stat().st_mtime
        except OSError:
            return 0.0

    def absorb(self, tasks: list[Json], deleted: Collection[int] = ()) -> None:
        """Take in pulled tasks. They are read first, so that other writers wait only briefly."""
        keys = {key for task in tasks if isinstance(task.get("data"), dict) for key in task["data"]}
        layout = _with_columns(self.state(), keys).layout
        read_with = digest_of(layout)
        known = self._dates([task["id"] for task in tasks if lacks_dates(task)])
        dated = (with_dates(e, known[e["id"]]) if e["id"] in known else e for e in tasks)
        rows = [
            _row(task, read_with, read_task(own, layout))
            for task, own in zip(tasks, dated, strict=True)
        ]
        touched = [*(task["id"] for task in tasks), *deleted]
        with self._writing() as db:
            state, before = _with_columns(_state(db), keys), _totals(db, touched)
            db.execute(f"DELETE FROM tasks WHERE id {_AMONG}", (json.dumps([*deleted]),))
            # Two pulls can overlap, and the older answer may arrive last.
            db.executemany(
                "INSERT INTO incoming SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11 "
                "WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE id = ?1 AND updated_at > ?3)",
                rows,
            )
            count, digest = (
                new - old for new, old in zip(_totals(db, touched), before, strict=True)
            )
            _update(
                db,
                columns=state.columns if state.task_count + count else None,
                read_with=read_with if read_with == state.read_with else "",
                tasks_digest=state.tasks_digest + digest,
                task_count=state.task_count + count,
            )

    def _dates(self, task_ids: list[int]) -> dict[int, Dates]:
        query = f"""SELECT json_group_object(id, json(dates)) FROM (
            SELECT id, json_extract(reading, '$.dates') AS dates FROM tasks WHERE id {_AMONG}
        ) WHERE dates != '{{}}'"""
        with self._database.transaction() as db:
            return msgspec.json.decode(_one(db, query, json.dumps(task_ids)), type=dict[int, Dates])

    def read_again(self) -> None:
        """Read whichever tasks were read with another layout than the present one."""
        query = "SELECT id, task FROM tasks WHERE id > ? AND read_with != ? ORDER BY id LIMIT ?"
        last = 0
        while (state := self.state()).read_with != (wanted := digest_of(state.layout)):
            with self._writing() as db:
                rows = db.execute(query, (last, wanted, _READ_AGAIN_AT_ONCE)).fetchall()
                tasks = [json.loads(task) for _, task in rows]
                if not rows and not last:
                    _update(db, read_with=wanted)
            if rows:
                self.absorb(tasks)
            last = rows[-1][0] if rows else 0

    def small_task(self, task_id: int) -> Json | None:
        """None for one that would take a noticeable time to read."""
        query = "SELECT max(task) FROM tasks WHERE id = ? AND length(task) < ?"
        with self._database.transaction() as db:
            return json.loads(_one(db, query, task_id, _SMALL_TASK) or "null")

    def tasks(self) -> bytes:
        """All of them, as a JSON array."""
        with self._database.transaction() as db:
            rows = db.execute("SELECT CAST(task AS BLOB) FROM tasks ORDER BY id")
            return b"[" + b",".join(task for (task,) in rows) + b"]"

    def stamps(self) -> dict[int, str]:
        with self._database.transaction() as db:
            return dict(db.execute("SELECT id, updated_at FROM tasks"))

    def creation_times(self, task_ids: list[int]) -> dict[int, str]:
        query = f"SELECT json_group_object(id, created_at) FROM tasks WHERE id {_AMONG}"
        with self._database.transaction() as db:
            return msgspec.json.decode(_one(db, query, json.dumps(task_ids)), type=dict[int, str])

    def snapshot(self) -> tuple[State, list[Reading]]:
        with self._database.transaction("DEFERRED") as db:
            state, rows = _state(db), db.execute("SELECT reading FROM tasks").fetchall()
            # The total was kept up step by step, so this also finds a changed letter.
            if sum(_digest(str(row)) for (row,) in rows) != state.tasks_digest:
                raise sqlite3.DatabaseError("The readings do not add up.")
            return state, [_READING.decode(row) for (row,) in rows]

    def readings_about(self, keys: Collection[str]) -> list[Reading]:
        with self._database.transaction() as db:
            return _READINGS.decode(_one(db, _READINGS_ABOUT, json.dumps([*keys])))

    def latest_problems(self) -> list[tuple[int, Problem]]:
        with self._database.transaction() as db:
            return msgspec.json.decode(_one(db, _LATEST_PROBLEMS), type=list[tuple[int, Problem]])

    def corrections(self, keys: Collection[str]) -> list[DatedCorrection]:
        query = f"""SELECT json_group_array(json(correction)) FROM (
            SELECT correction, max(made_at) FROM corrections WHERE key {_AMONG} GROUP BY key, phrase
        )"""
        with self._database.transaction() as db:
            return _CORRECTIONS.decode(_one(db, query, json.dumps([*keys])))

    def undated(self) -> dict[int, str]:
        """The `meta` that tasks need, as JSON, to have the dates of their corrections."""
        with self._database.transaction() as db:
            return dict(db.execute("SELECT task, meta FROM work WHERE meta IS NOT NULL"))

    def note_dated(self, task_id: int, meta: str) -> None:
        with self._writing() as db:
            db.execute("UPDATE work SET meta = NULL WHERE task = ? AND meta = ?", (task_id, meta))
            kept = "UPDATE tasks SET task = json_set(task, '$.meta', json(?)) WHERE id = ?"
            db.execute(kept, (meta, task_id))

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database.transaction("IMMEDIATE") as db:
                yield db
            self._disk_problem = ""
        except DiskError as error:
            self._disk_problem = "" if isinstance(error, DamageError) else str(error)
            raise
        finally:
            with self._written:
                self._written.notify_all()


def _one(db: sqlite3.Connection, query: str, *values: object) -> Any:
    return db.execute(query, values).fetchone()[0]


def _state(db: sqlite3.Connection) -> State:
    found = _one(db, "SELECT json_group_object(key, json(value)) FROM state")
    return msgspec.json.decode(found, type=State)


def _update(db: sqlite3.Connection, **changes: Any) -> None:
    rows = [(key, msgspec.json.encode(value).decode()) for key, value in changes.items()]
    db.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", rows)


def _with_columns(state: State, keys: set[str]) -> State:
    columns = sorted({*map(as_text, keys), *(state.columns or ())})
    return replace(state, columns=columns) if keys else state


def _totals(db: sqlite3.Connection, task_ids: list[int]) -> tuple[int, int]:
    query = f"SELECT count(*), coalesce(sum(digest), 0) FROM tasks WHERE id {_AMONG}"
    return db.execute(query, (json.dumps(task_ids),)).fetchone()


def _digest(reading: str) -> int:
    return int(digest_of(reading), 16)


def _row(task: Json, read_with: str, reading: Reading) -> tuple[object, ...]:
    """For the view `incoming`."""
    encoded = _json(reading)
    made = task["annotations"] if isinstance(task.get("annotations"), list) else []
    annotated_at = max(
        (str(e.get("updated_at")) for e in made if isinstance(e, dict)), default=None
    )
    problems = [(each.when, stand_in(each.unless_cluster), each) for each in reading.problems]
    meta = meta_to_keep(task, reading)
    return (
        *(task["id"], task["created_at"], task["updated_at"], read_with),
        *(_digest(encoded), encoded, json.dumps(task)),
        *(_json(_mentions(reading)), _json(problems), annotated_at, meta and json.dumps(meta)),
    )


def _mentions(reading: Reading) -> list[tuple[str, bool, bool]]:
    """Each key, whether the task binds it to its other keys, and whether it holds it."""
    held = {str(each.record_id) for each in reading.records}
    held |= {stand_in(each.entity_id) for each in reading.records if each.entity_id}
    bound, parted = {*held, *map(stand_in, reading.formerly.values())}, set[str]()
    for each in reading.statements:
        (parted if each.kind is Kind.DIFFERENT else bound).update(each.records, each.others)
        bound.update([each.key], each.rests_on)
    return [(key, key in bound, key in held) for key in bound | parted]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
