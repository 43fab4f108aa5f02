"""Texts that were tagged ahead, so that a request is a look-up and never waits for an encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np

from e2l.files.archive import Lines, opening, save_arrays
from e2l.ner import Example, Tag

FORMAT = 1


class Tagged(msgspec.Struct, array_like=True):
    lesson: str
    """The digest of what its tagger was trained on."""
    trained_texts: int
    score: float
    tags: list[tuple[int, int, str, float]]

    @classmethod
    def of(cls, found: Example, lesson: str, trained_texts: int) -> Tagged:
        tags = [(tag.start, tag.end, tag.label, tag.score) for tag in found.tags]
        return cls(lesson, trained_texts, found.score, tags)

    def on(self, text: str) -> Example:
        return Example(text, tuple(Tag(*tag) for tag in self.tags), self.score)


@dataclass(frozen=True)
class TaggedAhead:
    """Reading it decodes nothing, so the server can take up a new one between two requests."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """Sorted. Each belongs to the entry in the same place."""
    entries: Sequence[Tagged] = ()

    @classmethod
    def read(cls, path: Path) -> TaggedAhead:
        with opening(path, FORMAT) as arrays:
            return cls(arrays["keys"], Lines(arrays["entries"], Tagged))

    def get(self, key: int) -> Tagged | None:
        place = int(self.keys.searchsorted(key))
        return self.entries[place] if place < len(self.keys) and self.keys[place] == key else None


def key_of(text: str, imported: Sequence[Tag] | None) -> int:
    digest = blake2b(msgspec.json.encode([text, imported]), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def save(entries: Mapping[int, Tagged], path: Path) -> None:
    keys = sorted(entries)
    lines = Lines.encode([entries[key] for key in keys])
    save_arrays(path, FORMAT, {"keys": np.array(keys, np.int64), "entries": lines})
