"""Predictions out, annotations back in."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import e2l
from ml_backend.studio import label_config
from ml_backend.studio.params import Params
from ml_backend.views import predict, read_task
from ml_backend.views.decisions import settle
from ml_backend.views.layout import resolve
from ml_backend.views.offer import Flag

LAYOUT = resolve(label_config.shipped(), Params(), ["text", "cluster_id"])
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


@pytest.fixture(scope="module")
def screen(example, example_model):
    """The results shown for a record, by control, given the tasks annotated so far."""

    def show(record_id, *annotated):
        record = next(each for each in example if each.record_id == record_id)
        task = {"id": record_id, "data": {"text": record.text, "cluster_id": record.entity_id}}
        readings = [read_task(each, LAYOUT) for each in annotated]

        def decisions(keys):
            made = [each for reading in readings for each in reading.decisions]
            return {key: [each for each in made if each.entity_id == key] for key in keys}

        (prediction,) = predict(example_model, [task], LAYOUT, decisions, "")
        return task | prediction

    return show


def shown(task, control):
    return [
        text
        for r in task["result"]
        if r["from_name"] == control
        for text in next(iter(r["value"].values()))
    ]


def submit(task, moment="1", **changes):
    results = [
        each | {"origin": "prediction"}
        for each in task["result"]
        if each["from_name"] not in changes
    ]
    for control, texts in changes.items():
        key = "choices" if control in ("pick", "flags") else "text"
        results += [{"from_name": control, "origin": "manual", "value": {key: texts}}] * bool(texts)
    return task | {"annotations": [{"result": results, "updated_at": moment}]}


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
    assert [(each.name, each.corrected) for each in reading.decisions] == [
        (name, corrected)
    ] * bool(name)


def test_typing_beats_picking_and_a_stale_acceptance_undoes_neither(screen):
    picked = submit(screen("r1"), "1", pick=["Use 3"])
    assert ["3. " + shown(screen("r2", picked), "name")[0]] == shown(screen("r1"), "alternatives")[
        1:
    ]
    typed = submit(screen("r3"), "2", pick=["Use 2"], name=["Typed"])
    assert shown(screen("r2", picked, typed, submit(screen("r4"), "3")), "name") == ["Typed"]


def test_a_withdrawn_name_is_gone_before_the_retraining(example, example_model):
    stale = e2l.train(example, names={"101": "Withdrawn"})
    task = {"id": "r1", "data": {"text": example[0].text, "cluster_id": "101"}}
    (prediction,) = predict(stale, [task], LAYOUT, lambda keys: {}, "")
    assert shown(prediction, "name") == [example_model.entity("101").name]


def test_a_moved_record_does_not_bring_its_old_name_along(screen):
    for changes in {}, {"pick": ["Use 2"]}:
        reading = read_task(submit(screen("r14"), cluster=["103"], **changes), LAYOUT)
        assert (
            reading.records[0].entity_id,
            reading.records[0].wrong,
            reading.decisions[0].name,
        ) == (
            "103",
            False,
            None,
        )


def test_annotations_made_from_predictions_teach_nothing(screen):
    task = screen("r14")
    reading = read_task(
        task | {"annotations": [{"result": task["result"], "parent_prediction": 5}]}, LAYOUT
    )
    assert (reading.decisions, reading.records[0].wrong) == ((), False)


def test_added_and_removed_spans(screen):
    task = submit(screen("r1"))
    results = task["annotations"][0]["result"]
    removed = results.pop(0)["value"]
    results.append(
        {
            "from_name": "label",
            "origin": "manual",
            "value": {"start": 0, "end": 3, "labels": ["Evidence"]},
        }
    )
    record = read_task(task, LAYOUT).records[0]
    assert (record.marked, record.unmarked) == (((0, 3),), ((removed["start"], removed["end"]),))


@pytest.mark.parametrize(
    ("record_id", "sibling", "flag"),
    [("r14", "r14", Flag.WRONG), ("r42", "r43", Flag.MIXED), ("r277", "r278", Flag.DUPLICATE)],
)
def test_each_finding_is_shown_lowers_the_score_and_can_be_rejected(
    screen, record_id, sibling, flag
):
    task = screen(record_id)
    assert shown(task, "flags") == [flag.value]
    assert shown(task, "findings")[0].startswith(flag.value)
    assert task["score"] <= 0.5
    assert shown(screen(sibling, submit(task)), "flags") == [flag.value]
    assert not shown(screen(sibling, submit(task, flags=[])), "findings")


def test_a_name_in_a_mixed_cluster_is_its_parts_only(screen, example_model):
    saw, drill = (part.record_ids for part in example_model.entity("104").parts)
    named = submit(screen(drill[0]), name=["The drill"])
    assert shown(screen(drill[1], named), "name") == ["The drill"]
    assert "KS-410" in shown(screen(saw[0], named), "name")[0]
    assert settle([read_task(named, LAYOUT)]).names == {}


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
    results = predict(example_model, [*tasks, good], LAYOUT, lambda keys: {}, "")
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
