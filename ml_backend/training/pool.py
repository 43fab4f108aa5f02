"""Training runs in processes of its own, so that it never holds up a request.

The pool is our own because a library's does not fit: loky's processes outlive a killed server,
and it replaces one that has grown by 300 MB, as one does that caches a large project.
"""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from ml_backend.training import trainer
from ml_backend.training.trainer import Outcome

# With two, a small project never waits for one large one. The second starts when it is needed.
_AT_ONCE = 2


class _Trainer:
    """One process, which stays alive between trainings, so that a job can keep a cache in it."""

    def __init__(self, pace: str) -> None:
        self.pace, self.is_busy = pace, False
        self.last_folder: Path | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._closed = threading.Lock(), False

    def start(self) -> subprocess.Popen[bytes] | None:
        command = [sys.executable, "-P", "-m", trainer.__name__, self.pace]
        with self._lock:
            if not self._closed and (self._process is None or self._process.poll() is not None):
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
                )
            return None if self._closed else self._process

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
        if self._process:
            self._process.kill()
            self._process.wait()


class TrainerPool:
    """The fast and the slow trainers, which all projects share."""

    def __init__(self) -> None:
        paces = "fast", "slow"
        self._trainers = [_Trainer(pace) for pace in paces for _ in range(_AT_ONCE)]
        self._places = {pace: threading.Semaphore(_AT_ONCE) for pace in paces}
        self._choosing = threading.Lock()
        self._trainers[0].start()  # now, so that its imports are done when it is needed

    def train(self, pace: str, folder: Path) -> Outcome:
        with self._places[pace], self._free_trainer(pace, folder) as chosen:
            return chosen.train(folder)

    def close(self) -> None:
        for each in self._trainers:
            each.close()

    @contextmanager
    def _free_trainer(self, pace: str, folder: Path) -> Iterator[_Trainer]:
        """If possible the one that last trained this project, and so has it in its cache."""
        with self._choosing:
            free = [each for each in self._trainers if each.pace == pace and not each.is_busy]
            chosen = next((each for each in free if each.last_folder == folder), free[0])
            chosen.is_busy, chosen.last_folder = True, folder
        try:
            yield chosen
        finally:
            chosen.is_busy = False
