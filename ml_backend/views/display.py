"""How a record is shown, and where each piece of its text is on the screen."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from e2l.records import Record
from e2l.results import Span

FIELD_SEPARATOR = " | "
_LONGEST_LINE = 300
_MOST_HIGHLIGHTS = 3
_EMPTY = "–"


@dataclass(frozen=True)
class Piece:
    """A stretch of a record's text, and where a Text tag shows it."""

    record: str
    start: int
    length: int
    tag: str
    shown_at: int


@dataclass(frozen=True)
class Shown:
    text: str
    pieces: Sequence[Piece]


def plain(record: Record, tag: str) -> Shown:
    return Shown(record.text, [Piece(str(record.record_id), 0, len(record.text), tag, 0)])


def line(record: Record, tag: str = "", offset: int = 0) -> Shown:
    """On one line, with a bar between fields. It starts at `offset` in the tag's text."""
    before = ["", *[FIELD_SEPARATOR] * len(record.fields)]
    whole = _with_fields(record, tag, before) if record.fields else plain(record, tag)
    text = whole.text[:_LONGEST_LINE].replace("\n", " ").replace("\r", " ")
    pieces = [
        Piece(each.record, each.start, length, tag, offset + each.shown_at)
        for each in whole.pieces
        if (length := min(each.length, len(text) - each.shown_at)) > 0
    ]
    return Shown(text + "…" * (len(whole.text) > _LONGEST_LINE), pieces)


def card(record: Record, tag: str) -> Shown:
    """A line for each field."""
    before = ["\n" * bool(place) + f"{each.name}: " for place, each in enumerate(record.fields)]
    return _with_fields(record, tag, before) if record.fields else plain(record, tag)


def _with_fields(record: Record, tag: str, before: Sequence[str]) -> Shown:
    text, pieces = "", []
    for field, lead in zip(record.fields, before, strict=False):
        text += lead
        length = field.end - field.start
        pieces.append(Piece(str(record.record_id), field.start, length, tag, len(text)))
        text += record.text[field.start : field.end] or _EMPTY
    return Shown(text, pieces)


def strongest(pieces: Sequence[Piece], spans: Iterable[Span]) -> list[Span]:
    """One for each of a few fields, or a screen of lines would be all highlight."""
    found: dict[Piece, Span] = {}
    for span in sorted(spans, key=lambda each: -each.score):
        for piece in [each for each in pieces if any(on_screen([each], span.start, span.end))][:1]:
            found.setdefault(piece, span)
    return list(found.values())[:_MOST_HIGHLIGHTS]


def on_screen(pieces: Iterable[Piece], start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The tag and offsets of each part of a record's span that is shown."""
    for each in pieces:
        first, last = max(start, each.start), min(end, each.start + each.length)
        if first < last:
            yield each.tag, first - each.start + each.shown_at, last - each.start + each.shown_at


def in_records(
    pieces: Iterable[Piece], tag: str, start: int, end: int
) -> Iterator[tuple[str, int, int]]:
    """The record and offsets of each part of a span on the screen."""
    for each in pieces:
        first, last = max(start, each.shown_at), min(end, each.shown_at + each.length)
        if each.tag == tag and first < last:
            yield each.record, first - each.shown_at + each.start, last - each.shown_at + each.start
