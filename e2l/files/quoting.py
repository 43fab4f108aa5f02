"""Splitting delimited text into cells, by the kind of quoting that its writer used."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from e2l.errors import InputError
from e2l.records import LONGEST_TEXT

Grid = list[list[str]]


class Quoting(Enum):
    DOUBLED = 'the standard: "a ""b"""'
    BACKSLASHED = 'as Spark writes it: "a \\"b\\""'
    NONE = "plain TSV, where a quote is a character like any other"


@dataclass(frozen=True)
class Delimited:
    text: str
    """From the header on."""
    separator: str
    name: str
    lines_above: int

    def split(self) -> tuple[Quoting, Grid]:
        """By the quoting that leaves the fewest rows unlike the header; the standard wins a tie."""
        readings, error = {}, None
        try:
            readings[Quoting.DOUBLED] = grid = self.cells(Quoting.DOUBLED)
            if '"' not in self.text or not self._misfits(grid):
                return Quoting.DOUBLED, grid
        except InputError as stray_quote:
            error = stray_quote
        if '\\"' in self.text:
            with suppress(InputError):
                readings[Quoting.BACKSLASHED] = self.cells(Quoting.BACKSLASHED)
        if self.separator in "\t|":
            readings[Quoting.NONE] = self.cells(Quoting.NONE)
        if error and not readings:
            raise error
        best = min(readings.items(), key=lambda reading: self._misfits(reading[1]))
        if best[0] is Quoting.DOUBLED:
            self._refuse_swallowed_rows(best[1])
        return best

    def cells(self, quoting: Quoting, keep_spaces: bool = False) -> Grid:
        reader = self.reader(quoting, keep_spaces)
        try:
            return list(reader)
        except csv.Error as error:
            raise self._stray_quote(
                f"in or before line {self.lines_above + reader.line_num}"
            ) from error

    def reader(self, quoting: Quoting, keep_spaces: bool = False) -> Any:
        """A strict one, since a quote that is never closed would swallow the rows after it."""
        csv.field_size_limit(max(csv.field_size_limit(), 100 * LONGEST_TEXT))
        text = self._standardised() if quoting is Quoting.BACKSLASHED else self.text
        return csv.reader(
            # StringIO would hold four bytes for each character.
            io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline=""),
            delimiter=self.separator,
            skipinitialspace=not keep_spaces,
            strict=True,
            quoting=csv.QUOTE_NONE if quoting is Quoting.NONE else csv.QUOTE_MINIMAL,
        )

    def _standardised(self) -> str:
        """The csv module's own `escapechar` would also eat the backslashes outside quotes."""
        edge = rf"[^{re.escape(self.separator)}\r\n]"
        return re.sub(
            rf'(?s)(?<!{edge})"(?:[^"\\]++|\\.)*+"(?!{edge})',
            lambda cell: re.sub(r'\\(["\\])', _unescaped, cell[0]),
            self.text,
        )

    def _misfits(self, grid: Grid) -> float:
        wrong = sum(len(row) != len(grid[0]) for row in grid if row)
        lines = max(map(self.text.count, "\r\n")) + (self.text[-1] not in "\r\n")
        # Even rows and a doubled quote show a writer that knows the standard.
        if lines == len(grid) or (not wrong and re.search(r'(?<!\\)""', self.text)):
            return wrong
        within = sum(
            self._rows_within(cell, row)
            for row in grid
            for cell in row
            if "\n" in cell or "\r" in cell
        )
        # Where rows are uneven anyway, a line inside a cell is likelier a lost row.
        return wrong + within * (1.5 if wrong else 1)

    def _rows_within(self, cell: str, row: list[str]) -> int:
        """The cell's later lines that hold a separator, and start with a number if its row does."""
        return sum(
            self.separator in line and line[:1].isdigit() >= row[0].isdigit()
            for line in re.split(r"\r\n?|\n", cell)[1:]
        )

    def _refuse_swallowed_rows(self, grid: Grid) -> None:
        """Two inch marks make a valid cell of all the rows between them."""
        prose = f"{self.separator} "
        swallowing = (
            cell
            for row in grid
            for cell in row
            if prose not in cell and self._rows_within(cell, row) > 1
        )
        if not self._misfits(self.cells(Quoting.NONE)) and (cell := next(swallowing, None)):
            raise self._stray_quote(f"before {cell[:30]!r}, which makes one cell of several rows")

    def _stray_quote(self, where: str) -> InputError:
        return InputError(
            f"{self.name} has a stray quote {where}. "
            "Put a text that holds quotes in quotes, and double the ones inside it."
        )


def _unescaped(found: re.Match[str]) -> str:
    return '""' if found[1] == '"' else "\\"
