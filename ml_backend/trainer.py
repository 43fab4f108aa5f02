"""Training, in a process of its own so that it never holds up a request.

The process reads one project folder a line, and ends with the server that started it.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from pathlib import Path

from filelock import FileLock

from e2l.api import train
from e2l.errors import InputError
from ml_backend.params import parse_params
from ml_backend.readings import cluster_name
from ml_backend.store import Store

logger = logging.getLogger(__name__)


class Trainer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process = self._start()  # now, so that its imports are done when it is needed

    def train(self, store: Store) -> None:
        with self._lock:
            if self._process.poll() is not None:
                self._process = self._start()
            process = self._process
            assert process.stdin and process.stdout  # noqa: PT018
            process.stdin.write(json.dumps(str(store.folder)).encode() + b"\n")
            if not process.stdout.readline():
                problem = (
                    f"Training stopped with exit code {process.wait()}, perhaps for lack of memory."
                )
                store.update(training_problem=problem)

    def close(self) -> None:
        with self._process as process:
            process.kill()

    @staticmethod
    def _start() -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-m", __name__]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def train_project(store: Store) -> None:
    state, readings = store.snapshot()
    if state.trained_on == state.inputs:
        return
    decisions = defaultdict(list)
    for reading in readings:
        if reading.decision and reading.record.entity_id:
            decisions[reading.record.entity_id].append(reading.decision)
    names = {key: name for key, made in decisions.items() if (name := cluster_name(made))}
    model = train(
        [reading.record for reading in readings], parse_params(state.params).options, names=names
    )
    for draft in store.folder.glob(".*.tmp"):  # left by a training that was killed
        draft.unlink()
    model.save(store.model_path)
    store.update(trained_on=state.inputs, training_problem="")


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.nice(5)
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        store = Store(Path(json.loads(line)))
        try:
            with FileLock(store.folder / "training.lock"):
                train_project(store)
        except Exception as error:
            logger.exception("Training failed in %s", store.folder)
            reason = error if isinstance(error, InputError | OSError) else "see the backend's log"
            store.update(training_problem=f"Training failed: {reason}.")
        replies.write("done\n")
        replies.flush()


if __name__ == "__main__":
    _serve()
