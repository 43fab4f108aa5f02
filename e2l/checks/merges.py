"""Wrong merges: clusters that fall into two parts with little in common.

The classifier learns a merged cluster as one class, so the evidence has to come from inside it.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Features, Floats, Ints
from e2l.checks.contrast import contrast
from e2l.checks.weights import log_odds
from e2l.corpus import NO_ENTITY, Corpus
from e2l.corpus.index import Background

SMALLEST_PART = 2
# A smaller part is a handful of strays, not a second entity.
_LEAST_SHARE = 0.05
_SEEDS = 4
FLAG_ABOVE = 0.35
_MOST_ROUNDS = 6


def scores(corpus: Corpus, background: Background) -> Floats:
    """Each entity's chance of being merged; NaN if it is too small to tell."""
    return _best_cuts(corpus, background, np.ones(corpus.entity_count, dtype=bool))[0]


def partition(corpus: Corpus, background: Background) -> tuple[Corpus, Ints]:
    """The corpus with each merged entity cut into its parts, and the entity of each part."""
    entity_of_part = np.arange(corpus.entity_count)
    suspect = np.ones(corpus.entity_count, dtype=bool)
    for _ in range(_MOST_ROUNDS):
        chance, side = _best_cuts(corpus, background, suspect)
        flagged = np.flatnonzero(chance > FLAG_ABOVE)
        if not len(flagged):
            break
        moved = groups.find(flagged, corpus.entity)
        count = corpus.entity_count
        entity = np.where((moved >= 0) & side, count + moved, corpus.entity)
        corpus = corpus.regrouped(entity, count + len(flagged))
        entity_of_part = np.append(entity_of_part, entity_of_part[flagged])
        suspect = np.append(chance > FLAG_ABOVE, np.ones(len(flagged), dtype=bool))
    return corpus, entity_of_part


def _best_cuts(corpus: Corpus, background: Background, suspect: Bools) -> tuple[Floats, Bools]:
    """Each entity's chance of being merged (NaN if too small), and each record's side."""
    score = np.zeros(corpus.entity_count)
    side = np.zeros(len(corpus.texts), dtype=bool)
    for cut, valid, features in cuts(corpus, background, suspect):
        chance = expit(log_odds("merges", features)) * valid
        side = np.where(np.append(chance > score, False)[corpus.entity], cut, side)
        score = np.maximum(score, chance)
    return np.where(corpus.sizes >= 2 * SMALLEST_PART, score, np.nan), side


def cuts(
    corpus: Corpus, background: Background, suspect: Bools
) -> Iterator[tuple[Bools, Bools, Features]]:
    """Ways to cut each suspect in two: each record's side, which cuts count, their features."""
    cells, entities = corpus.cells, corpus.entity_count
    background = background[corpus.terms.number]
    large = np.append(suspect & (corpus.sizes >= 2 * SMALLEST_PART), False)
    entries = np.flatnonzero(large[corpus.entity[corpus.bags.record]])
    record = corpus.bags.record[entries]
    is_used = large[cells.entity]
    used, cell = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[cells.of_entry[entries]]
    owner, term, count = cells.entity[used], cells.term[used], cells.count[used]
    member = np.flatnonzero(corpus.entity != NO_ENTITY)
    support, precision = cells.support[used], count / background.records_with_term[term]
    weight = precision * background.rarity[term] * (count > 1)

    def tally(side: Bools) -> tuple[Floats, Floats]:
        counts = groups.total(cell, side[record], len(used))
        sizes = groups.total(corpus.entity[member], side[member], entities)
        return np.array([counts, count - counts]), np.array([sizes, corpus.sizes - sizes])

    # Start from the records that have a term which is the cluster's own, but only half of it has.
    promise = weight * support * (1 - support)
    for _ in range(_SEEDS):
        seed = groups.best(owner, promise, entities)
        side = groups.total(record, seed[owner[cell]] == cell, len(corpus.texts)) > 0
        counts, sizes = tally(side)
        shares = counts / np.maximum(sizes, 1)[:, owner]
        promise = promise * (1 - np.abs(shares[0] - shares[1]) ** 2)
        for _ in range(2):
            lean = groups.total(record, (weight * (shares[0] - shares[1]))[cell], len(side))
            middle = groups.total(owner, weight * (shares[0] ** 2 - shares[1] ** 2) / 2, entities)
            side = lean > np.append(middle, np.inf)[corpus.entity]
            counts, sizes = tally(side)
            shares = counts / np.maximum(sizes, 1)[:, owner]
        valid = sizes.min(axis=0) >= np.maximum(SMALLEST_PART, _LEAST_SHARE * corpus.sizes)
        features = contrast(background, owner, term, counts, np.maximum(sizes, 1))
        # Copies of one record always look like a tight part of their own.
        voices = groups.total(corpus.entity[member], (side / corpus.copies)[member], entities)
        fewest = np.maximum(np.minimum(voices, corpus.distinct_sizes - voices), 1)
        features["few_voices"] = 1 / fewest
        # In a real divide no record sits on the fence.
        lean = groups.total(record, (weight * (shares[0] - shares[1]))[cell], len(side))[member]
        half = corpus.entity[member] * 2 + side[member]
        centres = groups.mean(half, lean, 2 * entities)
        scatter = groups.mean(corpus.entity[member], (lean - centres[half]) ** 2, entities)
        features["blur"] = np.minimum(
            np.sqrt(scatter) / (centres[1::2] - centres[::2] + 1e-3).clip(1e-3), 1
        )
        features["sure_blur"] = (features["blur"] - 0.2) * np.log(fewest)
        yield side, valid, features
