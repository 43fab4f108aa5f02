"""Near spellings, found for millions of pairs of terms with a few bit operations each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from e2l.arrays.groups import Bools, Floats, Ints

Bits = NDArray[np.uint64]
_LONGEST = 16
_END = 8  # the letters of each end that fit into 64 bits
_STEM = 5
# Mark II is not Mark III misspelt.
_NUMERALS = np.array(["ii", "iii", "iv", "vi", "vii", "viii", "ix", "xi", "xii"], "S8").view("<u8")


@dataclass(frozen=True)
class Spellings:
    """A row for each term."""

    length: Ints
    head: Bits
    """Its first letters, a byte each."""
    tail: Bits
    """Its last letters, backwards."""
    letter_pairs: Bits
    """A bit for each pair of neighbouring letters. Like terms share many."""
    pattern: Ints
    """Equal for terms that differ only in their digits."""
    has_digit: Bools
    has_letter: Bools

    @classmethod
    def of(cls, texts: NDArray[np.object_], pattern: Ints) -> Spellings:
        points = texts.astype(f"U{_LONGEST}").view(np.uint32).reshape(len(texts), _LONGEST)
        filled = points > 0
        length = filled.sum(axis=1)
        letters = np.where(points < 128, points, 128 + points % 127).astype(np.uint8)
        back = length[:, None] - 1 - np.arange(_END)
        tail = np.take_along_axis(letters, back.clip(0), axis=1) * (back >= 0)
        is_digit = (letters >= ord("0")) & (letters <= ord("9"))
        head = np.ascontiguousarray(letters[:, :_END]).view("<u8")[:, 0]
        is_numeral = np.isin(head, _NUMERALS)
        padded = np.pad(letters, ((0, 0), (1, 1))).astype(np.uint32)
        pairs = padded[:, :-1] << 8 | padded[:, 1:]
        bits = (pairs > 0).astype(np.uint64) << (pairs * np.uint32(0x9E3779B1) >> 26)
        return cls(
            length.astype(np.int8),
            head,
            np.ascontiguousarray(tail).view("<u8")[:, 0],
            np.bitwise_or.reduce(bits, axis=1),
            np.where(is_numeral, -1, pattern),
            (is_digit.sum(axis=1) > 0) | is_numeral,
            (filled & ~is_digit & (letters != ord("."))).sum(axis=1) * ~is_numeral > 0,
        )

    @property
    def stem(self) -> Ints:
        """Equal for terms that start alike."""
        return (self.head & np.uint64(256**_STEM - 1)).astype(np.int64)

    def relate(self, one: Ints, other: Ints) -> tuple[Floats, Bools, Bools]:
        """The share of letters in common, whether one slip explains the rest, and whether one
        term just continues the other."""
        lengths = self.length.take(one), self.length.take(other)
        shorter, longer = np.minimum(*lengths), np.maximum(*lengths)
        start = _same_bytes(self.head.take(one), self.head.take(other))
        end = _same_bytes(self.tail.take(one), self.tail.take(other))
        common = np.minimum(start + end, shorter)
        slip = (longer - common <= 1 + (longer > 5)) & (common > 1)
        continues = (np.maximum(start, end) >= np.minimum(shorter, _END)) & (common == shorter)
        return common / np.maximum(longer, 1).astype(np.float32), slip, continues & (shorter > 2)


def _same_bytes(one: Bits, other: Bits) -> Ints:
    differing = one ^ other
    return (np.bitwise_count(~differing & (differing - np.uint64(1))) >> 3).view(np.int8)
