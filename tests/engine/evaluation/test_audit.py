import pytest
from scipy.stats import binomtest

from benchmarks.audit_coverage import simulate, synthetic
from e2l import InputError
from e2l.evaluation.audit import draw, estimate

CLUSTERINGS = synthetic(300)


@pytest.mark.parametrize("name", CLUSTERINGS)
@pytest.mark.parametrize(("reviewed", "skipped"), [(10, 0), (60, 0), (20, 40)])
def test_the_intervals_cover_the_truth(name, reviewed, skipped):
    coverage, _ = simulate(CLUSTERINGS[name], reviewed, 60, skipped)
    assert coverage.min() >= 0.9


@pytest.mark.parametrize("wrong", [0, 7, 50])
def test_among_equal_clusters_the_interval_is_the_exact_binomial_one(wrong):
    found = estimate([2] * 100_000, 100, [[1, 1]] * wrong + [[2]] * (100 - wrong))
    exact = binomtest(100 - wrong, 100).proportion_ci()
    right = found.right_clusters
    assert (right.value, right.low, right.high) == pytest.approx(
        (1 - wrong / 100, *exact), abs=0.006
    )
    assert found.precision.value == pytest.approx(1 - wrong / 200)


def test_with_every_cluster_reviewed_the_figures_are_exact():
    assert estimate([1, 1, 2, 4], 2, [[2], [3, 1]]).sentence == (
        "Audit of 2 reviewed clusters, of 2 sampled: 75% of the matcher's clusters hold a single "
        "entity, and its B-cubed precision is 81.2%. Missed links count against neither."
    )
    assert estimate([1, 1], 0, []).precision.value == 1


def test_too_few_reviews_give_no_figures():
    found = estimate([3] * 500, 100, [[3]] * 3)
    assert found.precision is None
    assert found.sentence == (
        "Audit: only 3 of 100 sampled clusters reviewed so far. Estimates start at 10."
    )


def test_a_cluster_that_changed_size_since_the_draw_counts_once():
    assert estimate([3] * 12, 12, [[3]] * 11 + [[1, 1]]).right_clusters.value == 1 - 1 / 12


def test_a_draw_ignores_row_order_and_single_records_and_only_grows():
    sizes = {str(key): 1 + key % 4 for key in range(200)}
    drawn = draw(sizes, 50)
    assert drawn[:20] == draw(dict(reversed(sizes.items())), 20) != draw(sizes, 20, seed=1)
    assert {sizes[key] for key in drawn} == {2, 3, 4}
    assert len(draw(sizes, 1000)) == 150
    with pytest.raises(InputError, match="cannot have -1"):
        draw(sizes, -1)
