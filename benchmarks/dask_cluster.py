"""A real Dask scheduler and workers on loopback, started by Dask's own commands."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client


@contextmanager
def cluster(folder: Path, workers: int) -> Iterator[tuple[Client, list[subprocess.Popen[bytes]]]]:
    """Each worker is one process with one thread, and nothing restarts it."""
    with ExitStack() as stack:
        log = stack.enter_context((folder / "dask.log").open("wb"))
        shared = (
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--scheduler-file",
            folder / "scheduler.json",
        )

        def start(*arguments: object) -> subprocess.Popen[bytes]:
            command = [sys.executable, "-m", "dask", *map(str, (*arguments, *shared))]
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", 0, "--dashboard-address", "127.0.0.1:0")
        own = "--nthreads", 1, "--no-nanny", "--memory-limit", 0, "--local-directory", folder
        processes = [start("worker", "--name", f"worker{n}", *own) for n in range(workers)]
        client = stack.enter_context(
            Client(scheduler_file=folder / "scheduler.json", timeout=120, set_as_default=False)
        )
        if workers:
            client.wait_for_workers(workers, timeout=120)
        yield client, processes
