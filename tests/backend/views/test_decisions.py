"""The export is what people decided, when they come second, change their minds or run again."""

from pathlib import Path

import pytest

from e2l import InputError
from ml_backend.views.held import id_of
from tests.backend.desk import CONFIGS

CASES = Path(__file__).parents[1] / "cases"
every_view = pytest.mark.parametrize("view", CONFIGS)
cluster_views = pytest.mark.parametrize("view", ["cluster", "released cluster"])
record_views = pytest.mark.parametrize("view", ["record", "released record"])
THINGS = "Kestrix KD-750 drill", "Oddo PX-1 lamp", "Norvane Aero headphones", "Velto R9 robot"
ROWS = [
    (f"{letter}{number}", letter.upper(), f"{thing} {extra}")
    for letter, thing in zip("abcd", THINGS, strict=True)
    for number, extra in enumerate(["new", "boxed", "used"], 1)
]


def take_out(editor, record_id):
    is_cluster = "summary" in editor.task["data"]
    return editor.put("Out", record_id) if is_cluster else editor.set(flags="Wrong record")


@every_view
def test_a_second_annotators_untouched_submit_undoes_nothing(desk, view):
    review = desk(view, ROWS)
    stale = [review.open(key) for key in ("a1", "b3")]
    review.submit(review.open("a1").set(name="Typed"))
    review.submit(take_out(review.open("b3"), "b3"))
    for editor in stale:
        review.submit(editor, who=2)
    found = review.entities()
    assert (found["a1 a2 a3"], found["b3"]) == ("Typed", None)
    assert review.export()["a1"]["reviewed_by"] == "bob"
    assert not any(row["note"] for row in review.export().values())


@every_view
def test_updating_an_old_annotation_does_not_restore_its_name(desk, view):
    review = desk(view, ROWS)
    old = review.submit(review.open("a1").set(name="Older"))
    review.submit(review.open("a2").set(name="Newer"), who=2)
    review.submit(old)
    review.restart()
    assert (review.entities()["a1 a2 a3"], review.open("a3")["name"]) == ("Newer", ["Newer"])
    assert '"Older" (ann, ' in review.export()["a1"]["note"]
    review.submit(old.set(name="Newest"))
    assert review.entities()["a1 a2 a3"] == "Newest"


@every_view
def test_a_withdrawn_name_takes_its_echoes_along(desk, view):
    review = desk(view, ROWS)
    suggested, typed = review.open("a1")["name"], review.submit(review.open("a1").set(name="Typo"))
    review.train()
    review.submit(review.open("a2"), who=2)
    review.withdraw(typed)
    assert (review.entities()["a1 a2 a3"], review.open("a3")["name"]) == (None, suggested)


@cluster_views
def test_deleting_a_typed_id_parts_the_clusters_although_the_twin_was_accepted(desk, view):
    review = desk(view, ROWS)
    joining = review.submit(review.open("a1").set(same_as="B", name="Both"))
    twin = review.submit(review.open("b1"), who=2)
    assert (twin["name"], review.entities()["a1 a2 a3 b1 b2 b3"]) == (["Both"], "Both")
    review.submit(joining.set(same_as=None))
    assert {"a1 a2 a3": "Both", "b1 b2 b3": None}.items() <= review.entities().items()


TRIPLETS = [*ROWS, *((key, key.upper(), THINGS[3] + " new") for key in "xy")]


def deny_twins(editor):
    joined = [slot for slot, place in editor.offer.places.items() if place.joined]
    assert joined
    if editor["same_as"] or editor["flags"]:
        return editor.set(**{"same_as" if editor["same_as"] else "flags": None})
    return editor.set(**{f"same{slot[1:]}": None for slot in joined})


@every_view
def test_a_denied_duplicate_is_not_joined_by_its_twin_or_through_a_third(desk, view):
    review = desk(view, TRIPLETS)
    stale = [review.open(key) for key in ("y", "d1")]
    review.submit(deny_twins(review.open("x")))
    for editor in stale:
        review.submit(editor, who=2)
    assert {"x", "d1 d2 d3 y"} <= review.entities().keys()
    assert not any(place.joined for place in review.open("x").offer.places.values())


