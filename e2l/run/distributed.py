"""A run on a Dask cluster. Its workers read the Parquet files, and deal the records into shards."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from uuid import uuid4
from zlib import crc32

import distributed
import numpy as np
from threadpoolctl import threadpool_limits

from e2l.arrays.groups import Ints
from e2l.errors import InputError
from e2l.files import parquet
from e2l.files.columns import SAMPLED_ROWS, Chosen, Columns
from e2l.files.ids import shortened, told_apart
from e2l.files.rows import fractional_columns, from_columns
from e2l.files.table import Table
from e2l.options import Options
from e2l.records import Record, Role, cleaned, require_unique
from e2l.run import pipeline, shards
from e2l.run.shards import Plan, Shard
from e2l.run.workers import Gathered, Promise, Ready, paused_collector, ready, steps_on

PIECE_ROWS = 50_000
# Each piece sends a parcel to each depot, so these two bound the number of tasks.
_MOST_PIECES = 256
_MOST_DEPOTS = 128
_PATIENCE = 30
Parcel = dict[int, list[Record]]
"""Records by shard."""


class Cluster:
    """Dask runs a lost worker's steps again elsewhere."""

    def __init__(self, client: Any) -> None:
        self._client, self._addresses = client, sorted(client.nthreads())

    def submit[Value](
        self, step: Callable[..., Value], *inputs: Promise[object], shard: int = 0
    ) -> Promise[Value]:
        home = self._addresses[shard % _MOST_DEPOTS % len(self._addresses)]
        key = f"{getattr(step, '__name__', 'pick').strip('_<>')}-{uuid4().hex}"
        return self._client.submit(
            partial(_as_locally, step),
            *map(_for_dask, inputs),
            key=key,
            workers=[home],
            allow_other_workers=True,
        )

    def wait(self, promise: Any) -> None:
        if error := promise.exception():
            raise error


def _for_dask(promise: Promise[object]) -> object:
    """Dask fills in its own futures, also in a list, and passes other values as they are."""
    match promise:
        case Ready(value):
            return value
        case Gathered(promises):
            return list(map(_for_dask, promises))
    return promise


def _as_locally[Value](step: Callable[..., Value], *inputs: Any) -> Value:
    _limit_blas()
    with paused_collector():
        return step(*inputs)


@cache
def _limit_blas() -> None:
    """As Dask does for the workers that its nanny starts."""
    threadpool_limits(1, "blas")


@dataclass(frozen=True)
class Spread:
    """Records that a cluster's workers hold, in shards."""

    header: Sequence[str]
    chosen: Chosen
    _cluster: Cluster
    _plan: Promise[Plan]
    _shards: list[Promise[Shard]]

    def clusters_of(self, record_ids: frozenset[str]) -> dict[str, str | None]:
        on = steps_on(self._cluster)
        found = on.each(self._shards).given(record_ids).map(_clusters_of) if record_ids else []
        return {key: cluster for each in found for key, cluster in each.result().items()}

    def start[Value](self, request: pipeline.Request[Value]) -> pipeline.Run[Value]:
        request.progress("Reading", 0.0)
        others = Role.OTHER in self.chosen.roles.values()
        return pipeline.start(self._cluster, self._plan, self._shards, request, others)


@contextmanager
def spread(address: str, path: Path, columns: Columns, options: Options) -> Iterator[Spread]:
    if not options.can_shard:
        raise InputError(
            "--scheduler works with the default classifier, explainer, tokens and grouping, "
            "without sampling: the others need all records in one process. Leave it out."
        )
    pieces = parquet.cut(path.resolve(), PIECE_ROWS, _MOST_PIECES)
    if not pieces:
        raise InputError(f"{path} holds no records.")
    header = pieces[0].schema.names
    first = [each.read(header) for each in pieces if each.rows_before < SAMPLED_ROWS]
    rows = [row for table in first for row in table.rows]
    chosen = columns.resolve(Table(header, rows, pieces[0].missing_from))
    del first, rows
    with _connected(address) as cluster:
        yield Spread(header, chosen, cluster, *_arrange(cluster, pieces, chosen))


def _clusters_of(shard: Shard, record_ids: frozenset[str]) -> dict[str, str | None]:
    return {
        str(each.record_id): each.entity_id
        for each in shard.records
        if each.record_id in record_ids or shortened(str(each.record_id)) in record_ids
    }


