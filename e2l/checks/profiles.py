"""Groups of forms, each summed up by its most telling terms.

A profile has a fixed width, so comparing two groups costs the same however large they are.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints, compact
from e2l.checks.forms import Forms, Sort, Traits, ranks

WIDTH = 24
FULL = 255
# A term leads only to the groups that it says most about, which keeps the search linear.
_GROUPS_PER_TERM = 60
_SEARCHED_TERMS = 10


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

    def __getitem__(self, rows: Ints) -> "Profiles":
        return Profiles(*(column.take(rows, axis=0) for column in vars(self).values()))

    def regrouped(self, forms: Forms, group: Ints, merged: Ints) -> "Profiles":
        """`merged` is the new number of each of these groups, and `group` that of each form."""
        members = np.bincount(merged)
        was, grown = np.zeros(len(members), dtype=np.int64), np.flatnonzero(members > 1)
        was[merged] = np.arange(len(merged))
        number = np.where(members > 1, np.cumsum(members > 1) - 1, -1)
        found, new = self[was], Profiles.of(forms, number[group], len(grown))
        for column, values in zip(vars(found).values(), vars(new).values(), strict=True):
            column[grown] = values
        return found

    def keeping(self, kept: Bools) -> "Profiles":
        """As if the other terms had never been written."""
        term = np.where(kept, self.term, -1)
        return replace(self, term=term, support=self.support * kept, count=self.count * kept)

    def without(self, forms: "Profiles", traits: Traits) -> "Profiles":
        """Each group less one of its own forms."""
        count = self.count.copy()
        for term in forms.term.T[: forms.width.max(initial=0)]:
            count -= (self.term == term[:, None]) & (count > 0)
        fills = forms.fields[:, None] >> traits.field.take(self.term) & 1
        with_field = self.count * np.float32(FULL) / self.support.clip(1) - fills.astype(np.float32)
        support = (count * np.float32(FULL) / with_field.clip(1)).clip(0, FULL).astype(np.uint8)
        return replace(self, support=support, count=count, size=self.size - 1).keeping(count > 0)

    @classmethod
    def empty(cls, count: int = 0) -> "Profiles":
        return cls(
            np.full((count, WIDTH), -1, dtype=np.int32),
            np.zeros((count, WIDTH), dtype=np.uint8),
            np.zeros((count, WIDTH), dtype=np.uint16),
            np.zeros(count, dtype=np.int8),
            *np.zeros((2, count), dtype=np.int32),
        )

    @classmethod
    def of(cls, forms: Forms, group: Ints, count: int) -> "Profiles":
        """`group` has a number for each form, or -1 to leave it out."""
        traits, fields = forms.traits, len(forms.steadiness)
        owner = group[forms.entry_form]
        kept = np.flatnonzero(owner >= 0)
        form, owner, term = forms.entry_form[kept], owner[kept], forms.entry_term[kept]
        size = np.bincount(group[group >= 0], minlength=count)
        with_field = size[:, None]
        if fields > 1:
            filled = np.zeros((len(forms), fields), dtype=bool)
            filled[form, traits.field[term]] = True
            form, field = np.nonzero(filled)
            with_field = np.bincount(group[form] * fields + field, minlength=count * fields)
            with_field = with_field.reshape(count, fields)
        cells = Distinct.of(owner, term)
        owner, term = owner[cells.example], term[cells.example]
        support = cells.count / with_field[owner, traits.field[term]]
        best = groups.top(owner, np.sqrt(support) * _worth(traits)[term], WIDTH)
        owner = owner[best]
        place = owner * WIDTH + groups.rank(owner)
        found = cls.empty(count)
        found.width[:], found.size[:] = np.bincount(owner, minlength=count), size
        found.fields[:] = (with_field > 0) @ (1 << np.arange(fields))
        found.term.ravel()[place] = term[best]
        found.support.ravel()[place] = np.ceil(support[best] * FULL)
        found.count.ravel()[place] = np.minimum(cells.count[best], 2**16 - 1)
        return found


def nearest(
    traits: Traits, askers: Profiles, among: Profiles, count: int, least: float = 0.0
) -> tuple[Ints, Ints]:
    """Each asker with the `count` groups that share most of its rare terms, or their stems, if
    they share at least the `least` part of what the best one does."""
    row, column, weight = entries = _vectors(traits, askers)
    other, term, theirs = entries if among is askers else _vectors(traits, among)
    led, columns = groups.top(term, theirs, _GROUPS_PER_TERM), 2 * len(traits.word)
    found = sp_matmul_topn(
        _matrix(weight, row, column, (len(askers), columns)),
        _matrix(theirs[led], term[led], other[led], (columns, len(among))),
        top_n=count,
    ).tocoo()
    close = found.data >= least * groups.maximum(found.row, found.data, len(askers))[found.row]
    return found.row[close].astype(np.int64), found.col[close].astype(np.int64)


def _vectors(traits: Traits, profiles: Profiles) -> tuple[Ints, Ints, Floats]:
    """Rows, columns and values. A column is a term, or past those a stem."""
    row, place = np.nonzero(profiles.term[:, :_SEARCHED_TERMS] >= 0)
    term = profiles.term[row, place]
    worth = _worth(traits) ** 2 * np.where(traits.sort == Sort.CODE, np.float32(1.5), np.float32(1))
    weight = profiles.support[row, place] * worth[term]
    weight /= np.sqrt(groups.total(row, weight**2, len(profiles)) + 1e-9)[row]
    stem = ranks(traits.spellings.stem)
    share = traits.forms / groups.total(stem, traits.forms, len(stem))[stem].clip(1)
    at = np.flatnonzero(((traits.spellings.length > 4) & (share < 1))[term])
    return (
        np.append(row, row[at]),
        np.append(term, stem[term[at]] + len(stem)),
        np.append(weight, weight[at] * 0.7 * np.sqrt(share[term[at]])).astype(np.float32),
    )


def _worth(traits: Traits) -> Floats:
    """A term that no other form has can only part, and is often a slip or a serial number."""
    return traits.rarity * np.where(traits.forms > 1, np.float32(1), np.float32(0.7))


def _matrix(values: Floats, row: Ints, column: Ints, shape: tuple[int, ...]) -> sparse.csr_matrix:
    return sparse.csr_matrix((values, (compact(row), compact(column))), shape)
