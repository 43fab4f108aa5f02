"""Delimited text, as people really save it."""

import csv
import io
from collections.abc import Collection
from itertools import islice
from pathlib import Path

import chardet

from e2l.errors import InputError
from e2l.files.grid import DEEPEST_HEADER, from_grid, header_merit
from e2l.files.table import Table
from e2l.records import LONGEST_TEXT

_SEPARATORS = ",;\t|"


def read(path: Path, landmarks: Collection[str]) -> Table:
    text = decode(path)
    separator, skipped = _find_header(text, landmarks)
    return from_grid(_parse(text, separator, skipped, path), skipped, path)


def decode(path: Path) -> str:
    raw = path.read_bytes()
    encoding = chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"]
    if encoding is None or not raw.strip():
        raise InputError(f"{path} is empty or not text. Save it as CSV, Excel, Parquet or JSON.")
    try:
        return raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} mixes encodings near byte {error.start}. Save it as UTF-8."
        ) from error


def _parse(text: str, separator: str, skipped: int, path: Path) -> list[list[str]]:
    """Strictly, since a quote that is never closed would swallow the rows after it."""
    csv.field_size_limit(max(csv.field_size_limit(), 100 * LONGEST_TEXT))
    lines = list(io.StringIO(text, newline=""))[skipped:]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return list(reader)
    except csv.Error as error:
        if separator == "\t":  # plain TSV has no quoting
            return list(csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE))
        raise InputError(
            f"{path} has a stray quote in or before line {skipped + reader.line_num}. "
            "Put a text that holds quotes in quotes, and double the ones inside it."
        ) from error


def _find_header(text: str, landmarks: Collection[str]) -> tuple[str, int]:
    """The separator, and the number of lines above the header."""
    lines = islice(io.StringIO(text[:100_000], newline=""), DEEPEST_HEADER)
    merit, separator = max(
        (
            header_merit(
                next(csv.reader([line], delimiter=each, skipinitialspace=True), []),
                number,
                landmarks,
            ),
            each,
        )
        for number, line in enumerate(lines)
        for each in _SEPARATORS
    )
    return separator, -merit[2]
