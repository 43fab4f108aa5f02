"""Composers turn each entity's relevant terms into a name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import Corpus
from e2l.naming import candidates, convention, from_fields, selection, spelling
from e2l.naming.name import Name as Name
from e2l.naming.selection import Favourites, NameOwners
from e2l.naming.values import Ranked
from e2l.naming.weights import Weights, default_weights
from e2l.naming.word_facts import WordFacts, gather
from e2l.options import Options
from e2l.results import Term
from e2l.text.project_terms import ProjectTerms


@dataclass(frozen=True)
class Convention:
    """What the confirmed names teach."""

    weights: Weights
    style: spelling.Style | None = None
    pattern: from_fields.Pattern | None = None

    @classmethod
    def default(cls, project_terms: ProjectTerms) -> "Convention":
        return cls(Weights.of(default_weights(), int(project_terms.terms.kind.max(initial=0)) + 1))

    @classmethod
    def learn(
        cls, facts: WordFacts, names: Mapping[int, str], project_terms: ProjectTerms
    ) -> "Convention":
        return cls(
            convention.learn(facts, names, cls.default(project_terms).weights),
            spelling.learn_style(facts.corpus, project_terms.vocabulary, names),
        )


@dataclass(frozen=True)
class ComposerInput:
    """What a composer works from. `relevance` and `votes` have a value for each cell."""

    corpus: Corpus
    relevance: Floats
    votes: Floats
    terms: Callable[[], Sequence[Sequence[Term]]]
    convention: Convention
    twin_group: Ints
    """Entities with the same number may be one entity, so they may share a name."""
    options: Options
    fields: Mapping[str, Ranked]
    cut_from: Corpus | None = None
    """If the entities are parts of clusters: the same records, in those clusters."""


@dataclass(frozen=True)
class Draft:
    """A composer's names, which may depend on those that entities in other shards want."""

    favourites: Favourites
    settle: Callable[[Corpus, NameOwners], dict[int, Name]]


def compose_from_runs(given: ComposerInput) -> Draft:
    """The name fields' best values, or else runs of words, as the confirmed names have them."""
    corpus, pattern = given.corpus, given.convention.pattern
    made = from_fields.compose(
        given.fields, corpus.sizes.tolist(), pattern, given.options.alternatives
    )
    unnamed = np.setdiff1d(corpus.cells.entity, list(made))
    if not len(unnamed):
        return _settled(made)
    facts = gather(given.corpus, given.relevance, given.votes, given.cut_from)
    weights = given.convention.weights
    words = candidates.word_scores(facts, weights)
    lists = [
        selection.shortlist(facts, candidates.propose(facts, runs, weights, words))
        for runs in candidates.find_runs(facts, unnamed)
    ]
    shortlist, style = groups.concatenate(lists), given.convention.style
    if given.cut_from:  # a part competes for a name only with the other parts of its cluster
        cluster = np.zeros(given.corpus.entity_count, dtype=np.int64)
        cluster[given.corpus.entity] = given.cut_from.entity
        shortlist = replace(shortlist, hash=groups.pair(cluster[shortlist.entity], shortlist.hash))
    return Draft(
        Favourites.of(shortlist, given.twin_group),
        partial(_write, made, shortlist, given.twin_group, style, given.options.alternatives),
    )


def _write(
    made: dict[int, Name],
    shortlist: selection.Shortlist,
    twin_group: Ints,
    style: spelling.Style | None,
    alternatives: int,
    corpus: Corpus,
    owners: NameOwners,
) -> dict[int, Name]:
    chosen, chance = selection.choose(shortlist, twin_group, owners, alternatives)
    texts = spelling.write(corpus, chosen.leading, style)
    added = np.flatnonzero(chosen.trailing[:, 0] >= 0)
    for row, text in zip(added, spelling.write(corpus, chosen.trailing[added], style), strict=True):
        texts[row] = spelling.join(texts[row], text)
    by_entity = groups.split(texts, chosen.entity, corpus.entity_count)
    first = groups.rank(chosen.entity) == 0
    return made | {
        entity: Name(by_entity[entity][0], confidence, by_entity[entity][1:])
        for entity, confidence in zip(
            chosen.entity[first].tolist(), chance[first].tolist(), strict=True
        )
    }


def _settled(names: dict[int, Name]) -> Draft:
    nobody = np.zeros(0, dtype=np.int64)
    return Draft(Favourites(nobody, np.zeros(0), nobody), lambda corpus, owners: names)


def compose_top_k(given: ComposerInput) -> Draft:
    """The paper's label: the k most relevant terms. Its confidence is their share of all listed."""
    k, alternatives, names = given.options.k, given.options.alternatives, {}
    for entity, terms in enumerate(given.terms()):
        if terms:
            lengths = (
                k,
                *(n for step in range(1, alternatives + 1) for n in (k - step, k + step) if n > 0),
            )
            labels = list(dict.fromkeys(" ".join(term.text for term in terms[:n]) for n in lengths))
            share = sum(term.score for term in terms[:k]) / sum(term.score for term in terms)
            names[entity] = Name(labels[0], float(share), tuple(labels[1 : alternatives + 1]))
    return _settled(names)
