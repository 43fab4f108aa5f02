"""`e2l-studio export`: the user's rows, with what people decided about each."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from e2l.api import label
from e2l.decisions import Label, lone_id
from e2l.decisions.succession import new_id
from e2l.files.columns import Chosen, Columns
from e2l.files.table import Table
from e2l.records import Record, changed
from e2l.results import Labelling
from ml_backend.commands.exported_ids import ExportedIds
from ml_backend.commands.matcher_run import MatcherRun
from ml_backend.commands.repairs import with_repairs
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio.api import Json
from ml_backend.views import notes
from ml_backend.views.held import CURRENT, PUSHED, id_of
from ml_backend.views.reading import Reading
from ml_backend.views.review import Review


@dataclass(frozen=True)
class Export:
    project: StoredProject
    table: Table
    chosen: Chosen | None
    keys: Sequence[str]
    """Of each row's record."""
    review: Review
    """Of those records."""
    people: Mapping[str, str]
    repair: bool = False
    earlier: ExportedIds = field(default_factory=ExportedIds)

    @classmethod
    def of_file(
        cls, project: StoredProject, table: Table, columns: Columns, people: Mapping[str, str]
    ) -> Export:
        """The file may be a later run than the project has: decisions carry over by record."""
        run = MatcherRun.read(table, columns, project)
        run.require_overlap(project, len(run.records))
        # The tasks' own records give way to the file's, which are read last.
        present = {record.record_id for record in run.records}
        said = [
            replace(each, records=tuple(r for r in each.records if r.record_id in present))
            for each in project.review.readings
        ]
        review = Review(
            [*said, Reading(tuple(run.records), task_id=2**63, formerly=dict(run.formerly))]
        )
        keys = [str(each.record_id) for each in run.records]
        return cls(project, table, run.chosen, keys, review, people)

    @classmethod
    def of_tasks(cls, project: StoredProject, people: Mapping[str, str]) -> Export:
        found = [
            (str(record.record_id), _row(project, reading.task_id, record))
            for reading in project.review.readings
            for record in reading.records
        ]
        found = list(dict(found).items()) if project.view.WHOLE_CLUSTERS else found
        table = Table.of_dicts([row for _, row in found])
        return cls(project, table, None, [key for key, _ in found], project.review, people)

    def columns(self) -> dict[str, list[object]]:
        """Those that are added to the table."""
        entities = {each.entity_id: each for each in self._labelling.entities}
        seen, final, said = self.review.resolution.seen, self._final, defaultdict(list)
        for text, keys in self.notes:
            for key in keys:
                said[key].append(text)
        rows = [(key, entities[final[key]], seen.get(key)) for key in self.keys]
        found: dict[str, list[object]] = {
            "e2l_entity_id": [entity.entity_id for _, entity, _ in rows],
            "e2l_name": [entity.name for _, entity, _ in rows],
            "e2l_confirmed": [e.confirmed and key not in self._doubted for key, e, _ in rows],
            "e2l_reviewed": [bool(last) for *_, last in rows],
            "e2l_reviewed_by": [last and self.people.get(last.who, last.who) for *_, last in rows],
            "e2l_reviewed_at": [last and last.when for *_, last in rows],
            "e2l_note": [" ".join(said[key]) or None for key in self.keys],
        }
        if self.repair:
            found["e2l_repaired"] = [final[key] != self.decided[key] for key in self.keys]
        return found

    @cached_property
    def notes(self) -> list[tuple[str, list[str]]]:
        return notes.of(self.review, self.people)

    @property
    def unpushed(self) -> list[str]:
        return [key for key in self.keys if key not in self.project.review.records]

    def labels(self) -> list[Label]:
        return self.review.resolution.labels()

    def result(self) -> tuple[Labelling, dict[str, Record]]:
        """The final entities with people's corrections of fields, and the records by their ids."""
        corrected = self._by_lasting_id(self.review.resolution.fields)
        entities = (
            replace(each, fields=each.fields | corrected.get(each.entity_id, {}))
            for each in self._labelling.entities
        )
        records = {self._ids[key]: each for key, each in self.review.records.items()}
        return Labelling(tuple(entities), ()), records

    @cached_property
    def _ids(self) -> dict[str, str]:
        """As the user knows the records, where that tells them apart."""
        counts = Counter(map(id_of, self.review.records))
        return {key: id_of(key) if counts[id_of(key)] == 1 else key for key in self.review.records}

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {own: key for key, own in self._ids.items()}

    @cached_property
    def decided(self) -> dict[str, str]:
        """Each record's entity."""
        return {key: self._lasting[own] for key, own in self._resolved.items()}

    @cached_property
    def names(self) -> dict[str, str]:
        return self._by_lasting_id(self.review.names)

    def given_out(self) -> ExportedIds:
        """For the next export. Of rows that were never pushed, Label Studio learns nothing."""
        repaired = self._by_id(self._made(self._final)) if self.repair else self.earlier.repaired
        found = ExportedIds({**self.earlier.decided, **self._by_id(self.decided)}, repaired)
        return found.of_records(
            {e for key in self.project.review.records for e in (key, id_of(key))}
        )

    @cached_property
    def _resolved(self) -> dict[str, str]:
        """By the ids of the screens. A record without a cluster is an entity of its own."""
        entity_of = self.review.resolution.entity_of
        used: set[object] = set(entity_of.values())
        return {k: entity_of[k] or new_id(lone_id(id_of(k)), used) for k in sorted(entity_of)}

    @cached_property
    def _lasting(self) -> dict[str, str]:
        return self.earlier.for_decided(self._by_id(self._resolved))

    def _by_id(self, entity_of: Mapping[str, str]) -> dict[str, str]:
        """Unlike its key, a record's id outlasts a change of its text."""
        return {self._ids[key]: own for key, own in entity_of.items()}

    def _by_lasting_id[Value](self, values: Mapping[str, Value]) -> dict[str, Value]:
        return {self._lasting[key]: each for key, each in values.items() if key in self._lasting}

    def _made(self, final: Mapping[str, str]) -> dict[str, str]:
        """The records of the entities that only a repair made."""
        known = set(self.decided.values())
        return {key: own for key, own in final.items() if own not in known}

    @cached_property
    def _as_decided(self) -> Labelling:
        return self._label(self.decided)

    @cached_property
    def _final(self) -> dict[str, str]:
        if not self.repair:
            return self.decided
        members = (each for entity in self._as_decided.entities for each in entity.records)
        repaired = {self._keys[each.record_id]: str(each.repaired_id) for each in members}
        found = with_repairs(self.decided, repaired, self.review.resolution)
        found |= {key: self.decided[key] for key in self._declared_whole}
        ids = self.earlier.for_repaired(self._by_id(self._made(found)), set(self.decided.values()))
        return {key: ids.get(own, own) for key, own in found.items()}

    @cached_property
    def _declared_whole(self) -> set[str]:
        """The records of the clusters whose proposed parts a person has said no to."""
        records = self.review.records.items()
        return {key for key, e in records if e.entity_id and self.review.is_whole(e.entity_id)}

    @cached_property
    def _labelling(self) -> Labelling:
        return self._as_decided if self._final == self.decided else self._label(self._final)

    @cached_property
    def _doubted(self) -> set[str]:
        """The rows that a name must not be confirmed for: repaired, or unseen and in doubt."""
        seen, keys = self.review.resolution.placed, self._keys
        found = {*self.unpushed, *self.review.resolution.unsettled}
        for entity in self._as_decided.entities:
            found |= {keys[each.record_id] for each in entity.records if each.stray}
            parts = [[keys[own] for own in part.record_ids] for part in entity.parts]
            parts.sort(key=lambda part: -sum(key in seen for key in part))
            found |= {key for part in parts[1:] for key in part} - self._declared_whole
        repaired = {key for key, at in self._final.items() if at != self.decided[key]}
        return found.difference(seen) | repaired

    def _label(self, entity_of: Mapping[str, str]) -> Labelling:
        ids, records, present = self._ids, self.review.decided_records(), set(entity_of.values())
        keys = [str(each.record_id) for each in records]
        return label(
            changed(
                records, entity_id=[entity_of[k] for k in keys], record_id=[ids[k] for k in keys]
            ),
            replace(self.project.params.options.fast, entities=()),
            names={key: name for key, name in self.names.items() if key in present},
            labels=[(ids[a], ids[b], same) for a, b, same in self.labels()],
            pairs=[(ids[a], ids[b], score) for a, b, score in self.review.pairs() or ()] or None,
        )


def _row(project: StoredProject, task_id: int, record: Record) -> Json:
    data = project.tasks[task_id]["data"]
    own = {"record_id": id_of(str(record.record_id)), "cluster_id": record.entity_id}
    own |= record.values or {"text": record.text}
    if project.view.WHOLE_CLUSTERS:
        return own
    return {"task_id": task_id} | (own if data.keys() & {PUSHED, CURRENT} else data)
