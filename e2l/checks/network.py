"""The small networks that the checks judge by. benchmarks/fit_checks.py fits them."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from e2l.arrays.groups import Floats


@dataclass(frozen=True)
class Network:
    """A perceptron on features from 0 to 1."""

    features: list[str]
    layers: list[Floats]
    """Each has a row for each input and a last one of biases. The last layer has one column."""

    def units(self, features: Floats) -> Floats:
        """The last hidden layer. Further columns, those of single fields, are left out."""
        found = features[:, : len(self.features)]
        for layer in self.layers[:-1]:
            found = found @ layer[:-1]
            found += layer[-1]
            found.clip(0, np.inf, out=found)  # four times faster than np.maximum
        return found

    def log_odds(self, units: Floats) -> Floats:
        return units @ self.layers[-1][:-1, 0] + self.layers[-1][-1, 0]


@dataclass(frozen=True)
class Networks:
    words: Network
    """Goes by the words of the two groups alone."""
    judge: Network
    """Also knows the matcher's view, and what else each group could be joined to."""
    strays: Network
    merges: Network

    @classmethod
    def from_json(cls, text: str) -> Networks:
        return cls(**{name: _network(**each) for name, each in json.loads(text).items()})

    def as_json(self) -> str:
        """A line for each row of weights."""
        stored = {
            name: {
                "features": each.features,
                "layers": [np.round(layer.astype(float), 4).tolist() for layer in each.layers],
            }
            for name, each in vars(self).items()
        }
        return json.dumps(stored, separators=(",", ":")).replace("],", "],\n") + "\n"


@cache
def shipped() -> Networks:
    return Networks.from_json((files("e2l.checks") / "networks.json").read_text())


def _network(features: list[str], layers: list[list[list[float]]]) -> Network:
    return Network(features, [np.array(layer, np.float32) for layer in layers])
