import json
import re

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from benchmarks.synthetic_titles import titles
from e2l import anea
from e2l.ner import Example, Tag
from ml_backend.commands.main import app
from ml_backend.studio import label_config
from tests.e2e.driver import StudioProject, eventually
from tests.e2e.screen import label_all, submit


def spans(prediction):
    return prediction and [
        (each["value"]["text"], *each["value"]["labels"]) for each in prediction["result"]
    ]


def annotate(project, task, example):
    result = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": tag.start, "end": tag.end, "labels": [tag.label]},
        }
        for tag in example.tags
    ]
    return project.studio.call("POST", f"/api/tasks/{task}/annotations/", {"result": result})


def test_rules_answer_first_and_a_tagger_takes_over(new_project, page):
    examples = titles(45)
    texts = ["🔥 Mira - Oak Road (Live)", "Oak Road by Mira", *(each.text for each in examples)]
    project = new_project(
        [{"text": text} for text in texts], label_config.shipped("music_config.xml")
    )
    label_all(page, project.id)
    expect(page.locator(".htx-highlight")).to_have_text(["🔥 Mira", "Oak Road", "Live"])
    submit(page, project.tasks[1])
    guess = project.prediction(project.tasks[1])
    assert (spans(guess), guess["score"] < 0.5) == ([("Oak Road by Mira", "TITLE")], True)

    for task, example in zip(project.tasks[2:], examples, strict=True):
        annotate(project, task, example)
    eventually(
        lambda: (
            spans(project.prediction(project.tasks[1]))
            == [("Oak Road", "TITLE"), ("Mira", "PERSON")]
        ),
        seconds=180,
    )


def test_other_labels_have_no_rules_but_the_users_own(new_project):
    config = (
        '<View><Labels name="label" toName="text"><Label value="Tool"/></Labels><Text '
        'name="text" value="$text"/></View>'
    )
    tasks = [{"text": "A Jigsaw for sale"}]
    bare, listed = (
        new_project(tasks, config, extra_params=params)
        for params in (None, '{"word_lists": {"TOOL": ["jigsaw"]}}')
    )
    assert spans(listed.prediction(listed.tasks[0])) == [("Jigsaw", "Tool")]
    assert bare.prediction(bare.tasks[0]) is None


def test_discovered_categories_start_a_project_that_corrections_train(
    studio, environment, backend, example_path, tmp_path
):
    pytest.importorskip("de_core_news_md", reason="python -m spacy download de_core_news_md")
    lexicon = anea.Lexicon([example_path.with_name("lexikon.tsv")], tmp_path)
    found = anea.discover(json.loads(example_path.with_name("wartung.json").read_text()), lexicon)
    (tmp_path / "wartung.json").write_bytes(found.as_json())
    arguments = ["push", str(tmp_path / "wartung.json"), "--view", "span", "--backend", backend]
    assert "is ready" in CliRunner().invoke(app, arguments, env=environment).output
    project = StudioProject.existing(studio, studio.find_project("wartung (spans)"))
    assert studio.project(project.id)[0]["total_predictions_number"] == len(project.tasks)

    # The annotators find that a seal belongs with the pumps.
    examples = list({each.text: each for each in found.examples}.values())
    asked = next(row for row, each in enumerate(examples) if "Dichtung" in each.text)
    before = spans(project.prediction(project.tasks[asked]))
    assert {label for _, label in before} >= {"Pumpe", "Ventil"}
    assert ("Dichtung", "Pumpe") not in before
    for row, each in enumerate(examples):
        seals = [Tag(*seal.span(), "Pumpe") for seal in re.finditer("Dichtung", each.text)]
        if row != asked:
            kept = [tag for tag in each.tags if each.text[tag.start : tag.end] != "Dichtung"]
            annotate(project, project.tasks[row], Example(each.text, (*kept, *seals)))
    eventually(
        lambda: ("Dichtung", "Pumpe") in spans(project.prediction(project.tasks[asked])),
        seconds=180,
    )
