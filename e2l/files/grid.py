"""Finding the table in a grid of cells, as a person laid it out."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from e2l.errors import InputError
from e2l.files import headers
from e2l.files.table import Rows

DEEPEST_HEADER = 30


def header_merit(
    row: Sequence[Any], number: int, landmarks: Collection[str]
) -> tuple[bool, bool, int, int]:
    """The header is the first row with one of the `landmarks`; else the first with two cells."""
    cells = [cell for cell in trimmed(row) if cell]
    return (
        len(cells) > 1 and bool(headers.matching(cells, landmarks)),
        len(cells) > 1,
        -number,
        len(cells),
    )


def table_rows(grid: Rows, skipped: int, path: Path) -> list[int]:
    """The places of the header, which is first, and of the rows but empty ones and its repeats."""
    header, places = trimmed(grid[0]), [0]
    width = len(header)
    for place in range(1, len(grid)):
        row = grid[place]
        if 0 < len(row) <= width and starts_a_record(row, header):
            places.append(place)
            continue
        cells = trimmed(row)
        if any(cells[width:]):
            raise InputError(
                f"Row {skipped + place + 1} of {path} has {len(row)} cells, but the header has "
                f"{width}. Put quotes around a text that holds the separator."
            )
        if any(cells) and cells != header:
            places.append(place)
    return places


def starts_a_record(row: Sequence[Any], header: Sequence[str]) -> bool:
    """The first cell shows of nearly every row that it is neither empty nor a repeated header."""
    return str(row[0]).strip() not in ("", header[0])


def picked(grid: Rows, places: Sequence[int], width: int) -> list[Sequence[Any]]:
    """The rows at `places`, each cut or filled to `width`."""
    rows = map(grid.__getitem__, places)
    return [row if len(row) == width else [*row, *[""] * width][:width] for row in rows]


def trimmed(row: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in row]
