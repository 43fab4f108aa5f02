"""The `lime` package itself, called as the E2L paper's authors call it."""

import numpy as np
from lime.lime_text import LimeTextExplainer

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import BlackBox, Classifier
from e2l.explain.explainers.masks import SAMPLES


def explain(
    classifier: Classifier, terms: Ints, entities: Ints, samples: int = SAMPLES, seed: int = 0
) -> Floats:
    boxes = (classifier.masked(terms[[row]], entities[[row]]) for row in range(len(terms)))
    return np.array([_explain_record(box, terms.shape[1], samples, seed) for box in boxes])


def _explain_record(box: BlackBox, width: int, samples: int, seed: int) -> Floats:
    # A term is spelt as its position, so that lime's own splitting cannot cut a model code.
    def predict(texts: list[str]) -> Floats:
        masks = np.zeros((len(texts), width), dtype=np.float32)
        kept = [text.split() for text in texts]
        rows = np.repeat(np.arange(len(texts)), [len(words) for words in kept])
        masks[rows, [int(word) for words in kept for word in words]] = 1
        return box(masks).T

    explainer = LimeTextExplainer(split_expression=" ", feature_selection="none", random_state=seed)
    explanation = explainer.explain_instance(
        " ".join(map(str, range(width))), predict, [0], num_features=width, num_samples=samples
    )
    weights = dict(explanation.as_list(0))
    return np.array([weights[str(position)] for position in range(width)])
