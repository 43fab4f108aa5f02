"""Projects that ask for a model before the backend has a copy of them."""

import time
from collections.abc import Callable
from contextlib import suppress

from e2l.errors import InputError
from ml_backend.storage.background import BackgroundRunner
from ml_backend.studio.project_key import ProjectKey

_PAUSES = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)


class Newcomers:
    """Label Studio calls /setup before it saves a connection, so we look again for a while."""

    def __init__(self, admit: Callable[[ProjectKey], bool]) -> None:
        self._admit = admit
        self._awaited: set[ProjectKey] = set()
        self._looking = BackgroundRunner(self._look)

    def expect(self, key: ProjectKey) -> None:
        self._awaited.add(key)
        self._looking.kick()

    def _look(self) -> None:
        first = set(self._awaited)
        for pause in _PAUSES:
            if not self._awaited:
                return
            time.sleep(pause)
            for key in list(self._awaited):
                with suppress(InputError):
                    if not self._admit(key):
                        continue
                self._awaited.discard(key)
        self._awaited -= first
