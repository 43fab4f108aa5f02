"""Reading records and confirmed names from delimited text, as people really save it."""

import csv
import io
import os
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

import chardet

from e2l import columns
from e2l.columns import Columns
from e2l.errors import InputError
from e2l.records import LONGEST_TEXT, Record, as_ids, from_table

_SEPARATORS = ",;\t|"
_DEEPEST_HEADER = 30


def read_records(
    path: str | os.PathLike[str],
    text_column: str | Sequence[str] = (),
    cluster_column: str | None = None,
    id_column: str | None = None,
) -> list[Record]:
    chosen = Columns.of(text_column, cluster_column, id_column)
    header, rows = _read_table(Path(path), [cluster_column] if cluster_column else columns.CLUSTER)
    if not rows:
        raise InputError(f"{path} has a header but no records.")
    return from_table(header, rows, chosen)


def read_names(path: Path) -> dict[str, str]:
    header, rows = _read_table(path, columns.CLUSTER)
    found = [columns.matching(header, names) for names in (columns.CLUSTER, ["name"])]
    if any(len(matches) != 1 for matches in found):
        raise InputError(
            f"{path} needs the columns entity_id and name. It has: {', '.join(header)}."
        )
    id_place, name_place = (header.index(matches[0]) for matches in found)
    names: dict[str, str] = {}
    for key, row in zip(as_ids(row[id_place] for row in rows), rows, strict=True):
        name = row[name_place].strip()
        if key and name and names.setdefault(key, name) != name:
            raise InputError(
                f"{path} names entity {key!r} both {names[key]!r} and {name!r}. Keep one."
            )
    return names


def _read_table(path: Path, landmarks: Collection[str]) -> tuple[list[str], list[list[str]]]:
    """The header is the first row with one of the `landmarks` among its cells."""
    raw = path.read_bytes()
    encoding = chardet.detect(raw, max_bytes=len(raw) + 1)["encoding"]
    if encoding is None or not raw.strip():
        raise InputError(f"{path} is empty or not text. Save it as CSV or TSV.")
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} mixes encodings near byte {error.start}. Save it as UTF-8."
        ) from error

    separator, skipped = _find_header(text, landmarks)
    header, *below = _parse(text, separator, skipped, path)
    header = [name.strip() for name in header]
    rows = []
    for line, row in enumerate(below, skipped + 2):
        cells = [cell.strip() for cell in row]
        if any(cells[len(header) :]):
            raise InputError(
                f"Row {line} of {path} has {len(row)} cells, but the header has {len(header)}. "
                f"Put quotes around a text that holds {separator!r}."
            )
        if any(cells) and cells != header:
            rows.append(row + [""] * (len(header) - len(row)))
    return header, rows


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
    lines = list(islice(io.StringIO(text[:100_000], newline=""), _DEEPEST_HEADER))
    guesses = []
    for number, line in enumerate(lines):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            filled = sum(map(bool, map(str.strip, cells)))
            known = filled > 1 and bool(columns.matching(cells, landmarks))
            guesses.append((known, filled > 1, -number, filled, separator))
    _, _, negated, _, separator = max(guesses)
    return separator, -negated
