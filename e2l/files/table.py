"""A header and rows, as every reader gives them and every writer takes them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from e2l.errors import InputError

Rows = Sequence[Sequence[Any]]
Choice = Callable[[Sequence[str]], list[str]]
"""Says which columns of a header are needed."""

SPREADSHEET_DIGITS = 15
_FLOAT_LIMIT = 2**53
# How a spreadsheet saves a long number as CSV: 1.23457E+18.
_SHORTENED = re.compile(r"\s*-?\d(?:[.,](\d+))?[eE]\+(1[1-9]|[2-9]\d)\s*")


@dataclass(frozen=True)
class Origin:
    """What a table's file holds beyond its values, for writing it back in the same format."""

    suffix: str
    """Of the output that can keep it."""
    as_written: Callable[[], Rows] | None = None
    """The header and each row, with their spaces or number formats."""
    types: Sequence[Any] = ()
    """Each column's Arrow type."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Rows
    missing_from: Mapping[str, str] = field(default_factory=dict)
    """For a column that only some of a folder's files have, one that lacks it."""
    origin: Origin | None = field(default=None, compare=False, repr=False)
    """It describes these very rows, so a table of other rows must not inherit it."""

    @classmethod
    def of_dicts(cls, rows: Sequence[Mapping[Any, Any]]) -> Table:
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return cls(list(map(str, keys)), [list(map(row.get, keys)) for row in rows])

    def column(self, name: str) -> list[Any]:
        if name in self.missing_from:
            raise InputError(
                f"{self.missing_from[name]} has no column {name!r}, unlike other files in its "
                "folder. Give them the same columns."
            )
        place = self.header.index(name)
        return [row[place] for row in self.rows]

    def ids(self, name: str) -> list[Any]:
        """A column of ids. One whose last digits are lost could stand for several."""
        cells = self.column(name)
        if lost := _rounded(cells):
            raise InputError(
                f"The id {lost} in the column {name!r} has lost its last digits, so different ids "
                f"may have become one. Spreadsheets and floats keep only {SPREADSHEET_DIGITS}. "
                "Use the matcher's own file, or import the column as text."
            )
        return cells

    def distinct_header(self) -> list[str]:
        """For formats that cannot repeat a name: the second `note` becomes `note_2`."""
        names: dict[str, None] = {}
        given = set(self.header)
        for name in self.header:
            new, number = name, 1
            while new in names or (number > 1 and new in given):
                number += 1
                new = f"{name}_{number}"
            names[new] = None
        return list(names)


def _rounded(cells: Sequence[Any]) -> object:
    least = 10**SPREADSHEET_DIGITS
    long = [cell for cell in cells if isinstance(cell, float) and abs(cell) >= least]
    # A float can hold a 16th digit, where a spreadsheet puts a zero.
    if long and (max(map(abs, long)) >= _FLOAT_LIMIT or not any(cell % 10 for cell in long)):
        return max(long, key=abs)
    for cell in cells:
        if isinstance(cell, str) and "+" in cell and (found := _SHORTENED.fullmatch(cell)):
            digits, exponent = len(found[1] or ""), int(found[2])
            if digits < exponent or exponent > SPREADSHEET_DIGITS:
                return cell
    return None
