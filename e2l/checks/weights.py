"""The checks' logistic weights, fitted on planted faults by benchmarks/fit_checks.py."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from e2l.groups import Floats

Features = dict[str, Floats]


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]]
    weights = json.loads((files("e2l.checks") / "weights.json").read_text())
    return weights


def log_odds(check: str, features: Features) -> Floats:
    return np.sum([weight * features[name] for name, weight in _weights()[check].items()], axis=0)
