"""Explainers say how much each term of a record speaks for an entity."""

from typing import Protocol

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import Classifier


class Explainer(Protocol):
    def __call__(self, classifier: Classifier, terms: Ints, entities: Ints) -> Floats:
        """A weight for each of `terms`: records x terms, for records with equally many."""
