"""Predictions out, annotations back in."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import e2l
from ml_backend.studio.params import Params
from ml_backend.views import predict, read_task, resolve
from ml_backend.views.review import NothingSaid, Review
from tests.backend.desk import CONFIGS

LAYOUT = resolve(CONFIGS["released record"], Params(), ["text", "cluster_id"])
both_screens = pytest.mark.parametrize("view", ["record", "released record"])
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-3, 40)
    | st.floats()
    | st.text(max_size=9)
    | st.sampled_from(["name", "label", "cluster", "pick", "101"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "start", "end", "labels", "choices"]), inner)
    ),
    max_leaves=8,
)


def shown(task, control):
    return [
        text
        for r in task["result"]
        if r["from_name"] == control
        for text in next(iter(r["value"].values()))
    ]


@pytest.mark.parametrize(
    ("payload", "name", "corrected"),
    [
        ("ui_record_accepted", "Sony WH-1000XM4", False),
        ("ui_record_picked_alternative", "Sony WH-1000XM4 headphones", True),
        ("webhook_ANNOTATION_CREATED_skipped", None, False),
    ],
)
def test_recorded_submits(payload, name, corrected):
    body = json.loads((Path(__file__).parents[1] / "payloads" / f"{payload}.json").read_text())
    reading = read_task(body["task"] | {"annotations": [body["annotation"]]}, LAYOUT)
    names = Review([reading]).resolution.names.values()
    assert [(each.value, each.deliberate) for each in names] == [(name, corrected)] * bool(name)


def test_on_the_released_screen_the_later_of_typing_and_picking_counts(desk):
    review = desk("released record")
    both = review.submit(review.open("r1").set(name="Typed", pick="Use 2"))
    following = review.open("r2")
    assert following["name"] == ["Typed"]
    assert "so the pick of" in following["findings"][0]
    review.submit(both.set(pick="Use 3"))
    assert ["3. " + review.open("r2")["name"][0]] == both["alternatives"][1:]


def test_one_key_takes_the_top_terms_as_the_name(desk):
    review = desk("record")
    terms = review.submit(review.open("r1").set(pick="Top terms"))["terms"]
    assert len(terms[0].split()) >= 3
    following = review.open("r2")
    assert (following["name"], bool(following["confirmed"])) == (terms, True)


@both_screens
def test_a_moved_record_does_not_bring_its_old_name_along(desk, view):
    review = desk(view)
    review.submit(review.open("r1").set(cluster="103"))
    review.submit(review.open("r2").set(cluster="103", pick="Use 2"))
    rows = review.export()
    assert {(rows[key]["entity_id"], rows[key]["confirmed"]) for key in ("r1", "r2")} == {
        ("103", False)
    }
    assert "left its cluster" in rows["r2"]["note"]


@both_screens
@pytest.mark.parametrize("leaving", [{"flags": "Wrong record"}, {"cluster": None}])
def test_a_record_that_leaves_keeps_a_name_that_was_typed_for_it(desk, view, leaving):
    review = desk(view)
    review.submit(review.open("r1").set(name="Its own", **leaving))
    assert review.entities()["r1"] == "Its own"
    assert review.open("r1")["name"] == ["Its own"] != review.open("r2")["name"]


def test_a_flag_that_is_ticked_by_hand_takes_effect_or_is_reported(desk):
    review = desk("released record")
    for key in "r1", "r2":
        review.submit(review.open(key).set(flags="Mixed cluster", name="The other one"))
    review.submit(review.open("r3").set(flags="Mixed cluster"))
    review.submit(review.open("r4").set(flags="Duplicate cluster"))
    assert review.entities()["r1 r2"] == "The other one"
    told = " ".join(review.open("r20")["findings"])
    assert "Mixed cluster was ticked" in told
    assert "Duplicate cluster was ticked" in told


def test_a_lone_record_that_is_both_taken_out_and_joined_is_reported(desk):
    review = desk("record")
    review.submit(review.open("r1").set(flags="Wrong record"))
    review.train()
    editor = review.open("r1")
    carrier = next(each for each in editor.results if "meta" in each)
    carrier["meta"]["e2l"]["places"]["→1"] = {"entity_id": "103", "records": ["x"]}
    review.submit(editor.set(flags="Wrong record", same1="Same entity"), who=2)
    assert "r1" in review.entities()
    assert "both taken out and joined" in review.export()["r1"]["note"]


def test_annotations_made_from_predictions_teach_nothing(desk):
    review = desk("record")
    editor = review.open("r14")
    results = [{k: v for k, v in each.items() if k != "origin"} for each in editor.results]
    task = editor.task | {"annotations": [{"result": results, "parent_prediction": 5}]}
    assert read_task(task, review.store.state().layout).statements == ()


def test_added_and_removed_spans(desk):
    review = desk("record")
    editor = review.open("r1")
    removed = editor.results.pop(0)["value"]
    value = {"start": 0, "end": 3, "labels": ["Evidence"]}
    editor.results.append({"from_name": "label", "origin": "manual", "value": value})
    review.submit(editor)
    (record,) = (e for e in review.project().review.decided_records() if e.marked or e.unmarked)
    assert (record.marked, record.unmarked) == (((0, 3),), ((removed["start"], removed["end"]),))


@pytest.mark.parametrize(
    ("record_id", "sibling", "flag"),
    [
        ("r14", "r14", "Wrong record"),
        ("r42", "r43", "Mixed cluster"),
        ("r277", "r278", "Duplicate cluster"),
    ],
)
def test_each_finding_is_shown_lowers_the_score_and_can_be_rejected(desk, record_id, sibling, flag):
    review = desk("released record")
    editor, layout = review.open(record_id), review.store.state().layout
    assert (editor["flags"], len(editor["findings"])) == ([flag], 1)
    assert predict(review.model, [editor.task], layout, review.store)[0]["score"] <= 0.5
    review.submit(editor.set(flags=None))
    assert not review.open(sibling)["findings"]


@both_screens
def test_a_name_in_a_mixed_cluster_is_its_parts_only(desk, view, example):
    review, mixed = desk(view), [each for each in example if each.entity_id == "104"]
    saws, drills = ([e.record_id for e in mixed if code in e.text] for code in ("410", "750"))
    review.submit(review.open(drills[0]).set(name="The drill"))
    for _ in "before", "after the retraining":
        assert review.open(drills[1])["name"] == ["The drill"]
        assert "KS-410" in review.open(saws[0])["name"][0]
        review.train()
    assert review.entities()[" ".join(drills)] == "The drill"
    assert review.entities()[" ".join(saws)] is None


def test_one_key_sends_a_record_to_the_cluster_that_it_fits(desk):
    review = desk("record")
    stray = review.submit(review.open("r14"))
    assert (stray["same1"], stray["flags"]) == (["Only this record"], [])
    assert review.export()["r14"]["entity_id"] == "103"
    review.submit(stray.set(same1=None))
    assert review.export()["r14"]["entity_id"] == "102"


def test_several_text_tags_are_fields_with_evidence_in_each():
    config = "".join(
        f'<Text name="{name}" value="${name}"/><Labels name="in_{name}" toName="{name}">'
        '<Label value="Evidence"/></Labels>'
        for name in ("city", "surname", "first_name")
    )
    rows = [("Leeds", "Okoro", "Ada", 1), ("York", "Lind", "Bo", 2), ("Bath", "Ruiz", "Cai", 3)] * 3
    columns = "city", "surname", "first_name", "cluster_id"
    tasks = [{"id": n, "data": dict(zip(columns, row, strict=True))} for n, row in enumerate(rows)]
    layout = resolve(
        f'<View>{config}<TextArea name="name" toName="city"/></View>', Params(), columns
    )
    review = Review([read_task(task, layout) for task in tasks])
    ledger = NothingSaid(list(review.records.values()))
    (found,) = predict(review.train(e2l.Options()), tasks[:1], layout, ledger)
    assert shown(found, "name") == ["Ada Okoro"]
    spans = {(e["to_name"], e["value"]["text"]) for e in found["result"] if e["type"] == "labels"}
    assert spans >= {("surname", "Okoro"), ("first_name", "Ada")}


@given(
    st.lists(
        JSON
        | st.fixed_dictionaries(
            {
                "id": JSON,
                "data": st.fixed_dictionaries(
                    {"text": JSON | st.just("Aero X200 \ud83d"), "cluster_id": JSON}
                ),
                "annotations": JSON
                | st.lists(
                    st.fixed_dictionaries(
                        {
                            "result": st.lists(
                                st.fixed_dictionaries({"from_name": JSON, "value": JSON}),
                                max_size=3,
                            )
                        }
                    ),
                    max_size=2,
                ),
            }
        ),
        max_size=4,
    )
)
def test_odd_tasks_never_spoil_a_batch(example_model, tasks):
    good = {"id": 1, "data": {"text": "🔥 Norvane Aero X200", "cluster_id": 101}}
    results = predict(example_model, [*tasks, good], LAYOUT, NothingSaid([]))
    assert len(results) == len(tasks) + 1
    assert shown(results[-1], "cluster") == ["101"]
    assert results[-1]["result"][0]["value"]["start"] == 2
    json.dumps(results, allow_nan=False, ensure_ascii=False).encode()
    for prediction in filter(None, results):
        assert 0 <= prediction["score"] <= 1
        assert len({each["id"] for each in prediction["result"]}) == len(prediction["result"])
        assert all(
            isinstance(text, str)
            for name in ("name", "cluster")
            for text in shown(prediction, name)
        )
