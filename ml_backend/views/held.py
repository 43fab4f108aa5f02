"""The records that a task holds for the backend, beside what it shows to people.

What a task was pushed with never changes, because its annotations refer to it. When a later push
finds an annotated task out of date, it adds what the task holds now, which may be nothing.
"""

import zlib
from collections.abc import Mapping, Sequence

import msgspec

from e2l.records import LONGEST_TEXT, Field, Record, Role, lay_out
from ml_backend.studio.api import Json
from ml_backend.views.reading import Drawn, Reading, ScoredPair

FORMAT = 2
PUSHED, CURRENT = "e2l", "e2l_current"


def key_of(record_id: object, text: str) -> str:
    """What statements know a record by. They lapse when its text changes, as its key does."""
    return f"{record_id}#{zlib.crc32(text.encode()):x}"


def id_of(key: str) -> str:
    return key.rpartition("#")[0]


class Held(msgspec.Struct, omit_defaults=True):
    format: int
    rows: list[tuple[str, str | None, list[str]]] = []
    """Each record's id, its cluster, and its fields' values or its one text."""
    fields: list[tuple[str, Role]] = []
    """The file's columns that these are."""
    parts: str = ""
    """For each row, the letter of the part that it was pushed in, if the cluster seemed mixed."""
    pairs: list[ScoredPair] = []
    audit: Drawn | None = None
    formerly: dict[str, str] = {}

    @classmethod
    def of(cls, records: Sequence[Record], fields: Mapping[str, Role]) -> Held:
        rows = [
            (id_of(str(each.record_id)), each.entity_id, [*each.values.values()] or [each.text])
            for each in records
        ]
        return cls(FORMAT, rows, list(fields.items()))

    @classmethod
    def within(cls, data: Json, name: str) -> Held | None:
        try:
            held = msgspec.convert(data[name], cls) if name in data else None
        except msgspec.ValidationError, UnicodeError:
            return None
        return held if held and held.format == FORMAT and held._is_sound() else None

    def as_json(self) -> Json:
        return msgspec.json.decode(msgspec.json.encode(self))

    def records(self) -> list[Record]:
        ids, clusters, values = zip(*self.rows, strict=True) if self.rows else ((), (), ())
        texts, fields = [row[0] for row in values], [tuple[Field, ...]()] * len(ids)
        if self.fields[1:] and values:
            texts, fields = lay_out(dict(self.fields), list(zip(*values, strict=True)))
        return [
            Record(text, cluster, key_of(record_id, text), fields=own)
            for record_id, cluster, text, own in zip(ids, clusters, texts, fields, strict=True)
        ]

    def _is_sound(self) -> bool:
        """People can edit a task's data."""
        width = len(dict(self.fields)) or 1
        return all(
            len(row) == width and sum(map(len, row)) <= LONGEST_TEXT for *_, row in self.rows
        )


def holding(data: Json, shown: Sequence[Record]) -> Reading:
    """A reading of what the task holds now. `shown` are the records that it was pushed with."""
    now = Held.within(data, CURRENT)
    held = now or Held.within(data, PUSHED) or Held(FORMAT)
    records = tuple(now.records() if now else shown)
    return Reading(records, pairs=(*held.pairs,), audit=held.audit, formerly=held.formerly)