@every_view
def test_twins_take_the_larger_clusters_name_and_id(desk, view):
    review = desk(view, [*ROWS, ("x", "0", "new Velto R9 robot")])
    name = review.submit(review.open("x"))["name"]
    assert name == [review.model.entity("D").name]
    assert (review.entities()["d1 d2 d3 x"], review.export()["x"]["entity_id"]) == (*name, "D")


@cluster_views
def test_a_part_keeps_its_name_when_the_other_part_is_taken_out(desk, view):
    review = desk(view)
    first = review.open("r42")
    saws, drills = ([key for key, at in first.places.items() if at == each] for each in "AB")
    names = {"name_B": "Mine"} if view == "cluster" else {"parts": [first["parts"][0], "B: Mine"]}
    review.submit(first.set(**names))
    review.submit(review.open("r42").put("Out", *saws), who=2)
    rows = review.export()
    assert {(rows[key]["name"], rows[key]["confirmed"]) for key in drills} == {("Mine", True)}
    assert not any(rows[key]["name"] == "Mine" for key in saws)


@every_view
def test_a_merge_that_is_rejected_and_restored_has_its_parts_names_again(desk, view):
    review = desk(view)
    first, second = review.open("r42"), review.open("r42")
    is_b = first.places.get("r42") == "B"
    if view == "released cluster":
        first.set(parts=["A: Other", "B: Mine"] if is_b else ["A: Mine", "B: Other"])
        second.set(verdict="One entity")
    elif view == "cluster":
        first.set(**{"name_B" if is_b else "name": "Mine"})
        second.put("A", *second.places)
    else:
        first.set(name="Mine")
        second.set(**{"whole": "No, it is one entity"} if view == "record" else {"flags": None})
    review.submit(first)
    split = review.entities()
    review.submit(second, who=2)
    assert len(review.entities()) == len(split) - 1
    review.withdraw(second)
    assert review.entities() == split
    assert [len(keys.split()) > 2 for keys, name in split.items() if name == "Mine"] == [True]


@cluster_views
def test_no_record_gets_another_parts_confirmed_name(desk, view):
    review = desk(view, CASES / "seven_parts.csv")
    parts = review.model.entity("MIX").parts
    review.submit(review.open(id_of(parts[0].record_ids[0])))
    rows = review.export()
    found = [
        {rows[key]["entity_id"] for key in map(id_of, part.record_ids) if rows[key]["confirmed"]}
        for part in parts
    ]
    assert len(parts) > 5
    assert [len(ids) for ids in found[:5]] == [1] * 5
    assert len(set().union(*found)) == sum(map(len, found))


@cluster_views
def test_every_stray_is_asked_about_and_accepting_loses_no_part(desk, view):
    review = desk(view, CASES / "hidden_and_overlapping.csv")
    large, mixed = review.open("x75"), review.submit(review.open("x49"))
    texts = dict(zip(review.export(), review.table.column("title"), strict=True))
    strays = [key for key in large.places if "Xiaomi" not in texts[key]]
    review.submit(large.put("Out", *strays).put("A", *large.places.keys() - strays))
    rows = review.export()
    assert len(strays) == 20
    named = {key for key, row in rows.items() if row["confirmed"] and row["entity_id"] == "80"}
    assert large.places.keys() - strays < named <= {k for k in texts if "Xiaomi" in texts[k]}
    lego, nikon = (
        {rows[k]["entity_id"] for k in mixed.places if w in texts[k]} for w in ("Lego", "Nikon")
    )
    assert len(lego) == len(nikon) == 1
    assert lego != nikon


def test_a_doubted_record_that_nobody_saw_is_not_confirmed(desk):
    review = desk("record")
    review.submit(review.open("r13").set(name="Mine"))
    rows = review.export()
    assert rows["r14"]["entity_id"] == rows["r13"]["entity_id"] == rows["r12"]["entity_id"]
    assert [(rows[key]["confirmed"], rows[key]["reviewed"]) for key in ("r12", "r13", "r14")] == [
        (True, False),
        (True, True),
        (False, False),
    ]


