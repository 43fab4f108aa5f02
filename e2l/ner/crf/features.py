"""What a word looks like, and where it stands among the text's separators and brackets."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

import numpy as np
import regex
from scipy import sparse

from e2l.ner.alignment import Words, word_range
from e2l.ner.language import stop_word_kind
from e2l.ner.rules import Rules
from e2l.ner.starts import Start

_OPENING, _CLOSING, _QUOTES = "([{（【«“「", ")]}）】»”」", '"'
_LONGEST_WORD, _FARTHEST = 30, 8
_SHAPES = [
    (regex.compile(pattern), mark)
    for pattern, mark in ((r"\p{Lu}+", "X"), (r"[\p{Ll}\p{Lo}\p{M}]+", "x"), (r"\d+", "9"))
]


def describe(text: str, words: Words, start: Start, rules: Rules) -> Iterator[list[str]]:
    """The names of each word's features."""
    raw = [text[first:end] for first, end in words]
    kinds = [rules.word_kind(word) or _kind(word) for word in raw]
    parts = zip(
        raw, looks(text, words, start), _company(kinds, _segments(text, words)), strict=True
    )
    for word, own, company in parts:
        framed = f"<{word[:_LONGEST_WORD].lower()}>"
        letters = dict.fromkeys(framed[place : place + 3] for place in range(len(framed) - 2))
        yield [
            *own,
            *company,
            *(f"letters {each}" for each in letters),
            f"length {min(len(word), 10) // 2}",
            f"suffix {word[-1].lower()}",
        ]


def looks(text: str, words: Words, start: Start) -> Iterator[list[str]]:
    """The features that taggers of format 1 know too, and that must therefore keep their names."""
    raw = [text[first:end] for first, end in words]
    lower, shapes = (
        ["<", "<", *map(str.lower, raw), ">", ">"],
        ["<", "<", *map(_shape, raw), ">", ">"],
    )
    ruled = ["O"] * len(words)
    for tag in start or ():
        for place in (inside := word_range(words, tag)):
            ruled[place] = f"{tag.label} {place == inside[0]} {place == inside[-1]}"
    for place, layout in enumerate(_layout(text, words, raw)):
        word, near, forms = lower[place + 2], lower[place : place + 5], shapes[place : place + 5]
        yield [
            "bias",
            *(f"word{offset} {each}" for offset, each in enumerate(near)),
            *(f"shape{offset} {each}" for offset, each in enumerate(forms[1:4])),
            f"shapes {forms[1:4]}",
            f"after {near[1]} {word}",
            f"before {word} {near[3]}",
            f"prefix {word[:3]}",
            *(f"suffix {word[-length:]}" for length in (2, 3)),
            f"rules {ruled[place]}",
            *layout,
        ]


@lru_cache(2**16)
def _shape(word: str) -> str:
    for pattern, mark in _SHAPES:
        word = pattern.sub(mark, word)
    return word[:5]


@lru_cache(2**16)
def _kind(word: str) -> str:
    if word[0].isalpha():
        return stop_word_kind(word) or "word"
    return "number" if word[0].isdigit() else word


def _company(kinds: list[str], segments: list[int]) -> Iterator[list[str]]:
    """The kinds of the words nearby, and the size of the word's segment and of those beside it."""
    framed, sizes = ["<", *kinds, ">"], Counter(segments)
    small = Counter(each for each, kind in zip(segments, kinds, strict=True) if kind == "english")
    for place, (kind, segment) in enumerate(zip(kinds, segments, strict=True)):
        near = range(max(place - _FARTHEST, 0), min(place + _FARTHEST + 1, len(kinds)))
        mates = [other for other in near if segments[other] == segment]
        first = last = place
        while first > near.start and kinds[first - 1] == kind:
            first -= 1
        while last + 1 < near.stop and kinds[last + 1] == kind:
            last += 1
        before, _, after = framed[place : place + 3]
        yield [
            f"kind {kind}",
            f"kind before {before}",
            f"kind after {after}",
            f"kinds before {before} {kind}",
            f"kinds after {kind} {after}",
            f"kinds {before} {kind} {after}",
            f"run {kind} {min(place - first, 3)} {min(last - place, 3)}",
            f"between {framed[first]} {kind} {min(last - first, 3)} {framed[last + 2]}",
            *dict.fromkeys(
                f"mate {other < place} {kinds[other]}" for other in mates if other != place
            ),
            f"small words {min(small[segment], 3)}",
            f"small words {min(small[segment], 2)} {min(segment, 2)} {min(segments[-1], 2)}",
            *(f"size{step} {min(sizes[segment + step], 6)}" for step in (-1, 1)),
            *(f"small words{step} {min(small[segment + step], 2)}" for step in (-1, 1)),
        ]


def _segments(text: str, words: Words) -> list[int]:
    """Each word's segment. A new one starts at each mark that has a space beside it."""
    return list(
        accumulate(
            int(
                not text[start].isalnum()
                and not all(_glued(text, start, end))
                and text[start:end] not in "'’&.,!?"
            )
            for start, end in words
        )
    )


def _glued(text: str, start: int, end: int) -> tuple[bool, bool]:
    return text[start - 1 : start].strip() != "", text[end : end + 1].strip() != ""


def _layout(text: str, words: Words, raw: list[str]) -> Iterator[list[str]]:
    segments, marks = _segments(text, words), ["<"]
    for word, segment in zip(raw, segments, strict=True):
        if segment == len(marks):
            marks.append(word)
    marks.append(">")
    depth = 0
    for place, (word, segment) in enumerate(zip(raw, segments, strict=True)):
        if word == _QUOTES:
            depth = int(not depth)
        else:
            depth = max(depth + (word in _OPENING) - (word in _CLOSING), 0)
        before, after = marks[segment : segment + 2]
        yield [
            f"glued {_glued(text, *words[place])}",
            f"enclosed {depth > 0}",
            f"mark before {before}",
            f"mark after {after}",
            f"marks {before} {after}",
            f"segment {min(segment, 4)} {before} {after}",
            f"place {min(place, 5)} {len(marks) > 2}",
        ]


def matrix(
    described: Iterable[list[str]], index: dict[str, int], grow: bool = False
) -> sparse.csr_array:
    """[word, feature]. With `grow`, a new feature is added to `index`; without, it is left out."""
    columns, edges = array("i"), array("i", [0])
    for word in described:
        if grow:
            columns.extend([index.setdefault(name, len(index)) for name in word])
        else:
            columns.extend([index[name] for name in word if name in index])
        edges.append(len(columns))
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), np.asarray(columns), np.asarray(edges)),
        (len(edges) - 1, len(index)),
    )
