"""dedupe's training file: pairs of whole records, under `match` and `distinct`."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from anyascii import anyascii

from e2l.decisions import Label
from e2l.errors import InputError
from e2l.files import headers
from e2l.files.columns import Chosen, record_id_columns
from e2l.files.table import Table
from e2l.records import as_text

_KINDS = {"match": True, "distinct": False}
_SCORES = "confidence_score", "link_score"
_DECIMAL = re.compile(r"\W*(\d+\.\d*?)0*")
_NOT_A_LETTER = re.compile(r"[\W_]+")

logger = logging.getLogger(__name__)


def is_training(value: object) -> bool:
    return isinstance(value, dict) and any(kind in value for kind in _KINDS)


def read(
    training: Mapping[str, Any], table: Table, record_ids: Sequence[str], where: str
) -> list[Label]:
    finder, labels = _Finder(table), list[Label]()
    pairs = [
        (pair, same) for kind, same in _KINDS.items() for pair in _pairs(training, kind, where)
    ]
    for pair, same in pairs:
        ones, others = map(finder.rows_like, pair)
        # Of rows that are alike in all that the file holds, the first stands for the record.
        others = [row for row in others[:2] if row not in ones[:1]]
        if ones and others:
            labels.append((record_ids[ones[0]], record_ids[others[0]], same))
    if pairs and not labels:
        raise InputError(
            f"None of the pairs of {where} is about two of the records. Its records have "
            f"{headers.listed(pairs[0][0][0])}, and the columns are "
            f"{headers.listed(table.header)}. Give the training file of these records."
        )
    if len(labels) < len(pairs):
        logger.warning(
            "%s of the %s pairs of %s are not used, since no row has the id or the values of one "
            "of their records.",
            *(f"{len(pairs) - len(labels):,}", f"{len(pairs):,}", where),
        )
    return labels


def encode(pairs: Sequence[tuple[int, int, bool]], table: Table, chosen: Chosen) -> bytes:
    """`pairs` has rows of the table. What the matcher and we added to it is left out."""
    added = {chosen.cluster, *headers.matching(table.header, _SCORES)}
    places = {
        name: place
        for place, name in enumerate(table.header)
        if name not in added and not name.casefold().startswith(headers.OWN_PREFIX)
    }
    sources = [places[name] for name in headers.matching(places, headers.SOURCE)]
    training: dict[str, list[object]] = {kind: [] for kind in _KINDS}
    for one, other, same in pairs:
        # To link two tables, dedupe wants the first table's record first.
        rows = sorted(
            (table.rows[one], table.rows[other]), key=lambda row: [as_text(row[p]) for p in sources]
        )
        records = [{name: _value(row[place]) for name, place in places.items()} for row in rows]
        training["match" if same else "distinct"].append(
            {"__class__": "tuple", "__value__": records}
        )
    return json.dumps(training, indent=1).encode() + b"\n"


def _value(cell: object) -> str | None:
    """dedupe's string comparisons fail on a number, and on an empty string."""
    return as_text(cell).strip() or None


def _pairs(training: Mapping[str, Any], kind: str, where: str) -> list[list[dict[str, Any]]]:
    listed = training.get(kind, [])
    pairs: list[Any] = [
        pair.get("__value__") if isinstance(pair, dict) else pair
        for pair in (listed if isinstance(listed, list) else [None])
    ]
    for pair in pairs:
        if not (isinstance(pair, list) and list(map(type, pair)) == [dict, dict]):
            raise InputError(
                f"{where} must list pairs of records under {kind!r}, as dedupe writes them."
            )
    return pairs


def _exact(cell: object) -> str:
    return as_text(cell).strip()


def _loose(cell: object) -> str:
    """dedupe's users drop case, accents and punctuation, and turn prices into numbers."""
    text = anyascii(_exact(cell)).lower()
    if number := _DECIMAL.fullmatch(text):
        text = number[1]
    return _NOT_A_LETTER.sub("", text)


class _Finder:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._ids = tuple(record_id_columns(table.header))
        self._columns = {headers.simplify(name): name for name in table.header}
        self._indexes: dict[object, dict[tuple[str, ...], list[int]]] = {}

    def rows_like(self, record: Mapping[str, Any]) -> list[int]:
        cells = {
            name: value
            for key, value in record.items()
            if (
                name := key
                if key in self._table.header
                else self._columns.get(headers.simplify(key))
            )
            and not isinstance(value, dict | list)
        }
        ids = {name: cells[name] for name in self._ids if cells.get(name) is not None}
        if self._ids and self._ids[-1] in ids and len(found := self._find(ids, _exact)) == 1:
            return found
        if not any(map(_loose, cells.values())):
            return []
        return self._find(cells, _exact) or self._find(cells, _loose)

    def _find(self, cells: Mapping[str, Any], form: Callable[[object], str]) -> list[int]:
        names = tuple(sorted(cells))
        if (names, form) not in self._indexes:
            index = self._indexes[names, form] = defaultdict(list)
            columns = (map(form, self._table.column(name)) for name in names)
            for row, key in enumerate(zip(*columns, strict=True)):
                index[key].append(row)
        return self._indexes[names, form].get(tuple(form(cells[name]) for name in names), [])
