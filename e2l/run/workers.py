"""Where the steps of a run are carried out. `distributed.py` has the same for a Dask cluster."""

import gc
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from threading import RLock
from typing import Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

Value = TypeVar("Value", covariant=True)
# The limits below belong to the process, so two runs at once would restore each other's.
_ONE_RUN = RLock()


class Promise(Protocol[Value]):
    def result(self) -> Value: ...


class Workers(Protocol):
    def submit(self, step: Callable[..., Value], *inputs: Any, shard: int = 0) -> Promise[Value]:
        """The step gets the value of each input that is a promise, or a list of promises.

        It may be run again, so it must not change them. One `shard`'s steps keep to one place.
        """

    def wait(self, promise: Promise[object]) -> None:
        """Raise if its step, or one before it, did."""


def each(workers: Workers, step: Callable[..., Value], *inputs: Any) -> list[Promise[Value]]:
    """One step for each shard. An input that is a list has an item a shard; others are shared."""
    return [
        workers.submit(
            step, *(one[shard] if isinstance(one, list) else one for one in inputs), shard=shard
        )
        for shard in range(max(len(one) for one in inputs if isinstance(one, list)))
    ]


class Inline:
    """Each step at once, in the caller's thread."""

    def submit(self, step: Callable[..., Value], *inputs: Any, shard: int = 0) -> Promise[Value]:
        promise: futures.Future[Value] = futures.Future()
        promise.set_result(_call(step, inputs))
        return promise

    def wait(self, promise: Promise[object]) -> None:
        promise.result()


class Threads(Inline):
    """NumPy lets other threads run while it works, and threads need no copies of the arrays."""

    def __init__(self, pool: futures.Executor) -> None:
        self._pool = pool

    def submit(self, step: Callable[..., Value], *inputs: Any, shard: int = 0) -> Promise[Value]:
        # Steps start in the order given, so none can wait for one that has no thread.
        return self._pool.submit(_call, step, inputs)


@contextmanager
def all_cores(shard_count: int) -> Iterator[Workers]:
    pool = futures.ThreadPoolExecutor(min(shard_count, _cores()))
    # BLAS's own threads only get in the way of ours, and its sums depend on their number.
    with _ONE_RUN, threadpool_limits(1, "blas"):
        try:
            yield Threads(pool) if shard_count > 1 else Inline()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def paused_collector() -> Iterator[None]:
    """Records and results have no cycles, and looking for them would take a quarter of a run."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _cores() -> int:
    """Those that this process may use, where the system tells."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _call(step: Callable[..., Value], inputs: Sequence[Any]) -> Value:
    return step(*map(_value, inputs))


def _value(given: Any) -> Any:
    if isinstance(given, list) and given and isinstance(given[0], futures.Future):
        return [promise.result() for promise in given]
    return given.result() if isinstance(given, futures.Future) else given
