"""The records that a run is given."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime, time
from enum import StrEnum
from functools import cache
from operator import attrgetter
from typing import Any

from e2l.errors import InputError
from e2l.results import many

LONGEST_TEXT = 100_000
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
# Null, Na and Nan are also people's names, so in a name only a database's spellings are empty.
_NO_NAME = frozenset(["NULL", "NA", "N/A", "n/a", "NaN", "#N/A", "<NA>", "\\N"])
_NO_VALUE = _NO_NAME | {"null", "nan", "NaT"}
_HONORIFIC = re.compile(
    r"(mrs?|ms|miss|mx|dr|prof|sir|dame|lord|lady|rev|herr|frau|mme|mlle|monsieur|madame|sra?|srta"
    r"|señora?|sig(\.?ra)?|dott|dhr|mevr|mw)\.?|m\.",
    re.IGNORECASE,
)


class Role(StrEnum):
    NAME = "name"
    """Its value is the entity's name, or a part of it such as the surname."""
    TITLE = "title"
    """A text with the name somewhere in it."""
    OTHER = "other"
    """Only the checks and the golden record use it."""


@dataclass(frozen=True, slots=True)
class Field:
    """A column's value in a record: `text[start:end]`."""

    name: str
    role: Role
    start: int
    end: int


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
    fields: tuple[Field, ...] = ()
    """Every chosen column, the empty ones too, with those of the name first. None: a plain text."""
    cluster_id: str | None = None
    """The matcher's cluster, where people's decisions have made `entity_id` another."""

    @property
    def values(self) -> dict[str, str]:
        return {field.name: self.text[field.start : field.end] for field in self.fields}

    @property
    def name_end(self) -> int:
        """The name comes from `text[:name_end]`."""
        others = (field.start for field in self.fields if field.role is Role.OTHER)
        return next(others, len(self.text))

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times faster than the default, and a cluster sends most records once."""
        return Record, _ALL_FIELDS(self)


_FIELDS = [field.name for field in fields(Record)]
_ALL_FIELDS = attrgetter(*_FIELDS)


def lay_out(
    roles: Mapping[str, Role], columns: Sequence[Sequence[str]]
) -> tuple[list[str], list[tuple[Field, ...]]]:
    """Each row's text and fields. The name's parts make one phrase, and commas part the rest."""
    field, spaced = cache(Field), sum(role is Role.NAME for role in roles.values())

    @cache  # records with values of the same lengths share one tuple
    def ranges(*lengths: int) -> tuple[Field, ...]:
        found, end = [], 0
        for (name, role), length in zip(roles.items(), lengths, strict=True):
            start = end + (1 if role is Role.NAME else 2) if end and length else end
            end = start + length
            found.append(field(name, role, start, end))
        return tuple(found)

    names = [" ".join(filter(None, row)) for row in zip(*columns[:spaced], strict=True)]
    rows = zip(*([names] if spaced else []), *columns[spaced:], strict=True)
    texts = [", ".join(filter(None, row)) for row in rows]
    return texts, list(map(ranges, *(map(len, column) for column in columns)))


def field_texts(cells: Iterable[object], role: Role) -> list[str]:
    """A column's values, without what stands for a missing one and without invisible letters."""
    missing = _NO_VALUE if role is Role.OTHER else _NO_NAME
    texts = [
        cell.strip() if type(cell) is str and cell.isascii() else _field_text(cell)
        for cell in cells
    ]
    return texts if missing.isdisjoint(texts) else ["" if t in missing else t for t in texts]


def _field_text(cell: object) -> str:
    if isinstance(cell, datetime) and cell == cell and cell.time() == time():
        cell = cell.date()
    return visible(as_text(cell)).strip()


def visible(text: str) -> str:
    """Without zero-width spaces and soft hyphens. Joiners stay: Persian and emoji need them."""
    return text if text.isascii() else _INVISIBLE.sub("", text)


def is_honorific(value: str) -> bool:
    return _HONORIFIC.fullmatch(value) is not None


def as_text(value: object) -> str:
    """A cell as a person sees it: nothing for a missing value, and 7 for a spreadsheet's 7.0."""
    if isinstance(value, str):
        # Half an emoji, cut off by another program, cannot be stored. Offsets stay as they are.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def cleaned(records: Sequence[Record], first_number: int = 1) -> list[Record]:
    """The records with their text and ids as strings, and numbered where they have no id."""
    texts, entity_ids = [each.text for each in records], [each.entity_id for each in records]
    record_ids = [each.record_id for each in records]
    new_texts, new_entity_ids = as_texts(texts), [key or None for key in as_texts(entity_ids)]
    new_ids = [key or str(number) for number, key in enumerate(as_texts(record_ids), first_number)]
    if max(map(len, new_texts), default=0) > LONGEST_TEXT:
        raise InputError(
            f"Record {new_ids[new_texts.index(max(new_texts, key=len))]!r} is longer than "
            f"{LONGEST_TEXT:,} characters. Use a shorter column, such as the title, as the text."
        )
    if (new_texts, new_entity_ids, new_ids) == (texts, entity_ids, record_ids):
        return list(records)
    return changed(records, text=new_texts, entity_id=new_entity_ids, record_id=new_ids)


def changed(records: Sequence[Record], **columns: Sequence[object]) -> list[Record]:
    """As `dataclasses.replace` on each record, from a column for each field that changes."""
    kept = {name: list(map(attrgetter(name), records)) for name in _FIELDS if name not in columns}
    return many(Record, **kept, **columns)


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


def as_texts(values: Iterable[object]) -> list[str]:
    return [each if type(each) is str and each.isascii() else as_text(each) for each in values]
