"""Sums by key, which is all that one shard needs to know of the others to name its entities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from e2l import groups
from e2l.groups import Floats, Ints


@dataclass(frozen=True)
class Tally:
    keys: Ints
    """Sorted and distinct. A key means the same in every shard."""
    sums: Mapping[str, Floats]
    rest: Mapping[str, float] | None = None
    """Each sum over the keys that are not listed."""

    def __getitem__(self, name: str) -> Floats:
        return self.sums[name]

    @cached_property
    def overall(self) -> dict[str, float]:
        rest = self.rest or {}
        return {name: float(each.sum()) + rest.get(name, 0) for name, each in self.sums.items()}

    def at(self, keys: Ints) -> "Tally":
        """Only the given keys, which it must have."""
        place = np.searchsorted(self.keys, keys)
        sums = {name: each[place] for name, each in self.sums.items()}
        return Tally(keys, sums, {name: self.overall[name] - sums[name].sum() for name in sums})

    def swapped(self, old: "Tally", new: "Tally") -> "Tally":
        """With `new` counted in place of `old`, at the keys that those two share."""
        known = self.at(old.keys)
        sums = {name: (known[name] - old[name]).clip(0) + new[name] for name in known.sums}
        return Tally(known.keys, sums, known.rest)

    @classmethod
    def pooled(cls, tallies: Sequence["Tally"]) -> "Tally":
        if len(tallies) == 1:
            return tallies[0]
        keys = np.concatenate([each.keys for each in tallies])
        same = groups.Distinct.of(*groups.unpair(keys))
        sums = {
            name: groups.total(same.number, np.concatenate([t[name] for t in tallies]), len(same))
            for name in tallies[0].sums
        }
        return cls(keys[same.example], sums)


Tallies = Mapping[str, Tally]


def pool(shards: Sequence[Tallies]) -> Tallies:
    return {name: Tally.pooled([each[name] for each in shards]) for name in shards[0]}


def narrow(project: Tallies, own: Tallies) -> Tallies:
    """The project's sums at one shard's keys."""
    return {name: project[name].at(each.keys) for name, each in own.items()}


def swap(project: Tallies, old: Tallies, new: Tallies) -> Tallies:
    return {name: project[name].swapped(old[name], new[name]) for name in old}
