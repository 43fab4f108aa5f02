"""Wrong splits: clusters that seem to be one entity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Features, Floats, Ints
from e2l.checks.contrast import contrast
from e2l.checks.weights import log_odds, weights
from e2l.corpus.index import Index

_NEIGHBOURS = 3
_BATCH = 50_000


@dataclass(frozen=True)
class Pairs:
    """Similar entities, the lower number first."""

    first: Ints
    second: Ints
    cosine: Floats
    log_odds: Floats
    """All but the part that needs the other shards' pairs."""

    @classmethod
    def of(cls, index: Index, entities: Ints) -> "Pairs":
        first, second, features = neighbours(index, entities)
        odds = log_odds("splits", features | {"lead": np.zeros(len(first))})
        return cls(first, second, features["rare_cosine"], odds)


@dataclass(frozen=True)
class Twins:
    """The pairs of entities that seem to be one, each listed both ways round."""

    entity: Ints
    """Sorted, and repeated for each of its twins."""
    twin: Ints
    twin_group: Ints
    """Entities with the same number seem to be one. It ends in a number that no entity has."""

    @classmethod
    def of(cls, shards: Sequence[Pairs], entity_count: int) -> "Twins":
        pairs = groups.concatenate(shards)
        once = Distinct.of(pairs.first, pairs.second).example
        first, second = pairs.first[once], pairs.second[once]
        ahead = lead(first, second, pairs.cosine[once], entity_count)
        same = pairs.log_odds[once] + weights("splits")["lead"] * ahead > 0
        first, second = first[same], second[same]
        links = sparse.coo_array((np.ones(len(first)), (first, second)), (entity_count + 1,) * 2)
        twin_group = connected_components(links, directed=False)[1]
        both_ways = np.sort([groups.pair(first, second), groups.pair(second, first)], axis=None)
        return cls(*groups.unpair(both_ways), twin_group)


def neighbours(index: Index, entities: Ints) -> tuple[Ints, Ints, Features]:
    """Once, each pair of one of the `entities` and one that is similar."""
    row, cell = index.telling_cells(entities)
    row, other = index.nearest(row, *index.cells(cell)[1:], entities, _NEIGHBOURS)
    ends = np.sort([entities[row], other], axis=0)
    first, second = groups.unpair(groups.distinct(groups.pair(*ends)))
    work = np.cumsum(index.telling_count(first) + index.telling_count(second))
    batches = np.split(np.arange(len(first)), np.flatnonzero(np.diff(work // _BATCH)) + 1)
    found = [_compare(index, first[batch], second[batch]) for batch in batches]
    return first, second, {name: np.concatenate([f[name] for f in found]) for name in found[0]}


def _compare(index: Index, first: Ints, second: Ints) -> Features:
    pair, cell = index.telling_cells(np.concatenate([first, second]))
    side, pair = np.divmod(pair, max(len(first), 1))
    term = groups.unpair(index.cell_key[cell])[1]
    shared = Distinct.of(pair, term)
    counts = np.zeros((2, len(shared)))
    counts[side, shared.number] = index.cell_count[cell]
    sizes = index.sizes[np.array([first, second])].astype(float)
    return contrast(index.background, pair[shared.example], term[shared.example], counts, sizes)


def lead(first: Ints, second: Ints, cosine: Floats, entity_count: int) -> Floats:
    """Two halves of one entity are closer to each other than either is to anything else."""
    cosine, ends = np.tile(cosine, 2), np.concatenate([first, second])
    order = groups.descending(ends, cosine)
    leaders = np.zeros((2, entity_count))
    for place, leader in enumerate(leaders):
        at = order[groups.rank(ends[order]) == place]
        leader[ends[at]] = cosine[at]
    other = np.where(cosine == leaders[0, ends], leaders[1, ends], leaders[0, ends])
    return (cosine - other).reshape(2, -1).min(axis=0)
