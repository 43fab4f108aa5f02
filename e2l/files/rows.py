"""From the rows of a table, a data frame or a list to records."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import Any

from e2l.errors import InputError
from e2l.files.columns import Chosen, Columns
from e2l.files.table import Table
from e2l.records import Record, as_texts

_WHOLE_DECIMAL = re.compile(r"-?\d+[.,]0+")
_TRUE_DECIMAL = re.compile(r"-?\d+[.,]\d*[1-9]\d*")


def as_ids(values: Iterable[object], fractional: bool = False) -> list[str | None]:
    """7.0 is 7, unless the column has an id such as 7.5; `fractional` says so of rows elsewhere."""
    ids = list(map(str.strip, as_texts(values)))
    if not fractional and any(map(_WHOLE_DECIMAL.fullmatch, ids)) and not _has_fractions(ids):
        ids = [key.rstrip("0")[:-1] if _WHOLE_DECIMAL.fullmatch(key) else key for key in ids]
    return [key or None for key in ids]


def fractional_columns(table: Table, chosen: Chosen) -> set[str]:
    return {
        name
        for name in (chosen.cluster, *chosen.record_id)
        if _has_fractions(map(str.strip, as_texts(table.column(name))))
    }


def from_table(table: Table, columns: Columns) -> list[Record]:
    return from_columns(table, columns.resolve(table.header))


def from_columns(table: Table, chosen: Chosen, fractional: Collection[str] = ()) -> list[Record]:
    texts = as_texts(table.column(chosen.text[0]))
    for before, name in pairwise(chosen.text):
        # first_name and surname make one phrase; other columns are separate facts.
        glue = " " if all("name" in each.casefold() for each in (before, name)) else ", "
        texts = [
            old + glue + new if old and new else old or new
            for old, new in zip(texts, as_texts(table.column(name)), strict=True)
        ]
    entity_ids, *parts = (
        as_ids(table.column(name), name in fractional)
        for name in (chosen.cluster, *chosen.record_id)
    )
    ids = parts[0] if parts else [None] * len(texts)
    if parts[1:]:
        ids = [":".join(filter(None, each)) or None for each in zip(*parts, strict=True)]
    return list(map(Record, texts, entity_ids, ids))


def from_any(source: Any, columns: Columns) -> list[Record]:
    """From a data frame, or from Records, dicts or (text, entity id) pairs."""
    if hasattr(source, "columns"):
        return _from_frame(source, columns)
    if isinstance(source, Iterable) and not isinstance(source, str | Mapping):
        items: list[Any] = list(source)
        if all(isinstance(item, Record) for item in items):
            return items
        if all(isinstance(item, Mapping) for item in items):
            return from_table(Table.of_dicts(items), columns)
        if all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
            return from_table(Table(["text", "entity_id"], items), Columns())
    raise InputError(
        "Give the records as a data frame, or as a list of Records, of dicts or of "
        "(text, entity id) pairs. To read a file, call e2l.read_records(path)."
    )


def _has_fractions(ids: Iterable[str]) -> bool:
    return any(map(_TRUE_DECIMAL.fullmatch, ids))


def _from_frame(source: Any, columns: Columns) -> list[Record]:
    import narwhals  # only those who pass a data frame pay for the import

    frame = narwhals.from_native(source, eager_only=True)
    values = [
        [
            None if null else value
            for value, null in zip(cells.to_list(), cells.is_null().to_list(), strict=True)
        ]
        for cells in frame.iter_columns()
    ]
    return from_table(
        Table(list(map(str, frame.columns)), list(zip(*values, strict=True))), columns
    )
