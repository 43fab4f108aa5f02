"""The work of `e2l label`: from a file of records to a file of results, here or on a cluster."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from e2l import registry
from e2l.api import entity_table
from e2l.errors import InputError
from e2l.files.columns import Columns
from e2l.files.labelling import FORMATS, Format, RecordsById
from e2l.files.labels import read_labels
from e2l.files.names import GivenNames, Settled, from_export, is_export, judge_misplaced
from e2l.files.pairs import read_pairs
from e2l.files.read import is_parquet, read_table
from e2l.files.rows import from_columns
from e2l.files.table import Table
from e2l.files.write import write_table
from e2l.options import Options
from e2l.records import Record, checked
from e2l.results import Labelling
from e2l.run import pipeline
from e2l.run.advice import Advice
from e2l.run.shards import Shard
from e2l.run.steps import Progress
from e2l.run.workers import paused_collector

type _Started[Value] = tuple[pipeline.Run[Value], Mapping[str, str]]
"""A run, and its confirmed names."""


@dataclass(frozen=True)
class _Encoded:
    """One shard's share of the outputs."""

    piece: Any
    entities: Table
    totals: Mapping[str, int]


@dataclass(frozen=True)
class Batch:
    path: Path
    columns: Columns
    names: GivenNames | None
    options: Options
    progress: Progress
    say: Callable[[str], None]
    scheduler: str | None = None
    labels: Path | None = None
    pairs: Path | None = None

    def labelling(self) -> Labelling:
        self._require_streaming(None)
        with self._run(pipeline.keep) as run:
            return Labelling.joined(list(run.results())).only(self.options.entities)

    def save(self, out: Path | None, entities_out: Path | None) -> Mapping[str, int]:
        """Returns the labelling's totals."""
        kind, totals, tables = Format.of(out) if out else None, Counter[str](), []
        if kind:
            self._require_streaming(kind)

        def counted(run: pipeline.Run[_Encoded]) -> Iterator[Any]:
            for each in run.results():
                totals.update(each.totals)
                tables.append(each.entities)
                yield each.piece

        encode = kind.encode if kind else None
        with self._run(partial(_encode, encode, self.options.entities, bool(entities_out))) as run:
            if kind and out:
                kind.save(counted(run), out)
            else:
                deque(counted(run), maxlen=0)
        if entities_out:
            header = max((table.header for table in tables), key=len)
            write_table(Table(header, [row for each in tables for row in each.rows]), entities_out)
        return totals

    @contextmanager
    def _run[Value](
        self, finish: Callable[[Labelling, Shard], Value]
    ) -> Iterator[pipeline.Run[Value]]:
        request = pipeline.Request({}, self.options, self.progress, finish)
        with self._on_cluster(request) if self.scheduler else self._here(request) as (run, names):
            misplaced = run.misplaced.result()
            # Names given by record follow their records, whatever the clusters' ids are now.
            if self.names and self.names.by_entity:
                self._tell(judge_misplaced(misplaced, names))
            self._tell(run.notes.result())
            yield run

    def _advice(self, table: Table | None = None, rows: Sequence[Record] = ()) -> Advice:
        with paused_collector():
            ids = [str(each.record_id) for each in rows] if self.labels else []
            labels = read_labels(self.labels, table, ids) if self.labels else []
            return Advice(labels, read_pairs(self.pairs) if self.pairs else None)

    @contextmanager
    def _here[Value](self, request: pipeline.Request[Value]) -> Iterator[_Started[Value]]:
        with paused_collector():
            rows, names, advice = self._read()
        with pipeline.locally(rows, replace(request, names=names, advice=advice)) as run:
            yield run, names

    def _read(self) -> tuple[list[Record], dict[str, str], Advice]:
        table = read_table(self.path, self.columns.cluster)
        chosen = self.columns.resolve(table)
        self.say(chosen.describe())
        rows = checked(from_columns(table, chosen))
        given = self._given(table if is_export(table.header) else None)
        names = self._gather(each.of_table(table, chosen, rows) for each in given)
        return rows, names, self._advice(table, rows)

    @contextmanager
    def _on_cluster[Value](self, request: pipeline.Request[Value]) -> Iterator[_Started[Value]]:
        if not is_parquet(self.path):
            raise InputError(
                f"With --scheduler, the records must be a .parquet file or a folder of them, "
                f"which {self.path} is not."
            )
        registry.require("--scheduler")
        from e2l.run import distributed

        request = replace(request, advice=self._advice())
        with distributed.spread(str(self.scheduler), self.path, self.columns, self.options) as held:
            self.say(held.chosen.describe())
            export = read_table(self.path, self.columns.cluster) if is_export(held.header) else None
            given = self._given(export)
            names = self._gather(each.settle(held.clusters_of(each.record_keys)) for each in given)
            yield held.start(replace(request, names=names)), names

    def _given(self, export: Table | None) -> list[GivenNames]:
        """Those in the records, if they are our own export, and then those of --names."""
        own = [from_export(export, self.columns)] if export else []
        return [*own, self.names] if self.names else own

    def _gather(self, found: Iterable[Settled]) -> dict[str, str]:
        names: dict[str, str] = {}
        for each in found:
            self._tell(each.notes)
            names |= each.by_entity
        return names

    def _tell(self, notes: Iterable[str]) -> None:
        for note in notes:
            self.say(note)

    def _require_streaming(self, kind: Format | None) -> None:
        if self.scheduler and not (kind and kind.streams):
            kinds = " ".join(suffix for suffix, each in FORMATS.items() if each.streams)
            raise InputError(f"With --scheduler, give --out a file that ends in one of: {kinds}")


def _encode(
    encode: Callable[[Labelling, RecordsById], Any] | None,
    entity_ids: tuple[str, ...],
    with_entities: bool,
    labelling: Labelling,
    shard: Shard,
) -> _Encoded:
    labelling = labelling.only(entity_ids)
    records = {str(record.record_id): record for record in shard.records}
    return _Encoded(
        encode(labelling, records) if encode else None,
        entity_table(labelling.entities if with_entities else ()),
        labelling.totals,
    )
