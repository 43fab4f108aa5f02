"""Texts with labelled spans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, order=True)
class Tag:
    """`text[start:end]` is a `label`."""

    start: int
    end: int
    label: str
    score: float = 1.0


@dataclass(frozen=True)
class Example:
    text: str
    tags: tuple[Tag, ...] = ()
    score: float = 1.0
    """For a tagger's output: its certainty about the least certain word."""


Imported = Mapping[str, Sequence[Tag]]
"""The spans that came with each text, as from `e2l categories` or another tagger."""


def as_row(example: Example) -> dict[str, Any]:
    spans = [[tag.start, tag.end, tag.label] for tag in example.tags]
    return {"text": example.text, "spans": spans, "scores": [tag.score for tag in example.tags]}
