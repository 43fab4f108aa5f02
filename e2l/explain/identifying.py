"""How likely each of an entity's terms is to identify it, and not merely to occur in it.

A barcode or a shop's slogan tells a cluster from the others as well as its model number does, so
counts alone cannot say what the entity is. A small network judges each term by how it behaves:
in the entity's records, in its nearest rivals, and across the project. It knows no word, and
benchmarks/fit_names.py fits it.
"""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Features, Floats, Ints
from e2l.corpus import Corpus
from e2l.corpus.index import Index
from e2l.explain.term_facts import TermFacts, cells_in
from e2l.explain.term_usage import per_cell, relative
from e2l.text.words import Gap

_RIVALS = 3
_MOST_TERMS = 30


def in_rivals(corpus: Corpus, index: Index, first_entity: int = 0) -> Floats:
    """For each cell, its term's mean support in the entities that are most like its own."""
    cells = corpus.cells
    term = corpus.terms.number[cells.term]
    own = first_entity + np.arange(corpus.entity_count)
    asked = np.sort(groups.top(cells.entity, cells.support * index.rarity[term], _MOST_TERMS))
    entity, rival = index.nearest(
        cells.entity[asked], term[asked], cells.support[asked], own, _RIVALS
    )
    pair, cell = groups.members(cells.entity, entity)
    found = groups.find_pairs(index.cell_key, rival[pair], term[cell])
    support = groups.take(index.cell_count, found, 0) / index.sizes[rival[pair]]
    return groups.mean(cell, support, len(cells))


def in_other_parts(cut: Corpus, whole: Corpus) -> Floats:
    """As `in_rivals`, for the parts of clusters."""
    cell = cells_in(whole, cut)
    others = whole.sizes[whole.cells.entity[cell]] - cut.sizes[cut.cells.entity]
    return (whole.cells.count[cell] - cut.cells.count) / np.maximum(others, 1)


def chances(facts: TermFacts, rivals: Floats, network: Mapping[str, Any] | None = None) -> Floats:
    """For each cell."""
    network, found = network or shipped(), features(facts, rivals)
    inputs = np.array([found[name] for name in network["weights"]], dtype=np.float32)
    units = inputs.T @ np.array(list(network["weights"].values()), dtype=np.float32)
    units += np.array(network["biases"], dtype=np.float32)
    odds = np.maximum(units, 0, out=units) @ np.array(network["outputs"], dtype=np.float32)
    # Rounded, because the last digits of a matrix product depend on the shard's size.
    return np.round(expit(odds + network["offset"]), 3)


def features(facts: TermFacts, rivals: Floats) -> Features:
    corpus, usage = facts.corpus, facts.usage
    cells, trust = corpus.cells, facts.trust
    rarity = np.log1p(corpus.project_entities / (1 + facts.spread))
    telling = relative(corpus, rarity * cells.support**2)
    return {
        **facts.features(),
        **_surroundings(facts, telling),
        "plain_support": cells.support,
        "once": (cells.count == 1) * trust,
        "size": np.log1p(np.minimum(corpus.distinct_sizes, 30))[cells.entity] / 3,
        "small_project": np.full(len(cells), 1 / np.sqrt(corpus.project_entities or 1)),
        "telling": telling,
        "in_rivals": rivals,
        "sets_apart": (cells.support - rivals).clip(0) * trust,
        "opens": usage.opens,
        "closes": usage.closes,
        "after_stop": usage.after_stop,
        "letters": np.log(np.minimum(corpus.terms.letters, 16) + 1)[cells.term] / 3,
        "unspaced": corpus.terms.is_unspaced[cells.term].astype(float),
    }


def _surroundings(facts: TermFacts, telling: Floats) -> Features:
    """What stands around each cell's tokens. A phrase ends at a punctuation mark."""
    corpus = facts.corpus
    tokens, cell, count = corpus.tokens, corpus.cell_of_token, len(corpus.tokens)
    support, telling = np.append(facts.support, 0)[cell], np.append(telling, 0)[cell]
    joined = tokens.gap <= Gap.SPACE
    joins_next = np.roll(joined, -1)
    phrase = np.cumsum(~joined) - 1
    place, records = groups.rank(tokens.record), len(corpus.texts)
    length = np.bincount(tokens.record, minlength=records)[tokens.record]
    from_key = (
        np.arange(count) - groups.best(tokens.record, telling.round(6), records)[tokens.record]
    )
    pairs = Distinct.of(np.roll(cell, 1) + 1, cell + 1)
    together = np.where(joined, pairs.count[pairs.number], 0)
    size = np.append(corpus.sizes, 1)[corpus.entity[tokens.record]]
    together = np.minimum(together / size, 1)
    bond, pair_spread = facts.bonds
    # A shop's template is a long stretch in which each word follows the last in many entities.
    stock = np.where(np.isfinite(pair_spread), np.log(pair_spread), 0)
    stock /= np.log(corpus.project_entities + 2)
    by_token = {
        "support_before": np.where(joined, np.roll(support, 1), 0),
        "support_after": np.where(joins_next, np.roll(support, -1), 0),
        "telling_before": np.where(joined, np.roll(telling, 1), 0),
        "telling_after": np.where(joins_next, np.roll(telling, -1), 0),
        "together_before": together,
        "together_after": np.roll(together, -1),
        "bond_before": bond,
        "bond_after": np.roll(bond, -1),
        "stock_before": stock,
        "stock_after": np.roll(stock, -1),
        "stock_ending": _stock_ending(tokens.record, np.roll(stock, -1), stock),
        "repeated": np.bincount(corpus.bags.of_token)[corpus.bags.of_token] > 1,
        "after_mark": (tokens.gap == Gap.PUNCTUATION) * stock,
        "phrase_stock": groups.mean(phrase, stock, count)[phrase],
        "phrase_telling": groups.maximum(phrase, telling, count)[phrase],
        "phrase_support": groups.mean(phrase, support, count)[phrase],
        "phrase_brevity": 1 / np.bincount(phrase)[phrase],
        "phrase_share": np.bincount(phrase)[phrase] / length,
        "first_phrase": groups.rank(phrase) == place,
        "late": place / length,
        "before_key": np.where(from_key < 0, 1 / np.maximum(-from_key, 1), 0),
        "after_key": np.where(from_key > 0, 1 / np.maximum(from_key, 1), 0),
    }
    return {name: per_cell(corpus, values) for name, values in by_token.items()}


def _stock_ending(record: Ints, after: Floats, before: Floats) -> Floats:
    """For each token, how common the record's ending is from there on, going by its rarest pair."""
    is_last = np.diff(record, append=-1) != 0
    # Each record's values lie above those of the one before, so no minimum crosses into it.
    lifted = np.where(is_last, before, after) + 2.0 * record
    return np.minimum.accumulate(lifted[::-1])[::-1] - 2.0 * record


@cache
def shipped() -> Mapping[str, Any]:
    return json.loads((files("e2l.explain") / "identifying.json").read_text())
