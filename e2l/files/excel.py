import io
from collections.abc import Collection
from pathlib import Path
from typing import Any

import xlsxwriter
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from e2l.errors import InputError
from e2l.files.grid import DEEPEST_HEADER, from_grid, header_merit
from e2l.files.table import Table

_MOST_ROWS, _LONGEST_CELL, _LARGEST_EXACT = 2**20 - 1, 32_767, 10**15


def read(path: Path, landmarks: Collection[str]) -> Table:
    """The sheet that has a header with one of the `landmarks`."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        merges = path.suffix.lower() != ".ods"  # the library cannot see that format's
        grids = {
            name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges))
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(
            f"{path} cannot be read as a workbook: {error}. Save it again, without a password."
        ) from error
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
    return from_grid(grids[sheets[0]][skipped:], skipped, path)


def _grid(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell merged downwards, as a cluster's id often is, belongs to each of its rows."""
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            row[column : column + 1] = grid[top][column : column + 1]
    return grid


def write(table: Table) -> bytes:
    if len(table.rows) > _MOST_ROWS or any(
        isinstance(cell, str) and len(cell) > _LONGEST_CELL for row in table.rows for cell in row
    ):
        raise InputError(
            f"Excel holds {_MOST_ROWS:,} rows, and {_LONGEST_CELL:,} characters a cell. "
            "Write CSV or Parquet."
        )
    out = io.BytesIO()
    settings = {
        "constant_memory": True,
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd",
    }
    with xlsxwriter.Workbook(out, settings) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        # Always as text: by default a string can become a formula or a link.
        for kind in str, list, dict, bytes:
            sheet.add_write_handler(
                kind,
                lambda sheet, row, column, cell, *_: (
                    sheet.write_string(row, column, str(cell)) if cell else 0
                ),
            )
        sheet.add_write_handler(
            int,
            lambda sheet, row, column, cell, *_: (
                sheet.write_string(row, column, str(cell)) if abs(cell) >= _LARGEST_EXACT else None
            ),
        )
        for number, row in enumerate([table.header, *table.rows]):
            sheet.write_row(number, 0, row)
    return out.getvalue()
