"""Different entities get different names, wherever their records have a word that parts them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.explain.term_usage import per_cell
from e2l.naming.selection import Shortlist
from e2l.naming.word_facts import WordFacts
from e2l.text.words import Gap

_MOST_SPARE = 6
_MOST_ADDED = 2
_LEAST_SUPPORT = 0.7
_LEAST_CODE_SUPPORT = 0.5
# Less relevant words, such as a department's, would part clusters that may well be one entity.
_LEAST_RELEVANCE = 0.4
_MODULUS = 2**31 - 1


@dataclass(frozen=True)
class Favourites:
    """Each entity's best name, and its spare words: the relevant ones that the name lacks."""

    entity: Ints
    """Counted from its shard's first."""
    name: Ints
    """A digest of the name's letters."""
    score: Floats
    twin_group: Ints
    """Shared by entities that may be one. At first, each has its own."""
    spare_of: Ints
    """For each spare word, its entity. They are sorted by that, and then best first."""
    spare_key: Ints
    """The name's digest, paired with the project's number of the word's term."""
    spare_token: Ints
    spare_relevance: Floats

    @classmethod
    def none(cls) -> Favourites:
        no = np.zeros(0, dtype=np.int64)
        return cls(no, no, np.zeros(0), no, no, no, no, np.zeros(0))

    @classmethod
    def of(cls, facts: WordFacts, names: Shortlist, scope: Ints) -> Favourites:
        """Entities compete for a name only if they have the same number in `scope`."""
        corpus, cells = facts.corpus, facts.corpus.cells
        names = names[np.flatnonzero(groups.rank(names.entity) == 0)]
        digest = np.full(corpus.entity_count, -1)
        digest[names.entity] = (names.hash + scope[names.entity] * 1_000_003) % _MODULUS
        spare = _spare(facts, names)
        cell = np.flatnonzero(spare)
        merit = np.round(facts.relevance + facts.word("early") / 20, 4)
        cell = cell[groups.top(cells.entity[cell], merit[cell], _MOST_SPARE)]
        owner = cells.entity[cell].astype(np.int64)
        return cls(
            names.entity,
            digest[names.entity],
            names.score,
            names.entity,
            owner,
            groups.pair(digest[owner], corpus.terms.number[cells.term[cell]]),
            corpus.best_token[cell],
            facts.relevance[cell],
        )


def _spare(facts: WordFacts, names: Shortlist) -> Bools:
    """For each cell, whether its word could be added to its entity's name."""
    corpus, cells, terms = facts.corpus, facts.corpus.cells, facts.corpus.terms
    edges = np.concatenate([names.leading, names.trailing[names.trailing[:, 0] >= 0]])
    in_name = np.zeros(len(cells) + 1, dtype=bool)
    in_name[corpus.cell_of_token[groups.expand(edges[:, 0], edges[:, 1] + 1)[1]]] = True
    # Two namesakes do have one name: their streets, beyond a comma, are no part of it.
    phrase = np.cumsum(corpus.tokens.gap >= Gap.PUNCTUATION, dtype=np.int64)
    has_name = groups.total(phrase, in_name[corpus.cell_of_token], len(phrase) + 1) > 0
    is_near = (per_cell(corpus, has_name[phrase]) >= 0.5) | terms.is_code[cells.term]
    has_digits = (terms.is_code | terms.is_number | terms.is_quantity)[cells.term]
    spare = is_near & (has_digits | (facts.relevance >= _LEAST_RELEVANCE)) & ~in_name[:-1]
    spare &= (cells.support >= np.where(has_digits, _LEAST_CODE_SUPPORT, _LEAST_SUPPORT)) & np.isin(
        cells.entity, names.entity
    )
    return spare & ~(terms.is_stop | terms.is_unspaced)[cells.term]


@dataclass(frozen=True)
class NameOwners:
    """The names that several entities want, sorted by their digests."""

    name: Ints
    wanted_by: Ints
    rivals: Ints
    """How many twin groups those entities make."""
    twin_group: Ints
    """The one that is surest of the name."""
    spare_key: Ints
    spare_count: Ints
    """How many of those that want the name have the word to spare."""
    usual_score: float
    """Of all entities' best names."""

    @classmethod
    def of(cls, shards: Sequence[Favourites]) -> NameOwners:
        everyone = groups.concatenate(shards)
        names = Distinct.of(everyone.name)
        once, wanted_by = Distinct.of(names.number, everyone.twin_group).example, names.count
        rivals = np.bincount(names.number[once], minlength=len(names))
        owner = groups.best(names.number, np.round(everyone.score, 3), len(names))[wanted_by > 1]
        spare = everyone.spare_key[groups.find(everyone.name[owner], everyone.spare_key >> 32) >= 0]
        return cls(
            everyone.name[owner],
            wanted_by[wanted_by > 1],
            rivals[wanted_by > 1],
            everyone.twin_group[owner],
            *np.unique(spare, return_counts=True),
            float(np.median(everyone.score)) if len(names) else 0.0,
        )


@dataclass(frozen=True)
class Additions:
    entity: Ints
    """Sorted, with the token to add to its name."""
    token: Ints
    sharing: Floats
    """For every entity, about how many have its name even so. Twins count as one."""


def additions(own: Favourites, owners: NameOwners, entity_count: int) -> Additions:
    """The spare words that the fewest others who want the name have, until none has them all."""
    place, wanted_by = groups.find(owners.name, own.name), np.ones(entity_count)
    wanted_by[own.entity] = groups.take(owners.wanted_by, place, 1)
    rivals = np.ones(entity_count)
    rivals[own.entity] = groups.take(owners.rivals, place, 1)
    is_owner = np.zeros(entity_count, dtype=bool)
    is_owner[own.entity] = groups.take(owners.twin_group, place, -1) == own.twin_group
    entity = own.spare_of
    having = groups.take(owners.spare_count, groups.find(owners.spare_key, own.spare_key), np.inf)
    usable: Bools = having < wanted_by[entity]
    # The entity that is surest of a name keeps it, and so do its twins, but for a relevant word.
    usable &= ~is_owner[entity] | (rivals[entity] > 2) | (own.spare_relevance >= _LEAST_RELEVANCE)
    sharing, added = wanted_by.copy(), []
    for _ in range(_MOST_ADDED):
        left = np.flatnonzero(usable & (sharing[entity] > 1.3))
        best = left[groups.top(entity[left], -having[left], 1)]
        others = (having[best] - 1) / (wanted_by[entity[best]] - 1)
        sharing[entity[best]] = 1 + (sharing[entity[best]] - 1) * others
        usable[best] = False
        added.append(best)
    chosen = np.sort(np.concatenate(added))
    return Additions(entity[chosen], own.spare_token[chosen], np.minimum(sharing, rivals))
