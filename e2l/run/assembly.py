"""A shard's last step: from its arrays to the results that users see."""

from collections.abc import Mapping, Sequence

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats
from e2l.arrays.tallies import Tallies
from e2l.checks import strays
from e2l.checks.splits import Twins
from e2l.corpus import NO_ENTITY
from e2l.naming.name import Name
from e2l.naming.selection import NameOwners
from e2l.options import Options
from e2l.results import Entity, Labelling, Member, Part, many
from e2l.run.reader import Reader
from e2l.run.shards import Plan
from e2l.run.steps import Checked, Drafted, Explained
from e2l.text.words import fold


def assemble(
    whole: Explained,
    named: Explained,
    name_totals: Tallies,
    checked: Checked,
    twins: Twins,
    drafted: Drafted,
    owners: NameOwners,
    reader: Reader,
    plan: Plan,
    confirmed: Mapping[int, str],
    options: Options,
) -> Labelling:
    numbers = whole.shard.entities
    members = _members(whole, checked, twins, reader, plan.ids, options)
    unclustered, *records = groups.split(members, whole.shard.given + 1, len(numbers) + 1)
    composed, nameless = drafted.names.settle(named.corpus.within(name_totals), owners), Name()
    names = [composed.get(place, nameless) for place in range(len(numbers))]
    parts = [drafted.parts.get(place, ()) for place in range(len(numbers))]
    merge_scores = _scores(checked.merge_score)
    confidences = []
    for place, number in enumerate(numbers):
        doubt = 0.0
        if number in confirmed:
            names[place] = names[place].overruled(confirmed[number], options.alternatives)
        elif parts[place] and (score := merge_scores[place]):
            doubt = score * _misnamed_share(names[place], parts[place], len(records[place]))
        confidences.append(round(names[place].confidence * (1 - doubt), 4))
    own = slice(*np.searchsorted(twins.entity, [numbers.start, numbers.stop]))
    twin_ids = [plan.ids[number] for number in twins.twin[own].tolist()]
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
        same_as=groups.split(twin_ids, twins.entity[own] - numbers.start, len(numbers)),
        records=records,
        priority=[0.0] * len(numbers),
        candidates=[()] * len(numbers),
        fields=drafted.fields,
    )
    return Labelling(tuple(entities), unclustered)


def _members(
    whole: Explained,
    checked: Checked,
    twins: Twins,
    reader: Reader,
    ids: Sequence[str],
    options: Options,
) -> list[Member]:
    shard, entity, better = whole.shard, whole.corpus.entity, checked.placement.better_entity
    wrong = entity != shard.given
    score = np.where(wrong, 1, checked.placement.stray_score)
    # Fitting the other half of a wrong split better does not make a record a stray.
    fits_twin = twins.twin_group[better] == twins.twin_group[shard.in_project(shard.given)]
    # A record outside the clusters shows its evidence for the entity that it resembles.
    resembled = np.where(entity == NO_ENTITY, better, NO_ENTITY)
    return many(
        Member,
        record_id=[record.record_id for record in shard.records],
        stray=(wrong | (score > strays.FLAG_ABOVE) & ~fits_twin).tolist(),
        stray_score=_scores(score),
        better_entity=[None if each == NO_ENTITY else ids[each] for each in better.tolist()],
        repaired_id=[None] * len(entity),
        reason=[None] * len(entity),
        spans=whole.evidence.spans(reader.classifiers, resembled, options),
    )


def _misnamed_share(name: Name, parts: Sequence[Part], size: int) -> float:
    named = sum(len(part.record_ids) for part in parts if fold(part.name) == fold(name.text))
    return 1 - max(named, len(parts[0].record_ids)) / size


def _scores(values: Floats) -> list[float | None]:
    return np.where(np.isnan(values), None, np.round(values, 4)).tolist()  # type: ignore[call-overload]
