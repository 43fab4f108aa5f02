"""One project's local copy, in SQLite. All of it can be pulled from Label Studio again."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from ml_backend.decisions import Decision, Reading
from ml_backend.studio import Json

FORMAT = 1
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tasks (
    id INTEGER PRIMARY KEY, updated_at TEXT NOT NULL, digest INTEGER NOT NULL,
    reading TEXT NOT NULL, task TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS decisions (
    task INTEGER NOT NULL, entity TEXT NOT NULL, decision TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS decisions_by_task ON decisions (task);
CREATE INDEX IF NOT EXISTS decisions_by_entity ON decisions (entity);
CREATE TRIGGER IF NOT EXISTS task_saved AFTER INSERT ON tasks BEGIN
    DELETE FROM decisions WHERE task = NEW.id;
    INSERT INTO decisions
    SELECT NEW.id, json_extract(value, '$.entity_id'), value
    FROM json_each(NEW.reading, '$.decisions');
END;
CREATE TRIGGER IF NOT EXISTS task_deleted AFTER DELETE ON tasks BEGIN
    DELETE FROM decisions WHERE task = OLD.id;
END;
CREATE INDEX IF NOT EXISTS digests ON tasks (digest);
PRAGMA user_version = {FORMAT};
"""
_READING, _DECISION = msgspec.json.Decoder(Reading), msgspec.json.Decoder(Decision)


@dataclass(frozen=True)
class State:
    config: str = ""
    params: Json = field(default_factory=dict)
    columns: list[str] | None = None
    """The keys of the tasks' data; None while there are no tasks."""
    read_with: str = ""
    """The digest of the layout that the stored readings were made with."""
    tasks_digest: int = 0
    task_count: int = 0
    cursor: str = ""
    """Changes before this moment, on Label Studio's clock, have been pulled."""
    pulling: bool = False
    trained_on: str = ""
    """The `recipe` of the saved model."""
    training: Json = field(default_factory=dict)
    """The figures of the last training."""
    slow_on: str = ""
    """The `inputs` that slow parts were last run on."""
    slow_problem: str = ""
    studio_problem: str = ""
    training_problem: str = ""
    cued_at: float = 0.0
    pulled_at: float = 0.0
    checked_at: float = 0.0
    """When the last check of the connection and the config started, if it has ended."""

    @property
    def inputs(self) -> str:
        return digest_of([self.tasks_digest, self.config, self.params])

    @property
    def recipe(self) -> str:
        return digest_of([self.inputs, self.slow_on])

    @property
    def version_when_ready(self) -> str:
        return f"e2l-{self.recipe}"

    @property
    def version(self) -> str:
        """Follows the content. It has a second half while the model lags behind the annotations."""
        lagging = self.trained_on != self.recipe or self.problem
        return self.version_when_ready + (
            f"-{digest_of([self.trained_on, self.problem])}" if lagging else ""
        )

    @property
    def problem(self) -> str:
        return self.studio_problem or self.training_problem or self.slow_problem


def digest_of(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=5).hexdigest()


class Store:
    """Each call has a connection of its own, so threads and processes can share a store."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / f"store-{FORMAT}.sqlite"
        self._keeper = self._open()

    def _open(self) -> sqlite3.Connection:
        # While one connection stays open, closing the others does not flush the log to disk.
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        keeper = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
        if not keeper.execute("PRAGMA user_version").fetchone()[0]:
            keeper.executescript(_SCHEMA)
        return keeper

    @contextmanager
    def _transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as db, db:
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield db

    def state(self) -> State:
        with self._transaction() as db:
            return _state(db)

    def update(self, **changes: Any) -> None:
        with self._transaction(writing=True) as db:
            _update(db, **changes)

    def absorb(
        self,
        tasks: list[Json],
        reader_for: Callable[[State], tuple[str, Callable[[Json], Reading]]],
        deleted: Iterable[int] = (),
    ) -> None:
        """Take in pulled tasks. If the layout has changed, read the stored ones again too."""
        with self._transaction(writing=True) as db:
            state = _state(db)
            keys = {
                key for task in tasks if isinstance(task.get("data"), dict) for key in task["data"]
            }
            if keys:
                state = replace(state, columns=sorted(keys.union(state.columns or ())))
            read_with, read = reader_for(state)
            db.executemany("DELETE FROM tasks WHERE id = ?", ((key,) for key in deleted))
            if read_with != state.read_with:
                tasks = [
                    json.loads(task) for (task,) in db.execute("SELECT task FROM tasks")
                ] + tasks
            # Two pulls can overlap, and the older answer may arrive last.
            db.executemany(
                "INSERT OR REPLACE INTO tasks SELECT ?1, ?2, ?3, ?4, ?5 "
                "WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE id = ?1 AND updated_at > ?2)",
                (_row(task, read(task)) for task in tasks),
            )
            count, total = db.execute(
                "SELECT count(*), coalesce(sum(digest), 0) FROM tasks"
            ).fetchone()
            _update(
                db,
                columns=state.columns if count else None,
                read_with=read_with,
                tasks_digest=total,
                task_count=count,
            )

    def stamps(self) -> dict[int, str]:
        with self._transaction() as db:
            return dict(db.execute("SELECT id, updated_at FROM tasks"))

    def snapshot(self) -> tuple[State, list[Reading]]:
        with self._transaction() as db:
            return _state(db), [
                _READING.decode(row) for (row,) in db.execute("SELECT reading FROM tasks")
            ]

    def decisions(self, entity_ids: Iterable[str]) -> dict[str, list[Decision]]:
        query = "SELECT decision FROM decisions WHERE entity = ?"
        with self._transaction() as db:
            return {
                key: [_DECISION.decode(row) for (row,) in db.execute(query, (key,))]
                for key in entity_ids
            }


def _state(db: sqlite3.Connection) -> State:
    return State(**{key: json.loads(value) for key, value in db.execute("SELECT * FROM state")})


def _update(db: sqlite3.Connection, **changes: Any) -> None:
    rows = [(key, json.dumps(value)) for key, value in changes.items()]
    db.executemany("INSERT OR REPLACE INTO state VALUES (?, ?)", rows)


def _row(task: Json, reading: Reading) -> tuple[object, ...]:
    encoded = msgspec.json.encode(reading).decode()
    return task["id"], task["updated_at"], int(digest_of(encoded), 16), encoded, json.dumps(task)
