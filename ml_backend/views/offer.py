"""What a prediction offered, carried in the ids of its results.

An annotation holds only what was kept. Result ids survive submission, so they can tell what was
changed or removed, without a copy of every prediction.
"""

import re
import zlib
from dataclasses import dataclass
from enum import Enum

_ID = re.compile(
    r"e2l1_\w+?_(?P<entity>[0-9a-f]+)_(?P<name>[0-9a-f]+)_f(?P<flags>[wmd]*)_s(?P<spans>[\d-]*)"
)
_MOST_SPANS = 60


class Flag(Enum):
    """The choices of the `flags` control."""

    WRONG = "Wrong record"
    MIXED = "Mixed cluster"
    DUPLICATE = "Duplicate cluster"

    @property
    def letter(self) -> str:
        return self.value[0].lower()


def digest(text: str | None) -> str:
    return f"{zlib.crc32((text or '').encode()):x}"


@dataclass(frozen=True)
class Offer:
    entity: str
    name: str
    """Both are digests: an id must not hold users' text."""
    flags: frozenset[Flag]
    spans: tuple[tuple[int, int], ...]

    def result_id(self, role: str) -> str:
        flags = "".join(sorted(flag.letter for flag in self.flags))
        spans = "-".join(f"{start}-{end}" for start, end in self.spans[:_MOST_SPANS])
        return f"e2l1_{role}_{self.entity}_{self.name}_f{flags}_s{spans}"

    @classmethod
    def from_id(cls, result_id: object) -> "Offer | None":
        found = _ID.fullmatch(str(result_id)[:2000])
        if not found:
            return None
        offsets = [int(number) for number in found["spans"].split("-") if number]
        flags = frozenset(flag for flag in Flag if flag.letter in found["flags"])
        return cls(
            found["entity"],
            found["name"],
            flags,
            tuple(zip(offsets[::2], offsets[1::2], strict=False)),
        )
