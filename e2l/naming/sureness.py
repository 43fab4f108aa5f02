"""Learning from the confirmed names in which kinds of cluster our names tend to be wrong.

A catalogue may end its fridges' names in a colour that their records lack, and not its cameras'.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from e2l.arrays import groups
from e2l.arrays.groups import Floats
from e2l.corpus import Corpus

_FEWEST_NAMES = 10
_WEIGHT = 0.65
# The share of the names that it was fitted on that a ranker gets right, when all is well.
_USUAL_FIT = 0.9


@dataclass(frozen=True)
class Sureness:
    weights: Floats
    """For each kind of word."""
    offset: float

    @classmethod
    def learn(cls, corpus: Corpus, right: Mapping[int, bool], kinds: int) -> Sureness | None:
        """By logistic regression. `right` says, by entity, whether we would give its name."""
        from scipy.optimize import minimize  # slow to import, and most runs confirm no names

        if len(right) < _FEWEST_NAMES:
            return None
        cells, truth = corpus.cells, np.array(list(right.values()), dtype=float)
        used, column = np.unique(corpus.terms.kind[cells.term], return_inverse=True)
        shape = corpus.entity_count, len(used)
        words = sparse.csr_array((cells.support, (cells.entity, column)), shape)[list(right)]
        usual = logit((truth.sum() + 1) / (len(truth) + 2))

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = words @ weights + usual
            value = np.logaddexp(0, odds).sum() - odds @ truth + weights @ weights / 2
            return float(value), words.T @ (expit(odds) - truth) + weights

        fitted, weights = (
            minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B").x,
            np.zeros(kinds),
        )
        weights[used] = _WEIGHT * fitted
        offset = min(usual - logit(_USUAL_FIT), 0) - (words @ fitted).mean()
        return cls(weights, _WEIGHT * offset)

    def log_odds(self, corpus: Corpus) -> Floats:
        """For each entity."""
        cells = corpus.cells
        weight = self.weights[corpus.terms.kind[cells.term]]
        return groups.total(cells.entity, cells.support * weight, corpus.entity_count) + self.offset
