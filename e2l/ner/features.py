"""What a word looks like, and where it stands among the text's separators and brackets."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from e2l.ner.alignment import Words, word_range
from e2l.ner.examples import Example

_OPENING, _CLOSING, _QUOTES = "([{（【«“「", ")]}）】»”」", '"'
_SHAPES = [
    (regex.compile(pattern), mark)
    for pattern, mark in ((r"\p{Lu}+", "X"), (r"[\p{Ll}\p{Lo}\p{M}]+", "x"), (r"\d+", "9"))
]


def describe(text: str, words: Words, by_rules: Example) -> Iterator[list[str]]:
    raw = [text[start:end] for start, end in words]
    lower, shapes = (
        ["<", "<", *map(str.lower, raw), ">", ">"],
        ["<", "<", *map(_shape, raw), ">", ">"],
    )
    ruled = ["O"] * len(words)
    for tag in by_rules.tags:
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


def _layout(text: str, words: Words, raw: list[str]) -> Iterator[list[str]]:
    """A segment lies between two marks that have a space beside them."""
    glued = [
        (text[start - 1 : start].strip() != "", text[end : end + 1].strip() != "")
        for start, end in words
    ]
    marks, segment_of, enclosed, depth = ["<"], [], [], 0
    for word, sides in zip(raw, glued, strict=True):
        if not word[0].isalnum() and not all(sides) and word not in "'’&.,!?":
            marks.append(word)
        depth = (
            max(depth + (word in _OPENING) - (word in _CLOSING), 0)
            if word != _QUOTES
            else int(not depth)
        )
        segment_of.append(len(marks) - 1)
        enclosed.append(depth > 0)
    marks.append(">")
    for place, segment in enumerate(segment_of):
        before, after = marks[segment : segment + 2]
        yield [
            f"glued {glued[place]}",
            f"enclosed {enclosed[place]}",
            f"mark before {before}",
            f"mark after {after}",
            f"marks {before} {after}",
            f"segment {min(segment, 4)} {before} {after}",
            f"place {min(place, 5)} {len(marks) > 2}",
        ]
