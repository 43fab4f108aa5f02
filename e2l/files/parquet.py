import io
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from e2l.errors import InputError
from e2l.files.table import Table


def read(path: Path, landmarks: Collection[str]) -> Table:
    """A file, or a folder of them as Spark writes it."""
    path.stat()
    try:
        found = parquet.read_table(path)
    except pa.ArrowException as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}") from error
    return Table(
        found.column_names, list(zip(*(each.to_pylist() for each in found.columns), strict=True))
    )


def write(table: Table) -> bytes:
    out = io.BytesIO()
    arrays = [_array([row[place] for row in table.rows]) for place in range(len(table.header))]
    parquet.write_table(pa.table(arrays, names=table.header), out)
    return out.getvalue()


def _array(cells: list[Any]) -> Any:
    try:
        return pa.array(cells)
    except (pa.ArrowException, OverflowError):  # a spreadsheet's column can mix numbers and text
        return pa.array([None if cell is None else str(cell) for cell in cells])
