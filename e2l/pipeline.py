"""One run: records -> classifier -> explanations -> relevance -> checks and names."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from e2l import feedback, groups, relevance
from e2l.checks import merges, splits, strays
from e2l.checks.rivals import Index
from e2l.classifiers import CLASSIFIERS, Classifier
from e2l.corpus import NO_ENTITY, Corpus
from e2l.errors import InputError
from e2l.explainers import EXPLAINERS
from e2l.groups import Floats, Ints
from e2l.model import Model, text_digest
from e2l.naming import COMPOSERS, Brief, Name
from e2l.options import Options
from e2l.records import Record, as_text, checked
from e2l.results import Entity, Labelling, Member, Part
from e2l.text.words import fold

Progress = Callable[[str, float], None]
"""Called with the stage that is running and the share of the whole run that is done."""

_FEWEST_TERMS = 10


def run(
    records: Sequence[Record], names: Mapping[str, str], options: Options, progress: Progress
) -> Model:
    progress("Reading", 0.0)
    records, ids, given = arrange(checked(records))
    corpus = build_corpus(records, given, len(ids), options)
    confirmed = _confirmed(names, ids)

    progress("Explaining", 0.2)
    votes = feedback.votes(corpus, records)
    classifier = CLASSIFIERS[options.classifier].fit(corpus, votes)
    weights = explain(
        corpus, classifier, options, lambda done: progress("Explaining", 0.2 + 0.3 * done)
    )
    summed = relevance.sum_per_entity(corpus, weights)

    progress("Checking", 0.5)
    index = Index.of(corpus)
    partition = merges.partition(corpus, index)
    twins = splits.same_entities(index)
    everyone = np.arange(len(ids))
    family = everyone.copy()
    np.minimum.at(family, twins[1], twins[0])
    placement = strays.place(index, corpus.bags, corpus.entity, given)

    progress("Naming", 0.7)
    brief = Brief(
        corpus, summed, votes, confirmed, everyone, family, options.k, options.alternatives
    )
    composed = COMPOSERS[options.composer](brief)
    parts = _parts(partition, records, confirmed, options)

    # A record outside the clusters shows its evidence for the entity that it resembles.
    outside = np.where(corpus.entity == NO_ENTITY, placement.better_entity, NO_ENTITY)
    if (outside != NO_ENTITY).any():
        weights += relevance.weigh(
            classifier,
            EXPLAINERS[options.explainer],
            corpus.bags,
            corpus.is_stop[corpus.bags.term],
            index.rarity[corpus.bags.term],
            outside,
            options.beta,
        )
    spans = relevance.spans(corpus.tokens, weights[corpus.bags.of_token], len(records))
    wrong = corpus.entity != given
    stray_score = np.where(wrong, 1, placement.stray_score)
    # Fitting the other half of a wrong split better does not make a record a stray.
    kin = np.append(family, NO_ENTITY)
    stray = wrong | (stray_score > strays.FLAG_ABOVE) & (kin[placement.better_entity] != kin[given])
    members = list(
        map(
            Member,
            [str(record.record_id) for record in records],
            stray.tolist(),
            _scores(stray_score),
            [
                None if entity == NO_ENTITY else ids[entity]
                for entity in placement.better_entity.tolist()
            ],
            spans,
        )
    )
    unclustered, *by_entity = groups.split(members, given + 1, len(ids) + 1)
    terms = relevance.ranked_terms(corpus, summed, max(options.k, _FEWEST_TERMS))
    same_as = groups.split(*_both_ways(twins, ids), len(ids))
    entities = []
    for number, merge_score in enumerate(_scores(partition.score)):
        name = composed.get(number, Name())
        if merge_score and number in parts:
            named = sum(
                len(part.record_ids) for part in parts[number] if fold(part.name) == fold(name.text)
            )
            misnamed = 1 - max(named, len(parts[number][0].record_ids)) / len(by_entity[number])
            name = replace(name, confidence=name.confidence * (1 - merge_score * misnamed))
        if number in confirmed:
            name = name.overruled(confirmed[number], options.alternatives)
        entities.append(
            Entity(
                entity_id=ids[number],
                size=len(by_entity[number]),
                name=name.text,
                confidence=round(name.confidence, 4),
                confirmed=number in confirmed,
                alternatives=name.alternatives,
                terms=terms[number],
                merged=number in parts,
                merge_score=merge_score,
                parts=parts.get(number, ()),
                same_as=same_as[number],
                records=by_entity[number],
            )
        )
    progress("Done", 1.0)
    digests = {str(record.record_id): text_digest(record.text) for record in records}
    labelling = Labelling(tuple(entities), unclustered)
    return Model(labelling, options, digests, corpus.vocabulary, corpus.is_stop, classifier, index)


def arrange(records: Sequence[Record]) -> tuple[list[Record], list[str], Ints]:
    """Records in an order that the input's cannot affect; entity ids; each record's entity."""
    ids = sorted({record.entity_id for record in records if record.entity_id}, key=_natural)
    number: dict[str | None, int] = {None: NO_ENTITY} | {
        key: place for place, key in enumerate(ids)
    }
    records = sorted(
        records, key=lambda record: (number[record.entity_id], record.text, record.record_id)
    )
    return records, ids, np.array([number[record.entity_id] for record in records], dtype=np.int64)


def build_corpus(
    records: Sequence[Record], given: Ints, entity_count: int, options: Options
) -> Corpus:
    entity = np.where([record.wrong for record in records], NO_ENTITY, given)
    return Corpus.build([record.text for record in records], entity, entity_count, options.language)


def explain(
    corpus: Corpus,
    classifier: Classifier,
    options: Options,
    progress: Callable[[float], None] = lambda done: None,
) -> Floats:
    """The relevance of each bag entry for its record's entity."""
    bags = corpus.bags
    support = np.append(corpus.cells.support, 0)[corpus.cells.of_entry]
    explainer = EXPLAINERS[options.explainer]
    return relevance.weigh(
        classifier,
        explainer,
        bags,
        corpus.is_stop[bags.term],
        support,
        corpus.entity,
        options.beta,
        progress,
    )


