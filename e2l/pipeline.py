"""One run: records -> classifier -> explanations -> relevance -> checks and names."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from e2l import evidence, feedback, groups, parts, relevance
from e2l.checks import merges, splits, strays
from e2l.checks.rivals import Index
from e2l.corpus import NO_ENTITY, Corpus
from e2l.errors import InputError
from e2l.groups import Bools, Floats, Ints
from e2l.model import Model, text_digest
from e2l.naming import Brief, Name
from e2l.options import Options
from e2l.reader import Reader
from e2l.records import Record, as_text, checked
from e2l.results import Entity, Labelling, Member, Part
from e2l.text.words import fold

Progress = Callable[[str, float], None]
"""Called with the stage that is running and the share of the whole run that is done."""


def run(
    records: Sequence[Record], names: Mapping[str, str], options: Options, progress: Progress
) -> Model:
    options.require()
    progress("Reading", 0.0)
    records, ids, given = arrange(checked(records))
    corpus = build_corpus(records, given, len(ids), options)
    confirmed = _confirmed(names, ids)

    shown = wanted(options.entities, ids)

    quick = evidence.gather(corpus, records, options.fast)
    found, of_words = quick, quick.of_cell
    if options != options.fast:
        found = evidence.gather(
            corpus, records, options, shown, lambda stage, done: progress(stage, 0.1 + 0.8 * done)
        )
        of_words = np.where(shown[corpus.cells.entity], found.of_words(corpus), of_words)
    terms = relevance.ranked_terms(found.corpus, found.of_cell, options.listed_terms)

    progress("Checking", 0.3 if found is quick else 0.9)
    index = Index.of(corpus)
    partition = merges.partition(corpus, index)
    twins = splits.same_entities(index)
    everyone = np.arange(len(ids))
    family = everyone.copy()
    np.minimum.at(family, twins[1], twins[0])
    placement = strays.place(index, corpus.bags, corpus.entity, given)

    progress("Naming", 0.5 if found is quick else 0.95)
    brief = Brief(
        corpus,
        of_words,
        feedback.votes(corpus, records),
        terms,
        confirmed,
        everyone,
        family,
        options.k,
        options.alternatives,
    )
    composed = parts.load(parts.COMPOSERS, options.composer)(brief)
    pieces = _parts(partition, records, confirmed, options)

    # A record outside the clusters shows its evidence for the entity that it resembles.
    outside = np.where(corpus.entity == NO_ENTITY, placement.better_entity, NO_ENTITY)
    view = found.corpus
    weights = found.of_entry + evidence.weigh(
        found.classifiers,
        options,
        view.bags,
        view.is_stop[view.bags.term],
        view.entry_support,
        outside,
    )
    spans = relevance.spans(view.tokens, weights[view.bags.of_token], len(records))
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
    same_as = groups.split(*_both_ways(twins, ids), len(ids))
    entities = []
    for number, merge_score in enumerate(_scores(partition.score)):
        name = composed.get(number, Name())
        if merge_score and number in pieces:
            named = sum(
                len(part.record_ids)
                for part in pieces[number]
                if fold(part.name) == fold(name.text)
            )
            misnamed = 1 - max(named, len(pieces[number][0].record_ids)) / len(by_entity[number])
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
                merged=number in pieces,
                merge_score=merge_score,
                parts=pieces.get(number, ()),
                same_as=same_as[number],
                records=by_entity[number],
            )
        )
    progress("Done", 1.0)
    digests = {str(record.record_id): text_digest(record.text) for record in records}
    labelling = Labelling(tuple(entities), unclustered)
    reader = Reader(
        corpus.vocabulary,
        list(view.vocabulary.terms) if options.tokens == "chunks" else [],
        index,
        found.classifiers,
    )
    return Model(labelling, options, digests, reader)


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


def wanted(entity_ids: Sequence[str], ids: list[str]) -> Bools:
    if missing := sorted(set(entity_ids) - set(ids)):
        raise InputError(
            f"No records have the entity ids {', '.join(missing[:10])}. "
            f"Their ids are like {', '.join(ids[:3])}."
        )
    return np.isin(ids, entity_ids) if entity_ids else np.ones(len(ids), dtype=bool)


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
    named = np.flatnonzero(is_part)
    if not len(named):
        return {}
    votes = feedback.votes(corpus, records)
    # A second classifier is needed for the new classes, so it is always the fast one.
    summed = evidence.gather(corpus, records, options.fast).of_cell
    terms = relevance.ranked_terms(corpus, summed, options.k)
    whole = {entity: name for entity, name in confirmed.items() if not is_part[entity]}
    family = np.arange(corpus.entity_count)
    names = parts.load(parts.COMPOSERS, options.composer)(
        Brief(corpus, summed, votes, terms, whole, named, family, options.k, 0)
    )

    record_ids = defaultdict(list)
    for record in np.flatnonzero(np.isin(corpus.entity, named)).tolist():
        record_ids[int(corpus.entity[record])].append(str(records[record].record_id))
    found: dict[int, tuple[Part, ...]] = defaultdict(tuple)
    for part in sorted(record_ids, key=lambda part: -len(record_ids[part])):
        found[int(entity_of_part[part])] += (
            Part(names.get(part, Name()).text, tuple(record_ids[part])),
        )
    return dict(found)


def _both_ways(pairs: tuple[Ints, Ints], ids: list[str]) -> tuple[list[str], Ints]:
    first, second = pairs
    entity, other = groups.unpair(
        np.sort([groups.pair(first, second), groups.pair(second, first)], axis=None)
    )
    return [ids[number] for number in other.tolist()], entity


def _scores(values: Floats) -> list[float | None]:
    scores: list[float | None] = np.where(np.isnan(values), None, np.round(values, 4)).tolist()  # type: ignore[call-overload]
    return scores
