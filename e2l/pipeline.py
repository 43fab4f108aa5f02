"""One run: records -> classifier -> explanations -> relevance -> checks and names."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from e2l import evidence, feedback, parts, relevance
from e2l.assembly import Naming, assemble
from e2l.checks import check, merges
from e2l.corpus import NO_ENTITY, Corpus
from e2l.errors import InputError
from e2l.groups import Bools, Ints
from e2l.model import Model, text_digest
from e2l.naming import Brief, Name
from e2l.options import Options
from e2l.reader import Reader
from e2l.records import Record, as_text, checked
from e2l.results import Part

Progress = Callable[[str, float], None]
"""Called with the stage that is running and the share of the whole run that is done."""


def run(
    records: Sequence[Record], names: Mapping[str, str], options: Options, progress: Progress
) -> Model:
    options.require()
    progress("Reading", 0.0)
    records, ids, given = arrange(checked(records))
    corpus = build_corpus(records, given, len(ids), options)
    confirmed, shown = _confirmed(names, ids), wanted(options.entities, ids)

    # Slow parts explain only the wanted entities, but naming looks at the relevance in all.
    found = quick = evidence.gather(corpus, records, options.fast)
    of_words = quick.of_cell
    if options != options.fast:
        found = evidence.gather(
            corpus, records, options, shown, lambda stage, done: progress(stage, 0.1 + 0.8 * done)
        )
        of_words = np.where(shown[corpus.cells.entity], found.of_words(corpus), of_words)
    terms = relevance.ranked_terms(found.corpus, found.of_cell, options.listed_terms)

    progress("Checking", 0.3 if found is quick else 0.9)
    findings = check(corpus, given)

    progress("Naming", 0.5 if found is quick else 0.95)
    votes, everyone = feedback.votes(corpus, records), np.arange(len(ids))
    brief = Brief(
        corpus,
        of_words,
        votes,
        terms,
        confirmed,
        everyone,
        findings.family,
        options.k,
        options.alternatives,
    )
    composed = parts.load(parts.COMPOSERS, options.composer)(brief)
    for number, name in confirmed.items():
        composed[number] = composed.get(number, Name()).overruled(name, options.alternatives)
    naming = Naming(
        composed, confirmed, terms, _parts(findings.partition, records, confirmed, options)
    )

    # A record outside the clusters shows its evidence for the entity that it resembles.
    spans = found.spans(
        np.where(corpus.entity == NO_ENTITY, findings.better_entity, NO_ENTITY), options
    )
    labelling = assemble(records, ids, given, spans, findings, naming)
    digests = {str(record.record_id): text_digest(record.text) for record in records}
    chunk_terms = list(found.corpus.vocabulary.terms) if options.tokens == "chunks" else []
    progress("Done", 1.0)
    return Model(
        labelling,
        options,
        digests,
        Reader(corpus.vocabulary, chunk_terms, findings.index, found.classifiers),
    )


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
