"""Training, in processes of their own so that it never holds up a request.

The fast trainer makes the model that is served. The slow one runs a project's slow parts, such as
DistilBERT, and the fast one lays their names and evidence over its own. Each process reads one
project folder a line, and ends with the server that started it.
"""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from e2l.api import train
from e2l.errors import InputError
from e2l.files.atomic import replacing
from e2l.model import Model
from e2l.options import Options
from e2l.results import Labelling
from ml_backend.decisions import Reading, settle
from ml_backend.params import parse_params
from ml_backend.store import State, Store, digest_of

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


def is_slow_due(state: State) -> bool:
    options = parse_params(state.params).options
    return options != options.fast and state.slow_on != state.inputs


def train_fast(store: Store) -> None:
    state, readings = store.snapshot()
    if state.trained_on == state.recipe:
        return
    options = parse_params(state.params).options
    started, model = time.time(), _train(readings, options.fast)
    with suppress(FileNotFoundError, msgspec.DecodeError):
        model = model.overlaid(
            msgspec.json.decode(_slow_path(store, options).read_bytes(), type=Labelling)
        )
    for draft in store.folder.glob(f".{store.model_path.name}.*.tmp"):  # left by a killed training
        draft.unlink()
    model.save(store.model_path)
    reviews = [reading.accepted for reading in readings if reading.accepted is not None]
    totals = model.labelling.totals
    figures = {
        "records": totals["records"],
        "entities": totals["entities"],
        "reviewed": len(reviews),
        "accepted": sum(reviews),
        "trained_at": round(time.time(), 3),
        "training_seconds": round(time.time() - started, 3),
    }
    mended = {"slow_problem": ""} if options == options.fast else {}
    store.update(trained_on=state.recipe, training_problem="", training=figures, **mended)


def train_slow(store: Store) -> None:
    state, readings = store.snapshot()
    if not is_slow_due(state):
        return
    options = parse_params(state.params).options
    labelling = _train(readings, options).labelling
    path = _slow_path(store, options)
    with replacing(path) as file:
        file.write(msgspec.json.encode(labelling))
    for other in set(store.folder.glob("slow-*.json")) - {path}:
        other.unlink()
    store.update(slow_on=state.inputs, slow_problem="")


def _slow_path(store: Store, options: Options) -> Path:
    return store.folder / f"slow-1-{digest_of(options)}.json"


def _train(readings: list[Reading], options: Options) -> Model:
    settled = settle(readings)
    return train(settled.records, options, names=settled.names)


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
