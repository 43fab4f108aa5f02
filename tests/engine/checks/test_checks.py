import tracemalloc
from dataclasses import replace

import pytest

import e2l
from e2l.checks import comparison, forms, grouping


def test_the_planted_faults_and_no_others_are_flagged(example_model):
    entities = example_model.labelling.entities
    strays = {
        m.record_id: m.better_entity for entity in entities for m in entity.records if m.stray
    }
    assert strays == {"r14": "103", "r113": "111", "r233": "122"}
    assert {each.entity_id: each.same_as for each in entities if each.same_as} == {
        "115": ("125",),
        "125": ("115",),
    }
    assert [each.entity_id for each in entities if each.merged] == ["104"]


def test_a_three_way_merge_is_cut_into_named_parts(example):
    codes = {"109": "Z10", "120": "360", "124": "DH-12"}
    merged = e2l.train(
        [replace(r, entity_id="m") if r.entity_id in codes else r for r in example]
    ).entity("m")
    assert len(merged.parts) == 3
    for key, code in codes.items():
        (part,) = (part for part in merged.parts if code in part.name)
        assert set(part.record_ids) == {r.record_id for r in example if r.entity_id == key}
    assert merged.confidence < 0.5


def test_records_without_a_cluster_get_the_likeliest_or_none(example_model):
    found = {
        member.record_id: member.better_entity for member in example_model.labelling.unclustered
    }
    assert found == {"r283": "107", "r284": "117", "r285": None}


def test_a_huge_cluster_s_vocabulary_is_not_compared_with_each_neighbour():
    rows = [(f"Aero X200 w{number}a w{number}b", "huge") for number in range(5000)]
    rows += [(f"Aero X200 v{number}", f"small{number}") for number in range(3000)]
    tracemalloc.start()
    try:
        e2l.label(rows)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


FIRMS = [
    (f"{name}{form}", name)
    for name in ("Harlow Freight", "Brindle Bakery", "Kestrel Optics", "Moorgate Dental")
    for form in ("", " Ltd", " Limited")
]


def twins(rows):
    return {each.entity_id: each.same_as for each in e2l.label(rows).entities if each.same_as}


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("others", [[], FIRMS])
def test_identical_records_in_several_clusters_are_twins_and_never_strays(copies, others):
    found = e2l.label([("Vantor Marine Supply", key) for key in "abc" * copies] + others)
    assert {e.entity_id: e.same_as for e in found.entities if e.flagged} == {
        "a": ("b", "c"),
        "b": ("a", "c"),
        "c": ("a", "b"),
    }
    assert found.totals["stray records"] == 0


def test_a_thousand_twins_are_listed_with_one_of_them_only():
    found = twins([("Vantor Marine Supply", number) for number in range(1000)])
    assert sorted(map(len, found.values())) == [1] * 999 + [999]


def test_an_ampersand_is_and():
    rows = [("Marlow and Finch", "a"), ("Marlow & Finch", "b")] * 3
    assert twins(rows + FIRMS) == {"a": ("b",), "b": ("a",)}


def test_records_without_words_are_left_where_they_are():
    found = e2l.label([("", "a"), ("--", "b"), ("", "Harlow Freight"), *FIRMS])
    assert not any(each.flagged for each in found.entities)


def test_a_cluster_of_two_is_judged_and_a_lone_record_is_not():
    rows = [("Samsung UE40M5000 TV", "two"), ("Samsung UE49M5000 TV", "two"), ("Toaster", "one")]
    for size in 32, 40, 49, 55:
        rows += [(f"Samsung UE{size}M5000 {kind}", size) for kind in ("LED TV", "television")]
    model = e2l.train(rows + FIRMS)
    assert {member.repaired_id for member in model.entity("two").records} in (
        {"two", "49"},
        {"40", "two"},
        {"40", "49"},
    )
    assert model.entity("two").merge_score > 0.5
    assert (model.entity("one").merge_score, model.entity("one").records[0].stray_score) == (
        None,
        None,
    )


