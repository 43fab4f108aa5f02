"""Sharing one long step's batches among the cores. NumPy lets other threads run while it works."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import RLock

from threadpoolctl import threadpool_limits

_FEWEST_BATCHES = 6
# Python's own share of the work leaves nothing for more threads to gain.
_MOST_THREADS = 4
# The limit belongs to the process, so two that set it at once would restore each other's.
_LIMITING = RLock()


def cores() -> int:
    return os.process_cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """On small arrays BLAS's own threads only get in the way, and its sums depend on how many."""
    with _LIMITING, threadpool_limits(1, "blas"):
        yield


def each[Batch, Value](work: Callable[[Batch], Value], batches: Sequence[Batch]) -> list[Value]:
    if len(batches) < _FEWEST_BATCHES or cores() == 1:
        return list(map(work, batches))
    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as pool:
        return list(pool.map(work, batches))


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
