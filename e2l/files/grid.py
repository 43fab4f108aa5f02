"""Finding the table in a grid of cells, as a person laid it out."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from e2l.errors import InputError
from e2l.files import columns
from e2l.files.table import Table

DEEPEST_HEADER = 30


def header_merit(
    row: Sequence[Any], number: int, landmarks: Collection[str]
) -> tuple[bool, bool, int, int]:
    """The header is the first row with one of the `landmarks`; else the first with two cells."""
    cells = [cell for cell in _texts(row) if cell]
    return (
        len(cells) > 1 and bool(columns.matching(cells, landmarks)),
        len(cells) > 1,
        -number,
        len(cells),
    )


def from_grid(grid: Sequence[Sequence[Any]], skipped: int, path: Path) -> Table:
    """The first row is the header. Empty rows, and repeats of the header, are left out."""
    header, rows = _texts(grid[0]), []
    for number, row in enumerate(grid[1:], skipped + 2):
        cells = _texts(row)
        if any(cells[len(header) :]):
            raise InputError(
                f"Row {number} of {path} has {len(row)} cells, but the header has {len(header)}. "
                "Put quotes around a text that holds the separator."
            )
        if any(cells) and cells != header:
            rows.append([*row, *[""] * len(header)][: len(header)])
    return Table(header, rows)


def _texts(row: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in row]
