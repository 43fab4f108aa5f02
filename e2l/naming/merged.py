"""Naming the parts of merged clusters, as if each were an entity of the project."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from e2l import registry
from e2l.arrays import groups
from e2l.arrays.groups import Ints
from e2l.corpus import NO_ENTITY
from e2l.explain import evidence, feedback, identifying, relevance
from e2l.explain.term_facts import TermFacts
from e2l.naming import ComposerInput, values
from e2l.naming.distinct import NameOwners
from e2l.naming.name import Name
from e2l.records import Record
from e2l.results import Part


def name_parts(
    given: ComposerInput, records: Sequence[Record], part: Ints
) -> dict[int, tuple[Part, ...]]:
    """The parts of each merged entity, largest first.

    `part` numbers them within each entity, and of equal parts the lower number comes first. It is
    -1 for strays, and for the records of all other entities.
    """
    flagged = groups.distinct(given.corpus.entity[part >= 0])
    if not len(flagged):
        return {}
    totals, options = given.corpus.totals, replace(given.options.fast, alternatives=0)
    in_parts = np.where(part >= 0, given.corpus.entity, NO_ENTITY)
    whole, kept = given.corpus.regrouped(in_parts, given.corpus.entity_count).only(flagged)
    records = [records[number] for number in kept.tolist()]
    parts = groups.Distinct.of(whole.entity, part[kept])
    cut, entity_of_part = whole.regrouped(parts.number, len(parts)), whole.entity[parts.example]
    votes = values.count_votes(records, cut.entity)
    fields = values.rank(votes, values.tally([]), len(records))
    cut = cut.within(totals)
    rivals = identifying.in_other_parts(cut, whole)
    cut.identifying = identifying.chances(TermFacts.of(cut, whole), rivals)
    # A second classifier is needed for the new classes, so it is always the fast one.
    summed = evidence.gather(cut, records, options).of_cell

    draft = registry.load(registry.COMPOSERS, options.composer)(
        ComposerInput(
            cut,
            summed,
            feedback.votes(cut, records),
            partial(relevance.ranked_terms, cut, summed, options.k),
            given.convention,
            options,
            fields,
            whole,
        )
    )
    names = draft.settle(cut, NameOwners.of([draft.favourites]))
    order = np.argsort(cut.entity, kind="stable")
    ids = [str(records[number].record_id) for number in order.tolist()]
    ids_of_part = groups.split(ids, cut.entity[order], cut.entity_count)
    found: dict[int, tuple[Part, ...]] = defaultdict(tuple)
    for own in np.argsort(-parts.count, kind="stable").tolist():
        found[int(flagged[entity_of_part[own]])] += (
            Part(names.get(own, Name()).text, ids_of_part[own]),
        )
    return dict(found)
