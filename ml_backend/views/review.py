"""The state of a review: the readings of some or all of a project's tasks, resolved."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from e2l import Memory
from e2l.api import train
from e2l.decisions import Kind, Resolution, Statement, lone_id, resolve, stand_in
from e2l.model import Model
from e2l.options import Options
from e2l.records import Record, changed
from ml_backend.views import first_format
from ml_backend.views.held import id_of
from ml_backend.views.reading import DatedCorrection, Problem, Reading, ScoredPair


class Ledger(Protocol):
    """Where a view looks up what people have said."""

    def readings_about(self, keys: Collection[str]) -> Sequence[Reading]:
        """Those that bear on these records or clusters' stand-ins, however indirectly."""

    def latest_problems(self) -> Sequence[tuple[int, Problem]]:
        """With their tasks' ids."""

    def corrections(self, keys: Collection[str]) -> Sequence[DatedCorrection]:
        """In the span view, the latest one of each phrase that has one of these keys."""


class NothingSaid:
    """The ledger of a project that is being pushed, whose tasks nobody has seen."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._reading = Reading(tuple(records))

    def readings_about(self, keys: Collection[str]) -> Sequence[Reading]:
        return [self._reading]

    def latest_problems(self) -> Sequence[tuple[int, Problem]]:
        return []

    def corrections(self, keys: Collection[str]) -> Sequence[DatedCorrection]:
        return []


class Review:
    def __init__(self, readings: Sequence[Reading]) -> None:
        self.readings = sorted(readings, key=lambda each: each.task_id)
        # While a push replaces a task, both hold its records, and the newer is right.
        self.records = {str(r.record_id): r for each in self.readings for r in each.records}

    @cached_property
    def formerly(self) -> dict[str, str]:
        return {
            key: each.formerly[key]
            for each in self.readings
            for record in (each.records if each.formerly else ())
            if (key := str(record.record_id)) in each.formerly and self.records[key] is record
        }

    @cached_property
    def resolution(self) -> Resolution:
        statements = [said for each in self.readings for said in each.statements]
        heirs = defaultdict(list)
        for key, cluster_id in self.formerly.items():
            heirs[cluster_id].append(key)
        statements += [Statement(Kind.FOLLOWS, (*v,), (stand_in(k),)) for k, v in heirs.items()]
        return resolve(
            {key: record.entity_id for key, record in self.records.items()},
            first_format.completed(statements, self.records),
            lambda key: lone_id(id_of(key)),
            joins_clusters=False,
        )

    @cached_property
    def members(self) -> dict[str | None, list[str]]:
        """Each entity's records."""
        found = defaultdict(list)
        for key, entity_id in self.resolution.entity_of.items():
            found[entity_id].append(key)
        return dict(found)

    @cached_property
    def placings(self) -> dict[str | None, list[Statement]]:
        """By entity, the statements that hold and say which records it has."""
        resolution, found = self.resolution, defaultdict(list)
        for each in resolution.statements:
            if each.kind not in (Kind.CALLED, Kind.FOLLOWS) and resolution.holds(each):
                for entity_id in {
                    resolution.entity(side[0]) for side in (each.records, each.others) if side
                }:
                    found[entity_id].append(each)
        return dict(found)

    @property
    def names(self) -> dict[str, str]:
        return {key: each.value for key, each in self.resolution.names.items()}

    def is_whole(self, cluster_id: str) -> bool:
        """Whether a person has said no to the parts that a record's screen proposed."""
        ours, second = (first_format.part_stand_in(cluster_id, number) for number in (0, 1))
        return self.resolution.entity(ours) == self.resolution.entity(second)

    def train(self, options: Options, memory: Memory | None = None) -> Model:
        return train(
            self.decided_records(),
            options,
            names=self.names,
            labels=self.resolution.labels(),
            pairs=self.pairs(),
            memory=memory,
        )

    def pairs(self) -> list[ScoredPair] | None:
        """The matcher's scores for the records that are still there."""
        scored = [pair for each in self.readings for pair in each.pairs]
        keys = {id_of(key): key for key in self.records} if scored else {}
        return [
            (keys[a], keys[b], score) for a, b, score in scored if a in keys and b in keys
        ] or None

    def decided_records(self) -> list[Record]:
        """As the engine learns from them: in their entities, with people's highlights."""
        records = dict(self.records)
        for each in (evidence for reading in self.readings for evidence in reading.evidence):
            if old := records.get(each.record):
                marked, unmarked = old.marked + each.marked, old.unmarked + each.unmarked
                records[each.record] = replace(old, marked=marked, unmarked=unmarked)
        given = list(records.values())
        return changed(
            given,
            entity_id=[self.resolution.entity_of[key] for key in records],
            cluster_id=[each.entity_id for each in given],
        )

    def problems(self) -> list[tuple[int, Problem]]:
        clusters = {record.entity_id for record in self.records.values()}
        return [
            (reading.task_id, each)
            for reading in self.readings
            for each in reading.problems
            if each.unless_cluster not in clusters
        ]