def _natural(key: str) -> tuple[str, str]:
    """Sorts 9 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), key), key


def _confirmed(names: Mapping[str, str], ids: list[str]) -> dict[int, str]:
    cleaned = {as_text(key): " ".join(as_text(name).split()) for key, name in names.items()}
    if cleaned and cleaned.keys().isdisjoint(ids):
        raise InputError(
            f"None of the confirmed names belongs to an entity of the records: the names have ids "
            f"like {next(iter(cleaned))!r}, the records like {next(iter(ids), None)!r}."
        )
    return {number: cleaned[key] for number, key in enumerate(ids) if cleaned.get(key)}


def _parts(
    partition: merges.Partition,
    records: Sequence[Record],
    confirmed: Mapping[int, str],
    options: Options,
) -> dict[int, tuple[Part, ...]]:
    """Each merged entity's parts, largest first, named as if they were entities."""
    corpus, entity_of_part = partition.parts, partition.entity_of_part
    is_part = np.bincount(entity_of_part)[entity_of_part] > 1
    wanted = np.flatnonzero(is_part)
    if not len(wanted):
        return {}
    votes = feedback.votes(corpus, records)
    # A second classifier is needed for the new classes, so it is always the fast one.
    fast = Options(beta=options.beta)
    summed = relevance.sum_per_entity(
        corpus, explain(corpus, CLASSIFIERS[fast.classifier].fit(corpus, votes), fast)
    )
    whole = {entity: name for entity, name in confirmed.items() if not is_part[entity]}
    family = np.arange(corpus.entity_count)
    names = COMPOSERS[options.composer](
        Brief(corpus, summed, votes, whole, wanted, family, options.k, 0)
    )

    record_ids = defaultdict(list)
    for record in np.flatnonzero(np.isin(corpus.entity, wanted)).tolist():
        record_ids[int(corpus.entity[record])].append(str(records[record].record_id))
    parts: dict[int, tuple[Part, ...]] = defaultdict(tuple)
    for part in sorted(record_ids, key=lambda part: -len(record_ids[part])):
        parts[int(entity_of_part[part])] += (
            Part(names.get(part, Name()).text, tuple(record_ids[part])),
        )
    return dict(parts)


def _both_ways(pairs: tuple[Ints, Ints], ids: list[str]) -> tuple[list[str], Ints]:
    first, second = pairs
    entity, other = groups.unpair(
        np.sort([groups.pair(first, second), groups.pair(second, first)], axis=None)
    )
    return [ids[number] for number in other.tolist()], entity


def _scores(values: Floats) -> list[float | None]:
    scores: list[float | None] = np.where(np.isnan(values), None, np.round(values, 4)).tolist()  # type: ignore[call-overload]
    return scores
