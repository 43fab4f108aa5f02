"""What annotators decided, and the clusters and names that follow from all of it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from e2l.ner import Tag
from e2l.records import Record
from ml_backend.views.offer import Flag


@dataclass(frozen=True)
class Decision:
    """What one annotation says about one cluster."""

    entity_id: str
    task_id: str
    moment: str
    name: str | None = None
    corrected: bool = False
    """The name was typed or picked, not merely left as it was suggested."""
    ticked: tuple[Flag, ...] = ()
    rejected: tuple[Flag, ...] = ()
    same_as: tuple[str, ...] = ()
    borrowed: bool = False
    """It was made about the cluster in `same_as`, and holds only while the two are one."""


@dataclass(frozen=True)
class Reading:
    """What a task and its annotations say."""

    records: tuple[Record, ...]
    decisions: tuple[Decision, ...] = ()
    accepted: bool | None = None
    """Whether a suggestion was submitted unedited; None if none was reviewed."""
    tags: tuple[Tag, ...] | None = None
    """In the span view, once the task is annotated."""
    given_tags: tuple[Tag, ...] | None = None
    """Spans that the task was imported with. They stand in for the rules."""


class Verdict:
    """The decisions about one cluster, taken together. The latest word on a finding stands."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        ordered = sorted(decisions, key=lambda each: (each.moment, each.task_id))
        self.ticked: set[Flag] = set()
        self.rejected: set[Flag] = set()
        self.same_as: set[str] = set()
        for each in ordered:
            self.ticked = self.ticked.difference(each.rejected).union(each.ticked)
            self.rejected = self.rejected.difference(each.ticked).union(each.rejected)
            if not each.borrowed and (each.same_as or Flag.DUPLICATE in each.rejected):
                self.same_as.clear()
            self.same_as.update(each.same_as)
        self.decisions = [
            each for each in ordered if not each.borrowed or self.same_as.issuperset(each.same_as)
        ]

    @property
    def name(self) -> str | None:
        """A name given to a record of a mixed cluster names its part only."""
        return agreed_name(each for each in self.decisions if Flag.MIXED not in each.ticked)

    def part_name(self, task_ids: Iterable[str]) -> str | None:
        inside = set(task_ids)
        return agreed_name(
            each for each in self.decisions if Flag.MIXED in each.ticked and each.task_id in inside
        )


def agreed_name(decisions: Iterable[Decision]) -> str | None:
    """The latest correction, else the latest acceptance: a stale suggestion undoes nothing."""
    named = [decision for decision in decisions if decision.name]
    return (
        max(named, key=lambda each: (each.corrected, each.moment, each.task_id)).name
        if named
        else None
    )


@dataclass(frozen=True)
class Settled:
    records: list[Record]
    names: dict[str, str]
    verdicts: dict[str, Verdict]


def settle(readings: Sequence[Reading]) -> Settled:
    """The records in their present clusters, with those that were confirmed as one joined."""
    # If a cluster was imported twice, the reviewed copy counts.
    ordered = sorted(readings, key=lambda reading: bool(reading.decisions))
    records = list(
        {record.record_id: record for reading in ordered for record in reading.records}.values()
    )
    existing, made = {record.entity_id for record in records}, defaultdict(list)
    for reading in readings:
        for decision in reading.decisions:
            if decision.entity_id in existing:
                made[decision.entity_id].append(decision)
    verdicts = {key: Verdict(decisions) for key, decisions in made.items()}
    home = joined(
        (key, other)
        for key, verdict in verdicts.items()
        for other in verdict.same_as
        if other in verdicts and key in verdicts[other].same_as
    )
    together: dict[str, list[Decision]] = defaultdict(list)
    for key, verdict in verdicts.items():
        together[home.get(key, key)] += [each for each in verdict.decisions if not each.borrowed]
    verdicts = {key: Verdict(decisions) for key, decisions in together.items()}
    return Settled(
        [
            replace(each, entity_id=home[each.entity_id]) if each.entity_id in home else each
            for each in records
        ],
        {key: name for key, verdict in verdicts.items() if (name := verdict.name)},
        verdicts,
    )


def joined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each cluster of a pair, the id that its whole group goes by: the shortest, then first."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and only some need it

    groups = DisjointSet()
    for first, second in pairs:
        groups.add(first)
        groups.add(second)
        groups.merge(first, second)
    return {
        key: min(group, key=lambda each: (len(each), each))
        for group in groups.subsets()
        for key in group
    }


def part_id(entity_id: str, letter: str) -> str:
    return f"{entity_id}:part-{letter}"


def lone_id(record_id: object) -> str:
    return f"record:{record_id}"
