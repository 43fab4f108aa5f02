"""A good matcher's rare slip is repaired, but not what it does consistently."""

import pytest

import e2l
from benchmarks.synthetic_tables import Tables

PEOPLE = 300


def contacts(count, changed, cluster):
    """Three records of each person. The first `count` have two more, with some fields changed."""
    world, rows = Tables(1, 100), []
    for number in range(PEOPLE):
        row, other = world.contacts(None), world.contacts(None)
        rows += [
            {"id": f"{number}.{copy}", "cluster_id": f"c{number}", **world.written(row, 0.05, row)}
            for copy in range(3)
        ]
        odd = row | {key: other[key] for key in changed} | {"cluster_id": f"{cluster}{number}"}
        rows += [{"id": f"{number}.{copy}", **odd} for copy in (3, 4) if number < count]
    return rows


def together(labelling, count):
    """The share of the changed records that the repairs put with the person's others."""
    place = {m.record_id: m.repaired_id for each in labelling.entities for m in each.records}
    return sum(place[f"{number}.0"] == place[f"{number}.3"] for number in range(count)) / count


@pytest.mark.parametrize(("count", "kept"), [(2, 0), (45, 1)])
def test_people_who_moved_house_stay_whole_if_the_matcher_usually_allows_that(count, kept):
    rows = contacts(count, ("street", "town", "postcode", "phone"), "c")
    assert together(e2l.label(rows), count) == kept


def test_a_few_missed_links_are_joined():
    assert together(e2l.label(contacts(6, ["given"], "d")), 6) == 1


def test_relatives_whom_the_matcher_keeps_apart_are_flagged_but_joined_only_once_people_say_so():
    count = 45
    rows = contacts(count, ["given"], "d")
    labelling = e2l.label(rows)
    assert together(labelling, count) < 0.5
    assert sum(bool(each.same_as) for each in labelling.entities) == 2 * count
    labels = [(f"{number}.0", f"{number}.3", True) for number in range(15)]
    assert together(e2l.label(rows, labels=labels), count) == 1


def test_a_matcher_that_ran_on_each_batch_alone_is_overruled():
    assert together(e2l.label(contacts(PEOPLE, [], "d")), PEOPLE) > 0.95
