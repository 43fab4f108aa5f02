"""What the page's script is given. Empty values are left out, to keep a large report small."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from e2l.records import Record
from e2l.results import Candidate, Entity, Labelling, Member, Part

_TERMS = 5
Json = dict[str, Any]


class PageData:
    def __init__(self, records: Mapping[str, Record]) -> None:
        self._records = records
        self._columns = {"": 0}  # for a record that has no fields

    def of(self, labelling: Labelling) -> Json:
        entities = sorted(labelling.entities, key=_review_order)
        return {
            "entities": list(map(self._entity, entities)),
            "unclustered": [self._member(member, None) for member in labelling.unclustered],
            "fields": list(self._columns),
        }

    def _entity(self, entity: Entity) -> Json:
        part_of = {key: place for place, part in enumerate(entity.parts) for key in part.record_ids}
        parts = [
            _filled(
                name=part.name,
                size=len(part.record_ids),
                reason=_reason(part),
                movesTo=_common_repair(entity, set(part.record_ids)),
            )
            for part in entity.parts
        ]
        terms = entity.terms[:_TERMS]
        best = max((term.score for term in terms), default=0) or 1
        return _filled(
            id=entity.entity_id,
            name=entity.name,
            confidence=round(entity.confidence, 3),
            confirmed=entity.confirmed or None,
            priority=round(entity.priority, 3),
            alternatives=entity.alternatives,
            terms=[[term.text, max(round(100 * term.score / best), 0)] for term in terms],
            parts=parts,
            others=_others(entity),
            movesTo=_common_repair(entity),
            records=[self._member(each, part_of.get(each.record_id)) for each in _telling(entity)],
            golden=[[self._column(name), value] for name, value in entity.fields.items() if value],
        )

    def _member(self, member: Member, part: int | None) -> Json:
        record = self._records[member.record_id]
        # Numbered before the empty ones are left out, so that the columns keep their order.
        cells = [(self._column(field.name), field.start, field.end) for field in record.fields]
        return _filled(
            id=member.record_id,
            text=record.text,
            cells=[cell for cell in cells if cell[1] < cell[2]] or cells[:1],
            spans=[(span.start, span.end) for span in member.spans],
            stray=member.stray or None,
            better=member.better_entity if member.stray or record.entity_id is None else None,
            part=part,
            repaired=member.repaired_id,
            reason=_reason(member),
        )

    def _column(self, name: str) -> int:
        return self._columns.setdefault(name, len(self._columns))


def _filled(**values: Any) -> Json:
    return {key: value for key, value in values.items() if value not in (None, [], ())}


def _review_order(entity: Entity) -> tuple[float, bool, float]:
    return -entity.priority, not entity.flagged, entity.confidence


def _telling(entity: Entity) -> list[Member]:
    """Strays first, then the parts in turn, so that the first few records show all of them."""
    turn = {key: place for part in entity.parts for place, key in enumerate(part.record_ids)}
    return sorted(entity.records, key=lambda each: (not each.stray, turn.get(each.record_id, 0)))


def _others(entity: Entity) -> list[Json]:
    """The twins, then the other candidates."""
    candidates = {each.entity_id: each for each in entity.candidates}
    return [
        _filled(
            id=key,
            sure=key in entity.same_as,
            score=round(candidates[key].score, 3) if key in candidates else None,
            reason=_reason(candidates.get(key)),
        )
        for key in dict.fromkeys([*entity.same_as, *candidates])
    ]


def _common_repair(entity: Entity, record_ids: Collection[str] | None = None) -> str | None:
    """The other entity that all the cluster's records go to, or all those of one part."""
    homes = {
        each.repaired_id
        for each in entity.records
        if record_ids is None or each.record_id in record_ids
    }
    return homes.pop() if len(homes) == 1 and entity.entity_id not in homes else None


def _reason(finding: Member | Part | Candidate | None) -> Sequence[Sequence[str]]:
    reason = finding.reason if finding else None
    return (reason.joins, reason.parts, reason.other_parts) if reason else ()
