"""Ids that stay with an entity for as long as it keeps most of its records.

These come from the statements alone. Each record votes for the id that it had when people last saw
it, or else for its cluster's, and each id goes to the entity with the most votes for it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from e2l.decisions.grouping import Grouping
from e2l.decisions.partition import Partition
from e2l.decisions.statements import Kind, Statement, stands_for
from e2l.decisions.succession import new_id, one_each


def lone_id(record_id: object) -> str:
    return f"record:{record_id}"


def part_id(cluster_id: str, letter: str) -> str:
    return f"{cluster_id}:part-{letter}"


def assign(
    grouping: Grouping,
    partition: Partition,
    records: Iterable[str],
    taken: Collection[str],
    own_id: Callable[[str], str],
) -> dict[str, str]:
    """Each entity's id, by its head. `taken` are the ids of the clusters that nobody touched."""
    ranked = _Votes(grouping, partition).ranked()
    ids = one_each((head, wanted) for head, wanted in ranked if wanted not in taken)
    used: set[object] = {*taken, *ids.values()}
    for record in sorted(records, key=_shortest):
        if (head := partition.head(record)) not in ids:
            ids[head] = new_id(own_id(record), used)
    return ids


class _Votes:
    def __init__(self, grouping: Grouping, partition: Partition) -> None:
        self._grouping, self._head, self._partition = grouping, partition.head, partition
        in_turn = sorted(grouping.statements, key=lambda each: (each.when, each.key))
        self._stated = self._stated_ids(in_turn)
        self._owners = {(self._head(key), own) for key, own in self._stated.items()}
        self._own = self._cluster_ids() | self._stated
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        for key, own in self._own.items():
            self._counts[self._head(key)][own] += not stands_for(key)
        self._given_up: dict[tuple[str, str], str] = {}
        for each in sorted(in_turn, key=lambda each: not each.value):
            if each.kind is Kind.JOINED:
                self._join(each)

    def ranked(self) -> list[tuple[str, str]]:
        """Heads and ids. The ids that were given up in joins come last, for entities with none."""
        main = {
            own: self._partition.pieces(keys)[0] for own, keys in self._grouping.clusters.items()
        }
        votes = [
            (-count, (head, own) not in self._owners, head != main.get(own), _shortest(own), head)
            for head, counts in self._counts.items()
            for own, count in counts.items()
        ]
        found = [(head, own) for *_, (_, own), head in sorted(votes)]
        return [*found, *((head, own) for own, head in main.items()), *self._given_up]

    def _stated_ids(self, statements: Sequence[Statement]) -> dict[str, str]:
        """A stand-in has its own. What was said of a group counts only where most of it is."""
        found = {
            key: own
            for each in statements
            for key in (*each.records, *each.others)
            if (own := stands_for(key))
        }
        for each in statements:
            own = each.value or stands_for(each.records[-1])
            if each.kind is Kind.SAME and own:
                ((head, count),) = Counter(map(self._head, each.records)).most_common(1)
                if 2 * count > len(each.records):
                    own_keys = (k for k in each.records if self._head(k) == head)
                    found |= {key: own for key in own_keys if not stands_for(key)}
        for each in statements:
            # Without a key it is no person's, and only tells what became of a cluster.
            if each.kind in (Kind.FOLLOWS, Kind.JOINED) and each.key:
                own = each.value if each.kind is Kind.JOINED else found.get(each.others[0])
                head = self._head(each.others[0])
                followers = (key for key in each.records if own and self._head(key) == head)
                found |= {key: str(own) for key in followers if key not in found}
        return found

    def _cluster_ids(self) -> dict[str, str]:
        """Records that nobody saw cannot take away an id that people know another entity by."""
        known = set(self._stated.values())
        return {
            key: own
            for own, keys in self._grouping.clusters.items()
            for key in keys
            if own not in known or (self._head(key), own) in self._owners
        }

    def _join(self, join: Statement) -> None:
        """Both sides vote for one id from now on: the one stated, else the larger side's."""
        heads = {self._partition.pieces(side)[0] for side in (join.records, join.others)}
        if len(heads) > 1:
            return
        (head,) = heads
        counts = self._counts[head]
        sides = {own for side in (join.records, join.others) if (own := self._vote(head, side))}
        if (stated := self._now(head, join.value)) in counts:
            sides.add(stated)
        if len(sides) < 2:
            return
        kept, *rest = sorted(sides, key=lambda own: (own != stated, -counts[own], _shortest(own)))
        for lost in rest:
            counts[kept] += counts.pop(lost)
            self._given_up[head, lost] = kept

    def _vote(self, head: str, keys: Sequence[str]) -> str:
        meant = [
            k for key in keys for k in self._grouping.clusters.get(stands_for(key) or "", [key])
        ]
        voters = [key for key in meant if key in self._own and self._head(key) == head]
        votes = Counter(self._own[key] for key in voters or filter(stands_for, keys))
        return self._now(head, max(votes, key=votes.__getitem__, default=""))

    def _now(self, head: str, own: str) -> str:
        while (head, own) in self._given_up:
            own = self._given_up[head, own]
        return own


def _shortest(key: str) -> tuple[int, str]:
    return len(key), key
