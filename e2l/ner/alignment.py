"""The words that a tagger labels, and fitting people's spans onto them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

import regex

from e2l.ner.examples import Example, Tag
from e2l.text.words import PIECE

Words = list[tuple[int, int]]
# Finer than the naming tokeniser, and punctuation counts: a span can end at any mark.
_WORD = regex.compile(rf"{PIECE}|(?=\S)\X", regex.V1)


def words_of(text: str) -> Words:
    return [found.span() for found in _WORD.finditer(text)]


def word_range(words: Words, tag: Tag) -> range:
    """The words that a span touches."""
    return range(
        bisect_right(words, tag.start, key=lambda word: word[1]),
        bisect_left(words, tag.end, key=lambda word: word[0]),
    )


def disjoint(tags: Iterable[Tag]) -> tuple[Tag, ...]:
    """Of spans that overlap, the longest stays, then the earliest."""
    kept: list[Tag] = []
    taken: set[int] = set()
    for tag in sorted(tags, key=lambda tag: (tag.start - tag.end, tag.start)):
        if taken.isdisjoint(range(tag.start, tag.end)):
            kept.append(tag)
            taken.update(range(tag.start, tag.end))
    return tuple(sorted(kept))


def repair(examples: Sequence[Example]) -> tuple[list[Example], list[str]]:
    """Examples whose spans are whole words and do not overlap, and a note on each change."""
    repaired, notes = [], []
    for number, example in enumerate(examples, 1):
        words, fitted = words_of(example.text), []
        for tag in example.tags:
            inside = word_range(words, tag)
            where = f"Example {number}: {tag.label} at {tag.start}-{tag.end}"
            if not (inside and tag.label and 0 <= tag.start < tag.end <= len(example.text)):
                notes.append(f"{where} marks no word of the text, and was left out.")
                continue
            fitted.append(replace(tag, start=words[inside[0]][0], end=words[inside[-1]][1]))
            if fitted[-1] != tag:
                notes.append(
                    f"{where} was moved to the edges of its words: "
                    f"{example.text[fitted[-1].start : fitted[-1].end]!r}."
                )
        kept = disjoint(fitted)
        notes += [
            f"Example {number}: {tag.label} at {tag.start}-{tag.end} overlaps a longer or "
            "earlier span, and was left out."
            for tag in sorted(set(fitted) - set(kept))
        ]
        repaired.append(Example(example.text, kept))
    return repaired, notes
