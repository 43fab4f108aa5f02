import io
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import zip_longest
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import dataset, parquet

from e2l.errors import InputError
from e2l.files.cells import as_written_text
from e2l.files.table import Choice, Origin, Table
from e2l.records import as_text


@dataclass(frozen=True)
class Piece:
    """Some row groups, which any process that sees the same files can read."""

    path: Path
    schema: Any
    row_groups: Sequence[Any]
    rows_before: int
    missing_from: Mapping[str, str]

    def read(self, columns: Sequence[str]) -> Table:
        with _explained(self.path):
            read = [each.to_table(self.schema, columns=list(columns)) for each in self.row_groups]
        return _as_table(pa.concat_tables(read), self.missing_from)


def read(path: Path, landmarks: Collection[str], choice: Choice | None = None) -> Table:
    """A file, or a folder of them as Spark writes it."""
    with _explained(path):
        whole = _open(path)
        columns = choice(whole.schema.names) if choice else None
        table = _as_table(whole.to_table(columns), _missing_from(whole))
    pa.default_memory_pool().release_unused()  # nothing else would use Arrow's buffers again
    return table


def cut(path: Path, least_rows: int, most_pieces: int) -> list[Piece]:
    """In the order that `read` gives the rows in. Only the files' footers are read."""
    with _explained(path):
        whole = _open(path)
        groups = [group for file in whole.get_fragments() for group in file.split_by_row_group()]
    sizes = [group.row_groups[0].num_rows for group in groups]
    rows, before = max(least_rows, sum(sizes) // most_pieces + 1), 0
    pieces: dict[int, tuple[list[Any], int]] = {}
    for group, size in zip(groups, sizes, strict=True):
        if size:
            pieces.setdefault(before // rows, ([], before))[0].append(group)
        before += size
    missing_from = _missing_from(whole)
    return [Piece(path, whole.schema, *each, missing_from) for each in pieces.values()]


def write(table: Table, types: Sequence[Any] = ()) -> bytes:
    """The first columns have the given `types`, and the others those of their cells."""
    out = io.BytesIO()
    arrays = [
        _array([row[place] for row in table.rows], kind)
        for place, kind in zip_longest(range(len(table.header)), types)
    ]
    parquet.write_table(pa.table(arrays, names=table.distinct_header()), out)
    return out.getvalue()


def typed(types: Mapping[str, str], rows: Sequence[Sequence[Any]]) -> Any:
    columns = list(zip(*rows, strict=True)) or [()] * len(types)
    return pa.table(list(map(pa.array, columns, types.values())), names=list(types))


def write_pieces(types: Mapping[str, str], pieces: Iterable[Any], file: BinaryIO) -> None:
    with parquet.ParquetWriter(file, typed(types, []).schema) as writer:
        for piece in pieces:
            writer.write_table(piece)


def _open(path: Path) -> Any:
    if not stat.S_ISDIR(path.stat().st_mode):
        return dataset.dataset(path)
    found = dataset.dataset(path, partitioning="hive")
    if not found.files:
        raise InputError(f"{path} holds no CSV, JSON or Parquet files.")
    # Files written one by one can differ: a column of nulls, or of ids with one missing.
    schemas = [file.physical_schema for file in found.get_fragments()]
    stored = pa.unify_schemas(schemas, promote_options="permissive")
    # A folder called cluster_id=007 holds the id 007, which Arrow would take for a number.
    keys = pa.schema([(key, pa.string()) for key in found.schema.names if key not in stored.names])
    folders = dataset.partitioning(keys, flavor="hive")
    return dataset.dataset(path, pa.schema([*stored, *keys]), partitioning=folders)


def _missing_from(whole: Any) -> dict[str, str]:
    return {
        name: file.path
        for file in whole.get_fragments()
        for name in set(whole.schema.names).difference(
            file.physical_schema.names, dataset.get_partition_keys(file.partition_expression)
        )
    }


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except pa.ArrowTypeError as error:
        raise InputError(
            f"The files in {path} must agree on each column's type: {error}"
        ) from error
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error


def _as_table(found: Any, missing_from: Mapping[str, str]) -> Table:
    columns = map(_cells, found.columns)
    origin = Origin(".parquet", types=found.schema.types)
    return Table(found.column_names, list(zip(*columns, strict=True)), missing_from, origin)


def _cells(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except ValueError, OverflowError:  # Python's times have no nanoseconds, nor a year 10000
        return column.cast(pa.string()).to_pylist()


def _array(cells: list[Any], kind: Any) -> Any:
    if kind is not None:
        as_texts = pa.types.is_temporal(kind) and any(isinstance(cell, str) for cell in cells)
        return pa.array(cells).cast(kind) if as_texts else pa.array(cells, kind)
    kinds = {type(cell) for cell in cells if cell not in (None, "")}
    if kinds == {date, datetime}:  # Arrow would drop the times
        cells = [datetime.combine(cell, time()) if type(cell) is date else cell for cell in cells]
    # A spreadsheet's empty cells are empty texts, and its columns can mix numbers and text.
    if len(kinds) < 2 or kinds in ({int, float}, {date, datetime}):
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(cells if kinds <= {str} else [_or_null(cell) for cell in cells])
    return pa.array([None if cell is None else as_text(as_written_text(cell)) for cell in cells])


def _or_null(cell: object) -> object:
    return None if cell == "" else cell
