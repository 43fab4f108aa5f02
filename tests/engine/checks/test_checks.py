import tracemalloc
from dataclasses import replace

import e2l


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
