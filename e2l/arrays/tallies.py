"""Sums by key, which is all that one shard needs to know of the others to name its entities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints

# Keys to pool at once, which bounds the memory that pooling takes.
_BATCH = 500_000


@dataclass(frozen=True)
class Tally:
    keys: Ints
    """Sorted and distinct. A key means the same in every shard."""
    sums: Mapping[str, Floats]
    usual: float = 0.0
    """The sum of a key that is not listed. Most word pairs occur once, and pooling drops those."""
    rest: Mapping[str, float] = field(default_factory=dict)
    """Each sum over the keys that `at` left out."""

    def __getitem__(self, name: str) -> Floats:
        return self.sums[name]

    @cached_property
    def overall(self) -> dict[str, float]:
        return {
            name: each.sum().item() + self.rest.get(name, 0) for name, each in self.sums.items()
        }

    def at(self, keys: Ints) -> Tally:
        place = groups.find(self.keys, keys)
        sums = {name: groups.take(each, place, self.usual) for name, each in self.sums.items()}
        rest = {name: self.overall[name] - sums[name].sum() for name in sums}
        return Tally(keys, sums, self.usual, rest)

    @classmethod
    def pooled(cls, tallies: Sequence[Tally]) -> Tally:
        if len(tallies) == 1:
            return tallies[0]
        sample = np.sort(np.concatenate([each.keys[::100] for each in tallies]))
        limits = [0, *sample[_BATCH // 100 :: _BATCH // 100].tolist(), np.iinfo(np.int64).max]
        keys, sums = zip(*(_pooled(tallies, *limit) for limit in pairwise(limits)), strict=True)
        joined = {name: np.concatenate([each[name] for each in sums]) for name in sums[0]}
        return cls(np.concatenate(keys), joined, tallies[0].usual)


Tallies = Mapping[str, Tally]


def pool(shards: Sequence[Tallies]) -> Tallies:
    return {name: Tally.pooled([each[name] for each in shards]) for name in shards[0]}


def _pooled(tallies: Sequence[Tally], low: int, high: int) -> tuple[Ints, dict[str, Floats]]:
    own = [(each, slice(*np.searchsorted(each.keys, [low, high]))) for each in tallies]
    keys = np.concatenate([each.keys[part] for each, part in own])
    same = groups.Distinct.of(*groups.unpair(keys.astype(np.int64)))
    sums = {
        name: groups.total(
            same.number, np.concatenate([t[name][part] for t, part in own]), len(same)
        )
        for name in tallies[0].sums
    }
    kept = np.any([each != tallies[0].usual for each in sums.values()], axis=0)
    return keys[same.example[kept]], {name: each[kept] for name, each in sums.items()}
