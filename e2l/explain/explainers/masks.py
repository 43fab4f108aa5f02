"""LIME's perturbations and its ridge fit, which depend only on the number of terms.

LIME removes s of a record's d terms, s uniform in 1..d, 4,999 times. We weight each distinct mask
by how often LIME is expected to draw it, which gives LIME's answer without most of its noise.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from e2l.arrays.groups import Floats

SAMPLES = 5000
_KERNEL_WIDTH = 25.0
_RIDGE = 1.0
# Up to 12 terms every mask is listed. Beyond, this many are less noisy than LIME's 5,000.
_BUDGET = 4096


@dataclass(frozen=True)
class Design:
    masks: Floats
    """masks x terms; 1 keeps the term."""
    solver: Floats
    """masks x terms; probabilities @ solver are the LIME weights."""
    shares: Floats
    """Each mask's share of the fit."""
    sampled: Floats
    """For each mask, the root of the share of its size's masks that are not listed."""


@cache
def design(width: int, budget: int = _BUDGET) -> Design:
    removed = np.arange(width + 1)
    distance = 100 * (1 - np.sqrt(1 - removed / width))
    expected_draws = np.where(removed == 0, 1, (SAMPLES - 1) / width)
    mass = expected_draws * np.exp(-(distance**2) / (2 * _KERNEL_WIDTH**2))

    strata = [
        _masks(width, size, count) for size, count in enumerate(_share_budget(width, mass, budget))
    ]
    masks = np.concatenate(strata)
    counts = [len(stratum) for stratum in strata]
    weights = np.repeat(mass / counts, counts)

    centred = masks - np.average(masks, axis=0, weights=weights)
    weighted = centred * weights[:, None]
    solver = weighted @ np.linalg.inv(centred.T @ weighted + _RIDGE * np.eye(width))
    unlisted = [1 - count / comb(width, size) for size, count in enumerate(counts)]
    return Design(
        masks.astype(np.float32),
        solver.astype(np.float32),
        weights / weights.sum(),
        np.repeat(np.sqrt(unlisted), counts),
    )


def _share_budget(width: int, mass: Floats, budget: int) -> list[int]:
    """How many masks remove 0, 1, 2, ... terms: by weight, and never more than there are."""
    available = [min(comb(width, size), budget + 1) for size in range(width + 1)]
    if sum(available) <= budget:
        return available
    counts = [0] * (width + 1)
    unshared = float(mass.sum())
    for size in sorted(range(width + 1), key=lambda size: available[size] / mass[size]):
        counts[size] = min(available[size], max(1, round(budget * mass[size] / unshared)))
        budget, unshared = budget - counts[size], unshared - mass[size]
    return counts


def _masks(width: int, size: int, count: int) -> Floats:
    if count == comb(width, size):
        dropped = np.array(list(combinations(range(width), size)), dtype=int).reshape(count, size)
    else:
        # All rotations of a draw drop each term equally often, which cancels most of the noise.
        rng = np.random.default_rng([width, size])
        orders, draws = rng.random((2, count // width + 1, width)).argsort(axis=2)
        draw, turn = np.divmod(np.arange(count), width)
        dropped = orders[draw[:, None], (draws[draw, :size] + turn[:, None]) % width]
    masks = np.ones((count, width))
    np.put_along_axis(masks, dropped, 0, axis=1)
    return masks
