"""Links between groups that outlast a round: the matcher's scored pairs, and our first look."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints

# A few links across clusters may lie above the threshold, as when a matcher cuts its graph.
_THRESHOLD_QUANTILE = 0.995


def keys(one: Ints, other: Ints) -> Ints:
    """One key for a pair, whichever way round."""
    return groups.pair(np.minimum(one, other), np.maximum(one, other))


def moved(pair_keys: Ints, number: Ints) -> Ints:
    """The same pairs, with a new number for each end."""
    return keys(*(number[end] for end in groups.unpair(pair_keys)))


def components(pair_keys: Ints, count: int) -> Ints:
    """Numbers the sets that the pairs connect, in the order of their first members."""
    if not count:
        return np.arange(0)
    graph = sparse.coo_array(
        (np.ones(len(pair_keys), bool), groups.unpair(pair_keys)), (count, count)
    )
    return connected_components(graph, directed=False)[1].astype(np.int64)


def distinct_pairs(pair_keys: Ints) -> Ints:
    """Sorted, and without a group that is paired with itself."""
    found = groups.distinct(pair_keys)
    return found.compress(np.not_equal(*groups.unpair(found)))


@dataclass(frozen=True)
class Links:
    """A row for each linked pair of groups, in the order of `key`."""

    key: Ints
    strongest: Floats
    total: Floats

    @classmethod
    def of(cls, one: Ints, other: Ints, strongest: Floats, total: Floats) -> Links:
        between = np.flatnonzero(one != other)
        one, other = one[between], other[between]
        order = groups.order(np.minimum(one, other), np.maximum(one, other))
        key, order = keys(one, other)[order], between[order]
        starts = np.flatnonzero(np.diff(key, prepend=-1))
        return cls(
            key[starts],
            np.maximum.reduceat(strongest[order], starts),
            np.add.reduceat(total[order], starts),
        )

    @classmethod
    def scored(cls, one: Ints, other: Ints, score: Floats, cluster: Ints) -> Links:
        """From the matcher's scores of pairs of forms. Only their order counts: a link's strength
        is its rank, with the matcher's threshold at a half. `total` counts those above it."""
        best = cls.of(one, other, score, score)
        one, other = groups.unpair(best.key)
        score = best.strongest
        across = score[cluster[one] != cluster[other]]
        threshold = np.quantile(across, _THRESHOLD_QUANTILE) if len(across) else -np.inf
        _, which, counts = np.unique(score, return_inverse=True, return_counts=True)
        below = int((score <= threshold).sum())
        strength = np.interp(np.cumsum(counts), [0, below, len(score) + 1], [0.1, 0.5, 1])[which]
        return cls(best.key, strength.astype(np.float32), (score > threshold).astype(np.float32))

    def regrouped(self, group: Ints) -> Links:
        one, other = groups.unpair(self.key)
        return Links.of(group[one], group[other], self.strongest, self.total)

    def at(self, pair_keys: Ints) -> tuple[Floats, Floats]:
        """The strongest link and the total of each pair; 0 where there is none."""
        found = groups.find(self.key, pair_keys)
        return groups.take(self.strongest, found, 0), groups.take(self.total, found, 0)

    def best(self, count: int) -> Ints:
        """The keys of each group's strongest links."""
        ends = np.concatenate(groups.unpair(self.key))
        return np.tile(self.key, 2)[groups.top(ends, np.tile(self.strongest, 2), count)]
