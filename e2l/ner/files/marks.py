"""Spans as files give them, and checking each against the text that it claims to be in."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from e2l.ner.examples import Tag
from e2l.records import as_text

# Label Studio writes a line break in a span's own text as a backslash and an n.
_SPACE = r"(?:\s|\\n)+"
# Offsets drift where another program counted an emoji or a line break twice.
_FARTHEST_DRIFT = 200


@dataclass(frozen=True)
class GivenSpan:
    start: int
    end: int
    label: str
    phrase: str | None = None
    """What the file says that the span holds, if it does."""

    def place_in(self, text: str) -> tuple[int, int] | None:
        """Its own offsets if its phrase is there, else where that phrase is nearest to them."""
        if not self.phrase or _bare(text[self.start : self.end]) == _bare(self.phrase):
            return self.start, self.end
        pattern = re.compile(_SPACE.join(map(re.escape, _bare(self.phrase).split())))
        near = pattern.finditer(text, self.start - _FARTHEST_DRIFT, self.end + _FARTHEST_DRIFT)
        found = [each.span() for each in near if each[0]]
        return min(found, key=lambda span: abs(span[0] - self.start), default=None)


def marks_of(spans: Any) -> list[GivenSpan]:
    """From `[start, end, label]`, or from the objects of Label Studio, spaCy, Prodigy or doccano.

    Raises a KeyError, TypeError or ValueError for anything else.
    """
    if not isinstance(spans, list):
        raise TypeError(spans)
    marks = []
    for span in spans:
        if isinstance(span, dict):
            start, end = (span[key if key in span else f"{key}_offset"] for key in ("start", "end"))
            labels = span["labels"] if "labels" in span else [span["label"]]
            phrase = as_text(span["text"]) if isinstance(span.get("text"), str) else None
        elif isinstance(span, list):
            (start, end, label, *_), phrase = span, None
            labels = [label]
        else:
            raise TypeError(span)
        labels = [labels] if isinstance(labels, str) else labels
        marks += [GivenSpan(int(start), int(end), as_text(label), phrase) for label in labels]
    return marks


def tags_in(
    text: str, marks: Sequence[GivenSpan], report: Callable[[str], None]
) -> list[Tag] | None:
    """None if a span is not in the text, which would then teach that it holds no such span."""
    tags = []
    for mark in marks:
        where, place = f"{mark.label} at {mark.start}-{mark.end}", mark.place_in(text)
        if place is None:
            report(f"{where} should be {mark.phrase!r}, but is not. The text was left out.")
            return None
        start, end = place
        if place != (mark.start, mark.end):
            report(f"{where} was moved to {start}-{end}, where {mark.phrase!r} is.")
        elif start < len(text) < end:
            report(f"{where} runs past the end of the text, and was cut there.")
            end = len(text)
        tags.append(Tag(start, end, mark.label))
    return sorted(dict.fromkeys(tags), key=lambda tag: tag.start)


def _bare(phrase: str) -> str:
    return re.sub(_SPACE, " ", phrase).strip()
