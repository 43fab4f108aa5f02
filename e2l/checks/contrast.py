"""Are two groups of records one entity? The evidence for wrong merges and wrong splits alike."""

from functools import partial

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Features, Floats, Ints
from e2l.corpus.index import Background


def contrast(
    background: Background, pair: Ints, term: Ints, counts: Floats, sizes: Floats
) -> Features:
    """Compare pairs of groups. `counts` (2 x terms) and `sizes` (2 x pairs) have a row a side.

    The terms are in the order of their `pair`.
    """
    pairs = sizes.shape[1]
    size = sizes[:, pair]
    support = counts / size
    # The chance that two different records of a side both have the term. Unlike the squared
    # support it does not make a small side look tight.
    within = (counts * (counts - 1) + support / 2) / (size * (size - 1) + 1)
    between = support[0] * support[1]
    lacking = 1 - support[::-1]
    precision = counts.sum(axis=0) / background.records_with_term[term]
    rarity = background.rarity[term]

    edges = groups.bounds(pair, pairs)
    filled = np.flatnonzero(np.diff(edges))

    def per_pair(combine: np.ufunc, values: Floats) -> Floats:
        found = np.zeros(pairs)
        found[filled] = combine.reduceat(values, edges[filled])
        return found

    total, largest = partial(per_pair, np.add), partial(per_pair, np.maximum)

    features = {
        "bias": np.ones(pairs),
        "smallness": 1 / sizes.min(axis=0),
        "larger_smallness": 1 / sizes.max(axis=0),
        "balance": sizes.min(axis=0) / sizes.max(axis=0),
    }
    for name, weight in ("rare", rarity**2), ("own", precision**2):
        shared = total(weight * between) + 0.02
        tight = np.sort([total(weight * side) + 0.02 for side in within], axis=0)
        features[f"{name}_cosine"] = np.minimum(shared / np.sqrt(tight[0] * tight[1]), 1.2)
        features[f"{name}_log_cosine"] = np.log(features[f"{name}_cosine"])
        features[f"{name}_containment"] = np.minimum(shared / tight[0], 1.2)
        features[f"{name}_log_shared"] = np.log(shared)
    # Two sides that each agree within themselves differ for a reason, not by noise.
    alike = np.array([total(rarity**2 * side) for side in within])
    cohesion = alike / np.array([total(rarity**2 * side) + 0.02 for side in support])
    features["looser_cohesion"], features["tighter_cohesion"] = np.sort(cohesion, axis=0)
    features["cohesive_gap"] = cohesion.min(axis=0) * (1 - features["rare_cosine"])
    exclusive = np.sort(
        [total(rarity**2 * side) for side in within * np.square(np.square(lacking**2))], axis=0
    )
    features["weaker_exclusive"], features["stronger_exclusive"] = np.log(exclusive + 0.05)
    # The single most telling term: of each side against the other, and of both against the rest.
    absent = lacking**2 * lacking
    for name, weight in ("rare", rarity), ("own", precision):
        marks = np.sort([largest(side * weight) for side in within * absent], axis=0)
        features[f"{name}_weaker_mark"], features[f"{name}_stronger_mark"] = marks
        features[f"{name}_shared_mark"] = largest(weight * between)
    # A clean divide can be chance among a few records, but not among many.
    for name in "rare_weaker_mark", "own_weaker_mark", "own_stronger_mark", "own_shared_mark":
        features[f"sure_{name}"] = features[name] ** 2 * np.log(sizes.min(axis=0))
    features["sure_gap"] = features["cohesive_gap"] * np.log(sizes.min(axis=0))
    scaled = "bias", "rare_cosine", "rare_weaker_mark", "own_shared_mark", "weaker_exclusive"
    return features | background.by_agreement(features, *scaled)
