"""A shard's last step: from its arrays to the results that users see."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tallies
from e2l.checks import placement
from e2l.corpus import NO_ENTITY, Bags
from e2l.corpus.index import Index
from e2l.naming.distinct import NameOwners
from e2l.naming.name import Name
from e2l.options import Options
from e2l.results import Entity, Labelling, Member, Part, Reason, many
from e2l.run.outcome import Outcome
from e2l.run.reader import Reader
from e2l.run.shards import Plan
from e2l.run.steps import Drafted, Explained
from e2l.text.words import fold


def assemble(
    whole: Explained,
    named: Explained,
    name_totals: Tallies,
    outcome: Outcome,
    drafted: Drafted,
    owners: NameOwners,
    reader: Reader,
    plan: Plan,
    confirmed: Mapping[int, str],
    options: Options,
) -> Labelling:
    numbers, reasons = whole.shard.entities, outcome.reasons()
    members = _members(whole, outcome, reasons, reader, plan.ids, options)
    unclustered, *records = groups.split(members, whole.shard.given + 1, len(numbers) + 1)
    composed, nameless = drafted.names.settle(named.corpus.within(name_totals), owners), Name()
    names = [composed.get(place, nameless) for place in range(len(numbers))]
    of_part = {members[n].record_id: reasons[n] for n in np.flatnonzero(outcome.part > 0).tolist()}
    parts: list[tuple[Part, ...]] = [()] * len(numbers)
    for place, own in drafted.parts.items():
        parts[place] = tuple(replace(each, reason=of_part.get(each.record_ids[0])) for each in own)
    merge_scores = _scores(outcome.merge_score)
    confidences = []
    for place, number in enumerate(numbers):
        doubt = 0.0
        if number in confirmed:
            names[place] = names[place].overruled(confirmed[number], options.alternatives)
        elif parts[place] and (score := merge_scores[place]):
            doubt = score * _misnamed_share(names[place], parts[place], len(records[place]))
        confidences.append(round(names[place].confidence * (1 - doubt), 4))
    entities = many(
        Entity,
        entity_id=plan.ids[numbers.start : numbers.stop],
        size=list(map(len, records)),
        name=[name.text for name in names],
        confidence=confidences,
        confirmed=[number in confirmed for number in numbers],
        alternatives=[name.alternatives for name in names],
        terms=drafted.terms,
        merged=list(map(bool, parts)),
        merge_score=merge_scores,
        parts=parts,
        same_as=outcome.same_as(plan.ids),
        records=records,
        priority=outcome.priority.tolist(),
        candidates=outcome.candidates(plan.ids),
        fields=drafted.fields,
    )
    return Labelling(tuple(entities), unclustered)


def _members(
    whole: Explained,
    outcome: Outcome,
    reasons: Sequence[Reason | None],
    reader: Reader,
    ids: Sequence[str],
    options: Options,
) -> list[Member]:
    shard, entity = whole.shard, whole.corpus.entity
    better, wrong = _better_entities(whole, outcome, reader.index), entity != shard.given
    is_stray = (wrong | outcome.is_stray).tolist()
    # A record outside the clusters shows its evidence for the entity that it resembles.
    resembled = np.where(entity == NO_ENTITY, better, NO_ENTITY)
    return many(
        Member,
        record_id=[record.record_id for record in shard.records],
        stray=is_stray,
        stray_score=_scores(np.where(wrong, 1, outcome.stray_score)),
        better_entity=[None if each == NO_ENTITY else ids[each] for each in better.tolist()],
        repaired_id=outcome.repaired_id.tolist(),
        reason=[each if stray else None for each, stray in zip(reasons, is_stray, strict=True)],
        spans=whole.evidence.spans(reader.classifiers, resembled, options),
    )


def _better_entities(whole: Explained, outcome: Outcome, index: Index) -> Ints:
    """A record outside the clusters that joined none is placed as a new record would be."""
    corpus, better = whole.corpus, outcome.better_entity.copy()
    is_loose = (corpus.entity == NO_ENTITY) & (better == NO_ENTITY)
    if is_loose.any():
        kept = np.flatnonzero(is_loose[corpus.tokens.record])
        tokens = corpus.tokens[kept]
        bags = Bags.of(replace(tokens, term=corpus.terms.number[tokens.term]))
        better[is_loose] = placement.place(index, bags, whole.shard.in_project(whole.shard.given))[
            is_loose
        ]
    return better


def _misnamed_share(name: Name, parts: Sequence[Part], size: int) -> float:
    named = sum(len(part.record_ids) for part in parts if fold(part.name) == fold(name.text))
    return 1 - max(named, len(parts[0].record_ids)) / size


def _scores(values: Floats) -> list[float | None]:
    return np.where(np.isnan(values), None, np.round(values, 4)).tolist()  # type: ignore[call-overload]
