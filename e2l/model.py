"""A trained model: its labelling, suggestions for further records, and its file."""

import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from e2l import registry
from e2l.arrays.groups import Ints
from e2l.corpus import NO_ENTITY
from e2l.corpus.index import Index
from e2l.files.archive import Lines, as_bytes, opening, save_arrays
from e2l.options import Options
from e2l.records import Record, cleaned
from e2l.results import Entity, Labelling, Member, Suggestion
from e2l.run.reader import Reader
from e2l.text.tokens import Vocabulary

FORMAT = 2


def _text_digest(text: str) -> int:
    return zlib.crc32(text.encode())


@dataclass(frozen=True)
class _Document:
    """The part of a model's file that is not arrays."""

    options: Options
    entity_ids: list[str]
    record_ids: list[str]
    terms: list[str]
    chunk_terms: list[str]


@dataclass(frozen=True, eq=False)
class _Catalogue:
    """A labelling, indexed so that a look-up touches one entity only."""

    entities: Sequence[Entity]
    unclustered: Sequence[Member]
    entity_ids: list[str]
    record_ids: list[str]
    """Entity by entity, and then the unclustered."""
    starts: Ints
    """Where in `record_ids` each entity starts, and the unclustered."""
    digests: Ints

    @classmethod
    def of(cls, labelling: Labelling, records: Sequence[Record]) -> _Catalogue:
        entities, unclustered = labelling.entities, labelling.unclustered
        members = chain(*(entity.records for entity in entities), unclustered)
        record_ids = [member.record_id for member in members]
        digests = {record.record_id: _text_digest(record.text) for record in records}
        return cls(
            entities,
            unclustered,
            [entity.entity_id for entity in entities],
            record_ids,
            np.cumsum([0, *(len(entity.records) for entity in entities)]),
            np.array([digests[key] for key in record_ids], dtype=np.int64),
        )

    @cached_property
    def numbers(self) -> dict[str | None, int]:
        return dict(zip(self.entity_ids, count()))

    @cached_property
    def places(self) -> dict[str | None, int]:
        return dict(zip(self.record_ids, count()))

    def at(self, place: int) -> tuple[Entity | None, Member]:
        number = int(self.starts.searchsorted(place, "right")) - 1
        entity = self.entities[number] if number < len(self.entities) else None
        members = entity.records if entity else self.unclustered
        return entity, members[place - int(self.starts[number])]


class Model:
    def __init__(
        self,
        labelling: Labelling | _Catalogue,
        options: Options,
        records: Sequence[Record],
        reader: Reader,
    ) -> None:
        """A catalogue needs no records."""
        self.options = options
        self._given, self._records, self._reader = labelling, records, reader
        self._wanted = frozenset(options.entities)

    @cached_property
    def labelling(self) -> Labelling:
        given = self._given
        return Labelling(tuple(given.entities), tuple(given.unclustered)).only(self._wanted)

    def entity(self, entity_id: str | None) -> Entity | None:
        number = self._catalogue.numbers.get(entity_id)
        found = None if number is None else self._catalogue.entities[number]
        return found if self._is_shown(found) else None

    def home(self, record_id: str) -> tuple[Entity, Member] | None:
        """The entity and the findings of a record that the model was trained on."""
        if (place := self._catalogue.places.get(record_id)) is None:
            return None
        entity, member = self._catalogue.at(place)
        return (entity, member) if entity and self._is_shown(entity) else None

    def closest(self, texts: Sequence[str]) -> list[str | None]:
        """The id of the entity that each text is most like, however little, or None."""
        return self._ids_of(self._reader.closest(texts))

    def overlaid(self, other: Labelling) -> Model:
        """This model, with the names and evidence that another run gave the same clusters."""
        theirs, ours = {entity.entity_id: entity for entity in other.entities}, self._catalogue
        entities = [_overlay(each, theirs.get(each.entity_id)) for each in ours.entities]
        return Model(replace(ours, entities=entities), self.options, (), self._reader)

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
        reader, words, catalogue = self._reader, self._reader.words, self._catalogue
        document = _Document(
            self.options,
            catalogue.entity_ids,
            catalogue.record_ids,
            list(words.terms),
            reader.chunk_terms,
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
            "entities": Lines.encode(catalogue.entities),
            "unclustered": Lines.encode(catalogue.unclustered),
            "starts": catalogue.starts,
            "digests": catalogue.digests,
            "join_pairs": words.join_pairs,
            "join_terms": words.join_terms,
        }
        save_arrays(Path(path), FORMAT, arrays)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Model:
        """Quick for any size: an entity is decoded only when it is looked up."""
        with opening(Path(path), FORMAT) as archive:
            document = msgspec.json.decode(archive["document"].data, type=_Document)
            kinds = [
                registry.load(registry.CLASSIFIERS, name) for name in document.options.classifiers
            ]
            reader = Reader(
                Vocabulary(document.terms, archive["join_pairs"], archive["join_terms"]),
                document.chunk_terms,
                Index(**_section(archive, "index.")),
                [
                    kind.restore(_section(archive, f"classifier{number}."))
                    for number, kind in enumerate(kinds)
                ],
            )
            catalogue = _Catalogue(
                Lines(archive["entities"], Entity),
                Lines(archive["unclustered"], Member),
                document.entity_ids,
                document.record_ids,
                archive["starts"],
                archive["digests"],
            )
            return cls(catalogue, document.options, (), reader)

    @cached_property
    def _catalogue(self) -> _Catalogue:
        given = self._given
        return given if isinstance(given, _Catalogue) else _Catalogue.of(given, self._records)

    def _is_shown(self, entity: Entity | None) -> bool:
        return not self._wanted or (entity is not None and entity.entity_id in self._wanted)

    def _ids_of(self, numbers: Ints) -> list[str | None]:
        ids = self._catalogue.entity_ids
        return [None if each == NO_ENTITY else ids[each] for each in numbers.tolist()]

    def _recall(self, record: Record) -> Member | None:
        place = self._catalogue.places.get(record.record_id)
        if place is None or self._catalogue.digests[place] != _text_digest(record.text):
            return None
        entity, member = self._catalogue.at(place)
        unmoved = (entity.entity_id if entity else None) == record.entity_id
        return member if unmoved and self._is_shown(entity) else None

    def _explain(self, records: Sequence[Record]) -> list[Member]:
        numbers = self._catalogue.numbers
        given = np.array([numbers.get(record.entity_id, NO_ENTITY) for record in records])
        unplaced = np.array([record.entity_id is None for record in records])
        likeliest, spans = self._reader.read(
            [record.text for record in records], given, unplaced, self.options
        )
        return [
            Member(str(record.record_id), False, None, best, found)
            for record, best, found in zip(records, self._ids_of(likeliest), spans, strict=True)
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
