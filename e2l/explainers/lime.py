"""LIME for many records at once: one call of the classifier and one matrix product."""

from e2l.classifiers import Classifier
from e2l.explainers.masks import design
from e2l.groups import Floats, Ints


def explain(classifier: Classifier, terms: Ints, entities: Ints) -> Floats:
    plan = design(terms.shape[1])
    return classifier.masked(terms, entities)(plan.masks) @ plan.solver
