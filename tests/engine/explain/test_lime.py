"""Our LIME against the `lime` package."""

import numpy as np
import pytest

import e2l
from e2l.explain.explainers import lime, reference
from e2l.explain.relevance import beta_cut


class Interacting:
    """A black box that is not additive, so that a wrong kernel or sampling would show."""

    costly = False

    def masked(self, terms, entities):
        weights = np.random.default_rng(0).normal(size=terms.shape[1])

        def probabilities(masks):
            logits = masks @ weights + 3 * masks[:, 0] * masks[:, -1] - 2
            return np.tile(1 / (1 + np.exp(-logits)), (len(terms), 1))

        return probabilities


@pytest.mark.parametrize("width", [1, 2, 5, 11, 12, 30])
def test_weights_match_a_long_run_of_lime(width):
    arguments = Interacting(), np.arange(width)[None], np.array([0])
    # The ridge penalty weighs as much as at 5,000 samples only in runs of 5,000.
    oracle = np.mean([reference.explain(*arguments, seed=seed) for seed in range(8)], axis=0)
    assert np.abs(oracle).max() > 0.1
    assert lime.explain(*arguments) == pytest.approx(oracle, abs=0.012)


def test_the_reference_explainer_gives_the_same_names(example):
    records = [record for record in example if record.entity_id in ("106", "114")]
    ours, theirs = (
        e2l.label(records, e2l.Options(explainer=name)) for name in ("lime", "lime-reference")
    )
    assert [each.name for each in ours.entities] == [each.name for each in theirs.entities]
    assert ours.entities[0].terms[0].score == pytest.approx(
        theirs.entities[0].terms[0].score, rel=0.05
    )
    assert ours != theirs


@pytest.mark.parametrize(
    ("beta", "kept"),
    [(0.4, [0, 5, 0, 0]), (0.8, [0, 5, 0, 3]), (0.81, [2, 5, 0, 3]), (1, [2, 5, 0, 3])],
)
def test_beta_cut(beta, kept):
    assert beta_cut(np.array([[2.0, 5, -9, 3]]), beta).tolist() == [kept]


def test_the_beta_cut_keeps_both_of_two_terms_that_differ_by_rounding():
    assert np.count_nonzero(beta_cut(np.array([[0.8, 0.1, 0.1 - 1e-7]]), 0.85)) == 3
