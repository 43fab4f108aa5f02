"""The tokeniser: texts in, flat arrays of terms with offsets into the raw text out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count

import numpy as np

from e2l import groups
from e2l.groups import Bools, Ints
from e2l.text.words import WORD, Gap, fold, gap_kind, may_abbreviate

# `64 gb` is read as `64gb` if the joined spelling is at least this common beside the spaced one.
_LEAST_JOINED_SHARE = 0.1


@dataclass(frozen=True)
class Tokens:
    """The words of many texts, in reading order. Offsets are code points."""

    record: Ints
    start: Ints
    end: Ints
    term: Ints
    spelling: Ints
    """Numbers the raw spellings; those of two joined words (`64 gb`) are odd."""
    gap: Ints

    def __len__(self) -> int:
        return len(self.term)

    def __getitem__(self, index: Ints | Bools) -> "Tokens":
        return Tokens(**{name: column[index] for name, column in vars(self).items()})


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the terms, and knows which neighbouring words spell one term."""

    terms: Sequence[str]
    join_pairs: Ints = field(default_factory=lambda: _array([]))
    join_terms: Ints = field(default_factory=lambda: _array([]))

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.terms, count()))

    def numbers(self, terms: Sequence[str]) -> Ints:
        """Terms that the vocabulary has not seen get numbers past its end."""
        unseen = count(len(self.terms))
        return _array(self.index[term] if term in self.index else next(unseen) for term in terms)

    def tokenise(self, texts: Sequence[str]) -> Tokens:
        tokens, terms = _split(texts)
        return _join(replace(tokens, term=self.numbers(terms)[tokens.term]), self)


def learn_tokens(texts: Sequence[str]) -> tuple[Tokens, Vocabulary]:
    tokens, terms = _split(texts)
    vocabulary = _learn_joins(tokens, terms)
    return _join(tokens, vocabulary), vocabulary


def _array(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, dtype=np.int64)


def _split(texts: Sequence[str]) -> tuple[Tokens, list[str]]:
    pieces = [WORD.split(text)[:-1] for text in texts]  # gap, word, gap, word, ...
    flat = list(chain.from_iterable(pieces))
    record = np.repeat(np.arange(len(texts)), _array(map(len, pieces)) // 2)
    gap, gaps = groups.number(flat[0::2])
    spelling, spellings = groups.number(flat[1::2])
    term_of_spelling, terms = groups.number([fold(word) for word in spellings])

    length = _array(map(len, spellings))[spelling]
    step = _array(map(len, gaps))[gap] + length
    end = np.cumsum(step)
    place = groups.rank(record)
    end -= (end - step)[np.arange(len(end)) - place]
    kind = _array(map(gap_kind, gaps))[gap]
    after_dot = _array(text == ". " for text in gaps)[gap]
    kind[np.roll(_array(map(may_abbreviate, spellings))[spelling], 1) & after_dot > 0] = Gap.SPACE
    kind[place == 0] = Gap.EDGE
    return Tokens(record, end - length, end, term_of_spelling[spelling], 2 * spelling, kind), terms


def _neighbours(tokens: Tokens) -> tuple[Ints, Ints]:
    """The first token of each two that no punctuation parts, and their pair of terms."""
    first = np.flatnonzero(tokens.gap[1:] <= Gap.SPACE)
    return first, groups.pair(tokens.term[first], tokens.term[first + 1])


def _learn_joins(tokens: Tokens, terms: list[str]) -> Vocabulary:
    index = dict(zip(terms, count()))
    frequency = np.bincount(tokens.term, minlength=len(terms))
    pairs, pair_counts = np.unique(_neighbours(tokens)[1], return_counts=True)
    left, right = groups.unpair(pairs)
    text = np.array(terms, dtype=object)
    joined = _array(index.get(both, -1) for both in text[left] + text[right])
    ends_in_digit = np.array([term[-1:].isdigit() for term in terms], dtype=bool)
    starts_with_digit = np.array([term[:1].isdigit() for term in terms], dtype=bool)
    keep = (
        (joined >= 0)
        & (frequency[joined] >= _LEAST_JOINED_SHARE * pair_counts)
        & ~(ends_in_digit[left] & starts_with_digit[right])  # `1 2` is not `12`
    )
    return Vocabulary(terms, pairs[keep], joined[keep])


def _join(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    first, pairs = _neighbours(tokens)
    rule = groups.find(vocabulary.join_pairs, pairs)
    first, rule = first[rule >= 0], rule[rule >= 0]
    free = np.diff(first, prepend=-2) > 1
    first, rule = first[free], rule[free]
    term, end, spelling = tokens.term.copy(), tokens.end.copy(), tokens.spelling.copy()
    term[first], end[first] = vocabulary.join_terms[rule], end[first + 1]
    both = groups.pair(spelling[first], spelling[first + 1])
    spelling[first] = 2 * np.unique(both, return_inverse=True)[1] + 1
    kept = np.ones(len(tokens), dtype=bool)
    kept[first + 1] = False
    return replace(tokens, term=term, end=end, spelling=spelling)[kept]
