"""The odds of one state after another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from e2l.arrays.groups import Bools, Floats

FIRST, MIDDLE, LAST, ONLY = range(4)
_FORBIDDEN = -40.0
_FEW_STATES = 200


def grammar(label_count: int) -> Floats:
    """Scores that forbid a state after another. A text starts and ends as if next to state 0."""
    label = np.arange(-1, 4 * label_count) // 4
    open_, continuing = _kinds(len(label))
    allowed = np.where(open_[:, None], continuing & (label[:, None] == label), ~continuing)
    return np.where(allowed, 0, _FORBIDDEN)


@dataclass(frozen=True)
class Transitions:
    scores: Floats
    """[state, next state], as logs of odds."""

    @cached_property
    def odds(self) -> Floats:
        return np.exp(self.scores)

    def onward(self, sums: Floats) -> Floats:
        """`sums @ odds`, for [word, state]."""
        if len(self.scores) <= _FEW_STATES:
            return sums @ self.odds
        closed, starting, rest = self._parts
        return np.outer(sums @ closed, starting) + sums @ rest

    def back(self, sums: Floats) -> Floats:
        """`sums @ odds.T`, for [word, state]."""
        if len(self.scores) <= _FEW_STATES:
            return sums @ self.odds.T
        closed, starting, rest = self._parts
        return np.outer(sums @ starting, closed) + sums @ rest.T

    @cached_property
    def _parts(self) -> tuple[Floats, Floats, sparse.csr_array]:
        """With many labels, nearly all odds are 1 from a closed state to a starting one, or 0.

        Only the rest need a matrix, so a word costs in step with the labels, not their square.
        """
        closed, starting = (np.where(each, 0.0, 1.0) for each in _kinds(len(self.scores)))
        odds = np.where(self.scores > _FORBIDDEN, self.odds, 0)
        return closed, starting, sparse.csr_array(odds - np.outer(closed, starting))


def _kinds(state_count: int) -> tuple[Bools, Bools]:
    """Which states leave a span open, and which continue one. State 0 acts as a one-word span."""
    role = np.arange(-1, state_count - 1) % 4
    return np.isin(role, (FIRST, MIDDLE)), np.isin(role, (MIDDLE, LAST))
