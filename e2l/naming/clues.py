"""What the corpus says about each word's place in a name, without knowing any domain."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tally
from e2l.corpus import Corpus
from e2l.naming import habits
from e2l.naming.habits import Usage, per_cell
from e2l.text.words import Gap


@dataclass(frozen=True)
class Clues:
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
    agreement: float
    """The chance, over the whole project, that a record's word is in another of its cluster."""
    relevance: Floats
    """Each cell's LIME relevance, as a share of its entity's highest."""
    loyalty: Floats
    """For each cell, how unusually often its term recurs in the entities that have it."""
    votes: Floats
    """For each cell, 1 if people marked it as evidence, -1 if they unmarked it."""

    def word(self, feature: str) -> Floats:
        return self.words[:, self.word_features.index(feature)]


def gather(corpus: Corpus, relevance: Floats, votes: Floats) -> Clues:
    """The corpus must be `within` the totals of both tallies in `habits`."""
    cells, tokens, terms, term = corpus.cells, corpus.tokens, corpus.terms, corpus.cells.term
    usage, totals = Usage.of(corpus), corpus.term_totals("usage")
    trust, entities = usage.trust[cells.entity], corpus.entity_count

    def usually(name: str) -> Floats:
        return _habit(getattr(usage, name), cells.support, totals, (name, "support"), term)

    relevance = habits.relative(corpus, relevance)
    support = cells.support / groups.maximum(cells.entity, cells.support, entities)[cells.entity]
    spread = habits.spread_elsewhere(corpus)
    own = 1 / (1 + spread)
    # A brand is in all records of the entities that have it; a shop's slogan is in a few of each.
    loyalty = _habit(usage.recurs, usage.evidence, totals, ("recurs", "evidence"), term)
    shape_keys, shape = np.unique(terms.shape, return_inverse=True)
    shapes, shape = corpus.totals["shapes"].at(shape_keys), shape[term]
    shape_loyalty = _habit(
        usage.recurs, usage.evidence * own, shapes, ("recurs", "evidence"), shape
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
        "loyalty": loyalty * trust,
        "loyalty_alone": loyalty * (1 - trust),
        "commonness": np.log1p(spread) / np.log(corpus.project_entities + 1),
        "own": own,
        "shape_loyalty": shape_loyalty * own,
        "project_agreement": np.full(len(term), agreement - 0.5),
        "brevity": 2 / (1 + length),
        "early": usage.early,
        "usually_early": usually("early"),
        "usually_opens": usually("opens"),
        "usually_closes": usually("closes"),
        "boilerplate": boilerplate[term],
        "stop_word": terms.is_stop[term],
        "number": terms.is_number[term] - version,
        "code": terms.is_code[term],
        "quantity": terms.is_quantity[term],
        "initial": terms.is_initial[term],
        "serial_number": terms.is_serial_number[term],
        "version": version,
    }
    return Clues(
        corpus,
        list(words),
        np.array(list(words.values()), dtype=np.float32).T,
        1 - terms.is_unspaced / 2,
        *_bonds(corpus),
        per_cell(corpus, groups.rank(tokens.record)),
        usage.trust,
        agreement,
        relevance,
        loyalty,
        votes,
    )


def _habit(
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
    tokens, (second, pairs, keys) = corpus.tokens, habits.word_pairs(corpus)
    spread, entities = (
        corpus.totals["pairs"].at(keys)["entities"][pairs.number],
        corpus.entities_with_term,
    )
    rarer = np.minimum(entities[tokens.term[second - 1]], entities[tokens.term[second]])
    bond, pair_spread = np.zeros(len(tokens)), np.full(len(tokens), np.inf)
    bond[second] = (spread - 1) / rarer * (tokens.gap[second] <= Gap.SPACE)
    pair_spread[second] = spread
    return bond, pair_spread
