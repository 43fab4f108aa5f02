"""Explainers say how much each term of a record speaks for an entity."""

from typing import Protocol

from e2l.classifiers import Classifier
from e2l.groups import Floats, Ints


class Explainer(Protocol):
    def __call__(self, classifier: Classifier, terms: Ints, entities: Ints) -> Floats:
        """A weight for each of `terms`: records x terms, for records with equally many."""