@every_view
def test_a_review_survives_the_next_run(desk, view):
    (week1,), (week2,) = ((CASES / week).iterdir() for week in ("week1", "week2"))
    review = desk(view, week1)
    for key in "1234":
        review.submit(review.open(key))
    before, unpushed = review.export(), review.export(week2)
    plan = review.push(week2)
    assert "2 new, 0 changed, 0 removed, 0 in another cluster" in plan.summary()
    assert sum(len(task["annotations"]) for task in review.tasks.values()) == 4
    assert len(plan.to_ask) == 2
    for rows in unpushed, review.export():
        assert {key: rows[key] for key in before} == before
        assert rows["6"]["entity_id"] == rows["1"]["entity_id"]
        assert rows["5"]["entity_id"] not in {row["entity_id"] for row in before.values()}
        assert not any([rows["5"]["reviewed"], rows["6"]["reviewed"], rows["5"]["confirmed"]])
    assert (unpushed["6"]["confirmed"], review.export()["6"]["confirmed"]) == (False, True)
    assert not review.push(week2).outdated


@every_view
def test_a_changed_record_is_asked_about_again_and_a_settled_change_is_not(desk, view):
    review = desk(view, ROWS)
    for key in "a1", "a2", "a3", "b1", "b2", "b3":
        review.submit(take_out(review.open(key), key) if key == "b3" else review.open(key))
    moved = [(key, "Z" if key == "b3" else cluster, text) for key, cluster, text in ROWS]
    plan = review.push(moved[1:])
    assert (plan.to_ask, "b3" in review.entities()) == ([], True)
    plan = review.push([("a2", "A", "Something else"), *moved[2:]])
    assert "a2#" in str(plan.to_ask)
    assert [review.export()[key]["reviewed"] for key in ("a2", "a3")] == [False, True]


def in_cluster(cluster, *keys):
    return [(key, cluster if key in keys else own, text) for key, own, text in ROWS]


@every_view
def test_a_reviewed_record_that_the_next_run_moves_joins_no_clusters(desk, view):
    review = desk(view, ROWS)
    review.submit(review.open("a3").set(name="Drill"))
    review.push(in_cluster("B", "a3"))
    assert {"a1 a2 a3": "Drill", "b1 b2 b3": None}.items() <= review.entities().items()


@every_view
def test_a_record_that_was_taken_out_stays_out_when_its_cluster_is_merged_away(desk, view):
    more = [(f"b{number}", "B", f"{THINGS[1]} lot {number}") for number in (4, 5)]
    review = desk(view, [*ROWS, *more])
    review.submit(take_out(review.open("a3"), "a3"))
    week2 = [*in_cluster("B", "a1", "a2", "a3"), *more]
    assert "a3" in review.entities(rows=week2)
    review.push(week2)
    review.restart()
    assert "a3" in review.entities()


@every_view
def test_nobodys_records_are_not_confirmed_in_a_merge_of_two_named_clusters(desk, view):
    review = desk(view, ROWS)
    for key in "a1", "b1":
        review.submit(review.open(key).set(name=key))
    review.push([*in_cluster("B", "a1", "a2", "a3"), ("new", "B", THINGS[0])])
    assert not review.export()["new"]["confirmed"]


@every_view
def test_a_denied_twins_name_is_not_confirmed_for_the_other(desk, view):
    review = desk(view, TRIPLETS)
    review.submit(review.open("d1").set(name="Theirs"))
    denying = deny_twins(review.open("x"))
    assert denying["name"] == ["Theirs"]
    review.submit(denying)
    assert review.entities()["x"] is None


@cluster_views
def test_the_larger_part_of_a_split_keeps_the_id(desk, view):
    review = desk(view, ROWS)
    editor = review.open("a1").put("B", "a1", "a2")
    review.submit(editor.set(verdict="Several entities") if "released" in view else editor)
    assert [review.export()[key]["entity_id"] for key in ("a1", "a3")] == ["A", "A:part-A"]


@pytest.mark.parametrize("view", ["cluster"])
def test_an_entity_keeps_its_exported_id_when_the_decision_behind_it_is_deleted(desk, view):
    review = desk(view, ROWS)
    parting = review.submit(review.open("a1").put("B", "a3"))
    review.submit(review.open("b1").set(same_as="A"), who=2)
    before = review.export()
    review.withdraw(parting)
    assert before["a1"]["entity_id"] == review.export()["a1"]["entity_id"] == "B"


