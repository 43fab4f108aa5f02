"""What a push has to change in a project, so that it holds a matcher's run and asks the rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from e2l.api import train
from e2l.model import Model
from e2l.options import Options
from e2l.records import Record
from e2l.results import Entity, Member
from ml_backend import views
from ml_backend.commands.matcher_run import MatcherRun
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio.api import Json
from ml_backend.views import audit, order, wording
from ml_backend.views.held import CURRENT, PUSHED, Held, id_of
from ml_backend.views.reading import Drawn, Reading, ScoredPair
from ml_backend.views.review import Review


@dataclass
class PushPlan:
    """A unit is what one task asks about: a cluster, or in the record view a record."""

    project: StoredProject
    run: MatcherRun
    pairs: Sequence[ScoredPair] = ()
    audit_size: int = 0
    outdated: dict[int, list[Record]] = field(default_factory=dict)
    """The tasks that no longer hold the right records, and those that each is to hold."""
    to_ask: list[list[Record]] = field(default_factory=list)
    settled: int = 0
    """The new units that need no review."""

    def __post_init__(self) -> None:
        self._review = self.project.review
        self._drawn = audit.drawn(self.run.records, self.audit_size) if self.audit_size else {}
        self._pairs: dict[str, list[ScoredPair]] = defaultdict(list)
        for pair in self.pairs:
            self._pairs[pair[0]].append(pair)
        missing = self._units(self.run.records)
        # Annotated tasks first: of two that hold the same unit, the open one goes.
        for reading in sorted(self._review.readings, key=lambda each: each.is_open):
            self._compare(reading, missing)
        self._hosts = {
            key: each
            for each in self._review.readings
            for said in each.statements
            for key in said.records
        }
        self._worked_on = {
            r.record_id for e in self._review.readings if e.statements for r in e.records
        }
        for unit in missing.values():
            self._add(unit)

    def _units(self, records: Sequence[Record]) -> dict[object, list[Record]]:
        found: dict[object, list[Record]] = defaultdict(list)
        for each in records:
            found[each.entity_id if self.project.view.WHOLE_CLUSTERS else each.record_id].append(
                each
            )
        return found

    def _compare(self, reading: Reading, missing: dict[object, list[Record]]) -> None:
        kept = []
        for name, unit in self._units(reading.records).items():
            if _contents(unit) == _contents(missing.get(name, ())) and (
                not reading.is_open or self._has_its_extras(reading, unit)
            ):
                kept += missing.pop(name)
        if len(kept) < len(reading.records) or not self._has_its_extras(reading, kept):
            self.outdated[reading.task_id] = kept

    def _has_its_extras(self, reading: Reading, records: Sequence[Record]) -> bool:
        """Without --audit or --pairs, a task keeps what it has."""
        drawn = not self.audit_size or reading.audit == self._audit_of(records)
        return drawn and bool(reading.pairs or not self._pairs_of(records))

    def _add(self, unit: list[Record]) -> None:
        host = self._hosts.get(
            next((str(e.record_id) for e in unit if e.record_id in self._hosts), "")
        )
        if host and self._is_settled(unit) and not self._audit_of(unit):
            self.outdated.setdefault(host.task_id, list(host.records)).extend(unit)
            self.settled += 1
        else:
            self.to_ask.append(unit)

    def _is_settled(self, unit: Sequence[Record]) -> bool:
        """People have been through all its records, and have said of any two what they are."""
        resolution = self._review.resolution
        keys = [str(each.record_id) for each in unit]
        if not all(key in resolution.seen or key in self._worked_on for key in keys):
            return False
        entities = {resolution.entity_of[key]: key for key in keys}
        apart = (resolution.are_apart(*pair) for pair in combinations(entities.values(), 2))
        return all(apart)

    def _audit_of(self, records: Sequence[Record]) -> Drawn | None:
        clusters = {each.entity_id for each in records}
        return self._drawn.get(str(clusters.pop())) if len(clusters) == 1 else None

    def _pairs_of(self, records: Sequence[Record]) -> list[ScoredPair]:
        return [pair for e in records for pair in self._pairs.get(id_of(str(e.record_id)), ())]

    def _held(self, records: Sequence[Record], held: Held | None = None) -> Json:
        held = held or Held.of(records, self.run.fields)
        held.pairs, held.audit = self._pairs_of(records), self._audit_of(records)
        keys, formerly = (str(each.record_id) for each in records), self.run.formerly
        held.formerly = {key: formerly[key] for key in keys if key in formerly}
        return held.as_json()

    def updated_data(self, task: Json) -> Json:
        """For an outdated task that people have worked on, and that therefore stays."""
        return task["data"] | {CURRENT: self._held(self.outdated[task["id"]])}

    def new_tasks(self, options: Options) -> tuple[Model, list[Json]]:
        """A model of the matcher's clusters, and the new tasks' data in the order of review."""
        run = Reading(tuple(self.run.records), pairs=tuple(self.pairs), task_id=-1)
        said = [replace(each, records=(), pairs=()) for each in self._review.readings]
        review = Review([run, *said])
        labels = review.resolution.labels()
        model = train(self.run.records, options.fast, labels=labels, pairs=review.pairs())
        wanted = {each.record_id for unit in self.to_ask for each in unit}
        made = []
        for entity in [*model.labelling.entities, *map(_lone, model.labelling.unclustered)]:
            members = tuple(each for each in entity.records if each.record_id in wanted)
            if members:
                made += self.project.view.tasks(
                    replace(entity, records=members), review.records, self.run.fields
                )
        readings = []
        for number, data in enumerate(made):
            reading = views.read_task({"id": number, "data": data}, self.project.layout)
            if PUSHED in data or self.pairs or self._drawn or self.run.formerly:
                held = Held.within(data, PUSHED) or Held.of([], {})
                data[PUSHED] = self._held(reading.records, held)
            readings.append(replace(reading, audit=self._audit_of(reading.records)))
        return model, [made[each.task_id] for each in order.open_tasks(readings, model)]

    def summary(self) -> str:
        before = {id_of(key): each for key, each in self._review.records.items()}
        now = {id_of(str(each.record_id)): each for each in self.run.records}
        both = [(before[key], each) for key, each in now.items() if key in before]
        counts = {
            "new": len(now) - len(both),
            "changed": sum(old.text != new.text for old, new in both),
            "removed": len(before) - len(both),
            "in another cluster": sum(old.entity_id != new.entity_id for old, new in both),
        }
        changes = ", ".join(f"{count:,} {what}" for what, count in counts.items())
        settled = f" Earlier decisions settle {self.settled:,} more." * bool(self.settled)
        return (
            f"Records: {changes}. {wording.counted(len(self.to_ask), 'task')} to review.{settled}"
        )


def _contents(records: Sequence[Record]) -> set[tuple[str | None, str | None]]:
    return {(each.record_id, each.entity_id) for each in records}


def _lone(member: Member) -> Entity:
    return Entity("", 1, "", 0.0, False, (), (), False, None, (), (), (member,))
