"""What the corpus says about each word's place in a name, without knowing any domain."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tally
from e2l.corpus import Corpus
from e2l.naming import term_usage
from e2l.naming.term_usage import Usage, per_cell
from e2l.naming.weights import table
from e2l.text.words import Gap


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

    def word(self, feature: str) -> Floats:
        return self.words[:, self.word_features.index(feature)]


def gather(
    corpus: Corpus, relevance: Floats, votes: Floats, cut_from: Corpus | None = None
) -> WordFacts:
    """The corpus must be `within` the totals of both tallies in `term_usage`.

    If its entities are parts of clusters, `cut_from` has the same records in those clusters.
    """
    cells, tokens, terms, term = corpus.cells, corpus.tokens, corpus.terms, corpus.cells.term
    usage, totals = Usage.of(corpus), corpus.term_totals("usage")
    trust, entities = usage.trust[cells.entity], corpus.entity_count
    counted = usage  # what the totals hold of each cell's own cluster
    if cut_from:
        cell_in_whole = np.zeros(len(cells), dtype=np.int64)
        cell_in_whole[cells.of_entry] = cut_from.cells.of_entry
        counted = Usage.of(cut_from).at(cell_in_whole)

    def usually(own: Floats, name: str) -> Floats:
        return _above_mean_elsewhere(own, counted.support, totals, (name, "support"), term)

    relevance = term_usage.relative(corpus, relevance)
    support = cells.support / groups.maximum(cells.entity, cells.support, entities)[cells.entity]
    spread = term_usage.spread_elsewhere(corpus, counted)
    own = 1 / (1 + spread)
    # A brand is in all records of the entities that have it; a shop's slogan is in a few of each.
    recurrence = _above_mean_elsewhere(
        counted.recurs, counted.evidence, totals, ("recurs", "evidence"), term
    )
    shape_keys, shape = np.unique(terms.shape, return_inverse=True)
    shapes, shape = corpus.totals["shapes"].at(shape_keys), shape[term]
    shape_recurrence = _above_mean_elsewhere(
        counted.recurs, counted.evidence * own, shapes, ("recurs", "evidence"), shape
    )
    agreement = (totals.overall["recurs"] + 1) / (totals.overall["evidence"] + 2)
    length = groups.total(cells.entity, cells.support, entities)[cells.entity]
    boilerplate = corpus.term_totals("idle")["entities"] / (corpus.entities_with_term + 2)
    # The 5 of "Pulse 5" follows a word in every record, and is a version rather than a number.
    steady = np.square(support**2) * trust * per_cell(corpus, tokens.gap <= Gap.SPACE)
    version = (terms.is_number & terms.is_short)[term] * steady
    words = {
        "word": np.ones(len(term)),
        "trust": trust,
        "support": support * trust,
        "support_squared": support**2 * trust,
        "relevance": relevance * trust,
        "relevance_alone": relevance * (1 - trust),
        "recurrence": recurrence * trust,
        "recurrence_alone": recurrence * (1 - trust),
        "commonness": np.log1p(spread) / np.log(corpus.project_entities + 1),
        "own": own,
        "shape_recurrence": shape_recurrence * own,
        "project_agreement": np.full(len(term), agreement - 0.5),
        "brevity": 2 / (1 + length),
        "early": usage.early,
        "usually_early": usually(counted.early, "early"),
        "usually_opens": usually(counted.opens, "opens"),
        "usually_closes": usually(counted.closes, "closes"),
        "boilerplate": boilerplate[term],
        "stop_word": terms.is_stop[term],
        "number": terms.is_number[term] - version,
        "code": terms.is_code[term],
        "quantity": terms.is_quantity[term],
        "initial": terms.is_initial[term],
        "serial_number": terms.is_serial_number[term],
        "version": version,
    }
    return WordFacts(
        corpus,
        *table(words),
        1 - terms.is_unspaced / 2,
        *_bonds(corpus),
        per_cell(corpus, groups.rank(tokens.record)),
        usage.trust,
        agreement,
        relevance,
        recurrence,
        votes,
    )


def _above_mean_elsewhere(
    own: Floats, weight: Floats, totals: Tally, names: tuple[str, str], group: Ints
) -> Floats:
    """How far a group's mean in the other entities is above the mean of all.

    `names` are the totals' sums of `own * weight` and of `weight`.
    """
    weighted, weights = names
    mean = totals.overall[weighted] / max(totals.overall[weights], 1e-9)
    others = (totals[weighted] - mean * totals[weights])[group] - (own - mean) * weight
    return others / (totals[weights][group] - weight + 1)


def _bonds(corpus: Corpus) -> tuple[Floats, Floats]:
    tokens, (second, pairs, keys) = corpus.tokens, term_usage.word_pairs(corpus)
    spread, entities = (
        corpus.totals["pairs"].at(keys)["entities"][pairs.number],
        corpus.entities_with_term,
    )
    rarer = np.minimum(entities[tokens.term[second - 1]], entities[tokens.term[second]])
    bond, pair_spread = np.zeros(len(tokens)), np.full(len(tokens), np.inf)
    bond[second] = np.where(tokens.gap[second] <= Gap.SPACE, (spread - 1) / rarer, 0)
    pair_spread[second] = spread
    return bond, pair_spread
