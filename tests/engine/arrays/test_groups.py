from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from e2l.arrays import groups

quick = settings(max_examples=60, derandomize=True, deadline=None)
# The large ones leave no room to pack an index beside the key.
firsts = st.integers(-1, 3) | st.just(2**31 - 1)
seconds = st.integers(0, 3) | st.just(2**32 - 1)


def columns(rows):
    return np.array(rows, dtype=np.int64).reshape(-1, 2).T


@quick
@given(st.lists(st.tuples(firsts.map(abs), seconds)) | st.lists(st.tuples(firsts, st.just(0))))
def test_distinct_pairs_are_numbered_in_sorted_order(rows):
    found, wanted = groups.Distinct.of(*columns(rows)), sorted(set(rows))
    assert found.number.tolist() == [wanted.index(row) for row in rows]
    assert found.example.tolist() == [rows.index(row) for row in wanted]
    assert found.count.tolist() == [Counter(rows)[row] for row in wanted]


@quick
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-3, 3))), st.integers(1, 5))
def test_top_keeps_each_groups_largest_and_the_first_of_equals(rows, limit):
    group, values = columns(rows)
    ranked = sorted(range(len(rows)), key=lambda at: (group[at], -values[at]))
    wanted = [at for own in range(4) for at in [n for n in ranked if group[n] == own][:limit]]
    assert groups.top(group, values / 2, limit).tolist() == wanted


@quick
@given(st.sets(firsts | seconds), st.lists(firsts | seconds))
def test_both_ways_to_find_keys_agree_with_a_list(keys, asked):
    keys = sorted(keys)
    wanted = [keys.index(key) if key in keys else -1 for key in asked]
    for find in groups.find, groups.find_rare:
        assert find(np.array(keys, np.int64), np.array(asked, np.int64)).tolist() == wanted
