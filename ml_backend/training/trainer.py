"""A trainer: a process that trains.

It reads one project folder a line, and answers each with an `Outcome`. A job has a fast part,
which makes what is served, and may have a slow one, whose result the fast one takes up.
"""

import errno
import json
import logging
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue

import msgspec

from e2l.errors import InputError
from ml_backend.storage.database import DiskError
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json
from ml_backend.training.jobs import JOBS

logger = logging.getLogger(__name__)

_NICENESS = {"fast": 5, "slow": 15}
_SESSION_NICENESS = 10
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@dataclass(frozen=True)
class Outcome:
    trained_on: str = ""
    """The `recipe` for the fast part, the `inputs` for the slow. Empty if nothing was trained."""
    job: str = ""
    figures: Json = field(default_factory=dict)
    problem: str = ""
    temporary: bool = False
    """The problem is the disk's, so the same inputs may work later."""


def _train(store: Store, pace: str) -> Outcome:
    started, (state, readings) = time.time(), store.snapshot()
    if not state.is_read:
        return Outcome()
    job = state.layout.job
    if pace == "slow":
        progress = JOBS[job].train_slow(store, state, readings)
        return Outcome(state.inputs + (progress or ""), job)
    reviews = [reading.accepted for reading in readings if reading.accepted is not None]
    figures = JOBS[job].train_fast(store, state, readings) | {
        "reviewed": len(reviews),
        "accepted": sum(reviews),
        "trained_at": round(time.time(), 3),
        "training_seconds": round(time.time() - started, 3),
    }
    return Outcome(state.recipe, job, figures)


def _attempt(folder: Path, pace: str) -> Outcome:
    try:
        with closing(Store(folder)) as store:
            return _train(store, pace)
    except (InputError, OSError) as error:
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            return Outcome(problem=str(DiskError.of(error)), temporary=True)
        return Outcome(problem=str(error), temporary=isinstance(error, DiskError))
    except MemoryError:
        return Outcome(problem="there is too little memory.")
    except Exception:
        logger.exception("Training failed in %s", folder)
        return Outcome(problem="see the backend's log.")


def _listen(folders: SimpleQueue[Path]) -> None:
    """The pipe closes however the server ends, and then so do we, even in mid-training."""
    for line in sys.stdin:
        folders.put(Path(json.loads(line)))
    os._exit(0)


def _give_way(pace: str) -> None:
    """To the server, and to a Label Studio on the same machine."""
    niceness = os.nice(_NICENESS[pace])
    if sys.platform == "linux":
        # Outside containers Linux shares time by session, whatever the niceness within each.
        with suppress(OSError):
            os.setsid()
            Path("/proc/self/autogroup").write_text(str(_SESSION_NICENESS))
        cores = sorted(os.sched_getaffinity(0))
        if pace == "fast":  # it runs all the time while people annotate, so it leaves them a core
            cores = cores[1:] or cores
        # Both settings belong to a thread, and BLAS started its own when it was imported.
        for thread in Path("/proc/self/task").iterdir():
            with suppress(ProcessLookupError):
                os.setpriority(os.PRIO_PROCESS, int(thread.name), niceness)
                os.sched_setaffinity(int(thread.name), cores)


def _serve(pace: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _give_way(pace)
    replies = os.dup(1)
    os.dup2(2, 1)  # libraries print
    folders: SimpleQueue[Path] = SimpleQueue()
    threading.Thread(target=_listen, args=(folders,), daemon=True).start()
    while True:
        os.write(replies, msgspec.json.encode(_attempt(folders.get(), pace)) + b"\n")


if __name__ == "__main__":
    _serve(sys.argv[1])
