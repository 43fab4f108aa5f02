"""What a prediction offered.

An annotation holds only what was kept. A result's `meta` survives submission, so the offer in it
tells what was changed or removed, and which records the person saw.
"""

import re
import zlib
from collections.abc import Sequence
from enum import Enum

import msgspec

from ml_backend.studio.api import Json

FORMAT = 2
MAIN, OUT = "A", "Out"
_FIRST_FORMAT = re.compile(
    r"e2l1_\w+?_(?P<entity>[0-9a-f]+)_(?P<name>[0-9a-f]+)_f(?P<flags>[wmd]*)_s(?P<spans>[\d-]*)"
)


class Flag(Enum):
    """The choices of the `flags` control."""

    WRONG = "Wrong record"
    MIXED = "Mixed cluster"
    DUPLICATE = "Duplicate cluster"


def digest(text: str | None) -> str:
    return f"{zlib.crc32((text or '').encode()):x}"


class Place(msgspec.Struct, omit_defaults=True):
    """Where a record can go: a group of the task's own records, or another cluster."""

    entity_id: str = ""
    name: str = ""
    size: int = 0
    records: list[str] = []
    """For a place beyond the task's own lines, the records that stand for it."""
    joined: bool = False
    """It was offered as the same entity as the main group."""
    confirmed: bool = False
    rests_on: list[str] = []
    """The statements that this join, or this group, only repeats."""
    name_rests_on: list[str] = []
    name_of: list[str] = []
    """If the name is another cluster's, records of that. It is ours only while we are with them."""


def slot_name(number: int) -> str:
    """Of a place beyond the task's own records."""
    return f"→{number}"


def larger_id(*places: Place) -> str:
    """The id that twins keep."""
    return min(places, key=lambda e: (-e.size, len(e.entity_id), e.entity_id)).entity_id


class Offer(msgspec.Struct, omit_defaults=True):
    format: int
    lines: dict[str, str] = {}
    """Each record's place, by its key."""
    places: dict[str, Place] = {}
    flags: list[Flag] = []
    spans: list[tuple[str, int, int]] = []
    """Each highlight's tag and offsets."""
    fields: dict[str, str] = {}
    digests: tuple[str, str] | None = None
    """Format 1 knew the cluster's id and name only by these."""

    @classmethod
    def among(cls, results: Sequence[Json], text_tag: str) -> Offer | None:
        for result in results:
            try:
                offer = msgspec.convert(result["meta"]["e2l"], cls)
            except KeyError, TypeError, msgspec.ValidationError, UnicodeError:
                continue
            if offer.format == FORMAT:
                return offer
        ids = (_FIRST_FORMAT.fullmatch(str(each.get("id"))[:2000]) for each in results)
        return next((cls._of_first_format(found, text_tag) for found in ids if found), None)

    @classmethod
    def _of_first_format(cls, found: re.Match[str], tag: str) -> Offer:
        offsets = [int(number) for number in found["spans"].split("-") if number]
        return cls(
            1,
            flags=[flag for flag in Flag if flag.value[0].lower() in found["flags"]],
            spans=[(tag, *span) for span in zip(offsets[::2], offsets[1::2], strict=False)],
            digests=(found["entity"], found["name"]),
        )

    @property
    def main(self) -> Place:
        return self.places.get(MAIN) or Place()

    def had_entity(self, entity_id: str) -> bool:
        return digest(entity_id) == (
            self.digests[0] if self.digests else digest(self.main.entity_id)
        )

    def had_name(self, name: str) -> bool:
        return digest(name) == (self.digests[1] if self.digests else digest(self.main.name))

    def as_meta(self) -> Json:
        return {"e2l": msgspec.to_builtins(self)}
