"""Wrong splits: clusters that seem to be one entity."""

import numpy as np
from scipy.special import expit

from e2l import groups
from e2l.checks.contrast import contrast
from e2l.checks.rivals import Index
from e2l.checks.weights import Features, log_odds
from e2l.groups import Ints

_NEIGHBOURS = 3


def same_entities(index: Index) -> tuple[Ints, Ints]:
    first, second, features = neighbours(index)
    same = expit(log_odds("splits", features)) > 0.5
    return first[same], second[same]


def neighbours(index: Index) -> tuple[Ints, Ints, Features]:
    """Each pair of similar entities once."""
    everyone = np.arange(len(index.sizes))
    found = index.nearest(index.cell_entity, index.cell_term, index.support, everyone, _NEIGHBOURS)
    first, second = groups.unpair(groups.distinct(groups.pair(*np.sort(found, axis=0))))
    pair, cell = groups.members(index.cell_entity, np.concatenate([first, second]))
    side, pair = np.divmod(pair, max(len(first), 1))
    keys, place = np.unique(groups.pair(pair, index.cell_term[cell]), return_inverse=True)
    counts = np.zeros((2, len(keys)))
    counts[side, place] = index.cell_count[cell]
    sizes = index.sizes[np.array([first, second])].astype(float)
    features = contrast(index, *groups.unpair(keys), counts, sizes)

    # Two halves of one entity are closer to each other than either is to anything else.
    cosine = np.tile(features["rare_cosine"], 2)
    ends = np.concatenate([first, second])
    order = groups.descending(ends, cosine)
    leaders = np.zeros((2, len(everyone)))
    for place_, leader in enumerate(leaders):
        at = order[groups.rank(ends[order]) == place_]
        leader[ends[at]] = cosine[at]
    other = np.where(cosine == leaders[0, ends], leaders[1, ends], leaders[0, ends])
    features["lead"] = (cosine - other).reshape(2, -1).min(axis=0)
    return first, second, features
