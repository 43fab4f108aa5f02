"""Fitting a network with one hidden layer to weighted examples whose truth may be partial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from e2l.arrays.groups import Floats
from e2l.checks.comparison import Bytes
from e2l.checks.network import Network
from e2l.checks.profiles import FULL

STEPS, BATCH, RATE, DECAY = 3000, 512, 0.01, 1e-4


@dataclass(frozen=True)
class Examples:
    names: list[str]
    features: Bytes
    truth: Floats
    weight: Floats

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        columns = zip(*((each.features, each.truth, each.weight) for each in parts), strict=True)
        return cls(parts[0].names, *map(np.concatenate, columns))

    def only(self, names: list[str]) -> "Examples":
        return replace(
            self, names=names, features=self.features[:, list(map(self.names.index, names))]
        )

    def sample(
        self, rng: np.random.Generator, count: float, total: float, interest: Floats | float = 1
    ) -> "Examples":
        """About `count` of them, whose weights add up to `total` and make up for the `interest`."""
        weight = self.weight * total / max(self.weight.sum(), 1e-9)
        wanted = weight * interest
        chance = np.minimum(wanted * count * total / max(wanted.sum(), 1e-9), 1)
        kept = rng.random(len(chance)) < chance
        return Examples(
            self.names, self.features[kept], self.truth[kept], weight[kept] / chance[kept]
        )


def fit(examples: Examples, units: int) -> Network:
    """By Adam, on standardised features."""
    rng, width = np.random.default_rng(0), len(examples.names)
    some = examples.features[::7].astype(np.float32)
    centre, scale = some.mean(axis=0), 1 / (some.std(axis=0) + 20)
    truth = examples.truth.astype(np.float32)
    weight = (examples.weight / examples.weight.mean() / BATCH).astype(np.float32)
    weights = rng.standard_normal((width, units), np.float32) * width**-0.5
    outputs = rng.standard_normal(units, np.float32) * units**-0.5
    biases, offset = np.zeros(units, np.float32), np.zeros(1, np.float32)
    fitted = [(each, 0 * each, 0 * each) for each in (weights, biases, outputs, offset)]
    for step in range(1, STEPS + 1):
        batch = rng.integers(len(truth), size=BATCH)
        inputs = (examples.features[batch] - centre) * scale
        hidden = np.maximum(inputs @ weights + biases, 0)
        error = (expit(hidden @ outputs + offset) - truth[batch]) * weight[batch]
        back = error[:, None] * outputs * (hidden > 0)
        slopes = (
            inputs.T @ back + DECAY * weights,
            back.sum(axis=0),
            error @ hidden + DECAY * outputs,
            error.sum(),
        )
        rate = RATE * min(1, 2 * (1 - step / STEPS) + 0.01)
        for (values, speed, spread), slope in zip(fitted, slopes, strict=True):
            speed += 0.1 * (slope - speed)
            spread += 0.01 * (slope * slope - spread)
            values -= rate * speed / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
            values[abs(values) < 1e-12] = 0  # subnormal floats are slow
    weights *= scale[:, None]
    return Network(
        examples.names, weights * FULL, biases - centre @ weights, outputs, float(offset[0])
    )
