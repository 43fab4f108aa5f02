"""What a term's letters alone say about it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Ints, compact
from e2l.text.stop_words import stop_words
from e2l.text.words import is_unspaced

HASH_PRIME = 2_147_483_629
_DIGITS = re.compile(r"[\d.]+")
_LETTERS = regex.compile(r"\p{L}+")
_CODE = re.compile(r"a.*9")
_QUANTITY = re.compile(r"9a\+?")


@dataclass(frozen=True)
class Terms:
    """A row for each term of a project, or for those of one shard."""

    text: NDArray[np.object_]
    number: Ints
    """Its number in the project."""
    letters: Ints
    hash: Ints
    hash_shift: Ints
    """With `hash`, its part in a rolling hash of a name's letters, whatever its spaces."""
    kind: Ints
    """Numbers the terms with their digits blanked, so 64gb is like 32gb."""
    shape: Ints
    """The same with the letters blanked too."""
    is_stop: Bools
    is_unspaced: Bools
    is_number: Bools
    is_code: Bools
    is_quantity: Bools
    is_initial: Bools
    is_serial_number: Bools
    is_short: Bools

    @classmethod
    def of(cls, terms: Sequence[str], language: str) -> Terms:
        def each(test: Callable[[str], object], texts: Sequence[str] = terms) -> Bools:
            return np.fromiter(map(test, texts), bool, len(texts))

        length = np.fromiter(map(len, terms), np.int64, len(terms))
        letters = np.fromiter(map(len, map(str.encode, terms)), np.int64, len(terms))
        lengths, which = np.unique(letters, return_inverse=True)
        shifts = np.array([pow(256, n, HASH_PRIME) for n in lengths.tolist()], dtype=np.int64)
        kind, kinds = groups.number(list(map(kind_of, terms)))
        outline, outlines = groups.number(list(map(_outline, kinds)))
        outline = outline[kind]
        return cls(
            text=np.array(terms, dtype=object),
            number=compact(np.arange(len(terms))),
            letters=compact(letters),
            hash=np.fromiter(map(text_hash, terms), np.int64, len(terms)),
            hash_shift=shifts[which],
            kind=compact(kind),
            shape=compact(groups.number([text[:4] for text in outlines])[0])[outline],
            is_stop=each(stop_words(language).__contains__),
            is_unspaced=each(is_unspaced),
            is_number=each("9".__eq__, outlines)[outline],
            is_code=each(_CODE.match, outlines)[outline],
            is_quantity=each(_QUANTITY.fullmatch, outlines)[outline],
            is_initial=(letters == 1) & each("a".__eq__, outlines)[outline],
            is_serial_number=(length > 5) & each(str.isdigit),
            is_short=length <= 2,
        )

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, index: Ints) -> Terms:
        return groups.rows(self, index)

    def hash_of_both(self, left: Ints, right: Ints) -> Ints:
        return (self.hash[left] * self.hash_shift[right] + self.hash[right]) % HASH_PRIME


def text_hash(folded: str) -> int:
    return int.from_bytes(folded.encode()) % HASH_PRIME


def kind_of(term: str) -> str:
    return term if term.isalpha() else _DIGITS.sub("9", term)


def shape_of(term: str) -> str:
    return _outline(kind_of(term))[:4]


def _outline(kind: str) -> str:
    return "a" if kind.isalpha() else _LETTERS.sub("a", kind, concurrent=False)
