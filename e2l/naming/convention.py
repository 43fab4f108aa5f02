"""Learning a project's naming convention from the names that people confirmed.

The ranker is a softmax over each entity's candidates. Its weights are held to the defaults by a
Gaussian prior, so a few names move it little and many move it far.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import regex
from scipy import sparse

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.corpus import Corpus
from e2l.naming import candidates
from e2l.naming.candidates import Candidates
from e2l.naming.runs import Runs
from e2l.naming.weights import ARRANGEMENT, KIND_SLOTS, RUN_SLOTS, Weights
from e2l.naming.word_facts import WordFacts
from e2l.text.terms import text_hash
from e2l.text.tokens import Vocabulary
from e2l.text.words import WORD, fold

_PIECE = regex.compile(r"[\d.]+|[\p{Han}\p{Hiragana}]|[^\d.]+?(?=[\d.\p{Han}\p{Hiragana}]|$)")
_FEWEST_NAMES = 3
# With fewer names than this the prior is tighter still.
_AMPLE_NAMES = 25
_MOST_NAMES = 400
_FEATURE_VARIANCE = 1.5
_KIND_VARIANCE = 15.0
_CONTEXT_VARIANCE = 15.0
# At most this much of what is learnt about a kind of word passes to one that is used alike.
# If all of it did, no names could teach two such words apart.
_SHARING = 0.5
# A name that the records' words match less than this comes from another source.
_LEAST_MATCH = 0.6
# Past this surprise a name's pull weakens, so that a careless one is outvoted.
_TOLERANCE = 6.0
# The right candidate must win by more over a very different one.
_MARGIN = 7.0
# The weights that fit the project's habits are the prior if they give this share of the names.
_AGREEMENT = 0.5
# The shortlists depend on the weights, so they are drawn again after the first fit.
_ROUNDS = 2


@dataclass(frozen=True)
class Examples:
    """Candidates of named entities: their features, and how well each matches the name."""

    entity: Ints
    makeup: sparse.csr_array
    """candidates x rows of `features`, which a candidate's own features are the sum of."""
    features: sparse.csr_array
    match: Floats


