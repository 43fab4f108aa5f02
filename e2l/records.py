"""Records, and the tables and sequences that they can be made from."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any

from e2l.columns import Chosen, Columns
from e2l.errors import InputError
from e2l.results import many
from e2l.table import Table

LONGEST_TEXT = 100_000
_TEXT_FIELDS = "text", "entity_id", "record_id"
_FEEDBACK_FIELDS = "wrong", "marked", "unmarked"
_ALL_FIELDS = attrgetter(*_TEXT_FIELDS, *_FEEDBACK_FIELDS)
_WHOLE_DECIMAL = re.compile(r"-?\d+[.,]0+")
_TRUE_DECIMAL = re.compile(r"-?\d+[.,]\d*[1-9]\d*")


@dataclass(frozen=True, slots=True)
class Record:
    """A record, and what a person has said about it."""

    text: str
    entity_id: str | None = None
    record_id: str | None = None
    """By default its position, from 1."""
    wrong: bool = False
    """It does not belong to its entity, so it must not shape the name."""
    marked: tuple[tuple[int, int], ...] = ()
    """The (start, end) of each stretch of the text that is evidence for the entity."""
    unmarked: tuple[tuple[int, int], ...] = ()
    """The same for suggested evidence that a person removed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times faster than the default, and a cluster sends most records once."""
        return Record, _ALL_FIELDS(self)


def as_text(value: object) -> str:
    """A cell as a person sees it: nothing for a missing value, and 7 for a spreadsheet's 7.0."""
    if isinstance(value, str):
        # Half an emoji, cut off by another program, cannot be stored. Offsets stay as they are.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_ids(values: Iterable[object], fractional: bool = False) -> list[str | None]:
    """7.0 is 7, unless the column has an id such as 7.5; `fractional` says so of rows elsewhere."""
    ids = list(map(str.strip, _as_texts(values)))
    if not fractional and any(map(_WHOLE_DECIMAL.fullmatch, ids)) and not _has_fractions(ids):
        ids = [key.rstrip("0")[:-1] if _WHOLE_DECIMAL.fullmatch(key) else key for key in ids]
    return [key or None for key in ids]


def fractional_columns(table: Table, chosen: Chosen) -> set[str]:
    return {
        name
        for name in (chosen.cluster, *chosen.record_id)
        if _has_fractions(map(str.strip, _as_texts(table.column(name))))
    }


def from_table(table: Table, columns: Columns) -> list[Record]:
    return from_columns(table, columns.resolve(table.header))


def from_columns(table: Table, chosen: Chosen, fractional: Collection[str] = ()) -> list[Record]:
    texts = _as_texts(table.column(chosen.text[0]))
    for before, name in pairwise(chosen.text):
        # first_name and surname make one phrase; other columns are separate facts.
        glue = " " if all("name" in each.casefold() for each in (before, name)) else ", "
        texts = [
            old + glue + new if old and new else old or new
            for old, new in zip(texts, _as_texts(table.column(name)), strict=True)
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


def cleaned(records: Sequence[Record], first_number: int = 1) -> list[Record]:
    """The records with their text and ids as strings, and numbered where they have no id."""
    given = {name: list(map(attrgetter(name), records)) for name in _TEXT_FIELDS}
    texts, entity_ids, record_ids = map(_as_texts, given.values())
    clean: dict[str, Sequence[object]] = {
        "text": texts,
        "entity_id": [key or None for key in entity_ids],
        "record_id": [key or str(number) for number, key in enumerate(record_ids, first_number)],
    }
    if max(map(len, texts), default=0) > LONGEST_TEXT:
        raise InputError(
            f"Record {clean['record_id'][texts.index(max(texts, key=len))]!r} is longer than "
            f"{LONGEST_TEXT:,} characters. Use a shorter column, such as the title, as the text."
        )
    if clean == given:
        return list(records)
    said = {name: list(map(attrgetter(name), records)) for name in _FEEDBACK_FIELDS}
    return many(Record, **clean, **said)


def checked(records: Sequence[Record]) -> list[Record]:
    result = cleaned(records)
    require_unique([record.record_id for record in result])
    return result


def require_unique(ids: Sequence[str | None]) -> None:
    if len(set(ids)) < len(ids):
        ((key, count),) = Counter(ids).most_common(1)
        raise InputError(
            f"{count} records have the id {key!r}. Choose a column of unique ids with "
            "--id-column (id_column in Python), or remove the column to have the rows numbered."
        )


def _has_fractions(ids: Iterable[str]) -> bool:
    return any(map(_TRUE_DECIMAL.fullmatch, ids))


def _as_texts(values: Iterable[object]) -> list[str]:
    return [each if type(each) is str and each.isascii() else as_text(each) for each in values]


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
