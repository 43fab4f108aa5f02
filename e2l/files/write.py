"""Writing a table to a file of the kind that its extension names."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from pathlib import Path

import msgspec

from e2l.errors import InputError
from e2l.files.atomic import replacing
from e2l.files.table import Table

_FORMULA = re.compile(r"(?![-+]?[\d.]+$)\s*[=+\-@]|[\t\r]")


def check_output(path: Path, kinds: Collection[str], inputs: Iterable[Path | None]) -> None:
    """Refuse before the work is done, not after."""
    if path.suffix.lower() not in kinds:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of: {' '.join(kinds)}"
        )
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    if path.exists() and any(map(path.samefile, filter(None, inputs))):
        raise InputError(f"--out would overwrite the input {path}. Choose another file.")


def write_table(table: Table, path: Path) -> None:
    save(TABLE_KINDS[path.suffix.lower()](table), path)


def save(content: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(content)


def csv_lines(rows: Iterable[Iterable[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(map(_inert, row) for row in rows)
    return out.getvalue().encode(errors="replace")


def _csv(table: Table) -> bytes:
    return BOM_UTF8 + csv_lines([table.header, *table.rows])  # or Excel garbles accents


def _inert(cell: object) -> object:
    """An apostrophe stops a spreadsheet from running a text as a formula."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _json(table: Table) -> bytes:
    return (
        msgspec.json.encode(
            [dict(zip(table.header, row, strict=True)) for row in table.rows], enc_hook=str
        )
        + b"\n"
    )


TABLE_KINDS: dict[str, Callable[[Table], bytes]] = {
    ".csv": _csv,
    ".xlsx": lambda table: import_module("e2l.files.excel").write(table),
    ".parquet": lambda table: import_module("e2l.files.parquet").write(table),
    ".json": _json,
}
