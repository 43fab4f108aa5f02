from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ml_backend.server.queue_order import new_scores


@given(st.lists(st.lists(st.integers(0, 15), unique=True), max_size=8))
def test_the_scores_rise_along_each_new_order(orders):
    scores = {}
    for order in orders:
        scores = {key: score for key, score in scores.items() if key in order}
        scores |= dict(new_scores(order, scores))
        assert all(0 < scores[one] < scores[other] < 1 for one, other in pairwise(order))
        assert not list(new_scores(order, scores))


def test_one_moved_task_and_one_new_cost_two_requests():
    scores = dict(new_scores([1, 2, 3, 4, 5], {}))
    assert [key for key, _ in new_scores([4, 1, 2, 3, 5, 6], scores)] == [4, 6]