@every_view
def test_a_repair_that_somebody_confirms_keeps_its_exported_id(desk, view):
    review = desk(view)
    repaired = review.export(repair=True)
    made = {e["entity_id"] for e in repaired.values()} - {
        e["entity_id"] for e in review.export().values()
    }
    key = next(key for key, row in repaired.items() if row["entity_id"] in made)
    review.submit(review.open(key))
    for rows in review.export(repair=True), review.export():
        assert (rows[key]["entity_id"], rows[key]["reviewed"]) == (repaired[key]["entity_id"], True)


@every_view
def test_only_the_ids_of_pushed_rows_are_stored(desk, view):
    review = desk(view, ROWS)
    review.export([*ROWS, ("private", "E", "Brisa T4 toaster")])
    assert review.ids.decided == {key: cluster for key, cluster, _ in ROWS}


@record_views
def test_a_cluster_that_was_declared_whole_is_confirmed_and_not_cut_by_a_repair(desk, view):
    review = desk(view)
    editor = review.open("r42")
    review.submit(
        editor.set(**{"whole": "No, it is one entity"} if view == "record" else {"flags": None})
    )
    rows = zip(review.export(repair=True).values(), review.table.column("cluster_id"), strict=True)
    assert {(e["entity_id"], e["confirmed"]) for e, at in rows if at == "104"} == {("104", True)}


def test_a_repair_does_not_join_entities_that_people_gave_two_names(desk):
    review = desk("record", TRIPLETS)
    for key in "xy":
        editor = review.open(key).set(name=f"Robot {key}", cluster=f"{key} alone")
        review.submit(editor)
    assert {"Robot x", "Robot y"} <= set(review.entities(repair=True).values())


@every_view
def test_a_file_that_shares_next_to_nothing_is_refused(desk, view):
    review, other = desk(view, ROWS), [(key, cluster, "Other") for key, cluster, _ in ROWS]
    for step in review.export, review.push:
        with pytest.raises(InputError, match="Only 0 of the file's 12 records"):
            step(other)


@every_view
def test_rows_without_ids_keep_their_entities_when_sorted(desk, view):
    review = desk(view, CASES / "no_ids.csv")
    for key, city in zip(review.export(), review.table.column("city"), strict=True):
        review.submit(deny_or_leave(review.open(key)).set(name=city))
    rows = review.export(CASES / "sorted" / "no_ids.csv")
    assert [row["name"] for row in rows.values()] == ["Boston", "Leeds", "York"]


def deny_or_leave(editor):
    return deny_twins(editor) if any(e.joined for e in editor.offer.places.values()) else editor


@record_views
def test_lone_rows_stay_apart_when_a_task_was_deleted(desk, view):
    review = desk(view, CASES / "lone_rows.csv")
    first, second = list(review.export())[:2]
    review.delete_task(review.task_with(second))
    assert {first, second} <= review.entities().keys()


@record_views
def test_a_record_that_two_people_moved_joins_no_clusters(desk, view):
    review = desk(view, ROWS)
    first, second = review.open("a1"), review.open("a1")
    review.submit(first.set(cluster="B"))
    review.submit(second.set(cluster="C"), who=2)
    assert list(review.entities()) == ["a1 c1 c2 c3", "a2 a3", "b1 b2 b3", "d1 d2 d3"]
    assert "Overruled: record a1 and cluster B" in review.export()["a1"]["note"]
    assert review.open("a1")["cluster"] == ["C"]


@cluster_views
def test_the_labels_are_peoples_decisions_and_no_more(desk, view):
    review = desk(view, ROWS)
    review.submit(review.open("a1").put("Out", "a3"))
    labels = {(*sorted([a[:2], b[:2]]), same) for a, b, same in review.exported().labels()}
    assert sorted((b, same) for _, b, same in labels if b < "b") == [("a2", True), ("a3", False)]
    assert all(left[0] == "a" and not same for left, right, same in labels if right > "b")