def test_namesakes_are_told_apart_by_their_other_fields():
    rows = [
        *(("1", "John Smith", f"12 Oak {road} Leeds", "0113 555 0101") for road in ("Road", "Rd")),
        *(("1", "John Smith", f"98 Harbour {v} Truro", "01872 777 0202") for v in ("View", "Vw")),
        *(("2", "Mary Jones", f"4 Mill {lane} York", "01904 333 0303") for lane in ("Lane", "Ln")),
    ]
    header = "cluster_id", "name", "address", "phone"
    found = e2l.label([dict(zip(header, row, strict=True)) for row in rows], all_columns=True)
    smiths, jones = found.entities
    assert {part.record_ids for part in smiths.parts} == {("2", "1"), ("3", "4")}
    assert not jones.flagged


@pytest.mark.parametrize("count", [50, 2000])
def test_serial_numbers_neither_shatter_a_cluster_nor_hide_a_merge(example, count):
    def big(*kinds):
        lots = [e2l.Record(f"{kinds[n % 5 < 2]} lot{n}", "big", f"b{n}") for n in range(count)]
        return e2l.train([*example, *lots]).entity("big")

    assert not big("Oddo PX-1 lamp", "Oddo PX-1 lamp").flagged
    parts = big("Oddo PX-1 lamp", "Ferrow T9 heater").parts
    assert [len(part.record_ids) for part in parts] == [0.6 * count, 0.4 * count]


def test_lone_records_that_differ_only_in_their_code_are_not_twins():
    assert not twins([(f"Kestrix cordless drill KD-{1000 + 7 * n}", n) for n in range(300)])


def test_each_of_many_unrelated_records_in_a_large_cluster_is_a_stray(example):
    things = (
        "garden hose,bamboo mat,silk tie,nylon rope,granite slab,wicker basket,tin cup,oak shelf"
    )
    rows = [f"{'Used ' * (n % 3 == 0)}tracker Oddo Band 6 lot {n}" for n in range(200)]
    rows += things.split(",")
    entity = e2l.train([*example, *(e2l.Record(text, "big", text) for text in rows)]).entity("big")
    assert {member.record_id for member in entity.records if member.stray} == set(things.split(","))


def test_each_finding_is_explained_in_the_records_own_words(example, example_model):
    texts = {record.record_id: record.text for record in example}
    stray = example_model.home("r233")[1].reason
    assert {"G2450", "GameView"} & set(stray.parts)
    assert "U2790" in stray.other_parts
    assert all(word in texts["r233"] for word in (*stray.joins, *stray.parts))
    first, second = example_model.entity("104").parts
    assert first.reason is None
    assert {"KD-750", "Drill", "Cordless"} & set(second.reason.parts)
    (twin,) = example_model.entity("115").candidates
    assert (twin.entity_id, twin.score > 0.5) == ("125", True)
    assert {"R9", "RoboClean"} & set(twin.reason.joins)


def test_findings_and_their_reasons_are_the_same_in_many_small_batches(
    example, example_model, monkeypatch
):
    def findings(labelling):
        return [
            (
                [(part.record_ids, part.reason) for part in entity.parts],
                [(each.entity_id, each.reason) for each in entity.candidates],
                [(each.stray, each.repaired_id, each.reason) for each in entity.records],
            )
            for entity in labelling.entities
        ]

    monkeypatch.setattr(forms, "_BATCH_FORMS", 10)
    monkeypatch.setattr(grouping, "_BATCH", 50)
    monkeypatch.setattr(comparison, "BATCH", 50)
    assert findings(e2l.label(example)) == findings(example_model.labelling)


def test_repairs_follow_the_findings(example_model):
    def ids(key):
        return {member.repaired_id for member in example_model.entity(key).records}

    assert ids("102") == {"102", "103"}
    assert ids("115") == ids("125") == {"125"}
    assert len(ids("104") - {"104"}) == 1
    assert ids("120") == {"120"}


def test_entities_with_findings_are_reviewed_before_sound_ones(example_model):
    ordered = sorted(example_model.labelling.entities, key=lambda each: -each.priority)
    assert {"104", "115", "125"} <= {each.entity_id for each in ordered[:8]}
    assert len({each.priority for each in ordered}) == len(ordered)
