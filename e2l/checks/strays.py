"""Where each record belongs: in its own entity, in a rival, or nowhere.

A record is compared with its own entity as if it had been left out of it, since a cluster always
resembles a record that it was counted from.
"""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Features, Floats, Ints
from e2l.checks.weights import log_odds
from e2l.corpus import NO_ENTITY, Bags
from e2l.corpus.index import Index

_RIVALS = 3
SMALLEST_JUDGED = 3
FLAG_ABOVE = 0.5
# The odds include a strong prior for staying. A rival at this share of them fits as well.
_BETTER_FIT = 0.03


@dataclass(frozen=True)
class Choices:
    """The entities that each record might belong to."""

    record: Ints
    entity: Ints
    features: Features


@dataclass(frozen=True)
class Placement:
    stray_score: Floats
    """The chance that a record is not of its entity; NaN if that is too small to tell."""
    better_entity: Ints


def place(index: Index, bags: Bags, entity: Ints, given: Ints) -> Placement:
    """`entity` is where the index counted each record. Its `given` entity is never a rival."""
    found = choices(index, bags, entity, given)
    count = len(entity)
    own = found.entity == entity[found.record]
    odds = np.exp(log_odds("strays", found.features))  # against belonging nowhere
    own_odds = groups.total(found.record, odds * own, count)
    rival_odds = groups.total(found.record, odds * ~own, count)
    judged = groups.take(index.sizes, entity, 0) >= SMALLEST_JUDGED
    stray_score = np.where(judged, 1 - own_odds / (own_odds + rival_odds + 1), np.nan)

    best = groups.best(found.record, odds * ~own, count)
    best_odds = np.append(odds * ~own, 0)[best]
    better = (
        (best_odds > 1) & (best_odds > own_odds * _BETTER_FIT) & (judged | (entity == NO_ENTITY))
    )
    return Placement(stray_score, np.where(better, np.append(found.entity, 0)[best], NO_ENTITY))


def choices(index: Index, bags: Bags, entity: Ints, given: Ints) -> Choices:
    known = bags.term < len(index.rarity)
    term = np.where(known, bags.term, -1)
    rarity, profiles = groups.take(index.rarity, term, 1), index.profiles
    length = np.sqrt(groups.total(bags.record, rarity**2, len(entity)))
    asker, rival = index.nearest(
        bags.record[known], bags.term[known], np.ones(known.sum()), given, _RIVALS
    )
    clustered = np.flatnonzero(entity != NO_ENTITY)
    record, candidate = (
        np.concatenate([clustered, asker]),
        np.concatenate([entity[clustered], rival]),
    )
    own = np.arange(len(record)) < len(clustered)
    size = np.maximum(index.sizes[candidate] - own, 1)

    option, entry = groups.members(bags.record, record)
    cell = groups.find_pairs(index.cell_key, candidate[option], bags.term[entry])
    option, entry, cell = option[cell >= 0], entry[cell >= 0], cell[cell >= 0]
    count = index.cell_count[cell] - own[option]
    counted = (entity != NO_ENTITY)[record[option]]
    support = count / size[option]
    precision = count / (index.records_with_term[bags.term[entry]] - counted + 0.5)
    weight = rarity[entry] ** 2

    def per_option(values: Floats) -> Floats:
        return groups.total(option, values, len(record))

    # The entity's length, without this record if it is the record's own.
    squares = profiles.length[candidate] * index.sizes[candidate] ** 2 - own * per_option(
        weight * (2 * count + 1)
    )
    entity_length = np.sqrt(np.maximum(squares, 1e-9)) / size
    overlap = per_option(weight * support)
    cosine = overlap / (length[record] * entity_length + 1e-9)
    coverage = overlap / (entity_length**2 + 1e-9)
    seen = per_option(weight * (count > 0)) / (length[record] ** 2 + 1e-9)
    key = precision * support
    best_key = groups.maximum(option, key, len(record))
    entity_key = profiles.best_key[candidate]
    fit = {
        "bias": np.ones(len(record)),
        "cosine": cosine,
        "log_cosine": np.log(cosine + 0.03),
        "coverage": np.minimum(coverage, 1.5),
        "log_overlap": np.log(overlap + 0.03),
        "seen": seen,
        "log_unseen": np.log(1.02 - seen),
        "attested": per_option(weight * np.sqrt(support)) / (length[record] ** 2 + 1e-9),
        "best_key": best_key,
        "log_keys": np.log(per_option(key) + 0.02),
        "key_coverage": np.minimum(
            per_option(key * support) / (profiles.keys[candidate] + 0.02), 1.5
        ),
        "missing_key": np.maximum(entity_key - best_key, 0),
        "best_precision": groups.maximum(option, precision, len(record)),
        "log_precision": np.log(per_option(precision**2) + 0.02),
        "log_size": np.log(np.minimum(size, 30)),
        "smallness": 1 / size,
    }
    # A record that says little ("washing machine") gives no ground to move it.
    recurs = groups.take(index.records_with_term, term, 0) > (entity != NO_ENTITY)[bags.record]
    fit["telling"] = groups.maximum(bags.record, rarity * recurs, len(entity))[record]
    fit["log_length"] = np.log(length + 0.1)[record]
    fit |= index.background.by_agreement(
        fit, "bias", "cosine", "log_unseen", "coverage", "best_precision"
    )
    features = fit | {f"own_{name}": values * own for name, values in fit.items()}
    return Choices(record, candidate, features)
