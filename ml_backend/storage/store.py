"""One project's local copy, in SQLite. All of it can be pulled from Label Studio again."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from e2l.records import as_text
from ml_backend.storage.database import DamageError, Database, DiskError
from ml_backend.storage.state import State, digest_of
from ml_backend.studio.api import Json
from ml_backend.views import read_task
from ml_backend.views.decisions import Decision, Reading

FORMAT = 2
FILE = f"store-{FORMAT}.sqlite"
_SCHEMA = """
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY, created_at TEXT NOT NULL, updated_at TEXT NOT NULL,
    read_with TEXT NOT NULL, digest INTEGER NOT NULL, reading TEXT NOT NULL, task TEXT NOT NULL
);
CREATE TABLE decisions (task INTEGER NOT NULL, entity TEXT NOT NULL, decision TEXT NOT NULL);
CREATE INDEX decisions_by_task ON decisions (task);
CREATE INDEX decisions_by_entity ON decisions (entity);
CREATE TRIGGER task_saved AFTER INSERT ON tasks BEGIN
    DELETE FROM decisions WHERE task = NEW.id;
    INSERT INTO decisions
    SELECT NEW.id, json_extract(value, '$.entity_id'), value
    FROM json_each(NEW.reading, '$.decisions');
END;
CREATE TRIGGER task_deleted AFTER DELETE ON tasks BEGIN
    DELETE FROM decisions WHERE task = OLD.id;
END;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_READ_AGAIN_AT_ONCE = 500
_SMALL_TASK = 500_000
_READING, _DECISIONS = msgspec.json.Decoder(Reading), msgspec.json.Decoder(list[Decision])


class Store:
    """Queries that a request waits for return one row: every further one gives up the GIL."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = Database(folder / FILE, _SCHEMA)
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
        rows = [_row(task, read_with, read_task(task, layout)) for task in tasks]
        touched = [*(task["id"] for task in tasks), *deleted]
        with self._writing() as db:
            state, before = _with_columns(_state(db), keys), _totals(db, touched)
            db.execute(f"DELETE FROM tasks WHERE id {_AMONG}", (json.dumps([*deleted]),))
            # Two pulls can overlap, and the older answer may arrive last.
            db.executemany(
                "INSERT OR REPLACE INTO tasks SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 "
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

    def decisions(self, entity_ids: Iterable[str]) -> dict[str, list[Decision]]:
        found: dict[str, list[Decision]] = {key: [] for key in entity_ids}
        query = f"SELECT json_group_array(json(decision)) FROM decisions WHERE entity {_AMONG}"
        with self._database.transaction() as db:
            for each in _DECISIONS.decode(_one(db, query, json.dumps([*found]))):
                found.setdefault(each.entity_id, []).append(each)
        return found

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
    encoded = msgspec.json.encode(reading).decode()
    stamps = task["created_at"], task["updated_at"]
    return task["id"], *stamps, read_with, _digest(encoded), encoded, json.dumps(task)
