"""The one function that turns statements and the matcher's clusters into entities.

docs/reviewing.md gives its rules in plain words.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from e2l.decisions import entity_ids
from e2l.decisions.grouping import Grouping
from e2l.decisions.partition import Partition
from e2l.decisions.statements import Kind, Label, Statement, stand_in, stands_for


@dataclass(frozen=True)
class Clash:
    """A deliberate statement that does not hold, and the stronger one that it gave way to."""

    lost: Statement
    stands: Statement | None


def resolve(
    clusters: Mapping[str, str | None],
    statements: Iterable[Statement],
    own_id: Callable[[str], str] = entity_ids.lone_id,
    joins_clusters: bool = True,
) -> Resolution:
    """`clusters` has the matcher's cluster for each record. Other records are passed over.

    `own_id` makes an entity's id from one of its records, for an entity that has no cluster's.
    With `joins_clusters`, two records that are the same join their clusters, as labelled pairs do.
    Without, they are just records that were seen together and that a later run has parted.
    """
    given = list(statements)
    present = {each.key for each in given}
    known = [found for each in given if (found := _about(each, clusters))]
    known.sort(key=lambda each: each.strength, reverse=True)
    holding = [each for each in known if present.issuperset(each.rests_on)]

    mentioned = {key for each in holding for key in (*each.records, *each.others)}
    touched = {stands_for(key) or clusters[key] for key in mentioned}
    members = defaultdict(list)
    for record, cluster_id in clusters.items():
        if cluster_id is not None and cluster_id in touched:
            members[cluster_id].append(record)
    answers = {each.question: each for each in reversed(holding)}
    grouping = Grouping(
        {key: sorted(members[key]) for key in sorted(members)},
        [each for each in holding if not each.question or answers[each.question] is each],
        joins_clusters,
    )
    partition = grouping.entities()

    records = mentioned.intersection(clusters).union(*members.values())
    taken = {key for key in clusters.values() if key is not None} - members.keys()
    ids = entity_ids.assign(grouping, partition, records, taken, own_id)
    entity_of = {**clusters, **{record: ids[partition.head(record)] for record in records}}
    return Resolution(entity_of, holding, known, grouping.clusters, partition, ids)


def _about(statement: Statement, records: Mapping[str, object]) -> Statement | None:
    """The statement as far as its records are still there."""
    own, others = (
        tuple(key for key in side if key in records or stands_for(key))
        for side in (statement.records, statement.others)
    )
    if (own, others) == (statement.records, statement.others):
        return statement
    if all(map(stands_for, own)):
        return None
    if statement.others and not others and statement.kind is not Kind.CALLED:
        return None
    return replace(statement, records=own, others=others)


@dataclass(frozen=True)
class Resolution:
    entity_of: Mapping[str, str | None]
    """For each record. None for one that came without a cluster and that nobody has placed."""
    statements: Sequence[Statement]
    """Those that have not lapsed, the strongest first."""
    _all_statements: Sequence[Statement]
    _clusters: Mapping[str, Sequence[str]]
    _partition: Partition
    _ids: Mapping[str, str]
    """By each entity's head."""

    def entity(self, key: str) -> str | None:
        """Of a record or of a stand-in."""
        return self._ids.get(self._partition.head(key)) or self.entity_of.get(key, stands_for(key))

    def are_apart(self, first: str, second: str) -> bool:
        """Whether people have said that these records' entities differ."""
        return self._partition.are_apart(first, second)

    @cached_property
    def seen(self) -> dict[str, Statement]:
        """For each record that a person has seen, the latest statement about it."""
        ordered = sorted(self._all_statements, key=lambda each: (each.when, each.key))
        return {
            key: each
            for each in ordered
            if each.kind is not Kind.FOLLOWS
            for key in each.records
            if not stands_for(key)
        }

    @cached_property
    def placed(self) -> set[str]:
        """The records that were seen, but for those of which all that was said has lapsed."""
        said = (each for each in self.statements if each.kind is not Kind.FOLLOWS)
        return {key for each in said for key in (*each.records, *each.others) if key in self.seen}

    @cached_property
    def unsettled(self) -> set[str]:
        """Records that nobody placed, in a cluster that a later run made of several entities."""
        spoken_of = {key for each in self.statements for key in each.records}
        head, found = self._partition.head, set[str]()
        for cluster_id, records in self._clusters.items():
            main = head(stand_in(cluster_id))
            known = {head(key) for key in records if key in spoken_of}
            others = set(map(head, records)) - {main}
            if not all(each in known and self.are_apart(main, each) for each in others):
                found.update(key for key in records if key not in spoken_of)
        return found

    @cached_property
    def names(self) -> dict[str, Statement]:
        """The statement that names each entity, if there is one."""
        standing = ((key, said[0]) for (key, field), said in self._values.items() if not field)
        return {key: each for key, each in standing if each.value}

    @cached_property
    def fields(self) -> dict[str, dict[str, str]]:
        """The values that people gave to each entity's fields."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for (entity_id, field), said in self._values.items():
            if field:
                found[entity_id][field] = said[0].value
        return dict(found)

    @cached_property
    def clashes(self) -> list[Clash]:
        by_entity = defaultdict(list)
        for each in self.statements:
            for entity_id in set(map(self.entity, each.records)):
                by_entity[entity_id].append(each)
        found = [
            Clash(each, _opponent(each, [by_entity[self.entity(key)] for key in each.records]))
            for each in self.statements
            if each.deliberate and each.kind is not Kind.FOLLOWS and not self.holds(each)
        ]
        return found + [
            Clash(each, said[0])
            for said in self._values.values()
            for each in said
            if each.deliberate and each.value != said[0].value
        ]

    def holds(self, statement: Statement) -> bool:
        """Whether the records are grouped as it says."""
        head, pieces = self._partition.head, self._partition.pieces
        if statement.kind is Kind.DIFFERENT:
            return set(map(head, statement.records)).isdisjoint(map(head, statement.others))
        if statement.others:
            return pieces(statement.records)[0] == pieces(statement.others)[0]
        return statement.kind is Kind.CALLED or len(pieces(statement.records)) == 1

    def labels(self) -> list[Label]:
        """The decisions as pairs of records, few enough that none follows from the others."""
        decided, found = Partition(), list[Label]()
        for first, second in self._links():
            together = self.entity_of[first] == self.entity_of[second]
            if together and decided.head(first) != decided.head(second):
                decided.join(first, second)
                found.append((first, second, True))
        parted = set()
        for each in self.statements:
            if each.kind is Kind.DIFFERENT:
                left, right = (
                    {decided.head(key): key for key in reversed(self._as_records(side))}
                    for side in (each.records, each.others)
                )
                for first, second in ((a, b) for a in left for b in right):
                    pair = frozenset((first, second))
                    if self.entity_of[first] != self.entity_of[second] and pair not in parted:
                        parted.add(pair)
                        found.append((left[first], right[second], False))
        return found

    def _links(self) -> Iterator[tuple[str, str]]:
        for each in self.statements:
            if each.kind in (Kind.SAME, Kind.JOINED):
                firsts: dict[str | None, str] = {}
                for key in self._as_records((*each.others, *each.records)):
                    yield firsts.setdefault(self.entity_of[key], key), key

    def _as_records(self, keys: Iterable[str]) -> list[str]:
        """A stand-in becomes one record of its entity."""
        found = (self._spokesmen[key] if stands_for(key) else key for key in keys)
        return [key for key in found if key is not None]

    @cached_property
    def _spokesmen(self) -> dict[str, str | None]:
        """For each stand-in, a record of its entity: one of its cluster's, seen if possible."""
        keys = {key for each in self.statements for key in (*each.records, *each.others)}
        followers = {e.others[0]: e.records for e in self.statements if e.kind is Kind.FOLLOWS}
        found = {}
        for key in keys:
            if cluster_id := stands_for(key):
                own = set(self._clusters.get(cluster_id) or followers.get(key, ()))
                found[key] = min(
                    (each for each in self._partition.group(key) if not stands_for(each)),
                    key=lambda each: (each not in own, each not in self.seen, each),
                    default=None,
                )
        return found

    @cached_property
    def _values(self) -> dict[tuple[str, str], list[Statement]]:
        """By entity and field, the statement that stands first."""
        said = [
            (each, self._partition.pieces(each.records, stayed_first=True))
            for each in self.statements
            if each.kind is Kind.CALLED and self.holds(each)
        ]
        named = defaultdict(set)
        for each, pieces in said:
            named[each.key].add(pieces[0])
        found = defaultdict(list)
        for each, (head, *rest) in said:
            # A name that was only accepted was a guess about a group that no longer exists, or
            # repeats one that has turned out to be another entity's.
            is_void = rest or any(key in named and head not in named[key] for key in each.rests_on)
            if each.deliberate or not is_void:
                found[self._ids[head], each.field].append(each)
        return {key: _ranked(own) for key, own in found.items()}


def _ranked(said: list[Statement]) -> list[Statement]:
    """The latest correction, else the name that was accepted for the most records."""
    if said[0].deliberate:
        return said
    records: dict[str, set[str]] = defaultdict(set)
    for each in said:
        records[each.value].update(each.records)
    return sorted(said, key=lambda each: -len(records[each.value]))


def _opponent(lost: Statement, nearby: Iterable[Sequence[Statement]]) -> Statement | None:
    """The strongest statement to the contrary, if possible about the same records."""
    kinds = (Kind.SAME, Kind.JOINED) if lost.kind is Kind.DIFFERENT else (Kind.DIFFERENT,)
    own = {*lost.records, *lost.others}
    return max(
        (
            each
            for said in nearby
            for each in said
            if each.strength > lost.strength
            and (each.kind in kinds or (lost.question and each.question == lost.question))
        ),
        key=lambda each: (len(own.intersection((*each.records, *each.others))) > 1, each.strength),
        default=None,
    )
