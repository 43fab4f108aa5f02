"""The checks as a step of a run. They compare records across shards, so they take all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Ints, compact
from e2l.checks import checker, network
from e2l.checks.checker import Memory, Project
from e2l.checks.forms import MOST_FIELDS, Entries
from e2l.corpus import NO_ENTITY, Corpus
from e2l.decisions import Label
from e2l.records import Record
from e2l.run.advice import Advice, Finder
from e2l.run.outcome import Outcomes, Quotes, outcome
from e2l.run.shards import Plan, Shard
from e2l.text.project_terms import ProjectTerms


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
    def of(cls, shard: Shard, corpus: Corpus) -> Excerpt:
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

    finder = Finder(ids)
    homes, labels = finder.decide(
        [*_wrong_as_labels(ids, given, entity), *finder.known(advice.labels)],
        np.array([*plan.ids, None], dtype=object)[given].tolist(),
    )
    home, home_ids = _numbered(homes, ids)
    project = Project(
        entries,
        terms.terms,
        _numbered(list(chain.from_iterable(each.cluster_ids for each in shards)), ids)[0],
        home,
        np.where(entity == NO_ENTITY, len(plan.ids) + np.cumsum(entity == NO_ENTITY) - 1, entity),
        len(plan.ids),
        labels,
        finder.scores(advice.pairs),
    )
    checked = checker.check(project, network.shipped(), memory)
    quotes = Quotes.joined([each.quotes for each in shards])
    whole = outcome(project, checked, quotes, ids, home_ids, plan.ids)
    return Outcomes(whole, starts.tolist(), plan.starts, finder.notes)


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
