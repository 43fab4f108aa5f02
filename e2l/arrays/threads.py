"""Sharing one long step's batches among the cores. NumPy lets other threads run while it works."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

_FEWEST_BATCHES = 6
# Python's own share of the work leaves nothing for more threads to gain.
_MOST_THREADS = 4


def cores() -> int:
    return os.process_cpu_count() or 1


def each[Batch, Value](work: Callable[[Batch], Value], batches: Sequence[Batch]) -> list[Value]:
    if len(batches) < _FEWEST_BATCHES or cores() == 1:
        return list(map(work, batches))
    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as pool:
        return list(pool.map(work, batches))


def slices(count: int, size: int) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]
