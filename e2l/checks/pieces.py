"""A *piece* is the forms that one given entity and one of our groups have in common.

An entity's largest piece is its main one. Every finding is read off the same pieces, so none can
contradict another.
"""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Ints
from e2l.checks.forms import Forms
from e2l.checks.profiles import Profiles

NOBODY = -1
_VISITING, _VISITOR_CLAIM = 0.25, 0.5


@dataclass(frozen=True)
class Pieces:
    """By entity and then by group."""

    of_form: Ints
    entity: Ints
    group: Ints
    size: Ints
    """In records."""
    is_visiting: Bools
    """Whether nearly all of its group is in other entities. Such a piece is seldom the main one."""
    main: Ints
    """Of each entity."""
    entity_size: Ints
    owner: Ints
    """For each group, the entity with the largest main piece in it; or NOBODY."""

    def __len__(self) -> int:
        return len(self.entity)

    @classmethod
    def of(cls, entity: Ints, group: Ints, copies: Ints, listed: int) -> Pieces:
        """Entities from `listed` on are single records outside the clusters, and own nothing."""
        same = Distinct.of(entity, group)
        own, within = entity[same.example], group[same.example]
        size = np.bincount(same.number, copies).astype(np.int64)
        entity_size = np.bincount(own, size).astype(np.int64)
        share = size / np.bincount(within, size)[within]
        # Of equal pieces, the one with less company elsewhere stays.
        claim = size * np.where(share < _VISITING, _VISITOR_CLAIM, 1) + share / 4
        main = groups.best(own, claim, len(entity_size))
        owners = main[:listed]
        owner = groups.best(within[owners], size[owners], int(group.max(initial=-1)) + 1)
        return cls(same.number, own, within, size, share < _VISITING, main, entity_size, owner)

    def profiles(self, forms: Forms, *wanted: Ints) -> tuple[Profiles, list[Ints]]:
        """Of only the wanted pieces, and the row of each."""
        used = groups.distinct(np.concatenate(wanted))
        row = np.full(len(self), -1)
        row[used] = np.arange(len(used))
        return Profiles.of(forms, row[self.of_form], len(used)), [row[each] for each in wanted]

    def owner_of(self, group: Ints) -> Ints:
        """Also for NOBODY, and for a group that has lost all its forms."""
        return groups.take(self.owner, np.where(group < len(self.owner), group, NOBODY), NOBODY)

    @property
    def main_group(self) -> Ints:
        """For each piece, the group of its entity's main piece."""
        return self.group[self.main[self.entity]]

    @property
    def is_away(self) -> Bools:
        return self.group != self.main_group
