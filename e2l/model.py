"""A trained model: its labelling, suggestions for further records, and its file."""

import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from e2l import relevance
from e2l.checks import strays
from e2l.checks.rivals import Index
from e2l.classifiers import CLASSIFIERS, Classifier
from e2l.corpus import NO_ENTITY, Bags
from e2l.errors import InputError
from e2l.explainers import EXPLAINERS
from e2l.files.atomic import replacing
from e2l.groups import Bools
from e2l.options import Options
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


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    labelling: Labelling
    options: Options
    _digests: dict[str, int]
    _vocabulary: Vocabulary
    _is_stop: Bools
    _classifier: Classifier
    _index: Index

    def entity(self, entity_id: str | None) -> Entity | None:
        number = self._numbers.get(entity_id)
        return None if number is None else self.labelling.entities[number]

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
        vocabulary = self._vocabulary
        document = _Document(self.labelling, self.options, self._digests, list(vocabulary.terms))
        with replacing(Path(path)) as file:
            np.savez(
                file,
                allow_pickle=False,
                format=FORMAT,
                document=np.frombuffer(msgspec.json.encode(document), dtype=np.uint8),
                join_pairs=vocabulary.join_pairs,
                join_terms=vocabulary.join_terms,
                is_stop=self._is_stop,
                **_arrays("classifier", self._classifier),
                **_arrays("index", self._index),
            )

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        try:
            with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:
                if archive["format"] != FORMAT:
                    raise ValueError(
                        f"its format is {archive['format']}, and this version reads {FORMAT}"
                    )
                document = msgspec.json.decode(archive["document"].data, type=_Document)
                return cls(
                    document.labelling,
                    document.options,
                    document.digests,
                    Vocabulary(document.terms, archive["join_pairs"], archive["join_terms"]),
                    archive["is_stop"],
                    _restore("classifier", CLASSIFIERS[document.options.classifier], archive),
                    _restore("index", Index, archive),
                )
        except (zipfile.BadZipFile, KeyError, ValueError, msgspec.DecodeError) as error:
            raise InputError(
                f"{path} cannot be read as an E2L model: {error}. Train it again."
            ) from error

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return {entity.entity_id: number for number, entity in enumerate(self.labelling.entities)}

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
        tokens = self._vocabulary.tokenise([record.text for record in records])
        bags = Bags.of(tokens)
        nowhere = np.full(len(records), NO_ENTITY)
        likeliest = strays.place(self._index, bags, nowhere, nowhere).better_entity
        given = np.array([self._numbers.get(record.entity_id, NO_ENTITY) for record in records])
        likeliest[[record.entity_id is not None for record in records]] = NO_ENTITY
        term = np.where(bags.term < len(self._is_stop), bags.term, -1)
        weights = relevance.weigh(
            self._classifier,
            EXPLAINERS[self.options.explainer],
            bags,
            np.append(self._is_stop, False)[term],
            np.append(self._index.rarity, 0)[term],
            np.maximum(given, likeliest),
            self.options.beta,
        )
        spans = relevance.spans(tokens, weights[bags.of_token], len(records))
        entities = self.labelling.entities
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


def _arrays(prefix: str, part: Any) -> dict[str, Any]:
    return {f"{prefix}.{field.name}": getattr(part, field.name) for field in fields(part)}


def _restore(prefix: str, kind: Any, archive: Any) -> Any:
    return kind(*(archive[f"{prefix}.{field.name}"] for field in fields(kind)))
