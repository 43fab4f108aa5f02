"""Training, in processes of their own so that it never holds up a request.

A job has a fast part, which makes what is served, and may have a slow one, whose result the fast
one takes up. Each process reads one project folder a line, and ends with its server.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

from e2l.errors import InputError
from ml_backend.jobs import is_slow_due, job_of
from ml_backend.store import Store

logger = logging.getLogger(__name__)


class Trainer:
    def __init__(self, pace: str) -> None:
        self._pace, self._lock = pace, threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__, self._pace]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
        return self._process

    def train(self, store: Store) -> None:
        with self._lock:
            process = self.start()
            assert process.stdin and process.stdout  # noqa: PT018
            process.stdin.write(json.dumps(str(store.folder)).encode() + b"\n")
            if not process.stdout.readline():
                _failed(
                    store, self._pace, f"exit code {process.wait()}, perhaps for lack of memory"
                )

    def close(self) -> None:
        if self._process:
            with self._process as process:
                process.kill()


class Trainers:
    def __init__(self) -> None:
        self.fast, self.slow = Trainer("fast"), Trainer("slow")
        self.fast.start()  # now, so that its imports are done when it is needed

    def close(self) -> None:
        self.fast.close()
        self.slow.close()


def train_fast(store: Store) -> None:
    started, (state, readings) = time.time(), store.snapshot()
    if state.trained_on == state.recipe:
        return
    job = job_of(state)
    reviews = [reading.accepted for reading in readings if reading.accepted is not None]
    figures = job.train_fast(store, state, readings) | {
        "reviewed": len(reviews),
        "accepted": sum(reviews),
        "trained_at": round(time.time(), 3),
        "training_seconds": round(time.time() - started, 3),
    }
    mended = {} if job.has_slow_part(state) else {"slow_problem": ""}
    store.update(trained_on=state.recipe, training_problem="", training=figures, **mended)


def train_slow(store: Store) -> None:
    state, readings = store.snapshot()
    if is_slow_due(state):
        job_of(state).train_slow(store, state, readings)
        store.update(slow_on=state.inputs, slow_problem="")


def _failed(store: Store, pace: str, reason: object) -> None:
    if pace == "fast":
        store.update(training_problem=f"Training failed: {reason}")
    else:  # too costly to try again before something changes
        store.update(
            slow_problem=f"The chosen method failed, so the default answers: {reason}",
            slow_on=store.state().inputs,
        )


def _serve(pace: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.nice(5 if pace == "fast" else 15)
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        store = Store(Path(json.loads(line)))
        try:
            with FileLock(store.folder / f"{pace}.lock"):
                (train_fast if pace == "fast" else train_slow)(store)
        except (InputError, OSError) as error:
            logger.warning("Training failed in %s: %s", store.folder, error)
            _failed(store, pace, error)
        except Exception:
            logger.exception("Training failed in %s", store.folder)
            _failed(store, pace, "see the backend's log.")
        replies.write("done\n")
        replies.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
