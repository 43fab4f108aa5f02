"""The checks as a step of a run. They compare records across shards, so they take all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat

import numpy as np

from e2l import decisions
from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Ints, compact
from e2l.checks import checker, network
from e2l.checks.checker import Memory, Project
from e2l.checks.forms import MOST_FIELDS, Entries
from e2l.corpus import NO_ENTITY, Corpus
from e2l.decisions import Label
from e2l.errors import InputError
from e2l.files.pairs import ScoredPairs
from e2l.records import Record
from e2l.run.outcome import Outcomes, Quotes, outcome
from e2l.run.shards import Plan, Shard
from e2l.text.project_terms import ProjectTerms


@dataclass(frozen=True)
class Advice:
    """What people and the matcher say about pairs of records."""

    labels: Sequence[Label] = ()
    pairs: ScoredPairs | None = None


@dataclass(frozen=True)
class Excerpt:
    """What the checks need of one shard."""

    entries: Entries
    quotes: Quotes
    record_ids: list[str]
    cluster_ids: list[str | None]
    given: Ints
    entity: Ints
    """As `given`, but a record that a person marked wrong has none."""

    @classmethod
    def of(cls, shard: Shard, corpus: Corpus) -> "Excerpt":
        tokens, records = corpus.tokens, shard.records
        field, first = _fields(records, tokens.record, tokens.start), corpus.bags.first_token
        if field.any():
            first = Distinct.of(
                tokens.record, tokens.term.astype(np.int64) * MOST_FIELDS + field
            ).example
        word = compact(corpus.terms.number[tokens.term[first]])
        return cls(
            Entries(compact(tokens.record[first]), word, field[first]),
            Quotes(list(corpus.texts), compact(tokens.start[first]), compact(tokens.end[first])),
            [str(record.record_id) for record in records],
            [record.cluster_id or record.entity_id for record in records],
            shard.in_project(shard.given),
            shard.in_project(corpus.entity),
        )


def check(
    shards: Sequence[Excerpt],
    terms: ProjectTerms,
    plan: Plan,
    advice: Advice,
    memory: Memory | None,
) -> Outcomes:
    starts = np.cumsum([0, *(len(each.given) for each in shards)])
    entries = groups.concatenate(
        [each.entries.after(int(n)) for each, n in zip(shards, starts, strict=False)]
    )
    ids = list(chain.from_iterable(each.record_ids for each in shards))
    given = np.concatenate([each.given for each in shards])
    entity = np.concatenate([each.entity for each in shards])
    # An entity whose records were all marked wrong keeps them, so that each has a main piece.
    is_emptied = np.bincount(entity + 1, minlength=len(plan.ids) + 1)[given + 1] == 0
    entity = np.where(is_emptied, given, entity)

    labels = [*_wrong_as_labels(ids, given, entity), *advice.labels]
    place = dict(zip(ids, count())) if labels or advice.pairs else {}
    homes: list[str | None] = np.array([*plan.ids, None], dtype=object)[given].tolist()
    notes = _unknown(
        "labels", [each[0] for each in advice.labels], [each[1] for each in advice.labels], place
    )
    if labels:
        resolution = decisions.resolve(
            dict(zip(ids, homes, strict=True)), decisions.from_labels(labels)
        )
        homes, labels = list(map(resolution.entity_of.__getitem__, ids)), resolution.labels()
        if lost := [clash.lost for clash in resolution.clashes]:
            first, second = (*lost[0].records, *lost[0].others)[:2]
            notes.append(
                f"{len(lost):,} of the labels contradict later ones, which stand. "
                f"The first is about {first!r} and {second!r}."
            )
    home, home_ids = _numbered(homes, ids)
    scores = None
    if pairs := advice.pairs:
        one, other = _places(pairs.left, place), _places(pairs.right, place)
        if not (known := (one >= 0) & (other >= 0)).all():
            notes += _unknown("scored pairs", pairs.left, pairs.right, place)
        scores = one[known], other[known], pairs.score[known]
    project = Project(
        entries,
        terms.terms,
        _numbered(list(chain.from_iterable(each.cluster_ids for each in shards)), ids)[0],
        home,
        np.where(entity == NO_ENTITY, len(plan.ids) + np.cumsum(entity == NO_ENTITY) - 1, entity),
        len(plan.ids),
        _in_numbers(labels, place),
        scores,
    )
    checked = checker.check(project, network.shipped(), memory)
    quotes = Quotes.joined([each.quotes for each in shards])
    whole = outcome(project, checked, quotes, ids, home_ids)
    return Outcomes(whole, starts.tolist(), plan.starts, notes)


def _fields(records: Sequence[Record], record: Ints, start: Ints) -> Ints:
    """The field that each token starts in."""
    field = np.zeros(len(record), dtype=np.int8)
    layouts = {id(each.fields): each.fields for each in records}
    if (most := min(max(map(len, layouts.values()), default=0), MOST_FIELDS)) > 1:
        ends = np.full((most - 1, len(layouts)), np.iinfo(np.int32).max)
        for column, own in zip(ends.T, layouts.values(), strict=True):
            column[: max(min(len(own), most) - 1, 0)] = [each.end for each in own[:most][:-1]]
        layout = groups.number([id(each.fields) for each in records])[0][record]
        for end in ends:
            field += start >= end[layout]
    return field


def _wrong_as_labels(ids: Sequence[str], given: Ints, entity: Ints) -> list[Label]:
    wrong, right = np.flatnonzero(entity != given), np.flatnonzero(entity != NO_ENTITY)
    first = right[np.searchsorted(entity[right], given[wrong])].tolist()
    return [(ids[one], ids[other], False) for one, other in zip(wrong.tolist(), first, strict=True)]


def _numbered(keys: Sequence[str | None], record_ids: Sequence[str]) -> tuple[Ints, list[str]]:
    """In the order of the keys, then each record that has none; and the key of each number."""
    number, found = groups.number(keys)
    named = sorted(filter(None, found))
    rank: dict[str | None, int] = dict(zip(named, count()))
    number = np.fromiter(map(rank.get, found, repeat(-1)), np.int64, len(found))[number]
    loose = sorted(np.flatnonzero(number < 0).tolist(), key=record_ids.__getitem__)
    number[loose] = len(named) + np.arange(len(loose))
    return number, named


def _places(ids: Sequence[str], place: dict[str, int]) -> Ints:
    return np.fromiter(map(place.get, ids, repeat(-1)), np.int64, len(ids))


def _in_numbers(labels: Sequence[Label], place: dict[str, int]) -> tuple[Ints, Ints, Bools]:
    one, other = (
        _places([each[0] for each in labels], place),
        _places([each[1] for each in labels], place),
    )
    return one, other, np.array([each[2] for each in labels], dtype=bool)


def _unknown(
    what: str, left: Sequence[str], right: Sequence[str], place: dict[str, int]
) -> list[str]:
    """A note on the pairs that name a record which is not there."""
    if place.keys() >= {*left, *right}:
        return []
    missing = [
        one if one not in place else other
        for one, other in zip(left, right, strict=True)
        if one not in place or other not in place
    ]
    if len(missing) == len(left):
        raise InputError(
            f"None of the {what} is about two of the records: they have ids like {missing[0]!r}, "
            f"and the records like {next(iter(place), None)!r}. If the records' ids are in another "
            "column, choose it with --id-column (id_column in Python)."
        )
    return [
        f"{len(missing):,} of the {len(left):,} {what} are left out: "
        f"no record has an id such as {missing[0]!r}."
    ]
