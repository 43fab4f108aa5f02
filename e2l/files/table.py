from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from e2l import columns
from e2l.errors import InputError

DEEPEST_HEADER = 30


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of_dicts(cls, rows: Sequence[Mapping[Any, Any]]) -> "Table":
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return cls(list(map(str, keys)), [[row.get(key) for key in keys] for row in rows])

    def column(self, name: str) -> list[Any]:
        place = self.header.index(name)
        return [row[place] for row in self.rows]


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