def learn(
    facts: WordFacts,
    names: Mapping[int, str],
    usual: Weights,
    defaults: Weights,
    similar: sparse.csr_array,
) -> tuple[Weights, dict[int, bool]]:
    """The weights, and for each name that taught them whether they now give it."""
    names = dict(sorted(names.items())[:: len(names) // (_MOST_NAMES + 1) + 1])
    if len(names) < _FEWEST_NAMES:
        return usual, {}
    batches = list(candidates.find_runs(facts, np.array(list(names))))
    variance = np.full(len(defaults.vector), _FEATURE_VARIANCE)
    for slot in KIND_SLOTS:
        variance[defaults.blocks[f"{slot}_kind"]] = _KIND_VARIANCE
    variance[defaults.blocks["context_kind"]] = _CONTEXT_VARIANCE
    variance[defaults.blocks["arrangement"]] = _KIND_VARIANCE
    variance *= min(len(names) / _AMPLE_NAMES, 1)
    alike = sparse.eye_array(defaults.kind_count) + similar.minimum(_SHARING)
    plain = sparse.eye_array(len(defaults.vector) - len(KIND_SLOTS) * defaults.kind_count)
    sharing = sparse.block_diag([plain, *[alike] * len(KIND_SLOTS)], format="csr")
    weights, prior = usual, None
    for _ in range(_ROUNDS):
        found = [examples(facts, runs, names, weights) for runs in batches]
        if sum(len(groups.distinct(batch.entity)) for batch in found) < _FEWEST_NAMES:
            return usual, {}
        if prior is None:  # the records' habits only hinder people who name things otherwise
            agreed = sum(_given(found, usual).values()) >= _AGREEMENT * len(names)
            prior = usual if agreed else defaults
        weights = replace(prior, vector=fit(found, prior.vector, variance, sharing=sharing))
    return weights, dict.fromkeys(names, False) | _given(found, weights)


def _given(batches: Sequence[Examples], weights: Weights) -> dict[int, bool]:
    """For each entity, whether the weights give its name."""
    right: dict[int, bool] = {}
    for batch in batches:
        best = groups.top(batch.entity, batch.makeup @ (batch.features @ weights.vector), 1)
        right |= zip(batch.entity[best].tolist(), (batch.match[best] == 1).tolist(), strict=True)
    return right


def examples(facts: WordFacts, runs: Runs, names: Mapping[int, str], weights: Weights) -> Examples:
    corpus = facts.corpus
    own = {entity: names[entity] for entity in groups.distinct(runs.entity).tolist()}
    wanted_hash, wanted_letters = np.zeros((2, corpus.entity_count), dtype=np.int64)
    for entity, name in own.items():
        folded = "".join(_pieces(name))
        wanted_hash[entity], wanted_letters[entity] = text_hash(folded), len(folded.encode())

    run, token = groups.expand(runs.first, runs.last + 1)
    cell = corpus.cell_of_token[token]
    letters = corpus.terms.letters[corpus.tokens.term[token]]
    wanted = in_names(corpus, own)[cell]
    size = np.append(groups.total(run, letters, len(runs.entity)), 0)
    hits = np.append(groups.total(run, letters * wanted, len(runs.entity)), 0)
    hits[:-1] = np.minimum(hits[:-1], wanted_letters[runs.entity])

    # The ranker's own favourites are the mistakes to learn from; the closest runs, the answers.
    words = candidates.word_scores(facts, weights)
    closeness = (2 * hits - size)[:-1] / wanted_letters[runs.entity].clip(1) - (hits < size)[
        :-1
    ] / 2
    closeness += runs.hash == wanted_hash[runs.entity]
    proposed = [
        candidates.propose(facts, runs, weights, words, favour) for favour in (0, 100 * closeness)
    ]
    found = Candidates.joined(proposed)
    entity, head, addition, name_hash = found.entity, found.head, found.addition, found.hash
    matched = np.minimum(hits[head] + hits[addition], wanted_letters[entity])
    match = 2 * matched / (size[head] + size[addition] + wanted_letters[entity])
    match = np.where(name_hash == wanted_hash[entity], 1, np.round(match * 0.95, 6))
    useful = groups.maximum(entity, match, corpus.entity_count)[entity] >= _LEAST_MATCH
    keep = Distinct.of(entity, name_hash).example
    keep = keep[useful[keep]]
    makeup, rows = features(facts, found, weights)
    return Examples(entity[keep], makeup[keep], rows, match[keep])


def in_names(corpus: Corpus, names: Mapping[int, str]) -> Bools:
    """For each cell, whether its entity's name has its term, however that is spaced."""
    keys, index = [], Vocabulary(corpus.terms.text.tolist()).index
    for entity, name in names.items():
        parts = _pieces(name)
        spelt = {"".join(parts[i : i + n]) for i in range(len(parts)) for n in range(1, 9)}
        keys += [entity << 32 | index[term] for term in spelt & index.keys()]
    return np.isin(corpus.cells.key, keys)


def fit(
    batches: Sequence[Examples],
    prior: Floats,
    variance: Floats,
    importance: Sequence[float] = (),
    sharing: sparse.csr_array | None = None,
) -> Floats:
    """The weights under which the best-matching candidates are likeliest."""
    from scipy.optimize import minimize  # slow to import, and most runs confirm no names

    sizes = [len(batch.entity) for batch in batches]
    entity = np.concatenate([batch.entity for batch in batches])
    entity = np.unique(
        groups.pair(np.repeat(np.arange(len(sizes)), sizes), entity), return_inverse=True
    )[1]
    features = sparse.vstack([batch.features for batch in batches], format="csr")
    makeup = sparse.block_diag([batch.makeup for batch in batches], format="csr")
    sharing = sparse.eye_array(len(prior), format="csr") if sharing is None else sharing
    start, features = features @ prior, features @ sharing
    used = np.flatnonzero(np.bincount(features.indices, minlength=len(prior)))
    features, spread = features[:, used], np.sqrt(variance[used])
    match = np.concatenate([batch.match for batch in batches])
    shortfall = groups.maximum(entity, match, int(entity.max()) + 1)[entity] - match
    right = shortfall == 0
    weight = np.repeat(importance or np.ones(len(sizes)), sizes)
    weight = weight * (match + shortfall) ** 8  # a name that no candidate matches teaches little
    first = np.flatnonzero(groups.rank(entity) == 0)

    def loss(step: Floats) -> tuple[float, Floats]:
        score = makeup @ (start + features @ (spread * step)) + _MARGIN * shortfall
        chance = groups.softmax(entity, score) + 1e-300
        chance_right = np.add.reduceat(chance * right, first)
        surprise = 1 - np.log(chance_right) / _TOLERANCE
        error = weight * chance * (1 - right / chance_right[entity]) / surprise[entity]
        value = step @ step / 2 + _TOLERANCE * weight[first] @ np.log(surprise)
        return float(value), step + spread * (features.T @ (makeup.T @ error))

    result = minimize(
        loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}
    )
    return prior + sharing[:, used] @ (spread * result.x)


def _pieces(name: str) -> list[str]:
    return [piece for word in WORD.findall(name) for piece in _PIECE.findall(fold(word))]


def features(
    facts: WordFacts, found: Candidates, weights: Weights
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Two matrices whose product, times the weights, gives the learnt part of `propose`'s scores.

    The second has a row for each run in each role, since hundreds of candidates share a few runs.
    """
    runs, corpus, cells = found.runs, facts.corpus, facts.corpus.cells
    kind = corpus.terms.kind[cells.term]
    shape = len(cells), weights.kind_count
    kinds = sparse.csr_array((np.ones(len(cells)), (np.arange(len(cells)), kind)), shape)
    shape = corpus.entity_count, weights.kind_count
    context = sparse.csr_array((cells.support, (cells.entity, kind)), shape)

    def in_role(role: str, run: Ints) -> dict[str, Any]:
        """The runs' rows, by the block of weights that they meet."""
        if role in RUN_SLOTS:
            row, token = groups.expand(runs.first[run], runs.last[run] + 1)
            slot, value = "any", facts.bulk[corpus.tokens.term[token]]
            blocks = {role: runs.features[run]}
        else:
            row, token = np.arange(len(run)), (runs.first if role == "first" else runs.last)[run]
            slot, value, blocks = role, np.ones(len(run)), {}
        cell = corpus.cell_of_token[token]
        if role == "last":
            is_key = sparse.diags_array(facts.is_key[cell])
            blocks["context_kind"] = is_key @ context[runs.entity[run]]
        words = sparse.csr_array((value, (row, cell)), (len(run), len(cells)))
        return blocks | {slot: words @ facts.words, f"{slot}_kind": words @ kinds}

    ending = np.where(found.trailing >= 0, found.trailing, found.leading)
    roles = {"head": found.head, "addition": found.addition, "first": found.leading, "last": ending}
    makeup = [sparse.csr_array(found.arrangement)]
    rows = [weights.spread({"arrangement": np.eye(len(ARRANGEMENT))})]
    for role, run in roles.items():
        having = np.flatnonzero(run >= 0)
        used = Distinct.of(run[having])
        places = having, used.number
        makeup.append(sparse.csr_array((np.ones(len(having)), places), (len(run), len(used))))
        rows.append(weights.spread(in_role(role, run[having[used.example]])))
    return sparse.hstack(makeup, format="csr"), sparse.vstack(rows, format="csr")
