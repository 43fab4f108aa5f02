"""The checks' logistic weights, fitted on planted faults by benchmarks/fit_checks.py."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from e2l.arrays.groups import Features, Floats


@cache
def weights(check: str) -> dict[str, float]:
    return json.loads((files("e2l.checks") / "weights.json").read_text())[check]


def log_odds(check: str, features: Features) -> Floats:
    return sum((weight * features[name] for name, weight in weights(check).items()), np.zeros(1))
