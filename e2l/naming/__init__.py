"""Composers turn each entity's relevant terms into a name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import Corpus
from e2l.naming import candidates, convention, distinct, from_fields, selection, spelling
from e2l.naming.distinct import Favourites, NameOwners
from e2l.naming.name import Name as Name
from e2l.naming.similar_words import similar_kinds
from e2l.naming.sureness import Sureness
from e2l.naming.values import Ranked
from e2l.naming.weights import Weights, default_weights
from e2l.naming.word_facts import WordFacts, gather
from e2l.options import Options
from e2l.results import Term
from e2l.text.project_terms import ProjectTerms
from e2l.text.words import fold


@dataclass(frozen=True)
class Convention:
    """What the project's habits and its confirmed names teach."""

    weights: Weights
    style: spelling.Style | None = None
    sureness: Sureness | None = None
    pattern: from_fields.Pattern | None = None

    @classmethod
    def default(cls, project_terms: ProjectTerms) -> Convention:
        return cls(Weights.of(default_weights(), int(project_terms.terms.kind.max(initial=0)) + 1))

    def taught(
        self, facts: WordFacts, names: Mapping[int, str], project_terms: ProjectTerms
    ) -> Convention:
        defaults, corpus = self.default(project_terms).weights, facts.corpus
        similar = similar_kinds(project_terms.terms, corpus.totals)
        weights, right = convention.learn(facts, names, self.weights, defaults, similar)
        return Convention(
            weights,
            spelling.learn_style(corpus, project_terms.vocabulary, names),
            Sureness.learn(corpus, right, weights.kind_count),
        )


@dataclass(frozen=True)
class ComposerInput:
    """What a composer works from. `relevance` and `votes` have a value for each cell."""

    corpus: Corpus
    relevance: Floats
    votes: Floats
    terms: Callable[[], Sequence[Sequence[Term]]]
    convention: Convention
    options: Options
    fields: Mapping[str, Ranked]
    cut_from: Corpus | None = None
    """If the entities are parts of clusters: the same records, in those clusters."""


@dataclass(frozen=True)
class Draft:
    """A composer's names, which may depend on those that entities in other shards want."""

    favourites: Favourites
    write: Callable[[Favourites, Corpus, NameOwners], dict[int, Name]]

    def with_twins(self, twin_group: Ints) -> Draft:
        """Entities with the same number may be one entity, so they may share a name."""
        own = self.favourites
        return Draft(replace(own, twin_group=twin_group[own.entity]), self.write)

    def settle(self, corpus: Corpus, owners: NameOwners) -> dict[int, Name]:
        return self.write(self.favourites, corpus, owners)


def compose_from_runs(given: ComposerInput) -> Draft:
    """The name fields' best values, or else runs of words, as the confirmed names have them."""
    corpus, pattern = given.corpus, given.convention.pattern
    made = from_fields.compose(
        given.fields, corpus.sizes.tolist(), pattern, given.options.alternatives
    )
    unnamed = np.setdiff1d(corpus.cells.entity, list(made)).astype(np.int64)
    if not len(unnamed):
        return _settled(made)
    facts = gather(given.corpus, given.relevance, given.votes, given.cut_from)
    weights = given.convention.weights
    words = candidates.word_scores(facts, weights)
    lists = [
        selection.shortlist(facts, candidates.propose(facts, runs, weights, words))
        for runs in candidates.find_runs(facts, unnamed)
    ]
    shortlist, scope = groups.concatenate(lists), np.zeros(corpus.entity_count, dtype=np.int64)
    if given.cut_from:  # a part competes for a name only with the other parts of its cluster
        scope[corpus.entity] = given.cut_from.entity
    favourites = Favourites.of(facts, shortlist, scope)
    # Few records are easily misread, whatever the ranker makes of them.
    leaning = 0.7 * np.log(np.clip(corpus.distinct_sizes, 1, 20) / 2)
    if given.convention.sureness:
        leaning += given.convention.sureness.log_odds(corpus)
        # Where people's names go on, one that stops at its key may lack a word that no record has.
        best = groups.rows(shortlist, groups.rank(shortlist.entity) == 0)
        last = np.where(best.trailing[:, 1] >= 0, best.trailing[:, 1], best.leading[:, 1])
        leaning[best.entity] += 0.5 - facts.is_key[corpus.cell_of_token[last]]
    style, alternatives = given.convention.style, given.options.alternatives
    return Draft(favourites, partial(_write, made, shortlist, leaning, style, alternatives))


def _write(
    made: dict[int, Name],
    shortlist: selection.Shortlist,
    leaning: Floats,
    style: spelling.Style | None,
    alternatives: int,
    favourites: Favourites,
    corpus: Corpus,
    owners: NameOwners,
) -> dict[int, Name]:
    """`leaning` is added to each entity's log odds of being right."""
    chosen, odds = selection.choose(shortlist, owners.usual_score, alternatives)
    texts = spelling.write(corpus, chosen.leading, style)
    added = np.flatnonzero(chosen.trailing[:, 0] >= 0)
    for row, text in zip(added, spelling.write(corpus, chosen.trailing[added], style), strict=True):
        texts[row] = spelling.join(texts[row], text)
    count, first = corpus.entity_count, groups.rank(chosen.entity) == 0
    more = distinct.additions(favourites, owners, count)
    words = spelling.write(corpus, np.column_stack([more.token, more.token]), style)
    endings, offered = (
        groups.split(words, more.entity, count),
        groups.split(texts, chosen.entity, count),
    )
    named = chosen.entity[first]
    chances = expit(odds[first] + leaning[named]) / more.sharing[named]
    found = dict(made)
    for entity, chance in zip(named.tolist(), chances.tolist(), strict=True):
        best, *others = offered[entity]
        if endings[entity]:  # the shorter name is still on offer
            longer = " ".join([best, *endings[entity]])
            others = [text for text in (best, *others) if fold(text) != fold(longer)]
            best, chance = longer, chance / 2
        found[entity] = Name(best, chance, tuple(others[:alternatives]))
    return found


def _settled(names: dict[int, Name]) -> Draft:
    return Draft(Favourites.none(), lambda favourites, corpus, owners: names)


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
