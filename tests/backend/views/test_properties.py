"""What holds for every prediction, in every view."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import e2l
from benchmarks.synthetic_titles import titles
from e2l import ner
from e2l.files.columns import Columns
from ml_backend.commands.matcher_run import MatcherRun
from ml_backend.commands.push_plan import PushPlan
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio import label_config
from ml_backend.studio.params import Params
from ml_backend.views import predict, read_task, resolve
from ml_backend.views.layout import targets
from ml_backend.views.review import NothingSaid, Review
from ml_backend.views.spans import config as span_config
from tests.backend import desk

PIECES = [
    *("Aero", "X200", "x-200", "Kestrix", "KD-750", "drill", "64 gb", "(Live)", "feat.", "-", "|"),
    *(
        "🔥",
        "👩‍🔬",
        "İstanbul",
        "Straße",
        "ﬁn",
        "e\u0301",
        "東京大学",
        "<b>",
        "\r\n",
        "\n",
        "\t",
        "\0",
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=7).map(" ".join)
ROWS = st.lists(
    st.tuples(TEXTS, st.sampled_from(["1", "2", "007", "a b"])), min_size=1, max_size=12
)
TEXT = '<Text name="t" value="Item: $text"/><Labels name="l" toName="t"><Label value="A"/></Labels>'
CONFIGS = {
    **desk.CONFIGS,
    "choices": f'<View>{TEXT}<Choices name="group" toName="t"><Choice value="1"/></Choices></View>',
    "number": f'<View>{TEXT}<Number name="group" toName="t" min="2"/></View>',
    "taxonomy": f'<View>{TEXT}<Taxonomy name="group" toName="t">'
    '<Choice value="x"><Choice value="1"/></Choice></Taxonomy></View>',
    "rules": label_config.shipped("music_config.xml"),
    "tagger": span_config.new(["Title", "Person"]),  # the tagger has a third label
}
every_view = pytest.mark.parametrize("view", CONFIGS)
few = settings(max_examples=25)


@cache
def tagger():
    return ner.train(titles(30), ner.Settings("light"))


def tasks_of(view, rows):
    if view.endswith("cluster"):
        project = StoredProject.of({"title": "", "label_config": CONFIGS[view]}, {}, Params())
        table = desk.table_of((n, key, text) for n, (text, key) in enumerate(rows))
        plan = PushPlan(project, MatcherRun.read(table, Columns(["text"]), project))
        data = sorted(plan.new_tasks(e2l.Options())[1], key=lambda each: each["cluster_id"] != "1")
    elif view in ("rules", "tagger"):
        data = [{"text": text} for text, _ in rows]
    else:
        data = [{"text": text, "cluster_id": key} for text, key in rows]
    return [{"id": number, "data": each} for number, each in enumerate(data)]


def predictions(view, known, asked):
    """By task id, from a model of the `known` tasks."""
    layout = resolve(CONFIGS[view], Params(), list(asked[0]["data"]))
    review = Review([read_task(task, layout) for task in known])
    if layout.job == "naming":
        model = review.train(e2l.Options())
    else:
        model = tagger() if view == "tagger" else ner.Rules("music")
    found = predict(model, asked, layout, NothingSaid(list(review.records.values())))
    return {task["id"]: each for task, each in zip(asked, found, strict=True)}


def check_result(result, tags, data):
    control, value = tags[result["from_name"]], result["value"]
    assert result["type"] == control.kind
    assert result["to_name"] in targets(control)
    options = control.options(data)
    if control.kind == "labels":
        source = tags[result["to_name"]].render(data)
        assert 0 <= value["start"] < value["end"] <= len(source)
        assert source[value["start"] : value["end"]] == value["text"]
        assert len(value["labels"]) == 1
        assert value["labels"][0] in options
    elif control.kind == "choices":
        assert set(value["choices"]) <= set(options)
        assert len(value["choices"]) == 1 or control.attributes["choice"] == "multiple"
    elif control.kind == "taxonomy":
        assert set(map(tuple, value["taxonomy"])) <= set(control.paths)
    elif control.kind == "number":
        assert str(value["number"]) == data["cluster_id"] == "2"
    else:
        assert value["text"]
        assert all(isinstance(text, str) and text for text in value["text"])


@every_view
@few
@given(rows=ROWS, unseen=st.integers(0, 3))
def test_predictions_fit_the_config_and_their_spans_slice_the_text(view, rows, unseen):
    tasks = tasks_of(view, [("Kestrix KD-750 - 🔥 drill", "1"), *rows])
    tags = {tag.name: tag for tag in label_config.parse(CONFIGS[view])}
    found = predictions(view, tasks[: max(1, len(tasks) - unseen)], tasks)
    assert found[0]["result"]
    for task in tasks:
        if prediction := found[task["id"]]:
            assert 0 <= prediction["score"] <= 1
            assert len({each["id"] for each in prediction["result"]}) == len(prediction["result"])
            for result in prediction["result"]:
                check_result(result, tags, task["data"])


@pytest.mark.parametrize("view", [*desk.CONFIGS, "rules", "tagger"])
@few
@given(rows=ROWS, unseen=st.integers(0, 3), rng=st.randoms(use_true_random=False))
def test_the_order_of_tasks_changes_nothing(view, rows, unseen, rng):
    tasks = tasks_of(view, rows)
    known = tasks[: max(1, len(tasks) - unseen)]
    shuffled = [rng.sample(each, len(each)) for each in (known, tasks)]
    assert predictions(view, *shuffled) == predictions(view, known, tasks)
