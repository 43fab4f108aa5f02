"""Fit the weights that place a new record, and write e2l/checks/placement.json.

    python -m benchmarks.fit_placement FOLDER

A sixth of each set's records is held out, and with them some whole entities, whose records then
belong nowhere.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import sets
from e2l.arrays.groups import Bools, Features
from e2l.checks import placement
from e2l.corpus import NO_ENTITY
from e2l.corpus.index import Index

SETS = "cameras", "monitors", "citations", "products", "affiliations", "nonprofits"
SYNTHETIC = "listings", "people", "books", "restaurants"
HELD_OUT, GONE = 1 / 6, 0.02


def examples(folder: Path, name: str, rng: np.random.Generator) -> tuple[Features, Bools]:
    corpus, _, ids = sets.prepare(sets.load(folder, name)[0])
    truth = corpus.entity
    is_new = (rng.random(len(truth)) < HELD_OUT) | (rng.random(len(ids)) < GONE)[truth]
    known = corpus.regrouped(np.where(is_new, NO_ENTITY, truth), len(ids))
    found = placement.choices(Index.of(known), known.bags, np.full(len(truth), NO_ENTITY))
    kept = is_new[found.record]
    right = found.entity[kept] == truth[found.record[kept]]
    return {key: values[kept] for key, values in found.features.items()}, right


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    features, right = zip(*(examples(folder, name, rng) for name in SETS + SYNTHETIC), strict=True)
    rows = np.vstack([np.column_stack(list(each.values())) for each in features])
    weight = np.concatenate([np.full(len(each), 1000 / len(each)) for each in right])
    model = LogisticRegression(alpha=0.25, fit_intercept=False, max_iter=2000)
    model.fit(rows, np.concatenate(right), weight)
    weights = dict(zip(features[0], model.coef_[0].round(3).tolist(), strict=True))
    Path(placement.__file__).with_suffix(".json").write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
