"""The field's weights, and the scores that they give.

Features do not weigh for states but for *outcomes*: outside, each label, and each of the four roles
in a span. A state's score is its label's plus its role's, so the few examples of a word teach all
four states of its label.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from e2l.arrays.groups import Floats
from e2l.explain.classifiers import Arrays
from e2l.ner.chain import UNKNOWN
from e2l.ner.crf.inputs import WordInputs
from e2l.ner.transitions import Transitions

_ROLE_SHARE = 0.7
_DENSE, _SPARSE_PARTS = ("upper", "others", "trust"), ("data", "indices", "indptr")


@dataclass(frozen=True)
class CrfWeights:
    named: sparse.csr_array
    """[feature, outcome]"""
    upper: Floats
    """[dimension, view x outcome]"""
    others: Floats
    """[dimension, outcome]"""
    trust: Floats
    """[state]: added to a word's score where that is its state at the starting point."""
    transitions: Transitions

    def scores(self, inputs: WordInputs, named: Floats) -> Floats:
        """[word, state], given the named features' sum as [word, outcome]."""
        outcomes = named + inputs.others @ self.others
        if inputs.views:
            projected = np.hsplit(inputs.upper @ self.upper, len(inputs.views))
            for view, part in zip(inputs.views, projected, strict=True):
                outcomes += view @ part
        scores = outcomes @ to_states(len(self.trust) // 4)
        known = np.flatnonzero(inputs.started != UNKNOWN)
        scores[known, inputs.started[known]] += self.trust[inputs.started[known]]
        return scores

    def arrays(self) -> Arrays:
        parts = {f"named_{part}": getattr(self.named, part) for part in _SPARSE_PARTS}
        dense = {name: getattr(self, name) for name in _DENSE}
        return parts | dense | {"transitions": self.transitions.scores.astype(np.float32)}

    @classmethod
    def restore(cls, arrays: Arrays, label_count: int) -> CrfWeights:
        values, columns, edges = (arrays[f"named_{part}"] for part in _SPARSE_PARTS)
        named = sparse.csr_array((values, columns, edges), (len(edges) - 1, label_count + 5))
        named.check_format()
        upper, others, trust = (arrays[name] for name in _DENSE)
        return cls(named, upper, others, trust, Transitions(arrays["transitions"].astype(float)))


@lru_cache(4)
def to_states(label_count: int) -> sparse.csr_array:
    """[outcome, state]. The outcomes are outside, the labels, and last the roles."""
    label, role = np.divmod(np.arange(-1, 4 * label_count), 4)  # outside has label -1
    roles = (role == np.arange(4)[:, None]) & (label >= 0)
    labels = label == np.arange(-1, label_count)[:, None]
    return sparse.csr_array(np.vstack([labels, _ROLE_SHARE * roles]).astype(np.float32))
