"""Multinomial logistic regression on a bag of terms. Its weights are dense."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from e2l.arrays import threads
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import NO_ENTITY, Corpus
from e2l.errors import InputError
from e2l.explain.classifiers import BlackBox
from e2l.explain.classifiers.plain import PlainArrays
from e2l.options import Options

_MOST_WEIGHTS = 20_000_000


@dataclass(frozen=True)
class Logistic(PlainArrays):
    weights: Floats
    """terms x classes. The last row is for unknown terms, and the last class for "none"."""
    bias: Floats

    @classmethod
    @threads.one_blas_thread()
    def fit(cls, corpus: Corpus, votes: Floats, options: Options) -> Logistic:
        shape = corpus.term_count + 1, corpus.entity_count + 1
        if shape[0] * shape[1] > _MOST_WEIGHTS:
            raise InputError(
                f"{shape[1] - 1:,} entities and {shape[0] - 1:,} terms are too many for the "
                "classifier logistic. Use bayes or pairwise."
            )
        bags, records = corpus.bags, len(corpus.texts)
        places = bags.record.astype(np.int32), bags.term.astype(np.int32)
        matrix = sparse.csr_array(
            (1.0 - corpus.is_stop[bags.term], places), (records + 1, shape[0])
        )
        # One empty record of no entity gives even a lone cluster something to differ from.
        labels = np.append(corpus.entity, corpus.entity_count)
        weights, bias = np.zeros(shape, np.float32), np.full(shape[1], -30, np.float32)
        if corpus.sizes.any():
            model = LogisticRegression(max_iter=300).fit(
                matrix[labels != NO_ENTITY], labels[labels != NO_ENTITY]
            )
            bias[model.classes_] = 0
            fitted = model.classes_[-len(model.coef_) :]  # two classes share one row
            weights[:, fitted], bias[fitted] = model.coef_.T, model.intercept_
        return cls(weights, bias)

    def masked(self, terms: Ints, entities: Ints) -> BlackBox:
        weights = self.weights[np.minimum(terms, len(self.weights) - 1)]
        return lambda masks: np.array(
            [
                softmax(masks @ own + self.bias, axis=1)[:, entity]
                for own, entity in zip(weights, entities, strict=True)
            ]
        )
