import logging
import threading
from collections.abc import Callable

from e2l.errors import InputError

logger = logging.getLogger(__name__)


class BackgroundRunner:
    """Runs a function in a thread. However many kicks come while it runs, it runs once more."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self._changed = threading.Condition()
        self._wanted = self._running = False
        self._last_problem = ""

    @property
    def is_running(self) -> bool:
        return self._running

    def kick(self) -> None:
        with self._changed:
            self._wanted = True
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, daemon=True).start()

    def join(self, timeout: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._running, timeout)

    def _run(self) -> None:
        while self._take():
            try:
                self._work()
                self._last_problem = ""
            except (InputError, OSError) as error:  # such as a full disk, on every run
                if str(error) != self._last_problem:
                    logger.warning("%s", error)
                self._last_problem = str(error)
            except Exception:
                logger.exception("Work in the background failed")

    def _take(self) -> bool:
        with self._changed:
            self._running, self._wanted = self._wanted, False
            self._changed.notify_all()
            return self._running
