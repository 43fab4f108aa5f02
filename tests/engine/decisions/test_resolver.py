"""The rules, on records that are known by single letters."""

from dataclasses import replace
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from e2l.decisions import Kind, Statement, from_labels, resolve, stand_in


def say(kind, records, others="", value="", at=0, **more):
    """A statement with a time is deliberate."""
    others = (stand_in(others[1:]),) if others.startswith("@") else tuple(others)
    return Statement(kind, tuple(records), others, value, deliberate=at > 0, when=str(at), **more)


def same(*given, **more):
    return say(Kind.SAME, *given, **more)


def placed(record, cluster_id, **more):
    return same([record, stand_in(cluster_id)], question=record, **more)


def joined(*given, **more):
    return say(Kind.JOINED, *given, **more)


def different(*given, **more):
    return say(Kind.DIFFERENT, *given, **more)


def called(records, name, others="", **more):
    return say(Kind.CALLED, records, others, name, **more)


def resolved(clusters, *statements):
    """`clusters` is such as "abc de", and they are numbered from 1."""
    given = {key: str(n) for n, group in enumerate(clusters.split(), 1) for key in group}
    return resolve(given, statements)


def entities(resolution):
    found = {}
    for key, entity_id in resolution.entity_of.items():
        found[entity_id] = found.get(entity_id, "") + key
    return found


def names(resolution):
    return {entities(resolution)[key]: each.value for key, each in resolution.names.items()}


def test_a_deliberate_act_beats_a_later_acceptance():
    late = [replace(each, when="9") for each in (same("abcd"), called("abcd", "Ours"))]
    found = resolved("abcd", different("cd", "ab", at=1), called("ab", "Typed", at=1), *late)
    assert entities(found) == {"1": "ab", "record:c": "c", "record:d": "d"}
    assert names(found) == {"ab": "Typed"}
    assert not found.clashes


def test_of_two_deliberate_acts_the_later_stands_and_the_clash_is_listed():
    cut, rejoined = different("c", "ab", at=1), joined("c", "ab", at=2)
    older, newer = called("ab", "Older", at=1), called("abc", "Newer", at=2)
    found = resolved("abc", cut, rejoined, older, newer)
    assert names(found) == {"abc": "Newer"}
    assert [(each.lost, each.stands) for each in found.clashes] == [(cut, rejoined), (older, newer)]


def test_no_chain_of_acceptances_overrides_different():
    chain = joined("ab", "cd"), joined("cd", "ef"), joined("ef", "g")
    found = resolved("ab cd ef g", *chain, different("a", "e")).entity_of
    assert found["a"] == found["b"] != found["e"] == found["f"] == found["g"]


def test_a_join_does_not_bring_back_a_stray_that_a_colleague_removed():
    found = resolved("abc de", different("c", "ab", at=1), joined("abc", "d", at=2))
    assert sorted(entities(found).values()) == ["abde", "c"]


def test_a_join_takes_the_records_that_were_not_shown_too():
    found = resolved("ab cde", same("cde"), different("cde", "a"), joined("ab", "c", at=1))
    assert entities(found) == {"2": "abcde"}


def test_what_only_repeats_a_withdrawn_statement_lapses():
    echo = joined("cd", "ab", rests_on=("k",))
    assert len(entities(resolved("ab cd", echo, joined("ab", "@2", at=1, key="k")))) == 1
    found = resolved("ab cd", echo)
    assert (len(entities(found)), set(found.seen)) == (2, set("cd"))


def test_a_name_stays_with_the_piece_that_stayed():
    cut = different("bc", "a", at=2), same("bc", at=2)
    assert names(resolved("abc", called("abc", "Typed", at=1), *cut)) == {"a": "Typed"}
    assert names(resolved("abc", called("abc", "Accepted"), *cut)) == {}


def test_a_moved_record_does_not_bring_its_old_name_along():
    accepted = placed("a", "1"), called("a", "Old", "@1")
    found = resolved("ab cd", *accepted, different("a", "@1", at=1), placed("a", "2", at=1))
    assert (entities(found), found.names) == ({"1": "b", "2": "acd"}, {})


def test_joined_twins_keep_the_larger_ones_name_and_id():
    late = replace(called("a", "Poor"), when="9")
    assert names(found := resolved("a bcd", called("bcd", "Good"), late, joined("a", "b"))) == {
        "abcd": "Good"
    }
    assert set(entities(found)) == {"2"}


def test_the_matcher_does_not_join_entities_that_people_named_differently():
    earlier = same("ab", value="7"), called("ab", "Ann"), same("cde"), called("cde", "Bob")
    assert entities(resolved("abcdef", *earlier)) == {"7": "ab", "1": "cdef"}


def test_hidden_records_go_with_their_part_while_they_share_its_cluster():
    cut = same("ab"), same("c"), different("c", "ab"), say(Kind.FOLLOWS, "de", "c")
    found = resolved("abcd ef", *cut)
    assert sorted(entities(found).values()) == ["ab", "cd", "ef"]
    assert set(found.seen) == set("abc")


def test_a_typed_id_that_no_cluster_has_makes_an_entity():
    moves = [each for key in "ab" for each in (different(key, "@1", at=1), placed(key, "new"))]
    assert entities(resolved("abcde", *moves)) == {"new": "ab", "1": "cde"}


def test_a_record_that_was_sent_to_two_clusters_does_not_join_them():
    first, second = placed("a", "2", at=1), placed("a", "3", at=2)
    found = resolved("ab c d", different("a", "@1", at=1), first, second)
    assert entities(found) == {"1": "b", "2": "c", "3": "ad"}
    assert [(each.lost, each.stands) for each in found.clashes] == [(first, second)]


def test_the_odd_one_out_leaves_whichever_way_its_labels_are_written():
    labels = [("a", "x", False), ("b", "x", False)]
    found = resolve(dict.fromkeys("abx", "1"), from_labels(labels))
    assert entities(found) == {"1": "ab", "record:x": "x"}


RECORDS = "abcdefgh"
CLUSTERS = st.fixed_dictionaries(dict.fromkeys(RECORDS, st.sampled_from(["1", "2", "3", None])))
PAIRS = st.lists(st.sampled_from(list(combinations(RECORDS, 2))), max_size=12)


@given(CLUSTERS, PAIRS, st.lists(st.integers(0, 2), min_size=8, max_size=8), st.randoms())
def test_true_labels_are_all_obeyed_and_come_back_as_they_went_in(clusters, pairs, truth, rng):
    labels = [(a, b, truth[RECORDS.index(a)] == truth[RECORDS.index(b)]) for a, b in pairs]
    found = resolve(clusters, from_labels(labels))
    again = resolve(
        dict(rng.sample(list(clusters.items()), len(clusters))), from_labels(found.labels())
    )
    for resolution in found, again:
        assert not resolution.clashes
        for left, right, is_same in labels:
            assert (resolution.entity_of[left] == resolution.entity_of[right]) == is_same
            assert resolution.are_apart(left, right) != is_same
