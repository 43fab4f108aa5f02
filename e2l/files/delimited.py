"""Delimited text, as people really save it."""

import csv
import io
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from e2l.errors import InputError
from e2l.files.cells import as_written_text
from e2l.files.decoding import decode
from e2l.files.formulas import guarded, unguarded
from e2l.files.grid import (
    DEEPEST_HEADER,
    header_merit,
    picked,
    starts_a_record,
    table_rows,
    trimmed,
)
from e2l.files.headers import OWN_PREFIX
from e2l.files.quoting import Delimited, Grid, Quoting
from e2l.files.table import Choice, Origin, Rows, Table

_SEPARATORS = ",;\t|"
_OUR_HEADERS = {"entity_id", "name", "confidence", "confirmed"}, {"clerical_match_score"}


def read(path: Path, landmarks: Collection[str]) -> Table:
    return read_parts([path], landmarks)[0]


def read_parts(paths: Sequence[Path], landmarks: Collection[str]) -> list[Table]:
    """One program wrote them all, so a backslashed quote in one tells how to read the others."""
    files = [_from_header(path, landmarks) for path in paths]
    readings = [file.split() for file in files]
    if any(quoting is Quoting.BACKSLASHED for quoting, _ in readings):
        readings = [
            (Quoting.BACKSLASHED, file.cells(Quoting.BACKSLASHED))
            if old[0] is Quoting.DOUBLED and "\\" in file.text
            else old
            for file, old in zip(files, readings, strict=True)
        ]
    return [_table(file, *reading) for file, reading in zip(files, readings, strict=True)]


def read_columns(path: Path, landmarks: Collection[str], choice: Choice) -> Table:
    """Holds only the chosen columns if each line is a plain row. Else it takes all to tell."""
    file = _from_header(path, landmarks)
    with suppress(csv.Error):
        reader, rows = file.reader(Quoting.DOUBLED), []
        header = trimmed(next(reader))
        names = choice(header)
        places = list(map(header.index, names))
        for line, row in enumerate(reader, 2):
            is_one_full_line = len(row) == len(header) and reader.line_num == line
            if not (is_one_full_line and starts_a_record(row, header)):
                break
            rows.append([row[place] for place in places])
        else:
            return Table(names, _unguarded(header, rows))
    return _table(file, *file.split())


def write(table: Table, own_columns: int = 0) -> bytes:
    """The first `own_columns` came from such a file, and go back as they were."""
    return BOM_UTF8 + lines([table.header, *table.rows], own_columns)  # or Excel garbles accents


def lines(rows: Iterable[Sequence[Any]], own_columns: int = 0) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows([*row[:own_columns], *map(_inert, row[own_columns:])] for row in rows)
    return out.getvalue().encode(errors="replace")


def _inert(cell: object) -> object:
    if isinstance(cell, str):
        return cell if cell[:1].isalnum() else guarded(cell)
    return cell if cell is None or isinstance(cell, int) else as_written_text(cell)


def _table(file: Delimited, quoting: Quoting, grid: Grid) -> Table:
    header, places = trimmed(grid[0]), table_rows(grid, file.lines_above, Path(file.name))
    cells = picked(grid, places, len(header))
    padded = any(before + " " in file.text for before in (file.separator, "\n", "\r"))
    # The text is kept only where the cells alone do not say how it was written.
    as_written = partial(_with_spaces, file, quoting, places, cells) if padded else lambda: cells
    rows = _unguarded(header, cells[1:]) if "'" in file.text else cells[1:]
    return Table(header, rows, origin=Origin(".csv", as_written))


def _with_spaces(file: Delimited, quoting: Quoting, places: list[int], cells: Rows) -> Rows:
    """A space after a separator belongs to its cell, unless a quote follows it."""
    with suppress(InputError, IndexError):
        spaced = picked(file.cells(quoting, keep_spaces=True), places, len(cells[0]))
        return [
            new if trimmed(new) == trimmed(old) else old
            for new, old in zip(spaced, cells, strict=True)
        ]
    return cells


def _unguarded(header: Sequence[str], rows: Rows) -> Rows:
    """In a file that E2L wrote, the cells without the apostrophes that it put before formulas."""
    is_ours = any(name.startswith(OWN_PREFIX) for name in header) or any(
        names.issubset(header) for names in _OUR_HEADERS
    )
    return [list(map(unguarded, row)) for row in rows] if is_ours else rows


def _from_header(path: Path, landmarks: Collection[str]) -> Delimited:
    text = decode(path)
    top = list(islice(io.StringIO(text[:100_000], newline=""), DEEPEST_HEADER))
    if not "".join(top).strip():
        raise InputError(f"{path} has no header in its first {DEEPEST_HEADER} lines.")
    merit, separator = max(
        (
            header_merit(
                next(csv.reader([line], delimiter=each, skipinitialspace=True), []),
                number,
                landmarks,
            ),
            each == ",",
            each,
        )
        for number, line in enumerate(top)
        for each in _SEPARATORS
        if line.strip()
    )[::2]
    above = top[: -merit[2]]
    return Delimited(text[sum(map(len, above)) :], separator, str(path), len(above))
