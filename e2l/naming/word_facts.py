"""What the corpus says about each word's place in a name, without knowing any domain."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats
from e2l.corpus import Corpus
from e2l.explain import term_usage
from e2l.explain.term_facts import TermFacts, above_mean_elsewhere
from e2l.explain.term_usage import per_cell
from e2l.naming.weights import table


@dataclass(frozen=True)
class WordFacts:
    corpus: Corpus
    word_features: list[str]
    words: Floats
    """cells x word_features."""
    bulk: Floats
    """How much of a word each term is."""
    bond: Floats
    """For each token, how surely it and the one before go together in other entities."""
    pair_spread: Floats
    """For each token, in how many entities it follows the one before."""
    place: Floats
    """Where each cell's term usually stands in the entity's records."""
    trust: Floats
    """For each entity, from 0 to 1, how far its own records can be compared with each other."""
    agreement: float
    """The chance, over the whole project, that a record's word is in another of its cluster."""
    relevance: Floats
    """Each cell's LIME relevance, as a share of its entity's highest."""
    recurrence: Floats
    """For each cell, how unusually often its term recurs in the entities that have it."""
    votes: Floats
    """For each cell, 1 if people marked it as evidence, -1 if they unmarked it."""

    @cached_property
    def is_key(self) -> Floats:
        """From 0 to 1, how far each cell is a model number, or a relevant word of its own."""
        digits = self.word("code") + self.word("number") + self.word("version")
        return np.maximum(digits, self.word("own") * self.relevance)

    def word(self, feature: str) -> Floats:
        return self.words[:, self.word_features.index(feature)]


def gather(
    corpus: Corpus, relevance: Floats, votes: Floats, cut_from: Corpus | None = None
) -> WordFacts:
    """The corpus must be `within` the totals of both tallies in `term_usage`.

    If its entities are parts of clusters, `cut_from` has the same records in those clusters.
    """
    facts, term = TermFacts.of(corpus, cut_from), corpus.cells.term
    words, relevance = facts.features(), term_usage.relative(corpus, relevance)
    shape_keys, shape = np.unique(corpus.terms.shape, return_inverse=True)
    shape_recurrence = above_mean_elsewhere(
        facts.counted.recurs,
        facts.counted.evidence * words["own"],
        corpus.totals["shapes"].at(shape_keys),
        ("recurs", "evidence"),
        shape[term],
    )
    boilerplate = corpus.term_totals("idle")["entities"] / (corpus.entities_with_term + 2)
    present, support = term_usage.relevant(corpus, relevance), facts.counted.support
    elsewhere = (corpus.term_totals("idle")["relevance"][term] - present * support).clip(0)
    usually_relevant = np.minimum((elsewhere + 0.3) / (facts.spread + 1), 1) - 0.3
    words |= {
        "usually_relevant": usually_relevant,
        "word": np.ones(len(term)),
        "relevance": relevance * facts.trust,
        "relevance_alone": relevance * (1 - facts.trust),
        "relevance_cubed": present**3,
        "relevance_where_present": present,
        "irrelevant": np.where(corpus.is_stop[term], 0.0, relevance == 0),
        "shape_recurrence": shape_recurrence * words["own"],
        "boilerplate": boilerplate[term],
    }
    return WordFacts(
        corpus,
        *table(words),
        1 - corpus.terms.is_unspaced / 2,
        *facts.bonds,
        per_cell(corpus, groups.rank(corpus.tokens.record)),
        facts.usage.trust,
        facts.agreement,
        relevance,
        facts.recurrence,
        votes,
    )
