"""What people said is one entity or two, as the rounds need it: to learn from, and to obey."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Ints
from e2l.checks import links

UNKNOWN = -1


@dataclass(frozen=True)
class Settled:
    """About forms, or about groups of them."""

    tag: Ints
    """Those with one tag are one entity. UNKNOWN where nobody said anything."""
    different: Ints
    """The sorted keys of the pairs of tags that are not."""

    @classmethod
    def of(cls, one: Ints, other: Ints, same: Bools, count: int) -> Settled:
        """From labelled pairs that do not contradict each other."""
        tag, seen = np.full(count, UNKNOWN), np.append(one, other)
        linked = links.components(links.keys(one[same], other[same]), count)
        tag[seen] = Distinct.of(linked[seen]).number
        return cls(tag, links.distinct_pairs(links.keys(tag[one[~same]], tag[other[~same]])))

    def verdicts(self, pairs: Ints) -> tuple[Bools, Bools]:
        """Which pairs are known to be the same, and which to be different."""
        same, different = np.zeros((2, len(pairs)), dtype=bool)
        if (self.tag == UNKNOWN).all():
            return same, different
        one, other = (self.tag[end] for end in groups.unpair(pairs))
        known = np.flatnonzero((one != UNKNOWN) & (other != UNKNOWN))
        same[known] = one[known] == other[known]
        different[known] = groups.find(self.different, links.keys(one[known], other[known])) >= 0
        return same, different

    def ties(self) -> Ints:
        """Pairs that connect all that have one tag."""
        tagged = np.flatnonzero(self.tag != UNKNOWN)
        tags = Distinct.of(self.tag[tagged])
        return links.keys(tagged, tagged[tags.example[tags.number]])

    def regrouped(self, group: Ints) -> Settled:
        """Tags that meet in a group become one."""
        tag = np.full(int(group.max(initial=-1)) + 1, UNKNOWN)
        tagged = np.flatnonzero(self.tag != UNKNOWN)
        tag[group[tagged]] = self.tag[tagged]
        met = links.keys(tag[group[tagged]], self.tag[tagged])
        united = np.append(links.components(met, int(self.tag.max(initial=-1)) + 1), UNKNOWN)
        return Settled(united[tag], groups.distinct(links.moved(self.different, united)))

    def allows(self, pairs: Ints) -> Bools:
        """Joining the pairs in their order, which of them put together nothing told apart."""
        allowed = np.ones(len(pairs), dtype=bool)
        if not len(self.different):
            return allowed
        tied, tagged = links.components(self.ties(), len(self.tag)), self.tag != UNKNOWN
        of_tag = np.zeros(int(self.tag.max()) + 1, dtype=np.int64)
        of_tag[self.tag[tagged]] = tied[tagged]
        pairs, apart = links.moved(pairs, tied), links.moved(self.different, of_tag)
        # Only where joining all would break a decision must the pairs be taken one by one.
        reach = links.components(pairs, len(tied))
        apart = apart[np.equal(*(reach[end] for end in groups.unpair(apart)))]
        risky = np.isin(reach[groups.unpair(pairs)[0]], reach[groups.unpair(apart)[0]])
        if risky.any():
            allowed[risky] = _one_by_one(pairs[risky], apart)
        return allowed


def _one_by_one(pairs: Ints, apart: Ints) -> list[bool]:
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and seldom needed

    walls: dict[int, set[int]] = {}
    for wall, ends in enumerate(np.transpose(groups.unpair(apart)).tolist()):
        for end in ends:
            walls.setdefault(end, set()).add(wall)
    sets, allowed = DisjointSet(np.concatenate(groups.unpair(pairs)).tolist()), []
    for one, other in np.transpose(groups.unpair(pairs)).tolist():
        heads = sets[one], sets[other]
        few, many = sorted((walls.get(head, set()) for head in heads), key=len)
        allowed.append(heads[0] == heads[1] or few.isdisjoint(many))
        if allowed[-1] and sets.merge(one, other):
            many |= few
            walls[sets[one]] = many
    return allowed
