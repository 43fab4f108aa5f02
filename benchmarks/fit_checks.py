"""Fit the checks' weights on planted faults, and write e2l/checks/weights.json.

    python -m benchmarks.fit_checks FOLDER [SET_TO_LEAVE_OUT]...

Run it after changing a feature.
"""

import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import sets
from e2l import Record, checks
from e2l.arrays import groups
from e2l.arrays.groups import Bools, Features, Floats, Ints
from e2l.checks import merges, splits, strays
from e2l.corpus.index import Index

# (smallest cluster, plantings, importance). The first three have the most reliable clusters.
PLAN = {
    "cameras": (5, 6, 2.0),
    "monitors": (5, 6, 2.0),
    "citations": (5, 10, 3.0),
    "products": (1, 2, 0.25),
    "affiliations": (1, 2, 0.25),
    "nonprofits": (1, 2, 0.25),
    "listings": (1, 2, 0.25),
    "people": (1, 2, 0.25),
    "books": (1, 2, 0.25),
    "restaurants": (3, 2, 0.25),
}
MOST_CLUSTERS = 3000
FIRST_SEED = 100  # the scored plantings use 0 to 4
VARIANCE = 4.0
Clusters = dict[str, list[Record]]


@dataclass(frozen=True)
class Choices:
    """Options in groups. Where no option is right, the implied option that scores 0 is."""

    group: Ints
    features: Features
    right: Bools


def most_similar(clusters: Clusters) -> dict[str, str]:
    texts = [" ".join(record.text for record in members) for members in clusters.values()]
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    similarity = (vectors @ vectors.T).toarray() - 2 * np.eye(len(texts))
    return dict(
        zip(clusters, np.array(list(clusters))[similarity.argmax(axis=1)].tolist(), strict=True)
    )


def planted_strays(clusters: Clusters, near: dict[str, str], rng: random.Random) -> Choices:
    """3% of the records move to the most similar entity, and a few lose their entity altogether."""
    gone = rng.sample(
        list(clusters), min(len(clusters) // 10, sum(map(len, clusters.values())) // 150)
    )
    kept = [key for key in clusters if key not in gone]
    moves = [(r, near[key] if rng.random() < 0.03 else key) for key in kept for r in clusters[key]]
    moves += [(clusters[key][0], rng.choice([near[key], rng.choice(kept)])) for key in gone]
    home = {record.record_id: record.entity_id for record, _ in moves}
    corpus, records, ids = sets.prepare(
        [replace(r, entity_id=key) for r, key in moves if key not in gone]
    )
    found = strays.choices(Index.of(corpus), corpus.bags, corpus.entity, corpus.entity)
    right = (
        np.array(ids)[found.entity] == np.array([home[r.record_id] for r in records])[found.record]
    )
    judged = corpus.sizes[corpus.entity[found.record]] >= strays.SMALLEST_JUDGED
    features = {name: values[judged] for name, values in found.features.items()}
    return Choices(found.record[judged], features, right[judged])


def planted_merges(clusters: Clusters, near: dict[str, str], rng: random.Random) -> Choices:
    """A sixth of the entities take in one or two others; all are halved to hide the growth."""
    left, merged = dict(clusters), {}
    for key in rng.sample(list(clusters), len(clusters)):
        other = near[key] if rng.random() < 0.8 else rng.choice(list(clusters))
        third = [rng.choice([near[other], *rng.sample(list(clusters), 1)])] * (rng.random() < 0.35)
        keys = list(dict.fromkeys([key, other, *third]))
        if len(merged) < len(clusters) // 6 and len(keys) > 1 and set(keys) <= left.keys():
            halves = [left.pop(each) for each in keys]
            merged[key] = [r for half in halves for r in rng.sample(half, (len(half) + 1) // 2)]
    corpus, _, ids = sets.prepare(
        [replace(r, entity_id=key) for key, members in (left | merged).items() for r in members]
    )
    cuts = list(merges.cuts(corpus, Index.of(corpus).background, np.ones(len(ids), dtype=bool)))
    entity = np.concatenate([np.flatnonzero(valid) for _, valid, _ in cuts])
    features = {
        name: np.concatenate([each[name][valid] for _, valid, each in cuts]) for name in cuts[0][2]
    }
    return Choices(entity, features, np.isin(ids, list(merged))[entity])


def planted_splits(clusters: Clusters, near: dict[str, str], rng: random.Random) -> Choices:
    """A sixth of the entities are cut in two, mostly in the middle."""
    records = []
    for key, members in clusters.items():
        cut = len(members) // 2 if rng.random() < 0.7 else rng.randrange(len(members))
        cut *= rng.random() < 1 / 6
        shuffled = enumerate(rng.sample(members, len(members)))
        records += [replace(r, entity_id=key + "ab"[place < cut]) for place, r in shuffled]
    corpus, _, ids = sets.prepare(records)
    first, second, features = splits.neighbours(Index.of(corpus), np.arange(len(ids)))
    features["lead"] = splits.lead(first, second, features["rare_cosine"], len(ids))
    origin = np.array([key[:-1] for key in ids])
    return Choices(np.arange(len(first)), features, origin[first] == origin[second])


def fit(plantings: list[tuple[Choices, float]]) -> dict[str, float]:
    names = list(plantings[0][0].features)
    keys = np.concatenate(
        [(number << 32) | each.group for number, (each, _) in enumerate(plantings)]
    )
    group = np.unique(keys, return_inverse=True)[1]
    count = int(group.max()) + 1
    matrix = np.vstack([np.column_stack(list(each.features.values())) for each, _ in plantings])
    right = np.concatenate([each.right for each, _ in plantings])
    importance = np.concatenate([np.full(len(each.group), weight) for each, weight in plantings])
    importance = groups.maximum(group, importance, count)
    none_right = groups.total(group, right, count) == 0
    scale = matrix.std(axis=0) + 0.1

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled / scale
        odds = np.exp(np.clip(matrix @ weights, -40, 40))
        every = groups.total(group, odds, count) + 1
        wanted = groups.total(group, odds * right, count) + none_right
        error = importance[group] * odds * (1 / every[group] - right / wanted[group])
        value = importance @ np.log(every / wanted) + weights @ weights / (2 * VARIANCE)
        return value, (error @ matrix + weights / VARIANCE) / scale

    result = minimize(
        loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 600}
    )
    return dict(zip(names, np.round(result.x / scale, 2).tolist(), strict=True))


def main(folder: Path, left_out: list[str]) -> None:
    planters: dict[str, Callable[[Clusters, dict[str, str], random.Random], Choices]] = {
        "strays": planted_strays,
        "merges": planted_merges,
        "splits": planted_splits,
    }
    plantings: dict[str, list[tuple[Choices, float]]] = {check: [] for check in planters}
    for name, (smallest, repeats, importance) in PLAN.items():
        if name in left_out:
            continue
        everything = sets.by_entity(sets.load(folder, name)[0]).items()
        clusters = dict([item for item in everything if len(item[1]) >= smallest][-MOST_CLUSTERS:])
        near = most_similar(clusters)
        for check, plant in planters.items():
            seeds = range(FIRST_SEED, FIRST_SEED + repeats)
            plantings[check] += [
                (plant(clusters, near, random.Random(seed)), importance) for seed in seeds
            ]
    weights = {check: fit(found) for check, found in plantings.items()}
    Path(checks.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
