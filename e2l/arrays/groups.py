"""Operations on flat arrays whose items belong to numbered groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from operator import length_hint
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Features = dict[str, Floats]
Item = TypeVar("Item")


def compact(numbers: Ints) -> Ints:
    """For an array that is kept between steps, when all shards' are in memory at once."""
    return numbers.astype(np.int32)


def bounds(group: Ints, count: int) -> Ints:
    """Where each of `count` groups starts in a sorted array, and where the last one ends."""
    return np.searchsorted(group, np.arange(count + 1))


def total(group: Ints, values: Floats | Ints | Bools, count: int) -> Floats:
    return np.bincount(group, values, count).astype(np.float64, copy=False)


def mean(group: Ints, values: Floats | Ints | Bools, count: int) -> Floats:
    return total(group, values, count) / np.maximum(np.bincount(group, minlength=count), 1)


def maximum(group: Ints, values: Floats | Ints | Bools, count: int, empty: float = 0.0) -> Floats:
    largest = np.full(count, empty, dtype=np.float64)
    np.maximum.at(largest, group, values.astype(np.float64, copy=False))
    return largest


def best(group: Ints, values: Floats | Ints, count: int) -> Ints:
    """The index of each group's largest value: the first of equals, -1 for an empty group."""
    winners = np.flatnonzero(values == maximum(group, values, count, -np.inf)[group])[::-1]
    index = np.full(count, -1)
    index[group[winners]] = winners
    return index


def rank(sorted_group: Ints) -> Ints:
    """Each item's place within its group, from 0."""
    places = np.arange(len(sorted_group))
    starts = np.flatnonzero(_is_new(sorted_group))
    return places - np.repeat(starts, np.diff(starts, append=len(places)))


def order(first: Ints, second: Ints) -> Ints:
    """Indices by `first`, then by `second`, which is not negative. Equals keep their order."""
    if not len(first):
        return np.arange(0)
    keys = np.subtract(first, first.min(), dtype=np.int64) * (int(second.max()) + 1) + second
    index_bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + index_bits > 64:
        return np.argsort(keys, kind="stable")
    # NumPy sorts plain numbers several times faster than it finds their order.
    packed = ((keys << index_bits) | np.arange(len(keys))).view(np.uint64)
    packed.sort()
    return packed.view(np.int64) & ((1 << index_bits) - 1)


@dataclass(frozen=True)
class Distinct:
    """The distinct values, or pairs of values, of some items, in sorted order."""

    number: Ints
    """Which of them each item has."""
    example: Ints
    """The first item that has each."""
    count: Ints

    @classmethod
    def of(cls, first: Ints, second: Ints | None = None) -> "Distinct":
        second = np.zeros_like(first) if second is None else second
        ordered = order(first, second)
        is_new = _is_new(pair(first, second)[ordered])
        starts, number = np.flatnonzero(is_new), np.empty_like(ordered)
        number[ordered] = np.cumsum(is_new) - 1
        return cls(number, ordered[starts], np.diff(starts, append=len(ordered)))

    def __len__(self) -> int:
        return len(self.example)


def descending(group: Ints, values: Floats | Ints) -> Ints:
    """Indices by group, then from the largest value down. Equal values keep their order."""
    # A float's bits sort like the float once the negative ones are flipped.
    bits = (np.float32(0) - values.astype(np.float32)).view(np.int32)
    return order(group, (bits ^ ((bits >> 31) & 0x7FFFFFFF)).astype(np.int64) + 2**31)


def top(group: Ints, values: Floats | Ints, limit: int) -> Ints:
    """Indices of each group's `limit` largest values, by group and best first."""
    ranked = descending(group, values)
    return ranked[rank(group[ranked]) < limit]


def expand(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every number in the given ranges, as (index of its range, number)."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(lengths))[owner]


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """The index of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(wanted.shape, -1)
    index = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[index] == wanted, index, -1)


def find_pairs(sorted_keys: Ints, first: Ints, second: Ints) -> Ints:
    """As `find`, for keys too many for the processor's cache: it looks them up in order."""
    ordered, found = order(first, second), np.empty(len(first), dtype=np.int64)
    found[ordered] = find(sorted_keys, pair(first, second)[ordered])
    return found


def take(values: NDArray[Any], index: Ints, missing: float) -> NDArray[Any]:
    """`values[index]`, with `missing` for -1, at a cost that follows the index alone."""
    return np.where(index >= 0, values[index] if len(values) else missing, missing)


def pair(first: Ints, second: Ints) -> Ints:
    """One sortable key for a number below 2**31 and one below 2**32."""
    return (first.astype(np.int64, copy=False) << 32) | second


def unpair(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def split(items: list[Item], sorted_group: Ints, count: int) -> list[tuple[Item, ...]]:
    edges = bounds(sorted_group, count).tolist()
    return list(map(tuple(items).__getitem__, map(slice, edges, edges[1:])))


def distinct(keys: Ints) -> Ints:
    ordered = np.sort(keys)
    return ordered[_is_new(ordered)]


def number(items: Iterable[Item]) -> tuple[Ints, list[Item]]:
    """Number the items by first appearance: each item's number, and the item of each number."""
    index: dict[Item, int] = defaultdict(count().__next__)
    return np.fromiter(map(index.__getitem__, items), np.int64, length_hint(items, -1)), list(index)


def softmax(group: Ints, scores: Floats) -> Floats:
    count = int(group.max(initial=-1)) + 1
    odds = np.exp(scores - maximum(group, scores, count, -np.inf)[group])
    chances: Floats = odds / total(group, odds, count)[group]
    return chances


def members(sorted_group: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The items of each wanted group, as (index into `wanted`, index of the item)."""
    sizes = np.bincount(sorted_group, minlength=int(wanted.max(initial=0)) + 1)
    stops = np.cumsum(sizes)[wanted]
    return expand(stops - sizes[wanted], stops)


def concatenate(tables: Sequence[Item]) -> Item:
    """Join dataclasses whose fields are all arrays."""
    columns = zip(*(vars(each).values() for each in tables), strict=True)
    return type(tables[0])(*map(np.concatenate, columns))


def _is_new(ordered: Ints) -> Bools:
    is_new = np.ones(len(ordered), dtype=bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return is_new
