"""The likeliest entity for a record that is in none, by the index that a model keeps.

benchmarks/fit_placement.py fits its logistic weights.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Features, Floats, Ints
from e2l.corpus import NO_ENTITY, Bags
from e2l.corpus.index import Index

_CHOICES = 3


@dataclass(frozen=True)
class Choices:
    """The entities that each record might belong to."""

    record: Ints
    entity: Ints
    features: Features


@cache
def _weights() -> dict[str, float]:
    return json.loads((files("e2l.checks") / "placement.json").read_text())


def place(index: Index, bags: Bags, barred: Ints) -> Ints:
    """For each record the entity that is likelier than none at all, but never its `barred` one."""
    found = choices(index, bags, barred)
    odds = np.sum([weight * found.features[name] for name, weight in _weights().items()], axis=0)
    best = groups.best(found.record, odds, len(barred))
    return np.where(groups.take(odds, best, 0) > 0, groups.take(found.entity, best, 0), NO_ENTITY)


def choices(index: Index, bags: Bags, barred: Ints) -> Choices:
    known = bags.term < len(index.rarity)
    term = np.where(known, bags.term, -1)
    rarity, profiles = groups.take(index.rarity, term, 1), index.profiles
    length = np.sqrt(groups.total(bags.record, rarity**2, len(barred)))
    record, entity = index.nearest(
        bags.record[known], bags.term[known], np.ones(known.sum()), barred, _CHOICES
    )
    size = np.maximum(index.sizes[entity], 1)

    choice, entry = groups.members(bags.record, record)
    cell = groups.find_pairs(index.cell_key, entity[choice], bags.term[entry])
    choice, entry, count = choice[cell >= 0], entry[cell >= 0], index.cell_count[cell[cell >= 0]]
    support, weight = count / size[choice], rarity[entry] ** 2
    precision = count / (index.records_with_term[bags.term[entry]] + 0.5)

    def per_choice(values: Floats) -> Floats:
        return groups.total(choice, values, len(record))

    overlap, key = per_choice(weight * support), precision * support
    cosine = overlap / (length[record] * np.sqrt(profiles.length[entity]) + 1e-9)
    seen = per_choice(weight) / (length[record] ** 2 + 1e-9)
    best_key = groups.maximum(choice, key, len(record))
    # A record that says little ("washing machine") gives no ground to place it.
    recurs = groups.take(index.records_with_term, term, 0) > 0
    fit = {
        "bias": np.ones(len(record)),
        "cosine": cosine,
        "log_cosine": np.log(cosine + 0.03),
        "coverage": np.minimum(overlap / (profiles.length[entity] + 1e-9), 1.5),
        "log_overlap": np.log(overlap + 0.03),
        "seen": seen,
        "log_unseen": np.log(1.02 - seen),
        "attested": per_choice(weight * np.sqrt(support)) / (length[record] ** 2 + 1e-9),
        "best_key": best_key,
        "log_keys": np.log(per_choice(key) + 0.02),
        "key_coverage": np.minimum(per_choice(key * support) / (profiles.keys[entity] + 0.02), 1.5),
        "missing_key": np.maximum(profiles.best_key[entity] - best_key, 0),
        "best_precision": groups.maximum(choice, precision, len(record)),
        "log_precision": np.log(per_choice(precision**2) + 0.02),
        "log_size": np.log(np.minimum(size, 30)),
        "smallness": 1 / size,
        "telling": groups.maximum(bags.record, rarity * recurs, len(barred))[record],
        "log_length": np.log(length + 0.1)[record],
    }
    # A difference says more in a project whose clusters' records usually agree.
    scaled = "bias", "cosine", "log_unseen", "coverage", "best_precision"
    agreed = {f"agreed_{name}": fit[name] * 4 * (index.agreement - 0.5) for name in scaled}
    return Choices(record, entity, fit | agreed)
