"""The tokeniser: texts in, flat arrays of terms with offsets into the raw text out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, repeat
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Ints
from e2l.text import numbering
from e2l.text.terms import HASH_PRIME
from e2l.text.words import WORD, Gap, fold, gap_kind, may_abbreviate, plain_letters


@dataclass(frozen=True)
class Tokens:
    """The words of many texts, sorted by record and then by `start`. Offsets are code points."""

    record: Ints
    start: Ints
    end: Ints
    term: Ints
    spelling: Ints
    """A digest of the raw spelling; that of two joined words (`64 gb`) is odd."""
    gap: NDArray[np.int8]
    """The `Gap` before it, which is EDGE for a record's first word and for no other."""

    def __len__(self) -> int:
        return len(self.term)

    def __getitem__(self, index: Ints | Bools) -> Tokens:
        return groups.rows(self, index)

    def neighbours(self) -> Ints:
        """The first token of each two that no punctuation parts."""
        return np.flatnonzero(self.gap[1:] <= Gap.SPACE)


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the terms, and knows which neighbouring words spell one term."""

    terms: Sequence[str]
    join_pairs: Ints = field(default_factory=lambda: _array([]))
    join_terms: Ints = field(default_factory=lambda: _array([]))

    @cached_property
    def index(self) -> dict[str, int]:
        # Models of version 0.1 hold terms with letters such as ł, which are now folded.
        return dict(zip(map(plain_letters, self.terms), count()))

    def numbers(self, terms: Sequence[str]) -> Ints:
        """Terms that the vocabulary has not seen get numbers past its end."""
        numbers = _array(map(self.index.get, terms, repeat(-1)))
        unseen = np.flatnonzero(numbers < 0)
        numbers[unseen] = len(self.terms) + np.arange(len(unseen))
        return numbers

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        tokens, terms = split(texts)
        return self.join(replace(tokens, term=self.numbers(terms)[tokens.term]))

    def join(self, tokens: Tokens) -> Tokens:
        first = tokens.neighbours()
        rule = groups.find_rare(
            self.join_pairs, groups.pair(tokens.term[first], tokens.term[first + 1])
        )
        first, rule = first[rule >= 0], rule[rule >= 0]
        free = np.diff(first, prepend=-2) > 1
        first, rule = first[free], rule[free]
        term, end, spelling = tokens.term.copy(), tokens.end.copy(), tokens.spelling.copy()
        term[first], end[first] = self.join_terms[rule], end[first + 1]
        spelling[first] = groups.pair(spelling[first], spelling[first + 1]) % HASH_PRIME | 1
        kept = np.ones(len(tokens), dtype=bool)
        kept[first + 1] = False
        return replace(tokens, term=term, end=end, spelling=spelling)[kept]


def split(texts: Sequence[str]) -> tuple[Tokens, list[str]]:
    """The single words, and their terms in the order in which they first appear."""
    # No word has a space, so the slow pattern need read each stretch between spaces only once.
    whole = " ".join(texts)
    numbered = numbering.for_length(len(whole))
    stretch, stretches = numbered([whole])
    pieces = WORD.split(" ".join(stretches), concurrent=False)  # gap, word, gap, word, ..., gap
    edges = np.cumsum(_lengths(pieces))
    word_start, word_end = edges[:-1:2], edges[1::2]
    lengths = _lengths(stretches)
    stretch_start = _starts(lengths)
    place, word = groups.members(np.searchsorted(stretch_start, word_start, "right") - 1, stretch)
    shift = (_starts(lengths[stretch]) - stretch_start[stretch])[place]
    start, end = word_start[word] + shift, word_end[word] + shift
    text_start = _starts(_lengths(texts))
    record = np.searchsorted(text_start, start, "right") - 1

    number, spellings = numbered(pieces[1::2])
    spelling = number[word]
    term, terms = numbered(list(map(fold, spellings)))

    gap, before = np.full(len(word), Gap.SPACE, dtype=np.int8), np.roll(end, 1)
    opens = np.diff(record, prepend=-1) != 0
    gap[opens] = Gap.EDGE
    other = np.flatnonzero(~opens & ((start - before != 1) | (place == np.roll(place, 1))))
    places = map(slice, before[other].tolist(), start[other].tolist())
    number, gaps = groups.number(list(map(whole.__getitem__, places)))
    gap[other] = _array(map(gap_kind, gaps))[number]
    after_dot = other[_array(text == ". " for text in gaps)[number] > 0]
    gap[[at for at in after_dot.tolist() if may_abbreviate(spellings[spelling[at - 1]])]] = (
        Gap.SPACE
    )

    offset = text_start[record]
    columns = record, start - offset, end - offset, term[spelling], digests(spellings)[spelling]
    return Tokens(*map(groups.compact, columns), gap=gap), terms  # type: ignore[misc, arg-type]


def digests(spellings: Iterable[str]) -> Ints:
    return _array(map(crc32, map(str.encode, spellings))) >> 2 << 1


def _array(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, dtype=np.int64)


def _lengths(texts: Sequence[str]) -> Ints:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def _starts(lengths: Ints) -> Ints:
    """Where texts of these lengths start once they are joined by spaces."""
    return np.cumsum(lengths + 1) - lengths - 1
