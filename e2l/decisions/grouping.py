"""Which records are one entity, by the statements and then by the matcher's clusters."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from e2l.decisions.partition import Partition
from e2l.decisions.statements import Kind, Statement, stand_in, stands_for


@dataclass(frozen=True)
class Grouping:
    clusters: Mapping[str, Sequence[str]]
    """The records of each cluster that the statements touch."""
    statements: Sequence[Statement]
    """The strongest first."""
    joins_clusters: bool = True
    """Whether one record of a cluster takes all the others along into its entity."""

    def entities(self) -> Partition:
        """A join is about two groups as their other statements leave them, so those come first.

        Otherwise joining a cluster to its twin would undo a colleague's removal of a stray.
        """
        unjoined = self._apply(None)
        joins = any(each.kind is Kind.JOINED for each in self.statements)
        return self._apply(unjoined) if joins else unjoined

    def _apply(self, unjoined: Partition | None) -> Partition:
        partition, gathered = Partition(), set[str]()
        for each in self.statements:
            if each.kind is Kind.SAME:
                partition.gather(each.records)
            elif each.kind is Kind.DIFFERENT:
                partition.part(each.records, each.others)
            elif each.kind is Kind.JOINED and unjoined:
                heads = [unjoined.pieces(side)[0] for side in (each.records, each.others)]
                for head in heads:
                    if head not in gathered:
                        gathered.add(head)
                        partition.gather(unjoined.group(head))
                partition.join(*heads)
        self._follow_parts(partition)
        self._follow_clusters(partition)
        return partition

    def _follow_parts(self, partition: Partition) -> None:
        following = [each for each in self.statements if each.kind is Kind.FOLLOWS]
        if not following:
            return
        placed = {
            record
            for each in self.statements
            if each.kind is not Kind.FOLLOWS
            for record in each.records
        }
        home = {record: key for key, records in self.clusters.items() for record in records}
        for each in following:
            leader, homes = partition.pieces(each.others)[0], set(map(home.get, each.others))
            if stands_for(each.others[0]):
                homes = {Counter(map(home.get, each.records)).most_common(1)[0][0]}
            for record in each.records:
                if record not in placed and home.get(record) in homes:
                    placed.add(record)
                    partition.join(leader, record)
            # Without a key, it tells what became of a cluster. That stays with its records.
            if not each.key and partition.group(leader) == (each.others[0],):
                partition.join(leader, partition.pieces(each.records)[0])

    def _follow_clusters(self, partition: Partition) -> None:
        """The matcher's word joins what it can, but not groups that people named differently."""
        names: dict[str, set[str]] = defaultdict(set)
        for each in self.statements:
            if each.kind is Kind.CALLED and each.value and not each.field:
                head = partition.pieces(each.records, stayed_first=True)[0]
                names[head].add(each.value.casefold())
        visitors = set() if self.joins_clusters else self._visitors(partition)
        for cluster_id, records in self.clusters.items():
            main = stand_in(cluster_id)
            for head in partition.pieces([key for key in records if key not in visitors]):
                ours, theirs = names[partition.head(main)], names[partition.head(head)]
                if not (ours and theirs and ours.isdisjoint(theirs)):
                    partition.join(main, head)
                    if partition.head(main) == partition.head(head):
                        names[partition.head(main)] = ours | theirs

    def _visitors(self, partition: Partition) -> set[str]:
        """The few records that the matcher has put in a cluster, away from their entity's others.

        Neither it nor people said that the two are one, so they must not be joined through these.
        """
        homes = defaultdict(set)
        for cluster_id in self.clusters:
            homes[partition.head(stand_in(cluster_id))].add(cluster_id)
        sizes = Counter(partition.head(key) for keys in self.clusters.values() for key in keys)
        found = set()
        for cluster_id, records in self.clusters.items():
            counts = Counter(map(partition.head, records))
            for key in records:
                count = counts[head := partition.head(key)]
                is_home = cluster_id in homes[head] if head in homes else 2 * count > sizes[head]
                if not is_home and 2 * count < len(records):
                    found.add(key)
        return found
