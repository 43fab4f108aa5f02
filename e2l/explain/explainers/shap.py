"""Kernel SHAP from the `shap` package, with the empty text as the background."""

import numpy as np
from shap import KernelExplainer

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import BlackBox, Classifier

_SAMPLES, _COSTLY_SAMPLES = 512, 128


def explain(classifier: Classifier, terms: Ints, entities: Ints) -> Floats:
    width = terms.shape[1]
    samples = 2 * width + (_COSTLY_SAMPLES if classifier.costly else _SAMPLES)

    def values(box: BlackBox) -> Floats:
        np.random.seed(0)  # shap draws from the global generator
        explainer = KernelExplainer(
            lambda masks: box(masks.astype(np.float32))[0], np.zeros((1, width))
        )
        return explainer.shap_values(np.ones(width), nsamples=samples, l1_reg=False, silent=True)

    state = np.random.get_state()
    try:
        return np.array(
            [values(classifier.masked(terms[[row]], entities[[row]])) for row in range(len(terms))]
        )
    finally:
        np.random.set_state(state)
