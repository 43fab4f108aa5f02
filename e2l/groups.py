"""Operations on flat arrays whose items belong to numbered groups."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Item = TypeVar("Item")


def bounds(group: Ints, count: int) -> Ints:
    """Where each of `count` groups starts in a sorted array, and where the last one ends."""
    return np.searchsorted(group, np.arange(count + 1))


def total(group: Ints, values: Floats | Ints | Bools, count: int) -> Floats:
    return np.bincount(group, values, count).astype(np.float64, copy=False)


def mean(group: Ints, values: Floats | Ints | Bools, count: int) -> Floats:
    return total(group, values, count) / np.maximum(np.bincount(group, minlength=count), 1)


def maximum(group: Ints, values: Floats | Ints, count: int, empty: float = 0.0) -> Floats:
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
    is_first = np.diff(sorted_group, prepend=-1) != 0
    return places - np.maximum.accumulate(np.where(is_first, places, 0))


def descending(group: Ints, values: Floats | Ints) -> Ints:
    """Indices by group, then from the largest value down. Equal values keep their order."""
    # A float's bits sort like the float once the negative ones are flipped, so that one
    # integer sort does the work of a much slower two-key sort.
    bits = (np.float32(0) - values.astype(np.float32)).view(np.int32).astype(np.int64)
    return np.argsort((group << 32) + (bits ^ ((bits >> 31) & 0x7FFFFFFF)), kind="stable")


def top(group: Ints, values: Floats | Ints, limit: int) -> Ints:
    """Indices of each group's `limit` largest values, by group and best first."""
    order = descending(group, values)
    return order[rank(group[order]) < limit]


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


def pair(first: Ints, second: Ints) -> Ints:
    """One sortable key for two numbers below 2**31."""
    return (first << 32) | second


def unpair(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFFFFFF


def split(items: list[Item], sorted_group: Ints, count: int) -> list[tuple[Item, ...]]:
    edges = bounds(sorted_group, count).tolist()
    return [tuple(items[start:stop]) for start, stop in pairwise(edges)]


def distinct(keys: Ints) -> Ints:
    ordered = np.sort(keys)
    return ordered[np.diff(ordered, prepend=ordered[:1] - 1) != 0]


def number(items: Sequence[Item]) -> tuple[Ints, list[Item]]:
    """Number the items by first appearance: each item's number, and the item of each number."""
    index = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return np.fromiter(map(index.__getitem__, items), np.int64, len(items)), list(index)


def softmax(group: Ints, scores: Floats) -> Floats:
    count = int(group.max(initial=-1)) + 1
    odds = np.exp(scores - maximum(group, scores, count, -np.inf)[group])
    chances: Floats = odds / total(group, odds, count)[group]
    return chances


def members(sorted_group: Ints, wanted: Ints) -> tuple[Ints, Ints]:
    """The items of each wanted group, as (index into `wanted`, index of the item)."""
    edges = bounds(sorted_group, int(wanted.max(initial=0)) + 1)
    return expand(edges[wanted], edges[wanted + 1])
