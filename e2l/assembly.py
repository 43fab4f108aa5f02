"""From the stages' arrays to the results that users see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from e2l import groups
from e2l.checks import Findings
from e2l.corpus import NO_ENTITY
from e2l.groups import Floats, Ints
from e2l.naming import Name
from e2l.records import Record
from e2l.results import Entity, Labelling, Member, Part, Span, Term
from e2l.text.words import fold


@dataclass(frozen=True)
class Naming:
    """By the entity's number."""

    names: Mapping[int, Name]
    confirmed: Mapping[int, str]
    terms: Sequence[tuple[Term, ...]]
    parts: Mapping[int, tuple[Part, ...]]


def assemble(
    records: Sequence[Record],
    ids: list[str],
    given: Ints,
    spans: Sequence[tuple[Span, ...]],
    findings: Findings,
    naming: Naming,
) -> Labelling:
    better = [None if each == NO_ENTITY else ids[each] for each in findings.better_entity.tolist()]
    record_ids = [str(record.record_id) for record in records]
    members = list(
        map(
            Member,
            record_ids,
            findings.stray.tolist(),
            _scores(findings.stray_score),
            better,
            spans,
        )
    )
    unclustered, *by_entity = groups.split(members, given + 1, len(ids) + 1)
    same_as = _same_as(findings.twins, ids)
    entities = []
    for number, merge_score in enumerate(_scores(findings.partition.score)):
        name, parts = naming.names.get(number, Name()), naming.parts.get(number, ())
        confirmed, size = number in naming.confirmed, len(by_entity[number])
        doubt = (
            merge_score * _misnamed_share(name, parts, size)
            if merge_score and parts and not confirmed
            else 0
        )
        entities.append(
            Entity(
                entity_id=ids[number],
                size=size,
                name=name.text,
                confidence=round(name.confidence * (1 - doubt), 4),
                confirmed=confirmed,
                alternatives=name.alternatives,
                terms=naming.terms[number],
                merged=bool(parts),
                merge_score=merge_score,
                parts=parts,
                same_as=same_as[number],
                records=by_entity[number],
            )
        )
    return Labelling(tuple(entities), unclustered)


def _misnamed_share(name: Name, parts: Sequence[Part], size: int) -> float:
    named = sum(len(part.record_ids) for part in parts if fold(part.name) == fold(name.text))
    return 1 - max(named, len(parts[0].record_ids)) / size


def _same_as(twins: tuple[Ints, Ints], ids: list[str]) -> list[tuple[str, ...]]:
    entity, other = groups.unpair(
        np.sort([groups.pair(*twins), groups.pair(*twins[::-1])], axis=None)
    )
    return groups.split([ids[number] for number in other.tolist()], entity, len(ids))


def _scores(values: Floats) -> list[float | None]:
    return np.where(np.isnan(values), None, np.round(values, 4)).tolist()  # type: ignore[call-overload]
