"""The work of `e2l label`: from a file of records to a file of results, here or on a cluster."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from e2l import registry
from e2l.errors import InputError
from e2l.files.columns import Columns
from e2l.files.labelling import FORMATS, Format, RecordsById
from e2l.files.read import is_parquet, read_table
from e2l.files.rows import from_table
from e2l.options import Options
from e2l.records import checked
from e2l.results import Labelling
from e2l.run import pipeline
from e2l.run.shards import Shard
from e2l.run.steps import Progress
from e2l.run.workers import paused_collector


@dataclass(frozen=True)
class Batch:
    path: Path
    columns: Columns
    names: Mapping[str, str]
    options: Options
    progress: Progress
    scheduler: str | None = None

    def labelling(self) -> Labelling:
        self._require_streaming(None)
        with self._run(pipeline.keep) as run:
            return Labelling.joined(list(run.results())).only(self.options.entities)

    def save(self, out: Path) -> Mapping[str, int]:
        """Returns the labelling's totals."""
        kind, totals = Format.of(out), Counter[str]()
        self._require_streaming(kind)

        def counted(run: pipeline.Run[Any]) -> Iterator[Any]:
            for piece, own in run.results():
                totals.update(own)
                yield piece

        with self._run(partial(_encode, kind.encode, self.options.entities)) as run:
            kind.save(counted(run), out)
        return totals

    def _run(
        self, finish: Callable[[Labelling, Shard], Any]
    ) -> AbstractContextManager[pipeline.Run[Any]]:
        request = pipeline.Request(self.names, self.options, self.progress, finish)
        if self.scheduler:
            registry.require("--scheduler")
            from e2l.run import distributed

            return distributed.run(self.scheduler, self.path, self.columns, request)
        with paused_collector():
            rows = checked(from_table(read_table(self.path, self.columns.cluster), self.columns))
        return pipeline.locally(rows, request)

    def _require_streaming(self, kind: Format | None) -> None:
        if self.scheduler and not (kind and kind.streams):
            kinds = " ".join(suffix for suffix, each in FORMATS.items() if each.streams)
            raise InputError(f"With --scheduler, give --out a file that ends in one of: {kinds}")
        if self.scheduler and not is_parquet(self.path):
            raise InputError(
                f"With --scheduler, the records must be a .parquet file or a folder of them, "
                f"which {self.path} is not."
            )


def _encode(
    encode: Callable[[Labelling, RecordsById], Any],
    entity_ids: tuple[str, ...],
    labelling: Labelling,
    shard: Shard,
) -> tuple[Any, dict[str, int]]:
    labelling = labelling.only(entity_ids)
    records = {str(record.record_id): record for record in shard.records}
    return encode(labelling, records), labelling.totals
