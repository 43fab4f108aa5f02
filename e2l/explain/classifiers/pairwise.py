"""A model of whether two records match, explained on sampled pairs.

Each term has one weight for being in both records and one for being in only one. A record's
probability for an entity is its mean chance of matching a few of that entity's records.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from e2l.arrays import groups, threads
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import NO_ENTITY, Corpus
from e2l.corpus.index import Index
from e2l.explain.classifiers import BlackBox
from e2l.explain.classifiers.plain import PlainArrays
from e2l.options import Options

_PARTNERS = 6
_MOST_PAIRS = 200_000


@dataclass(frozen=True)
class Pairwise(PlainArrays):
    shared: Floats
    unshared: Floats
    """By term, and then one more for unknown terms."""
    partner_keys: Ints
    """(entity x partners + partner, term) for each term of each partner."""
    partner_bias: Floats
    """entities x partners: the logit of a match with an empty record."""

    @classmethod
    @threads.one_blas_thread()
    def fit(cls, corpus: Corpus, votes: Floats, options: Options) -> Pairwise:
        rng, bags, index = np.random.default_rng(0), corpus.bags, Index.of(corpus)
        matrix = sparse.csr_array(
            (np.ones(len(bags.term)), (bags.record, bags.term)),
            (len(corpus.texts) + 1, corpus.term_count + 1),
        )
        order = np.append(np.argsort(corpus.entity, kind="stable"), len(corpus.texts))
        starts = np.searchsorted(corpus.entity[order[:-1]], np.arange(corpus.entity_count))

        def draw(entity: Ints) -> Ints:
            """A record of each entity; the empty one after the last if it has none."""
            size = corpus.sizes[entity]
            return order[np.where(size > 0, starts[entity] + rng.integers(np.maximum(size, 1)), -1)]

        first = np.repeat(np.flatnonzero(corpus.entity != NO_ENTITY), 2)
        first = rng.permutation(first)[: _MOST_PAIRS // 3]
        own = corpus.entity[first]
        # Half of the mismatches are with the most similar entity, as a matcher's would be.
        similar = np.arange(corpus.entity_count)
        asker, rival = index.nearest(*index.cells(), similar, 1)
        similar[asker] = rival
        others = np.concatenate([similar[own], rng.permutation(own)])
        second = np.concatenate(
            [draw(own), np.where(others == np.tile(own, 2), len(corpus.texts), draw(others))]
        )
        left, right = matrix[np.tile(first, 3)], matrix[second]
        both = left.multiply(right)
        # Summed rarity lets a term that was never in a sampled pair count too.
        rarity = np.append(index.rarity, 1)
        blocks = [
            each
            for block in (both, left + right - 2 * both)
            for each in (block, (block @ rarity)[:, None])
        ]
        weights, bias = np.zeros((2, len(rarity) + 1)), 0.0
        if len(first):
            features = sparse.csr_matrix(
                sparse.hstack([sparse.csr_array(block) for block in blocks])
            )
            features.indices, features.indptr = (
                features.indices.astype(np.int32),
                features.indptr.astype(np.int32),
            )
            model = LogisticRegression(alpha=10, max_iter=300).fit(
                features, np.arange(len(second)) < len(first)
            )
            weights, bias = model.coef_.reshape(2, -1), model.intercept_[0]
        shared, unshared = (weights[:, :-1] + weights[:, -1:] * rarity).astype(np.float32)

        partners = matrix[draw(np.repeat(np.arange(corpus.entity_count), _PARTNERS))]
        found = partners.tocoo()
        keys = np.sort(groups.pair(found.row.astype(np.int64), found.col.astype(np.int64)))
        return cls(
            shared,
            unshared,
            keys,
            (bias + partners @ unshared).reshape(-1, _PARTNERS).astype(np.float32),
        )

    def masked(self, terms: Ints, entities: Ints) -> BlackBox:
        term = np.minimum(terms, len(self.shared) - 1)[:, None, :]
        partner = entities[:, None, None] * _PARTNERS + np.arange(_PARTNERS)[:, None]
        in_partner = groups.find(self.partner_keys, groups.pair(partner, term)) >= 0
        weights = np.where(in_partner, self.shared[term] - self.unshared[term], self.unshared[term])
        return lambda masks: expit(weights @ masks.T + self.partner_bias[entities][..., None]).mean(
            axis=1
        )
