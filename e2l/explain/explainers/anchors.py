"""Anchors: the fewest terms that keep a record in its entity, whichever others are removed.

Terms are added greedily until the rule's precision reaches 0.95. A term's weight is the precision
that it added. The reference package is no longer maintained, and explains one record at a time.
"""

import numpy as np

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import Classifier

PRECISION = 0.95
_MASKS, _COSTLY_MASKS = 4096, 256
# Each term of a rule halves the masks that bear on it. Below this many, it stops growing.
_FEWEST_MASKS = 24


def explain(classifier: Classifier, terms: Ints, entities: Ints) -> Floats:
    (count, width), budget = terms.shape, _COSTLY_MASKS if classifier.costly else _MASKS
    exhaustive = 2**width <= budget
    if exhaustive:
        masks = (np.arange(2**width)[:, None] >> np.arange(width)) & 1
    else:
        masks = np.random.default_rng(width).integers(2, size=(budget, width))
    kept = masks.astype(np.float32)
    probabilities = classifier.masked(terms, entities)(kept)
    # Where several terms decide equally often, the one that decides more firmly goes first.
    holds = (probabilities > 0.5) + probabilities * np.float32(1e-3)

    rows = np.arange(count)
    weights, covered = np.zeros((count, width)), np.ones(holds.shape, dtype=np.float32)
    precision = np.zeros(count)
    for _ in range(width):
        growing = (precision < PRECISION) & (exhaustive | (covered.sum(axis=1) >= _FEWEST_MASKS))
        if not growing.any():
            break
        with_term = np.where(
            weights > 0, 0, (holds * covered) @ kept / np.maximum(covered @ kept, 1)
        )
        best = with_term.argmax(axis=1)
        gain = np.maximum(with_term[rows, best] - precision, 0) * growing
        weights[rows, best] += gain
        precision += gain
        covered[gain > 0] *= kept.T[best[gain > 0]]
    return weights
