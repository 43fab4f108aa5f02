"""Groups of forms, each summed up by its most telling terms.

A profile has a fixed width, so comparing two groups costs the same however large they are.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.checks.forms import Forms, Traits

WIDTH = 24
FULL = 255


@dataclass(frozen=True)
class Profiles:
    """A row for each group, and a column for each of its terms, the most telling first."""

    term: Ints
    """-1 past the last."""
    support: NDArray[np.uint8]
    """The share of the group's forms that have the term, of those that fill its field; to FULL."""
    count: NDArray[np.uint16]
    width: Ints
    size: Ints
    """In forms."""
    fields: Ints
    """A bit for each field that the group fills."""

    def __len__(self) -> int:
        return len(self.size)

    def __getitem__(self, rows: Ints) -> Profiles:
        return groups.rows(self, rows)

    def regrouped(self, forms: Forms, group: Ints, merged: Ints) -> Profiles:
        """`merged` is the new number of each of these groups, and `group` that of each form."""
        members = np.bincount(merged)
        was, grown = np.zeros(len(members), dtype=np.int64), np.flatnonzero(members > 1)
        was[merged] = np.arange(len(merged))
        number = np.where(members > 1, np.cumsum(members > 1) - 1, -1)
        found, new = self[was], Profiles.of(forms, number[group], len(grown))
        for column, values in zip(vars(found).values(), vars(new).values(), strict=True):
            column[grown] = values
        return found

    def keeping(self, kept: Bools) -> Profiles:
        """As if the other terms had never been written."""
        term = (self.term + 1) * kept - 1
        return replace(self, term=term, support=self.support * kept, count=self.count * kept)

    def without(self, forms: Profiles, traits: Traits) -> Profiles:
        """Each group less one of its own forms."""
        count = self.count.copy()
        for term in forms.term.T[: forms.width.max(initial=0)]:
            count -= (self.term == term[:, None]) & (count > 0)
        fills = forms.fields[:, None] >> traits.field.take(self.term) & 1
        with_field = self.count * np.float32(FULL) / self.support.clip(1) - fills.astype(np.float32)
        support = (count * np.float32(FULL) / with_field.clip(1)).clip(0, FULL).astype(np.uint8)
        return replace(self, support=support, count=count, size=self.size - 1).keeping(count > 0)

    @classmethod
    def empty(cls, count: int = 0) -> Profiles:
        return cls(
            np.full((count, WIDTH), -1, dtype=np.int32),
            np.zeros((count, WIDTH), dtype=np.uint8),
            np.zeros((count, WIDTH), dtype=np.uint16),
            np.zeros(count, dtype=np.int8),
            *np.zeros((2, count), dtype=np.int32),
        )

    @classmethod
    def of(cls, forms: Forms, group: Ints, count: int) -> Profiles:
        """`group` has a number for each form, or -1 to leave it out."""
        traits, fields, found = forms.traits, len(forms.steadiness), cls.empty(count)
        found.size[:], worth = np.bincount(group[group >= 0], minlength=count), worth_of(traits)

        def fill(form: Ints, term: Ints) -> None:
            cells = Distinct.of(of_entry := group.take(form), term)
            owner, own_term = of_entry.take(cells.example), term.take(cells.example)
            starts = np.flatnonzero(np.diff(owner, prepend=-1))
            bits = np.int32(1) << traits.field.take(own_term)
            found.fields[owner[starts]] = np.bitwise_or.reduceat(bits, starts)
            with_field = found.size[owner]
            if fields > 1:
                field = traits.field.take(term)
                alike, filled = (
                    Distinct.of(of_entry, field).number,
                    Distinct.of(form, field).example,
                )
                with_field = np.bincount(alike[filled])[alike[cells.example]]
            support = cells.count / with_field
            best = groups.top(owner, np.sqrt(support) * worth.take(own_term), WIDTH)
            found.width[owner[starts]] = np.minimum(np.diff(starts, append=len(owner)), WIDTH)
            place = owner[best] * WIDTH + groups.rank(owner[best])
            found.term.ravel()[place] = own_term[best]
            found.support.ravel()[place] = np.ceil(support[best] * FULL)
            found.count.ravel()[place] = np.minimum(cells.count[best], 2**16 - 1)

        forms.by_owner(group, fill)
        return found


def worth_of(traits: Traits) -> Floats:
    """A term that no other form has can only part, and is often a slip or a serial number."""
    return traits.rarity * np.where(traits.forms > 1, np.float32(1), np.float32(0.7))
