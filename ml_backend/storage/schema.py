"""The store's tables, and the upgrade from those of the last format."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

FORMAT = 3
FILES = FILE, OLDER_FILE = f"store-{FORMAT}.sqlite", "store-2.sqlite"
_TASKS = """
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY, created_at TEXT NOT NULL, updated_at TEXT NOT NULL,
    read_with TEXT NOT NULL, digest INTEGER NOT NULL, reading TEXT NOT NULL, task TEXT NOT NULL
);
"""
# Ways to find a task's reading. A row of `incoming` fills all the tables at once.
_LOOK_UPS = """
CREATE TABLE mentions (
    key TEXT, task INTEGER, binds INTEGER, holds INTEGER, PRIMARY KEY (key, task)
) WITHOUT ROWID;
CREATE INDEX mentions_by_task ON mentions (task, binds);
CREATE TABLE problems (task INTEGER, made_at TEXT, unless TEXT, problem TEXT);
CREATE INDEX problems_by_task ON problems (task);
CREATE TABLE work (task INTEGER PRIMARY KEY, annotated_at TEXT, meta TEXT);
CREATE INDEX work_by_time ON work (annotated_at);
CREATE INDEX work_undated ON work (task) WHERE meta IS NOT NULL;
CREATE TABLE corrections (key TEXT, phrase TEXT, made_at TEXT, task INTEGER, correction TEXT);
CREATE INDEX corrections_by_key ON corrections (key, phrase, made_at);
CREATE INDEX corrections_by_task ON corrections (task);
CREATE TRIGGER task_deleted AFTER DELETE ON tasks BEGIN
    DELETE FROM corrections WHERE task = OLD.id;
    DELETE FROM mentions WHERE task = OLD.id;
    DELETE FROM problems WHERE task = OLD.id;
    DELETE FROM work WHERE task = OLD.id;
END;
CREATE VIEW incoming (
    id, created_at, updated_at, read_with, digest, reading, task,
    mentions, problems, annotated_at, meta
) AS SELECT *, NULL, NULL, NULL, NULL FROM tasks;
CREATE TRIGGER task_saved INSTEAD OF INSERT ON incoming BEGIN
    DELETE FROM tasks WHERE id = NEW.id;
    INSERT INTO tasks VALUES (
        NEW.id, NEW.created_at, NEW.updated_at, NEW.read_with, NEW.digest, NEW.reading, NEW.task
    );
    INSERT OR IGNORE INTO mentions SELECT json_extract(value, '$[0]'), NEW.id,
        json_extract(value, '$[1]'), json_extract(value, '$[2]') FROM json_each(NEW.mentions);
    INSERT INTO problems SELECT NEW.id, json_extract(value, '$[0]'), json_extract(value, '$[1]'),
        json_extract(value, '$[2]') FROM json_each(NEW.problems);
    INSERT INTO corrections SELECT json_extract(value, '$.key'), json_extract(value, '$.phrase'),
        json_extract(value, '$.when'), NEW.id, value FROM json_each(NEW.reading, '$.corrections');
    INSERT INTO work SELECT NEW.id, NEW.annotated_at, NEW.meta
        WHERE NEW.annotated_at NOT NULL OR NEW.meta NOT NULL;
END;
"""
TABLES = _TASKS + _LOOK_UPS
# The tasks are kept and read again. They are also compared anew, as they lack who annotated them.
_FROM_FORMAT_2 = f"""
BEGIN;
DROP TRIGGER task_saved; DROP TRIGGER task_deleted; DROP TABLE decisions;
DELETE FROM state WHERE key IN ('read_with', 'trained_on', 'slow_on', 'audited_at');
{_LOOK_UPS}
COMMIT;
"""


def upgrade(folder: Path) -> None:
    """A file that cannot be upgraded is left alone, and the project is pulled again."""
    older = folder / OLDER_FILE
    if older.exists():
        with suppress(OSError, sqlite3.Error), FileLock((folder / FILE).with_suffix(".lock")):
            if older.exists() and not (folder / FILE).exists():
                with closing(sqlite3.connect(older)) as db:
                    db.executescript(_FROM_FORMAT_2)
                older.replace(folder / FILE)
