"""Learning what "the same" means in one project: from people's decisions, and from the matcher.

A shipped network's answer is the starting point. A logistic correction is fitted to the project's
own examples, with a prior that keeps it small until they call for more.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from e2l.arrays import groups, threads
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.checks.comparison import Bytes
from e2l.checks.network import Network
from e2l.checks.profiles import FULL

# The prior variances of the weights of a feature, a hidden unit, the log-odds and the offset.
FROM_PEOPLE = 0.3, 0.05, 0.003, 0.3
FROM_MATCHER = 0.1, 0.02, 0.002, 0.1
# An answer that the model finds less likely than this counts for less than half. For people, it
# rises with the share of their answers that the shipped network all but rules out.
_DOUBTED, _MOST_DOUBTED, _RULED_OUT = 0.02, 0.2, 0.05
_MOST_EXAMPLES = 2000
_STEPS = 5
_BATCH = 4096


@dataclass(frozen=True)
class Examples:
    features: Bytes
    same: Bools
    decision: Ints
    """Equal for the examples that follow from one answer."""


@dataclass
class Judge:
    """A network, and what this project's examples add to it."""

    network: Network
    variances: tuple[float, ...] = FROM_PEOPLE
    examples: list[Examples] = field(default_factory=list)
    correction: Floats | None = None
    """A weight for each feature and each hidden unit, then for the log-odds, then an offset."""

    def log_odds(self, *features: Bytes) -> Floats:
        found = np.empty(len(features[0]), np.float32)

        def fill(batch: slice) -> None:
            scaled, units, odds = self._read(*(each[batch] for each in features))
            if self.correction is not None:
                own, hidden, (scale, shift) = np.split(self.correction, [scaled.shape[1], -2])
                odds = odds * (1 + scale) + scaled @ own + units @ hidden + shift
            found[batch] = odds

        threads.each(fill, threads.slices(len(found), _BATCH))
        return found

    def learn(self, examples: Examples) -> None:
        """From these and all earlier ones."""
        if not len(examples.same):
            return
        self.examples.append(examples)
        known = groups.concatenate(self.examples)
        # One answer about a large cluster settles many pairs, which mostly say the same thing.
        decisions = Distinct.of(*groups.unpair(known.decision))
        weight = decisions.count[decisions.number] ** -0.5
        stride = -(-len(weight) // _MOST_EXAMPLES)
        scaled, units, odds = self._read(known.features[::stride])
        variance = np.repeat(self.variances, [scaled.shape[1], units.shape[1], 1, 1])
        inputs, weight = np.column_stack([scaled, units, odds]), weight[::stride].astype(np.float32)
        same, doubted = known.same[::stride], _DOUBTED
        if self.variances is FROM_PEOPLE:
            is_ruled_out = expit(np.where(same, odds, -odds)) < _RULED_OUT
            doubted = min(
                max(5 * float(np.average(is_ruled_out, weights=weight)), doubted), _MOST_DOUBTED
            )
        self.correction = _fit(inputs, odds, same, weight, variance, doubted)

    def _read(self, *features: Bytes) -> tuple[Floats, Floats, Floats]:
        scaled = np.concatenate(features, axis=1, dtype=np.float32)
        scaled *= np.float32(1 / FULL)
        units = self.network.units(scaled)
        return scaled, units, self.network.log_odds(units)


def _fit(
    inputs: Floats, odds: Floats, same: Bools, weight: Floats, variance: Floats, doubted: float
) -> Floats:
    """By Newton's method. The last weight is an offset."""
    centre = np.average(inputs, axis=0, weights=weight)
    inputs = np.column_stack([inputs - centre, np.ones(len(same), np.float32)])
    found = np.zeros(inputs.shape[1], np.float32)
    for step in range(_STEPS):
        chance = expit(odds + inputs @ found)
        trusted, least_curvature = weight, 0.1 if step < 2 else 0.02
        if step > 1 or doubted > _DOUBTED:
            # An answer that goes against all the others counts as the slip that it probably is.
            likelihood = np.where(same, chance, 1 - chance)
            trusted = weight * likelihood / (likelihood + doubted)
        slope = (trusted * (same - chance)) @ inputs - found / variance
        curvature = trusted * np.maximum(chance * (1 - chance), least_curvature)
        scaled = inputs * np.sqrt(curvature)[:, None]
        found += np.linalg.solve(scaled.T @ scaled + np.diag(1 / variance), slope)
    found[-1] -= centre @ found[:-1]
    return found
