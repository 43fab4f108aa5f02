"""Ids that stay with an entity for as long as it keeps most of its records."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from e2l.decisions.grouping import Grouping
from e2l.decisions.partition import Partition
from e2l.decisions.statements import Kind, stands_for

Claim = tuple[int, int, str, str]
"""The kind of claim and minus the records behind it, which rank it; the id; the entity's head."""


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
    ids: dict[str, str] = {}
    used = set(taken)
    claims = sorted(_claims(grouping, partition), key=lambda c: (*c[:2], len(c[2]), *c[2:]))
    for *_, wanted, head in claims:
        if head not in ids and wanted not in used:
            ids[head] = wanted
            used.add(wanted)
    for record in sorted(records, key=lambda key: (len(key), key)):
        if (head := partition.head(record)) not in ids:
            wanted = own_id(record)
            while wanted in used:
                wanted += "+"
            ids[head] = wanted
            used.add(wanted)
    return ids


def _claims(grouping: Grouping, partition: Partition) -> Iterator[Claim]:
    """The id that it had when people saw it, else its cluster's, else one that a person typed."""
    for each in grouping.statements:
        if each.kind in (Kind.SAME, Kind.JOINED) and each.value:
            everyone = (*each.records, *each.others)
            ((head, count),) = Counter(map(partition.head, everyone)).most_common(1)
            if 2 * count > len(everyone):
                yield 0, -count, each.value, head
        for key in (*each.records, *each.others):
            if (typed := stands_for(key)) and typed not in grouping.clusters:
                yield 2, 0, typed, partition.head(key)
    for cluster_id, records in grouping.clusters.items():
        head = partition.pieces(records)[0]
        yield 1, -sum(partition.head(each) == head for each in records), cluster_id, head
