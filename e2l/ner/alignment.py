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


def disjoint(tags: Iterable[Tag], preferred: Iterable[Tag] = ()) -> tuple[Tag, ...]:
    """Of spans that overlap, a `preferred` one stays, then the longest, then the earliest."""
    kept: list[Tag] = []
    taken: set[int] = set()
    for tag in [*sorted(preferred, key=_longest_first), *sorted(tags, key=_longest_first)]:
        if taken.isdisjoint(range(tag.start, tag.end)):
            kept.append(tag)
            taken.update(range(tag.start, tag.end))
    return tuple(sorted(kept))


def repair(examples: Sequence[Example]) -> tuple[list[Example], list[str]]:
    """Examples whose spans are whole words and do not overlap, and a note on each change."""
    repaired, notes = [], []
    for number, example in enumerate(examples, 1):
        words, fitted = words_of(example.text) if example.tags else [], []
        for tag in example.tags:
            inside = word_range(words, tag)
            where = f"Example {number}: {tag.label} at {tag.start}-{tag.end}"
            if not (inside and tag.label and 0 <= tag.start < tag.end):
                notes.append(f"{where} marks no word of the text, and was left out.")
                continue
            fitted.append(replace(tag, start=words[inside[0]][0], end=words[inside[-1]][1]))
            if fitted[-1] != tag:
                change = (
                    "runs past the end of the text, and was cut there"
                    if tag.end > len(example.text)
                    else "was moved to the edges of its words"
                )
                phrase = example.text[fitted[-1].start : fitted[-1].end]
                notes.append(f"{where} {change}: {phrase!r}.")
        kept = disjoint(fitted)
        labels = {(tag.start, tag.end): tag.label for tag in kept}
        for tag in sorted(set(fitted) - set(kept)):
            cause = (
                f"is a second label beside {labels[tag.start, tag.end]}"
                if (tag.start, tag.end) in labels
                else "overlaps a longer or earlier span"
            )
            notes.append(
                f"Example {number}: {tag.label} at {tag.start}-{tag.end} {cause}, and was left out."
            )
        repaired.append(Example(example.text, kept))
    return repaired, notes


def _longest_first(tag: Tag) -> tuple[int, int]:
    return tag.start - tag.end, tag.start
