"""How good a matcher's clusters are, estimated from a random sample that people reviewed.

A cluster is right when all its records are one entity, so a cluster of one record is right and is
never drawn. Half of the chance of being drawn is shared equally and half by size: the share of
right clusters weighs clusters alike, and B-cubed precision weighs them by their records.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from e2l.arrays.groups import Floats
from e2l.errors import InputError

FEWEST_REVIEWED = 10
_TAIL, _RESAMPLES = 0.025, 4000


@dataclass(frozen=True)
class Interval:
    """An estimate from 0 to 1, and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        low, high = math.floor(self.low * 1000 + 1e-6), math.ceil(self.high * 1000 - 1e-6)
        spread = f" (95% interval {low / 10:g}% to {high / 10:g}%)" * (self.low < self.high)
        return f"{round(self.value * 100, 1):g}%{spread}"


@dataclass(frozen=True)
class Audit:
    """The estimates are None while too few clusters are reviewed."""

    sampled: int
    reviewed: int
    right_clusters: Interval | None
    precision: Interval | None

    @property
    def sentence(self) -> str:
        if not (self.right_clusters and self.precision):
            advice = "Estimates start at" if self.sampled >= FEWEST_REVIEWED else "Draw at least"
            return (
                f"Audit: only {self.reviewed:,} of {self.sampled:,} sampled clusters reviewed so "
                f"far. {advice} {FEWEST_REVIEWED}."
            )
        return (
            f"Audit of {self.reviewed:,} reviewed clusters, of {self.sampled:,} sampled: "
            f"{self.right_clusters} of the matcher's clusters hold a single entity, and its "
            f"B-cubed precision is {self.precision}. Missed links count against neither."
        )


def draw(sizes: Mapping[str, int], count: int, seed: int = 0) -> list[str]:
    """The ids of up to `count` clusters, to be reviewed in this order.

    Any start of the list is a random sample too, so a larger `count` only adds to its end.
    """
    if count < 0:
        raise InputError(f"An audit cannot have {count} clusters. Give a number such as 100.")
    drawable = {key: size for key, size in sizes.items() if size > 1}
    records = sum(drawable.values())

    def arrival(key: str) -> float:
        digest = hashlib.blake2b(f"{seed}:{key}".encode(), digest_size=6).digest()
        uniform = (int.from_bytes(digest) + 0.5) / 2**48
        return -math.log(uniform) / (1 / len(drawable) + drawable[key] / records)

    return sorted(drawable, key=arrival)[:count]


def estimate(sizes: Iterable[int], sampled: int, reviewed: Iterable[Sequence[int]]) -> Audit:
    """`sizes` are those of all the matcher's clusters, and `sampled` is how many were drawn.

    For each drawn cluster that was reviewed, `reviewed` has the sizes of the entities found in it:
    [5] for a right cluster of five, and [4, 1] if one of its records did not belong.
    """
    every, found = Counter(sizes), [parts for parts in reviewed if sum(parts) > 1]
    size = np.array([sum(parts) for parts in found], float)
    # Records may have been deleted or added since the draw, so a size need not be among `sizes`.
    unseen = Counter({each: count for each, count in every.items() if each > 1})
    for each in map(sum, found):
        if unseen:
            unseen -= Counter(
                [each if each in unseen else min(unseen, key=lambda x: abs(x - each))]
            )
    if unseen and len(found) < FEWEST_REVIEWED:
        return Audit(sampled, len(found), None, None)

    rest = np.repeat(np.array(list(unseen), float), list(unseen.values()))
    chance, rest_chance = np.split(_chances(np.concatenate([size, rest]), len(found)), [len(found)])
    mixed = np.array([max(parts) < sum(parts) for parts in found], float)
    impurity = 1 - np.array([sum(part**2 for part in parts) for parts in found]) / size**2

    # Reviewed clusters count exactly. Only the rest's losses are estimated.
    wrong = lost = (0.0, 0.0, 0.0)
    if len(rest):
        wrong = _losses(np.ones_like(size), mixed, chance, np.ones_like(rest), rest_chance, 1)
        lost = _losses(size, impurity, chance, rest, rest_chance, 1 - 1 / rest.max())
        # Clusters come whole, and if perhaps none of the rest is wrong, no precision need be lost.
        wrong = wrong[0], math.ceil(wrong[1]), math.floor(wrong[2])
        lost = lost[0], lost[1], lost[2] if wrong[2] else 0
    clusters, records = len(size) + len(rest) + every[1], size.sum() + rest.sum() + every[1]
    return Audit(
        sampled,
        len(found),
        Interval(*(float(1 - (mixed.sum() + each) / (clusters or 1)) for each in wrong)),
        Interval(*(float(1 - (size @ impurity + each) / (records or 1)) for each in lost)),
    )


def _chances(sizes: Floats, drawn: int) -> Floats:
    """Each cluster's chance of being among the first `drawn` to arrive."""
    if drawn == len(sizes):
        return np.ones_like(sizes)
    distinct, place, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    rates, time = 1 / len(sizes) + distinct / sizes.sum(), 0.0
    for _ in range(30):  # Newton's method, for the time by which that many are expected
        waiting = counts * np.exp(-rates * time)
        time += (drawn - len(sizes) + waiting.sum()) / (waiting @ rates)
    return -np.expm1(-rates * time)[place]


def _losses(
    weight: Floats, loss: Floats, chance: Floats, rest: Floats, rest_chance: Floats, worst: float
) -> tuple[float, float, float]:
    """The summed loss of unseen clusters that weigh `rest`: the estimate, the most and the least.

    A Bayesian bootstrap, in which a reviewed cluster stands for 1/chance - 1 others. Each limit
    allows for one more cluster of the heaviest kind, all wrong or all right, as Clopper and
    Pearson's do for a proportion. So a sample without a single mistake still leaves doubt.
    """
    columns = np.stack([weight / chance, loss, np.maximum(1 - chance, 1e-9)])
    (scale, loss, shape), counts = np.unique(columns, axis=1, return_counts=True)
    shape = shape * counts
    random = np.random.default_rng(0)
    resampled = random.gamma(shape, scale, (_RESAMPLES, len(scale)))
    extra = random.gamma(1, (rest / rest_chance).max(), _RESAMPLES)
    lost, total = resampled @ loss, resampled.sum(axis=1) + extra
    mean = float(np.average(loss, weights=shape * scale))
    most = np.quantile((lost + worst * extra) / total, 1 - _TAIL)
    least, whole = np.quantile(lost / total, _TAIL), float(rest.sum())
    return whole * mean, whole * max(mean, float(most)), whole * min(mean, float(least))
