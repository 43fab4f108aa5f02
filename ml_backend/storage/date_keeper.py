"""Writing the dates of corrections back to their tasks. views/dates.py says why."""

import json
from contextlib import suppress

from ml_backend.storage.background import BackgroundRunner
from ml_backend.storage.store import Store
from ml_backend.studio.api import Studio
from ml_backend.studio.transport import NotFoundError


class DateKeeper:
    def __init__(self, store: Store, studio: Studio) -> None:
        self._store, self._studio = store, studio
        self.writing = BackgroundRunner(self._write)

    def _write(self) -> None:
        for task_id, meta in self._store.undated().items():
            with suppress(NotFoundError):  # deleted meanwhile
                self._studio.update_task(task_id, meta=json.loads(meta))
            self._store.note_dated(task_id, meta)
