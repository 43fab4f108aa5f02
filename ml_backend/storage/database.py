"""A SQLite file that threads and processes share, and that starts afresh if it is damaged."""

import json
import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock

from e2l.errors import InputError

logger = logging.getLogger(__name__)

_MOST_IDLE = 4
_LARGEST_LOG = 8 * 2**20
_UNREADABLE = (json.JSONDecodeError, msgspec.DecodeError, UnicodeDecodeError)
_NOT_THE_FILES_FAULT = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
    sqlite3.SQLITE_READONLY,
)


class DiskError(InputError):
    @classmethod
    def of(cls, cause: Exception) -> DiskError:
        reason = cause.strerror if isinstance(cause, OSError) else cause
        return cls(
            f"The backend cannot use its MODEL_DIR ({reason}). "
            "Check that the disk has room and can be written to."
        )


class DamageError(DiskError):
    """The file has been discarded, and the next transaction finds an empty one."""


class Database:
    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema
        self._lock = threading.Lock()
        # Besides saving time, an open connection keeps the others from flushing the log on closing.
        self._idle: list[tuple[int, sqlite3.Connection]] = []
        self._closed = False

    @contextmanager
    def transaction(
        self, kind: Literal["DEFERRED", "IMMEDIATE"] | None = None
    ) -> Iterator[sqlite3.Connection]:
        """IMMEDIATE to write, DEFERRED for several reads. A single read needs no kind."""
        if self._closed:
            raise DiskError("The project was closed meanwhile. Try again.")
        inode = 0
        try:
            inode = self._inode() or self._create()
            with self._connection(inode) as db:
                if kind:
                    db.execute(f"BEGIN {kind}")
                yield db
                db.commit()
        except (OSError, sqlite3.Error, *_UNREADABLE) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if isinstance(error, OSError) or code in _NOT_THE_FILES_FAULT:
                raise DiskError.of(error) from error
            self._discard(inode, error)
            raise DamageError("The project's copy was damaged, and is pulled again.") from error

    def close(self) -> None:
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, []
        for _, db in idle:
            db.close()

    @contextmanager
    def _connection(self, inode: int) -> Iterator[sqlite3.Connection]:
        with self._lock:
            # Another process may have replaced the file.
            while self._idle and self._idle[-1][0] != inode:
                self._idle.pop()[1].close()
            kept = self._idle.pop()[1] if self._idle else None
        db = kept or sqlite3.connect(
            f"{self._path.absolute().as_uri()}?mode=rw",
            uri=True,
            timeout=30,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            if not kept:
                db.execute("PRAGMA synchronous = NORMAL")
                db.execute(f"PRAGMA journal_size_limit = {_LARGEST_LOG}")
            yield db
        finally:
            with suppress(sqlite3.Error):
                db.rollback()
            # Kept even after an error: on a full disk, the file could not be opened again.
            with self._lock:
                kept = db if len(self._idle) < _MOST_IDLE and not self._closed else None
                if kept:
                    self._idle.append((inode, kept))
            if not kept:
                db.close()

    def _inode(self) -> int:
        try:
            return self._path.stat().st_ino
        except FileNotFoundError:
            return 0

    def _create(self) -> int:
        """Under another name first: to a reader, half a schema would look like damage."""
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")):
            if not self._inode():
                for leftover in self._path.parent.glob(f"{self._path.name}-*"):
                    leftover.unlink(missing_ok=True)
                draft = self._path.with_name(f"{self._path.name}-new")
                with closing(sqlite3.connect(draft)) as db:
                    db.executescript(f"BEGIN; {self._schema} COMMIT; PRAGMA journal_mode = WAL;")
                draft.replace(self._path)
            return self._inode()

    def _discard(self, inode: int, cause: Exception) -> None:
        with FileLock(self._path.with_suffix(".lock")):
            if self._inode() == inode:
                # The error's own text may quote a record.
                logger.warning("%s is damaged (%s).", self._path, type(cause).__name__)
                self._path.unlink(missing_ok=True)
