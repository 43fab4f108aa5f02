"""Finding the weights under which the examples are likeliest.

With all free weights at 0, the field repeats the starting point. A Gaussian prior holds them there
until the examples say otherwise, so a few examples cannot undo good rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from e2l.arrays import threads
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.ner.chain import UNKNOWN
from e2l.ner.crf.inputs import WordInputs
from e2l.ner.crf.weights import CrfWeights, to_states
from e2l.ner.transitions import Transitions, grammar

_VARIANCE = 0.25
# Every feature weighs for the commonest labels; for the others, only if it was seen with them.
_COMMON_LABELS = 4
_ITERATIONS = 80


@dataclass(frozen=True)
class _Batch:
    inputs: WordInputs
    states: Ints
    named: sparse.csr_array
    """[word, feature], with only the features that occur in the batch."""
    cells: tuple[Ints, Ints]
    """Which [feature, outcome] among those have a weight."""
    numbers: Ints
    """Each such cell's place among all named weights."""

    @classmethod
    def of(cls, inputs: WordInputs, states: Ints, numbers: sparse.csr_array) -> _Batch:
        used = np.unique(inputs.named.indices)
        own = numbers[used].tocoo()
        return cls(inputs, states, inputs.named[:, used], (own.row, own.col), own.data)


@threads.one_blas_thread()
def fit(
    inputs: Sequence[WordInputs], states: Sequence[Ints], feature_count: int, first_trust: Floats
) -> CrfWeights:
    """`states[batch][word]` is the right state. `first_trust` is by state."""
    label_count = len(first_trust) // 4
    outcome_count, allowed = label_count + 5, grammar(label_count)
    labelled = np.bincount((np.concatenate(states) + 3) // 4, minlength=label_count + 1)
    common = np.ones(outcome_count, bool)
    common[1 + np.argsort(-labelled[1:], kind="stable")[_COMMON_LABELS:]] = False
    numbers = _named_weights(inputs, states, feature_count, common)
    common_state = common[(np.arange(len(allowed)) + 3) // 4]
    seen = _transitions(inputs, states, len(allowed))
    before, after = np.nonzero((np.outer(common_state, common_state) | (seen > 0)) & (allowed == 0))
    pairs, seen = (before, after), seen[before, after]
    batches = [_Batch.of(*each, numbers) for each in zip(inputs, states, strict=True)]
    # The free weights lie in one row: named, upper, others, a change to the trust outside and
    # inside spans, and transitions.
    upper_shape = inputs[0].upper.shape[1], len(inputs[0].views) * outcome_count
    others_shape = inputs[0].others.shape[1], outcome_count
    sizes = [numbers.nnz, prod(upper_shape), prod(others_shape), 2, len(seen)]
    edges = np.cumsum(sizes)[:-1]

    def unpack(flat: Floats) -> CrfWeights:
        named, upper, others, trust, moves = np.split(flat.astype(np.float32), edges)
        transitions = allowed.copy()
        transitions[pairs] = moves
        return CrfWeights(
            sparse.csr_array((named, numbers.indices, numbers.indptr), numbers.shape),
            upper.reshape(upper_shape),
            others.reshape(others_shape),
            first_trust + trust[np.minimum(np.arange(len(allowed)), 1)],
            Transitions(transitions),
        )

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights, slope = unpack(flat), flat / _VARIANCE
        value = flat @ flat / (2 * _VARIANCE) - seen @ weights.transitions.scores[pairs]
        *parts, moves = np.split(slope, edges)
        moves -= seen
        for batch in batches:
            own, expected = _add_slopes(batch, weights, pairs, parts)
            value += own
            moves += expected
        return float(value), slope

    options = {"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-4}
    start = np.zeros(sum(sizes))
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)


def _add_slopes(
    batch: _Batch, weights: CrfWeights, pairs: tuple[Ints, Ints], slopes: Sequence[Floats]
) -> tuple[float, Floats]:
    """Add the batch's part to each slope. Returns its loss, and its expected transitions."""
    named, upper, others, trust = slopes
    inputs, rows = batch.inputs, np.arange(len(batch.states))
    table = np.zeros((batch.named.shape[1], weights.named.shape[1]), np.float32)
    table[batch.cells] = weights.named.data[batch.numbers]
    scores = weights.scores(inputs, batch.named @ table)
    total, error, expected = inputs.chain.marginals(scores, weights.transitions, pairs)
    error[rows, batch.states] -= 1  # [word, state]: how much too likely each is
    known = np.flatnonzero(inputs.started != UNKNOWN)
    started = inputs.started[known]
    trust += np.bincount(np.minimum(started, 1), error[known, started], 2)
    error = (error @ to_states(len(weights.trust) // 4).T).astype(np.float32)  # [word, outcome]
    error[np.abs(error) < 1e-20] = 0  # denormal numbers are slow
    named[batch.numbers] += (batch.named.T @ error)[batch.cells]
    if inputs.views:
        upper += (inputs.upper.T @ np.hstack([view.T @ error for view in inputs.views])).ravel()
        others += (inputs.others.T @ error).ravel()
    return total - float(scores[rows, batch.states].sum(dtype=float)), expected


def _transitions(inputs: Sequence[WordInputs], states: Sequence[Ints], count: int) -> Floats:
    """How often each [state, next state] occurs."""
    seen = np.zeros((count, count))
    for each, own in zip(inputs, states, strict=True):
        np.add.at(seen, (np.where(each.chain.is_first, 0, np.roll(own, 1)), own), 1)
        seen[:, 0] += np.bincount(own[each.chain.is_last], minlength=count)
    return seen


def _named_weights(
    inputs: Sequence[WordInputs], states: Sequence[Ints], feature_count: int, common: Bools
) -> sparse.csr_array:
    """[feature, outcome], with the number of each weight that there is."""
    always = np.flatnonzero(common)
    cells = [(np.arange(feature_count)[:, None] * len(common) + always).ravel()]
    for each, right in zip(inputs, states, strict=True):
        word, feature = each.named.tocoo().coords
        for own in right, np.maximum(each.started, 0):
            outcome = (own[word] + 3) // 4
            rare = ~common[outcome]
            cells.append(feature[rare].astype(np.int64) * len(common) + outcome[rare])
    rows, columns = np.divmod(np.unique(np.concatenate(cells)), len(common))
    edges = np.searchsorted(rows, np.arange(feature_count + 1))
    return sparse.csr_array((np.arange(len(rows)), columns, edges), (feature_count, len(common)))
