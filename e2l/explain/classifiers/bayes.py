"""The default classifier: one naive Bayes model for each entity against all other records.

It stores one weight for each term that an entity has, so that its size and its training time
follow the text and not entities x vocabulary. As no entity's probability depends on another's,
explaining a record never touches the other entities.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import Corpus
from e2l.explain.classifiers import BlackBox
from e2l.explain.classifiers.plain import PlainArrays
from e2l.options import Options

# Imagined records outside the entity, so that a lone cluster has something to stand out from.
_IMAGINED_OTHERS = 2.0
_IMAGINED_RATE = 0.01
# Naive Bayes is overconfident, so the evidence is rescaled: a record with this share of the
# evidence of an average member gets one half, and an average member 0.99.
_EVEN_SHARE = 0.4
_SLOPE = 8.0
# How the counts and the chance of identifying the entity make a weight. Higher powers of the
# chance do better in the domains that its network was fitted on, and worse in all others.
_COUNTS_POWER, _CHANCE_POWER = 0.2, 0.35


@dataclass(frozen=True)
class Bayes(PlainArrays):
    cell_keys: Ints
    weights: Floats

    @classmethod
    def fit(cls, corpus: Corpus, votes: Floats, options: Options) -> Bayes:
        cells = corpus.cells
        size = corpus.sizes[cells.entity]
        elsewhere = corpus.records_with_term[cells.term] - cells.count
        others = corpus.project_records - size
        outside = (elsewhere + _IMAGINED_OTHERS * _IMAGINED_RATE) / (others + _IMAGINED_OTHERS)
        inside = (cells.count + outside) / (size + 1)
        weights = np.maximum(logit(inside) - logit(outside), 0) * cells.support
        if corpus.identifying is not None:
            weights = weights**_COUNTS_POWER * corpus.identifying**_CHANCE_POWER
        strongest = groups.maximum(cells.entity, weights, corpus.entity_count)[cells.entity]
        weights = np.where(votes > 0, strongest, np.where(votes < 0, 0, weights))
        average = groups.total(cells.entity, weights * cells.support, corpus.entity_count)
        scale = _SLOPE / np.maximum(average, np.finfo(np.float32).eps)
        return cls(cells.key, (weights * scale[cells.entity]).astype(np.float32))

    @classmethod
    def joined(cls, shards: Sequence[Bayes], cell_keys: Ints) -> Bayes:
        return cls(cell_keys, np.concatenate([shard.weights for shard in shards]))

    def masked(self, terms: Ints, entities: Ints) -> BlackBox:
        cell = groups.find(self.cell_keys, groups.pair(entities[:, None], terms))
        # tanh is the logistic function, shifted and halved, and NumPy computes it far faster.
        half_weights = (groups.take(self.weights, cell, 0) / 2).astype(np.float32, copy=False)

        def probabilities(masks: Floats) -> Floats:
            values = half_weights @ masks.T
            values -= _SLOPE * _EVEN_SHARE / 2
            np.tanh(values, out=values)
            values += 1
            values /= 2
            return values

        return probabilities
