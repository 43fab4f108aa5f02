"""Fitting the ranker to a project that has no confirmed names, by self-training.

The default weights are a compromise between domains. But the clusters that they name clearly show
what this project's names look like, and that settles the clusters where they waver.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import logit

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tallies
from e2l.corpus import Corpus
from e2l.naming import Convention, candidates, convention
from e2l.naming.excerpt import Excerpt, facts_of
from e2l.naming.values import Ranked
from e2l.naming.weights import WORD_SLOTS, Weights
from e2l.naming.word_facts import WordFacts
from e2l.records import Role
from e2l.text.project_terms import ProjectTerms

_FEWEST_ENTITIES, _MOST_ENTITIES, _MOST_RECORDS = 30, 160, 800
# One record shows nothing of what recurs, and many cost time without showing more.
_SMALLEST, _LARGEST = 2, 40
_CANDIDATES = 6
# The share of the sample whose names are clear enough to learn from.
_CLEAR_SHARE = 0.65
_TEMPERATURE = 2.5
_SCORE_PER_LOG_ODDS = 4.0
# How much further a clear name should lead its runners-up. Much more makes all names alike.
_LEAD = 6.0
_RIDGE = 25.0
_KIND_VARIANCE = 10.0
_ROUNDS = 3


@dataclass(frozen=True)
class Sample:
    """Entities to learn from, drawn by their words, so that neither ids nor shards matter."""

    entity: Ints
    size: Ints
    lot: Floats

    @classmethod
    def of(cls, corpus: Corpus, fields: Mapping[str, Ranked], first_entity: int) -> Sample:
        cells, count = corpus.cells, corpus.entity_count
        fit = (corpus.distinct_sizes >= _SMALLEST) & (corpus.sizes <= _LARGEST)
        for field in fields.values():
            fit[field.entity] &= field.role is not Role.NAME
        lot = groups.total(cells.entity, corpus.terms.hash[cells.term], count) % 65521 / 65521
        lot += corpus.distinct_sizes == _SMALLEST  # these only fill up
        return cls(np.flatnonzero(fit) + first_entity, corpus.sizes[fit], lot[fit]).drawn()

    def drawn(self) -> Sample:
        order = np.argsort(self.lot, kind="stable")[:_MOST_ENTITIES]
        return groups.rows(self, order[np.cumsum(self.size[order]) <= _MOST_RECORDS])


def teachers(shards: Sequence[Sample]) -> Ints:
    found = np.sort(groups.concatenate(shards).drawn().entity)
    return found if len(found) >= _FEWEST_ENTITIES else found[:0]


def learn(
    excerpts: Sequence[Excerpt], teachers: Ints, project_terms: ProjectTerms, totals: Tallies
) -> Convention:
    default = Convention.default(project_terms)
    if not len(teachers):
        return default
    facts = facts_of(excerpts, len(teachers), project_terms, totals)
    return Convention(adapted(facts, default.weights))


def adapted(facts: WordFacts, weights: Weights) -> Weights:
    """Ridge regression on how each clear name differs from its runners-up."""
    entity, start, features = _shortlists(facts, weights)
    variance = np.ones(len(weights.vector))
    for slot in WORD_SLOTS:
        variance[weights.blocks[f"{slot}_kind"]] = _KIND_VARIANCE
    variance[weights.blocks["context_kind"]] = 0
    used = np.flatnonzero(np.bincount(features.indices, minlength=len(variance)) * variance)
    spread, step = np.sqrt(variance[used]), np.zeros(len(used))
    features = features[:, used] @ sparse.diags_array(spread)
    for _ in range(_ROUNDS):
        score = np.round(start + features @ step, 3)
        best = groups.top(entity, score, 1)
        chance = groups.softmax(entity, score / _TEMPERATURE)[best]
        clarity = logit(chance.clip(max=0.999)) + score[best] / _SCORE_PER_LOG_ODDS
        clear = entity[best[clarity >= np.quantile(clarity, 1 - _CLEAR_SHARE)]]
        score[best] = -1e6  # an only candidate is its own runner-up, and so teaches nothing
        share = -groups.softmax(entity, score / _TEMPERATURE)
        share[best] += 1
        leads = (sparse.csr_array((share, (entity, np.arange(len(entity)))))[clear]) @ features
        gram = (leads @ leads.T).toarray() + _RIDGE * np.eye(len(clear))
        step = leads.T @ np.linalg.solve(gram, np.full(len(clear), _LEAD))
    vector = weights.vector.copy()
    vector[used] += np.round(spread * step, 3)
    return replace(weights, vector=vector)


def _shortlists(facts: WordFacts, weights: Weights) -> tuple[Ints, Floats, sparse.csr_array]:
    """The entities, scores and features of each entity's best candidates."""
    words, lists = candidates.word_scores(facts, weights), []
    for runs in candidates.find_runs(facts, np.arange(facts.corpus.entity_count)):
        found = candidates.propose(facts, runs, weights, words)
        lists.append(found[groups.rank(found.entity) < _CANDIDATES])
    factors = [convention.features(facts, each, weights) for each in lists]
    return (
        np.concatenate([each.entity for each in lists]),
        np.concatenate([each.score for each in lists]),
        sparse.vstack([makeup @ features for makeup, features in factors], format="csr"),
    )
