"""Where the steps of a run are carried out. `distributed.py` has the same for a Dask cluster."""

import gc
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from e2l.arrays import threads


class Promise[Value](Protocol):
    def result(self) -> Value: ...


@dataclass(frozen=True)
class Ready[Value]:
    """A value that no step had to make."""

    value: Value

    def result(self) -> Value:
        return self.value


@dataclass(frozen=True)
class Gathered[Value]:
    """The values of several promises, in one list."""

    promises: Sequence[Promise[Value]]

    def result(self) -> list[Value]:
        return [promise.result() for promise in self.promises]


class Workers(Protocol):
    def submit[Value](
        self, step: Callable[..., Value], *inputs: Promise[object], shard: int = 0
    ) -> Promise[Value]:
        """The step gets the value of each input. It may be run again, so it must not change them.

        One `shard`'s steps keep to one place. Submit through `Inputs`, which checks the types.
        """

    def wait(self, promise: Promise[object]) -> None:
        """Raise if its step, or one before it, did."""


@dataclass(frozen=True)
class Inputs[*Taken]:
    """A step's arguments, added one by one so that the type checker can match them with it.

    `on.each(shards).shared(index).map(step)` runs `step(shard, index)` for every shard.
    """

    workers: Workers
    arguments: tuple[Callable[[int], Promise[object]], ...] = ()
    """Each gives its promise for a shard's number."""
    shard_count: int = 0

    def each[Next](self, promises: Sequence[Promise[Next]]) -> Inputs[*Taken, Next]:
        """An argument that is different for each shard."""
        return Inputs(self.workers, (*self.arguments, promises.__getitem__), len(promises))

    def shared[Next](self, promise: Promise[Next]) -> Inputs[*Taken, Next]:
        return Inputs(self.workers, (*self.arguments, lambda _: promise), self.shard_count)

    def gathered[Next](self, promises: Sequence[Promise[Next]]) -> Inputs[*Taken, list[Next]]:
        """The values of all shards, as one list."""
        return self.shared(Gathered(promises))

    def given[Next](self, value: Next) -> Inputs[*Taken, Next]:
        return self.shared(Ready(value))

    def once[Next](self, step: Callable[[*Taken], Next], shard: int = 0) -> Promise[Next]:
        inputs = [argument(shard) for argument in self.arguments]
        return self.workers.submit(step, *inputs, shard=shard)

    def map[Next](self, step: Callable[[*Taken], Next]) -> list[Promise[Next]]:
        return [self.once(step, shard) for shard in range(self.shard_count)]


def steps_on(workers: Workers) -> Inputs[()]:
    return Inputs(workers)


def ready[Next](values: Iterable[Next]) -> list[Promise[Next]]:
    return [Ready(value) for value in values]


class Inline:
    """Each step at once, in the caller's thread."""

    def submit[Value](
        self, step: Callable[..., Value], *inputs: Promise[object], shard: int = 0
    ) -> Promise[Value]:
        promise: futures.Future[Value] = futures.Future()
        promise.set_result(_call(step, inputs))
        return promise

    def wait(self, promise: Promise[object]) -> None:
        promise.result()


class Threads(Inline):
    """NumPy lets other threads run while it works, and threads need no copies of the arrays."""

    def __init__(self, pool: futures.Executor) -> None:
        self._pool = pool

    def submit[Value](
        self, step: Callable[..., Value], *inputs: Promise[object], shard: int = 0
    ) -> Promise[Value]:
        # Steps start in the order given, so none can wait for one that has no thread.
        return self._pool.submit(_call, step, inputs)


@contextmanager
def all_cores(shard_count: int) -> Iterator[Workers]:
    pool = futures.ThreadPoolExecutor(min(shard_count, threads.cores()))
    with threads.one_blas_thread():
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
            if not gc.get_freeze_count():  # else the program has a use of its own for freezing
                gc.freeze()
                gc.unfreeze()  # all is now old, or the collector would at once go through it
            gc.enable()


def _call[Value](step: Callable[..., Value], inputs: Sequence[Promise[object]]) -> Value:
    return step(*[promise.result() for promise in inputs])
