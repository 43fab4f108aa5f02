"""The records that a run is given."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any

from e2l.errors import InputError
from e2l.results import many

LONGEST_TEXT = 100_000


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


_FIELDS = [field.name for field in fields(Record)]
_ALL_FIELDS = attrgetter(*_FIELDS)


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
