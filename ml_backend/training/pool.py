"""Training runs in processes of its own, so that it never holds up a request."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue

import msgspec

from ml_backend.training import worker
from ml_backend.training.worker import Outcome

# With two, a small project never waits for one large one. The second starts when it is needed.
_AT_ONCE = 2


class _Process:
    def __init__(self, pace: str) -> None:
        self._command = [sys.executable, "-P", "-m", worker.__name__, pace]
        self._running: subprocess.Popen[bytes] | None = None
        self._lock, self._closed = threading.Lock(), False

    def start(self) -> "subprocess.Popen[bytes] | None":
        with self._lock:
            if not self._closed and (self._running is None or self._running.poll() is not None):
                self._running = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
                )
            return None if self._closed else self._running

    def train(self, folder: Path) -> Outcome:
        """A process that was killed gets a second try."""
        for _ in range(2):
            if not (process := self.start()):
                return Outcome()
            assert process.stdin and process.stdout  # noqa: PT018
            with suppress(BrokenPipeError):
                process.stdin.write(json.dumps(str(folder)).encode() + b"\n")
            if reply := process.stdout.readline():
                return msgspec.json.decode(reply, type=Outcome)
            code = process.wait()
        return Outcome(problem=f"exit code {code}, perhaps for lack of memory.")

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._running:
            self._running.kill()
            self._running.wait()


class TrainerPool:
    """The processes of both paces, which all projects share."""

    def __init__(self) -> None:
        self._all = {pace: [_Process(pace) for _ in range(_AT_ONCE)] for pace in ("fast", "slow")}
        self._free = {pace: LifoQueue[_Process]() for pace in self._all}
        for pace, processes in self._all.items():
            for process in processes:
                self._free[pace].put(process)
        self._all["fast"][-1].start()  # now, so that its imports are done when it is needed

    def train(self, pace: str, folder: Path) -> Outcome:
        process = self._free[pace].get()
        try:
            return process.train(folder)
        finally:
            self._free[pace].put(process)

    def close(self) -> None:
        for processes in self._all.values():
            for process in processes:
                process.close()
