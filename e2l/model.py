"""A trained model: its labelling, suggestions for further records, and its file."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from e2l import parts
from e2l.checks.rivals import Index
from e2l.corpus import NO_ENTITY
from e2l.files.arrays import as_bytes, opening, save_arrays
from e2l.options import Options
from e2l.reader import Reader
from e2l.records import Record, cleaned
from e2l.results import Entity, Labelling, Member, Suggestion
from e2l.text.tokens import Vocabulary

FORMAT = 1


def text_digest(text: str) -> int:
    return zlib.crc32(text.encode())


@dataclass(frozen=True)
class _Document:
    """The part of a model's file that is not arrays."""

    labelling: Labelling
    options: Options
    digests: dict[str, int]
    terms: list[str]
    chunk_terms: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    _everything: Labelling
    options: Options
    _digests: dict[str, int]
    _reader: Reader

    @cached_property
    def labelling(self) -> Labelling:
        if wanted := set(self.options.entities):
            return Labelling(
                tuple(each for each in self._everything.entities if each.entity_id in wanted), ()
            )
        return self._everything

    def entity(self, entity_id: str | None) -> Entity | None:
        return self._entities.get(entity_id)

    def home(self, record_id: str) -> tuple[Entity, Member] | None:
        """The entity and the findings of a record that the model was trained on."""
        return self._homes.get(record_id)

    def closest(self, texts: Sequence[str]) -> list[str | None]:
        """The id of the entity that each text is most like, however little, or None."""
        entities = self._everything.entities
        return [
            None if each == NO_ENTITY else entities[each].entity_id
            for each in self._reader.closest(texts).tolist()
        ]

    def overlaid(self, other: Labelling) -> "Model":
        """This model, with the names and evidence that another run gave the same clusters."""
        theirs = {entity.entity_id: entity for entity in other.entities}
        entities = tuple(
            _overlay(each, theirs.get(each.entity_id)) for each in self._everything.entities
        )
        return replace(self, _everything=replace(self._everything, entities=entities))

    def suggest(self, records: Sequence[Record]) -> list[Suggestion]:
        """Look up the records that the model was trained on, and explain the others."""
        records = cleaned(records)
        known = [self._recall(record) for record in records]
        new = [record for record, member in zip(records, known, strict=True) if member is None]
        explained = iter(self._explain(new) if new else ())
        members = [member or next(explained) for member in known]
        return [
            Suggestion(self.entity(record.entity_id or member.better_entity), member)
            for record, member in zip(records, members, strict=True)
        ]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one NumPy archive, without pickle. A reader never sees half of it."""
        reader, words = self._reader, self._reader.words
        document = _Document(
            self._everything, self.options, self._digests, list(words.terms), reader.chunk_terms
        )
        stored = {
            "index": {field.name: getattr(reader.index, field.name) for field in fields(Index)}
        }
        stored |= {
            f"classifier{number}": dict(each.arrays())
            for number, each in enumerate(reader.classifiers)
        }
        arrays = {
            f"{owner}.{name}": array for owner, own in stored.items() for name, array in own.items()
        }
        arrays |= {
            "document": as_bytes(document),
            "join_pairs": words.join_pairs,
            "join_terms": words.join_terms,
        }
        save_arrays(Path(path), FORMAT, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        with opening(Path(path), FORMAT) as archive:
            document = msgspec.json.decode(archive["document"].data, type=_Document)
            kinds = [parts.load(parts.CLASSIFIERS, name) for name in document.options.classifiers]
            reader = Reader(
                Vocabulary(document.terms, archive["join_pairs"], archive["join_terms"]),
                document.chunk_terms,
                Index(**_section(archive, "index.")),
                [
                    kind.restore(_section(archive, f"classifier{number}."))
                    for number, kind in enumerate(kinds)
                ],
            )
            return cls(document.labelling, document.options, document.digests, reader)

    @cached_property
    def _entities(self) -> dict[str | None, Entity]:
        return {entity.entity_id: entity for entity in self.labelling.entities}

    @cached_property
    def _homes(self) -> dict[str, tuple[Entity, Member]]:
        return {
            member.record_id: (entity, member)
            for entity in self.labelling.entities
            for member in entity.records
        }

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return {entity.entity_id: number for number, entity in enumerate(self._everything.entities)}

    @cached_property
    def _members(self) -> dict[tuple[str | None, str | None], Member]:
        homes = [(entity.entity_id, entity.records) for entity in self.labelling.entities]
        return {
            (entity_id, member.record_id): member
            for entity_id, members in [*homes, (None, self.labelling.unclustered)]
            for member in members
        }

    def _recall(self, record: Record) -> Member | None:
        unchanged = self._digests.get(str(record.record_id)) == text_digest(record.text)
        return self._members.get((record.entity_id, record.record_id)) if unchanged else None

    def _explain(self, records: Sequence[Record]) -> list[Member]:
        given = np.array([self._numbers.get(record.entity_id, NO_ENTITY) for record in records])
        unplaced = np.array([record.entity_id is None for record in records])
        likeliest, spans = self._reader.read(
            [record.text for record in records], given, unplaced, self.options
        )
        entities = self._everything.entities
        return [
            Member(
                str(record.record_id),
                False,
                None,
                None if best == NO_ENTITY else entities[best].entity_id,
                found,
            )
            for record, best, found in zip(records, likeliest.tolist(), spans, strict=True)
        ]


def _section(archive: Any, prefix: str) -> dict[str, Any]:
    return {name.removeprefix(prefix): archive[name] for name in archive if name.startswith(prefix)}


def _overlay(entity: Entity, other: Entity | None) -> Entity:
    spans = {member.record_id: member.spans for member in other.records} if other else {}
    if other is None or spans.keys() != {member.record_id for member in entity.records}:
        return entity
    named = entity if entity.confirmed or other.confirmed or not other.name else other
    return replace(
        entity,
        name=named.name,
        confidence=named.confidence,
        alternatives=named.alternatives,
        terms=other.terms,
        records=tuple(replace(member, spans=spans[member.record_id]) for member in entity.records),
    )
