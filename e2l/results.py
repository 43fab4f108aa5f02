"""What E2L returns. The field names are those of the JSON output."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any

from e2l import frames

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


def many[Frozen: DataclassInstance](
    kind: type[Frozen], **columns: Sequence[object]
) -> list[Frozen]:
    """Instances from a column for each field, in a third of the time that `__init__` takes."""
    if odd := columns.keys() ^ {each.name for each in fields(kind)}:
        raise TypeError(f"{kind.__name__} needs a column for each field, and no other: {odd}")
    if len(set(map(len, columns.values()))) > 1:
        raise ValueError(f"The columns of {kind.__name__} differ in length.")
    made = list(map(object.__new__, repeat(kind, max(map(len, columns.values())))))
    for name, values in columns.items():
        deque(map(getattr(kind, name).__set__, made, values), maxlen=0)
    return made


@dataclass(frozen=True, slots=True)
class Span:
    """Evidence in a record: `text[start:end]`, and its share of the record's relevance."""

    start: int
    end: int
    score: float


@dataclass(frozen=True, slots=True)
class Term:
    """One of the paper's candidate labels, with its relevance summed over the entity."""

    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Reason:
    """Why two groups of records are one entity or two, in their own words, the weightiest first."""

    joins: tuple[str, ...]
    parts: tuple[str, ...]
    """What only this side has."""
    other_parts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Candidate:
    """Another cluster, and the chance that it is the same entity."""

    entity_id: str
    score: float
    reason: Reason | None = None


@dataclass(frozen=True, slots=True)
class Member:
    """A record's findings. A `stray_score` of None means that there is too little to judge by."""

    record_id: str
    stray: bool
    stray_score: float | None
    better_entity: str | None
    spans: tuple[Span, ...]
    repaired_id: str | None = None
    """Its entity after people's decisions and the repairs that we are sure of."""
    reason: Reason | None = None
    """For a stray, against the rest of its cluster."""


@dataclass(frozen=True, slots=True)
class Part:
    """One of the entities that a wrongly merged cluster seems to hold."""

    name: str
    record_ids: tuple[str, ...]
    reason: Reason | None = None
    """Against the first part."""


@dataclass(frozen=True, slots=True)
class Entity:
    """A cluster's name and findings. A `merge_score` of None means too small to judge."""

    entity_id: str
    size: int
    name: str
    confidence: float
    confirmed: bool
    alternatives: tuple[str, ...]
    terms: tuple[Term, ...]
    merged: bool
    merge_score: float | None
    parts: tuple[Part, ...]
    same_as: tuple[str, ...]
    records: tuple[Member, ...]
    fields: dict[str, str] = field(default_factory=dict, hash=False)
    """The best value of each field, or "" if no record has one. A plain text has no fields."""
    priority: float = 0.0
    """From 0 to 1: what a review is likely to mend and to teach, for the reading that it costs."""
    candidates: tuple[Candidate, ...] = ()
    """The likeliest other clusters that people have not settled, best first."""

    def __repr__(self) -> str:
        shown = f"entity_id={self.entity_id!r}, name={self.name!r}, size={self.size}"
        return f"Entity({shown}, confidence={self.confidence}, ...)"

    @property
    def flagged(self) -> bool:
        return self.merged or bool(self.same_as) or any(member.stray for member in self.records)


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The entity that a record came with, or else the likeliest one, or None; and its findings."""

    entity: Entity | None
    member: Member


@dataclass(frozen=True)
class Labelling:
    """Every input record once: under the entity that it came with, or in `unclustered`."""

    entities: tuple[Entity, ...]
    unclustered: tuple[Member, ...]

    def __repr__(self) -> str:
        counts = (f"{what}: {count:,}" for what, count in self.totals.items() if count)
        return f"Labelling({', '.join(counts)})"

    def entity(self, entity_id: object) -> Entity:
        """Raises KeyError. The id may be a number, as it is in a data frame."""
        return self._entities[_as_id(entity_id)]

    def record(self, record_id: object) -> Suggestion:
        """A record's findings, and the entity that it came with. Raises KeyError."""
        return Suggestion(*self._records[_as_id(record_id)])

    def entities_frame(self) -> Any:
        """A row for each entity. If a data frame was labelled, it has that one's cluster column."""
        return frames.entities_frame(self.entities, vars(self).get("_source"))

    def records_frame(self) -> Any:
        """A row for each record. If a data frame was labelled, it has its order, index and ids."""
        return frames.records_frame(self._records, vars(self).get("_source"))

    def came_from(self, source: frames.Source) -> None:
        """Beside the fields, so that it changes neither equality nor the JSON."""
        vars(self)["_source"] = source

    @cached_property
    def _entities(self) -> dict[str, Entity]:
        return {entity.entity_id: entity for entity in self.entities}

    @cached_property
    def _records(self) -> dict[str, tuple[Entity | None, Member]]:
        clustered = {m.record_id: (entity, m) for entity in self.entities for m in entity.records}
        return {**clustered, **{member.record_id: (None, member) for member in self.unclustered}}

    @classmethod
    def joined(cls, pieces: Sequence[Labelling]) -> Labelling:
        return cls(
            tuple(chain.from_iterable(piece.entities for piece in pieces)),
            tuple(chain.from_iterable(piece.unclustered for piece in pieces)),
        )

    def only(self, entity_ids: Collection[str]) -> Labelling:
        """None given means all, and the records without a cluster."""
        if wanted := set(entity_ids):
            return Labelling(tuple(each for each in self.entities if each.entity_id in wanted), ())
        return self

    @property
    def totals(self) -> dict[str, int]:
        entities = self.entities
        return {
            "entities": len(entities),
            "records": sum(entity.size for entity in entities) + len(self.unclustered),
            "without a cluster": len(self.unclustered),
            "stray records": sum(member.stray for entity in entities for member in entity.records),
            "merged clusters": sum(entity.merged for entity in entities),
            "clusters with a twin": sum(bool(entity.same_as) for entity in entities),
        }


def _as_id(key: object) -> str:
    return str(int(key) if isinstance(key, float) and key.is_integer() else key)
