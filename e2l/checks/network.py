"""The small networks that the checks judge by. benchmarks/fit_checks.py fits them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from e2l.arrays.groups import Floats


@dataclass(frozen=True)
class Network:
    """One hidden layer, on features from 0 to 1."""

    features: list[str]
    weights: Floats
    """features x units"""
    biases: Floats
    outputs: Floats
    offset: float

    def units(self, features: Floats) -> Floats:
        """Columns past its own, which are those of single fields, are left out."""
        sums = features[:, : len(self.features)] @ self.weights
        sums += self.biases
        return np.maximum(sums, 0, out=sums)

    def log_odds(self, units: Floats) -> Floats:
        return units @ self.outputs + np.float32(self.offset)


@dataclass(frozen=True)
class Networks:
    words: Network
    """Goes by the words of the two groups alone."""
    judge: Network
    """Also knows the matcher's view, and what else each group could be joined to."""
    strays: Network
    merges: Network

    @classmethod
    def from_json(cls, text: str) -> "Networks":
        return cls(**{name: _network(**each) for name, each in json.loads(text).items()})

    def as_json(self) -> str:
        """A line for each feature."""

        def line(values: Floats) -> str:
            return json.dumps(np.round(values.astype(float), 4).tolist(), separators=(",", ":"))

        parts = []
        for name, each in vars(self).items():
            rows = zip(each.features, each.weights, strict=True)
            weights = ",\n".join(f'"{feature}":{line(row)}' for feature, row in rows)
            parts.append(
                f'"{name}":{{"offset":{each.offset:.4f},\n"biases":{line(each.biases)},\n'
                f'"outputs":{line(each.outputs)},\n"weights":{{\n{weights}}}}}'
            )
        return "{" + ",\n".join(parts) + "}\n"


@cache
def shipped() -> Networks:
    return Networks.from_json((files("e2l.checks") / "networks.json").read_text())


def _network(
    weights: dict[str, list[float]], biases: list[float], outputs: list[float], offset: float
) -> Network:
    rows, sums, last = (
        np.array(each, np.float32) for each in ([*weights.values()], biases, outputs)
    )
    return Network(list(weights), rows, sums, last, offset)
