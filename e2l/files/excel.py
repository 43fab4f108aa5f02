"""Workbooks: Excel's and OpenDocument's in, Excel's out."""

import datetime as dt
import io
import math
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from warnings import catch_warnings
from zipfile import ZipFile

import xlsxwriter
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from e2l.errors import InputError
from e2l.files.cells import as_written_text
from e2l.files.decoding import read_bytes, suffix_of
from e2l.files.grid import DEEPEST_HEADER, header_merit, picked, table_rows, trimmed
from e2l.files.table import SPREADSHEET_DIGITS, Origin, Rows, Table

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 2**20 - 1, 2**14, 32_767
_FIRST_YEAR = 1900
_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")
_TIME_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


class _Styled(NamedTuple):
    value: Any
    number_format: str
    is_error: bool


def read(path: Path, landmarks: Collection[str]) -> Table:
    """The sheet that has a header with one of the `landmarks`."""
    raw, suffix = read_bytes(path), suffix_of(path)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        merges = suffix != ".ods"  # the library cannot see that format's
        grids = {
            name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges))
            for name in book.sheet_names
        }
    except CalamineError as error:
        remedy = (
            "Delete stray cells far from the table, or save the sheet as CSV"
            if "limit" in str(error)
            else "Save it again, without a password"
        )
        raise InputError(f"{path} cannot be read as a workbook: {error}. {remedy}.") from error
    merits = {
        name: max(
            header_merit(row, number, landmarks) for number, row in enumerate(grid[:DEEPEST_HEADER])
        )
        for name, grid in grids.items()
        if grid
    }
    sheets = [name for name, merit in merits.items() if merit[0]] or list(merits)[:1]
    if len(sheets) != 1:
        problem = f"has records on several sheets ({', '.join(sheets)})" if sheets else "is empty"
        raise InputError(f"{path} {problem}. Put the records on one sheet.")
    skipped = -merits[sheets[0]][2]
    grid = grids[sheets[0]]
    places = [skipped + place for place in table_rows(grid[skipped:], skipped, path)]
    cells = picked(grid, places, len(grid[skipped]))
    origin = Origin(".xlsx", partial(_styled, raw, sheets[0], places, cells))
    is_xlsx = raw.startswith(b"PK") and b"xl/styles.xml" in raw  # whatever it is called
    return Table(trimmed(cells[0]), cells[1:], origin=origin if is_xlsx else None)


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell merged downwards, as a cluster's id often is, belongs to each of its rows."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def _styled(raw: bytes, name: str, places: Sequence[int], cells: Rows) -> Rows:
    """The cells with their number formats: 01234 is 1234 and a format. Only openpyxl sees them."""
    if not _has_formats_or_errors(raw):
        return cells
    import openpyxl  # it takes as long as writing does

    rows = dict(zip(places, map(list, cells), strict=True))
    with catch_warnings(action="ignore"):  # about features that are not needed here
        sheet = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)[name]
        sheet.reset_dimensions()  # some programs state a wrong size
        for place, found in enumerate(sheet.iter_rows(max_row=places[-1] + 1)):
            row = rows.get(place, [])
            for column, cell in enumerate(found[: len(row)]):
                if cell.data_type == "e" and cell.value in _ERRORS:
                    row[column] = _Styled(cell.value, "General", is_error=True)
                elif cell.value is not None and cell.number_format != "General":
                    row[column] = _Styled(row[column], cell.number_format, is_error=False)
    return list(rows.values())


def _has_formats_or_errors(raw: bytes) -> bool:
    with ZipFile(io.BytesIO(raw)) as archive:
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        return bool(re.search(rb"numFmtId=.[1-9]", archive.read("xl/styles.xml"))) or any(
            b' t="e"' in archive.read(name) for name in sheets
        )


def write(table: Table) -> bytes:
    if len(table.rows) > _MOST_ROWS or len(table.header) > _MOST_COLUMNS:
        raise InputError(
            f"Excel holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns. Write CSV or Parquet."
        )
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = _Sheet(book)
        for number, row in enumerate([table.header, *table.rows]):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell)
    return out.getvalue()


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._book, self._sheet = book, book.add_worksheet()
        self._formats: dict[str | None, Any] = {None: None}
        self._widened: set[int] = set()
        self._sheet.freeze_panes(1, 0)

    def write(self, row: int, column: int, cell: Any, number_format: str | None = None) -> None:
        if isinstance(cell, str):
            self._write_text(row, column, cell, number_format)
        elif isinstance(cell, _Styled) and cell.is_error:
            self._sheet.write_formula(row, column, f"={cell.value}", None, cell.value)
        elif isinstance(cell, _Styled):
            self.write(row, column, cell.value, cell.number_format)
        elif isinstance(cell, bool):
            self._sheet.write_boolean(row, column, cell)
        elif _is_exact_number(cell):
            self._sheet.write_number(row, column, cell, self._format(number_format))
        elif usual := _time_format(cell):
            self._widen(column)
            self._sheet.write_datetime(row, column, cell, self._format(number_format or usual))
        elif cell is not None:
            self._write_text(row, column, as_written_text(cell), None)

    def _write_text(self, row: int, column: int, text: str, number_format: str | None) -> None:
        """Never by the library's own `write`, which makes formulas and links of strings."""
        if len(text) > _LONGEST_CELL:
            raise InputError(
                f"Row {row + 1} has a text longer than Excel's {_LONGEST_CELL:,} characters. "
                "Write CSV or Parquet."
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for XML
            self._sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        elif text:
            self._sheet.write_string(row, column, text, self._format(number_format))

    def _format(self, number_format: str | None) -> Any:
        if number_format not in self._formats:
            self._formats[number_format] = self._book.add_format({"num_format": number_format})
        return self._formats[number_format]

    def _widen(self, column: int) -> None:
        """A date that does not fit its column shows as ####."""
        if column not in self._widened:
            self._widened.add(column)
            self._sheet.set_column(column, column, 19)


def _is_exact_number(cell: object) -> bool:
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= SPREADSHEET_DIGITS
    if isinstance(cell, int):
        return abs(cell) < 10**SPREADSHEET_DIGITS
    return isinstance(cell, float) and math.isfinite(cell)


def _time_format(cell: object) -> str | None:
    if isinstance(cell, dt.date) and cell.year < _FIRST_YEAR:
        return None
    return next((each for kind, each in _TIME_FORMATS.items() if isinstance(cell, kind)), None)