@contextmanager
def _connected(address: str) -> Iterator[Cluster]:
    try:
        client: Any = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}: {error}. Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from error
        theirs = client.run(version, "e2l", on_error="return")
        theirs["the scheduler"] = _on_scheduler(client)
        for where, found in theirs.items():
            if found != version("e2l"):
                raise InputError(f"Install E2L {version('e2l')} on {where}. It has: {found}.")
        try:
            yield Cluster(client)
        except distributed.KilledWorker as error:
            raise InputError(
                "Several workers died on one step, most likely for lack of memory. Give each "
                "more with `dask worker --memory-limit`, or fewer threads."
            ) from error


def _on_scheduler(client: Any) -> object:
    try:
        return client.run_on_scheduler(version, "e2l")
    except ImportError as error:
        return error


def _arrange(
    cluster: Cluster, pieces: list[parquet.Piece], chosen: Chosen
) -> tuple[Promise[Plan], list[Promise[Shard]]]:
    on = steps_on(cluster)
    tables = on.each(ready(pieces)).given(tuple(chosen.used)).map(parquet.Piece.read)
    fractional = on.gathered(on.each(tables).given(chosen).map(fractional_columns)).once(_union)
    numbers = ready(piece.rows_before + 1 for piece in pieces)
    records = on.each(tables).given(chosen).shared(fractional).each(numbers).map(_records)
    del tables
    plan = on.gathered(on.each(records).map(shards.loads)).once(Plan.of)
    count = on.shared(plan).once(len).result()
    depots = min(count, _MOST_DEPOTS)
    digests = on.each(records).map(_digests)
    repeated = on.gathered(digests).once(_repeated)
    suspects = on.each(records).each(digests).shared(repeated).map(_suspects)
    ids = ready(on.gathered(suspects).once(_new_ids).result())
    packed = on.each(on.each(records).each(ids).shared(plan).given(depots).map(_pack))
    stock = [
        on.gathered(packed.given(depot).map(_parcel)).once(_unpack, shard=depot)
        for depot in range(depots)
    ]
    by_shard = [stock[number % depots] for number in range(count)]
    return plan, on.shared(plan).each(ready(range(count))).each(by_shard).map(Plan.shard)


def _parcel(parcels: Sequence[Parcel], depot: int) -> Parcel:
    return parcels[depot]


def _union(sets: Sequence[set[str]]) -> set[str]:
    return set().union(*sets)


def _records(table: Table, chosen: Chosen, fractional: set[str], first: int) -> list[Record]:
    return cleaned(from_columns(table, chosen, fractional, is_whole=False), first)


def _digests(records: Sequence[Record]) -> Ints:
    return np.array([crc32(str(each.record_id).encode()) for each in records], dtype=np.int64)


def _repeated(digests: Sequence[Ints]) -> Ints:
    ordered = np.sort(np.concatenate(digests))
    return np.unique(ordered[1:][ordered[1:] == ordered[:-1]])


def _suspects(records: Sequence[Record], digests: Ints, repeated: Ints) -> dict[int, Record]:
    """Those whose ids may be repeated, by their places."""
    return {n: records[n] for n in np.flatnonzero(np.isin(digests, repeated)).tolist()}


def _new_ids(pieces: Sequence[Mapping[int, Record]]) -> list[dict[int, str | None]]:
    found = [record for piece in pieces for record in piece.values()]
    ids = told_apart(
        [r.record_id for r in found], [r.text for r in found], [r.entity_id for r in found]
    )
    require_unique(ids)
    left = iter(ids)
    return [{place: next(left) for place in piece} for piece in pieces]


def _pack(
    records: Sequence[Record], ids: Mapping[int, str | None], plan: Plan, depots: int
) -> list[Parcel]:
    parcels: list[Parcel] = [{} for _ in range(depots)]
    own = (replace(r, record_id=ids[n]) if n in ids else r for n, r in enumerate(records))
    for shard, dealt in plan.deal(own).items():
        parcels[shard % depots][shard] = dealt
    return parcels


def _unpack(parcels: Sequence[Parcel]) -> Mapping[int, list[Record]]:
    records: dict[int, list[Record]] = defaultdict(list)
    for dealt in parcels:
        for shard, own in dealt.items():
            records[shard] += own
    return records
