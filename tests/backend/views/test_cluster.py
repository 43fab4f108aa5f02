from dataclasses import replace

import pytest

import e2l
from ml_backend.commands.push import review_tasks
from ml_backend.studio import label_config
from ml_backend.studio.params import Params
from ml_backend.views import predict, read_task
from ml_backend.views.cluster_task import ClusterTask
from ml_backend.views.decisions import settle
from ml_backend.views.layout import resolve

LAYOUT = resolve(label_config.shipped("cluster_config.xml"), Params(), ["cluster_id", "records"])


def project(records):
    """The tasks by cluster, each with its prediction."""
    tasks = [
        {"id": n, "data": data}
        for n, data in enumerate(review_tasks(records, "cluster", e2l.Options())[1])
    ]
    model = e2l.train(settle([read_task(task, LAYOUT) for task in tasks]).records)
    found = predict(model, tasks, LAYOUT, lambda keys: {}, "")
    return {
        task["data"]["cluster_id"]: task | each for task, each in zip(tasks, found, strict=True)
    }


def submit(task, moment="1", marks=(), **changes):
    results = [
        each | {"origin": "prediction"}
        for each in task["result"]
        if each["from_name"] not in changes
    ]
    for control, texts in changes.items():
        results.append(
            {"from_name": control, "origin": "manual", "value": {"text": texts, "choices": texts}}
        )
    lines = ClusterTask.of(task["data"]).lines
    for label, row in marks:
        value = {"start": lines[row].start, "end": lines[row].start + 2, "labels": [label]}
        results.append({"from_name": "label", "origin": "manual", "value": value})
    return read_task(task | {"annotations": [{"result": results, "updated_at": moment}]}, LAYOUT)


@pytest.fixture(scope="module")
def tasks(example):
    return project(example)


def test_spans_fall_on_the_records_own_words(tasks):
    for task in tasks.values():
        for result in (each for each in task["result"] if each["type"] == "labels"):
            assert "\n" not in result["value"]["text"]
            assert result["value"]["text"][:2].isdigit() or result["value"]["labels"] == [
                "Evidence"
            ]


def test_one_entity_rejects_the_parts(tasks):
    settled = settle([submit(tasks["104"], verdict=["One entity"])])
    assert {record.entity_id for record in settled.records} == {"104"} == settled.names.keys()


def test_the_latest_word_on_twins_stands(tasks):
    def ids(*readings):
        return {record.entity_id for record in settle(readings).records}

    joining = submit(tasks["125"], "2", name=["Robot"])
    assert settle([joining, read_task(tasks["115"], LAYOUT)]).names == {"115": "Robot"}
    assert ids(joining, submit(tasks["115"], "1", same_as=[])) == {"115"}
    refused = settle([joining, submit(tasks["115"], "3", same_as=[])])
    assert refused.names["125"] == "Robot" != refused.names["115"]
    assert ids(submit(tasks["101"], same_as=["no such cluster"])) == {"101"}


def large(example, second):
    kinds = ["Kestrix KD-750 drill", second]
    return [
        *example,
        *(e2l.Record(f"{kinds[n % 5 < 2]} lot{n}\nsale", "big", f"b{n}") for n in range(5000)),
    ]


def by_text(reading, word):
    return {record.entity_id for record in reading.records if word in record.text}


def test_a_large_clusters_hidden_records_go_with_their_part(example):
    task = project(large(example, "Oddo PX-1 lamp"))["big"]
    assert task["data"]["text"].count("\n") < 45
    assert "5,000 records, 4,96" in task["data"]["summary"]
    assert "in part B" in task["data"]["summary"]
    reading = submit(task)
    assert (len(reading.records), by_text(reading, "drill"), by_text(reading, "lamp")) == (
        5000,
        {"big"},
        {"big:part-B"},
    )


def test_hidden_records_follow_a_cut_that_the_annotator_made(example):
    task = project(
        [replace(r, text=r.text.lower()) for r in large(example, "Kestrix KD-750 drill xl")]
    )["big"]
    marks = [
        ("Part C" if " xl " in line else "Part A", row)
        for row, line in enumerate(task["data"]["text"].split("\n"))
    ]
    reading = submit(task, marks=marks, verdict=["Several entities"], parts=["c: Large"])
    assert (by_text(reading, "drill lot"), by_text(reading, "xl")) == ({"big"}, {"big:part-C"})
    assert settle([reading]).names == {"big:part-C": "Large"}
