"""Operations on flat arrays whose items belong to numbered groups.

NumPy's `take` and `compress` are two to five times faster than indexing, so hot code uses them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Features = dict[str, Floats]
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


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
    winners = np.flatnonzero(values == maximum(group, values, count, -np.inf).take(group))[::-1]
    index = np.full(count, -1)
    index[group.take(winners)] = winners
    return index


def rank(sorted_group: Ints) -> Ints:
    """Each item's place within its group, from 0."""
    places = np.arange(len(sorted_group))
    return places - np.maximum.accumulate(places * _is_new(sorted_group))


def order(first: Ints, second: NDArray[np.integer[Any]]) -> Ints:
    """Indices by `first`, then by `second`, which is not negative. Equals keep their order."""
    return _sorted(first, second)[0]


@dataclass(frozen=True)
class Distinct:
    """The distinct values, or pairs of values, of some items, in sorted order."""

    number: Ints
    """Which of them each item has."""
    example: Ints
    """The first item that has each."""
    count: Ints

    @classmethod
    def of(cls, first: Ints, second: Ints | None = None) -> Distinct:
        ordered, keys = _sorted(first, second)
        edges = np.flatnonzero(np.append(is_new := _is_new(keys), True))
        is_new[:1], number = False, np.empty_like(ordered)
        number[ordered] = np.cumsum(is_new, out=keys)
        return cls(number, ordered.take(edges[:-1]), edges[1:] - edges[:-1])

    def __len__(self) -> int:
        return len(self.example)


def descending(group: Ints, values: Floats | Ints) -> Ints:
    """Indices by group, then from the largest value down. Equal values keep their order."""
    # A float's bits sort like the float once the negative ones are flipped.
    bits = (np.float32(0) - values.astype(np.float32, copy=False)).view(np.int32)
    return order(group, (bits ^ (bits >> 31 | np.int32(-(2**31)))).view(np.uint32))


def top(group: Ints, values: Floats | Ints, limit: int) -> Ints:
    """Indices of each group's `limit` largest values, by group and best first."""
    ranked = descending(group, values)
    owner, kept = group.take(ranked), np.ones(len(ranked), dtype=bool)
    kept[limit:] = owner[limit:] != owner[: max(len(owner) - limit, 0)]
    return ranked.compress(kept)


def expand(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every number in the given ranges, as (index of its range, number)."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(lengths)).take(owner)


def find(sorted_keys: Ints, wanted: Ints) -> Ints:
    """The index of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(wanted.shape, -1)
    index = np.searchsorted(sorted_keys, wanted)
    return (index + 1) * (sorted_keys.take(index, mode="clip") == wanted) - 1


def find_rare(sorted_keys: Ints, wanted: Ints) -> Ints:
    """As `find`, for many keys that are mostly missing: a table of hashes rules those out."""
    if len(sorted_keys) > 4 * len(wanted):
        return find(sorted_keys, wanted)
    bits = len(sorted_keys).bit_length() + 3

    def slots(keys: Ints) -> Ints:
        return (keys.astype(np.uint64) * _GOLDEN >> np.uint64(64 - bits)).view(np.int64)

    is_taken, found = np.zeros(1 << bits, dtype=bool), np.full(len(wanted), -1)
    is_taken[slots(sorted_keys)] = True
    likely = np.flatnonzero(is_taken.take(slots(wanted)))
    found[likely] = find(sorted_keys, wanted.take(likely))
    return found


def find_pairs(sorted_keys: Ints, first: Ints, second: Ints) -> Ints:
    """As `find`, for keys too many for the processor's cache: it looks them up in order."""
    ordered, found = order(first, second), np.empty(len(first), dtype=np.int64)
    found[ordered] = find(sorted_keys, pair(first, second).take(ordered))
    return found


def take(values: NDArray[Any], index: Ints, missing: float) -> NDArray[Any]:
    """`values[index]`, with `missing` for -1, at a cost that follows the index alone."""
    return np.where(index >= 0, values.take(index) if len(values) else missing, missing)


def pair(first: Ints, second: Ints) -> Ints:
    """One sortable key for a number below 2**31 and one below 2**32."""
    return (first.astype(np.int64, copy=False) << 32) | second


def unpair(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def split[Item](items: list[Item], sorted_group: Ints, count: int) -> list[tuple[Item, ...]]:
    edges = bounds(sorted_group, count).tolist()
    return list(map(tuple(items).__getitem__, map(slice, edges, edges[1:])))


def distinct(keys: Ints) -> Ints:
    ordered = np.sort(keys)
    return ordered.compress(_is_new(ordered))


def number[Item](items: Iterable[Item]) -> tuple[Ints, list[Item]]:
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


def concatenate[Item](tables: Sequence[Item]) -> Item:
    """Join dataclasses whose fields are all arrays."""
    columns = zip(*(vars(each).values() for each in tables), strict=True)
    return type(tables[0])(*map(np.concatenate, columns))


def rows[Item](table: Item, index: Ints | Bools) -> Item:
    """Some rows of a dataclass whose fields are all arrays."""
    at = np.flatnonzero(index) if index.dtype == bool else index.astype(np.intp, copy=False)
    return type(table)(*(column.take(at, axis=0) for column in vars(table).values()))


def _sorted(first: Ints, second: NDArray[np.integer[Any]] | None) -> tuple[Ints, Ints]:
    """The items' order, and in that order a key that is equal for equal items."""
    if not len(first):
        return np.arange(0), np.arange(0)
    keys = np.subtract(first, first.min(), dtype=np.int64)
    if second is not None:
        keys *= int(second.max()) + 1
        keys += second
    index_bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + index_bits > 64:
        ordered = np.argsort(keys, kind="stable")
        return ordered, keys.take(ordered)
    # NumPy sorts plain numbers several times faster than it finds their order.
    keys <<= index_bits
    keys |= (ordered := np.arange(len(keys)))
    keys.view(np.uint64).sort()
    np.bitwise_and(keys, (1 << index_bits) - 1, out=ordered)
    keys >>= index_bits
    return ordered, keys


def _is_new(ordered: Ints) -> Bools:
    is_new = np.ones(len(ordered), dtype=bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return is_new
