"""Fitting a small network to weighted examples whose truth may be partial."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.special import expit

from e2l.arrays.groups import Floats
from e2l.checks.comparison import Bytes
from e2l.checks.network import Network
from e2l.checks.profiles import FULL

BATCH, RATE, DECAY = 512, 0.008, 1.2e-4


@dataclass(frozen=True)
class Examples:
    names: list[str]
    features: Bytes
    truth: Floats
    weight: Floats

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        columns = zip(*((each.features, each.truth, each.weight) for each in parts), strict=True)
        return cls(parts[0].names, *map(np.concatenate, columns))

    def only(self, names: list[str]) -> Examples:
        return replace(
            self, names=names, features=self.features[:, list(map(self.names.index, names))]
        )

    def sample(
        self, rng: np.random.Generator, count: float, total: float, interest: Floats | float = 1
    ) -> Examples:
        """About `count` of them, whose weights add up to `total` and make up for the `interest`."""
        weight = self.weight * total / max(self.weight.sum(), 1e-9)
        wanted = weight * interest
        chance = np.minimum(wanted * count * total / max(wanted.sum(), 1e-9), 1)
        kept = rng.random(len(chance)) < chance
        return Examples(
            self.names, self.features[kept], self.truth[kept], weight[kept] / chance[kept]
        )


def fit(examples: Examples, widths: Sequence[int], steps: int) -> Network:
    """By Adam, on standardised features. `widths` are those of the hidden layers."""
    rng, sizes = np.random.default_rng(0), [len(examples.names), *widths, 1]
    some = examples.features[::7].astype(np.float32)
    centre, scale = some.mean(axis=0), 1 / (some.std(axis=0) + 20)
    truth = examples.truth.astype(np.float32)
    # Drawing by weight gives steadier steps than weighing what is drawn.
    draws = rng.choice(len(truth), (steps, BATCH), p=examples.weight / examples.weight.sum())
    layers = [rng.standard_normal((a + 1, b), np.float32) * a**-0.5 for a, b in pairwise(sizes)]
    speeds, spreads = ([0 * layer for layer in layers] for _ in range(2))
    for step, batch in enumerate(draws, 1):
        slopes = _slopes(layers, (examples.features[batch] - centre) * scale, truth[batch])
        rate = RATE * min(1, 1.5 * (1 - step / steps) + 0.005)
        for layer, speed, spread, slope in zip(layers, speeds, spreads, slopes, strict=True):
            speed += 0.1 * (slope - speed)
            spread += 0.01 * (slope * slope + 1e-20 - spread)
            layer -= rate * speed / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
            layer[abs(layer) < 1e-12] = 1e-12  # subnormal floats are slow
    layers[0][:-1] *= scale[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    layers[0][:-1] *= FULL
    return Network(examples.names, layers)


def _slopes(layers: list[Floats], inputs: Floats, truth: Floats) -> list[Floats]:
    outputs, slopes = [inputs], []
    for layer in layers[:-1]:
        outputs.append(np.maximum(outputs[-1] @ layer[:-1] + layer[-1], 0))
    back = (expit(outputs[-1] @ layers[-1][:-1] + layers[-1][-1]) - truth[:, None]) / len(truth)
    for layer, before in zip(layers[::-1], outputs[::-1], strict=True):
        slopes.insert(0, np.vstack([before.T @ back + DECAY * layer[:-1], back.sum(axis=0)]))
        if before is not inputs:
            back = back @ layer[:-1].T * (before > 0)
    return slopes
