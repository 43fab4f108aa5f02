"""LIME for many records at once: one call of the classifier and one matrix product."""

import numpy as np

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import Classifier
from e2l.explain.explainers.masks import design

# Masks for a costly classifier: a record moves up while noise could change its top term.
_BUDGETS = (64, 256, 1024)
_MASKS_PER_TERM = 4
_STANDARD_ERRORS = 1.5


def explain(classifier: Classifier, terms: Ints, entities: Ints) -> Floats:
    width = terms.shape[1]
    if not classifier.costly:
        plan = design(width)
        return classifier.masked(terms, entities)(plan.masks) @ plan.solver

    weights, unsettled = np.zeros(terms.shape), np.arange(len(terms))
    for budget in _BUDGETS:
        if len(unsettled) and budget >= _MASKS_PER_TERM * width:
            plan = design(width, budget)
            probabilities = classifier.masked(terms[unsettled], entities[unsettled])(plan.masks)
            weights[unsettled] = found = probabilities @ plan.solver
            if not plan.sampled.any():
                break
            residuals = probabilities - found @ plan.masks.T
            residuals -= (residuals @ plan.shares)[:, None]
            second, best = np.argsort(found, axis=1)[:, -2:].T
            noise = residuals * plan.sampled * (plan.solver.T[best] - plan.solver.T[second])
            lead = np.diff(np.sort(found, axis=1)[:, -2:])[:, 0]
            unsettled = unsettled[lead < _STANDARD_ERRORS * np.linalg.norm(noise, axis=1)]
    return weights
