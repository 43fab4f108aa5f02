import json
import random
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.synthetic_german import maintenance_reports
from benchmarks.synthetic_titles import titles
from e2l import InputError, anea, ner
from e2l.ner.examples import as_row
from ml_backend.commands.client import Backend
from ml_backend.studio import label_config
from tests.e2e.driver import StudioProject, eventually
from tests.e2e.screen import label_all, on_task, submit
from tests.e2e.span_driver import edited, span_results, spans

MUSIC = label_config.shipped("music_config.xml")
LIGHT = '{"tagger": "light"}'


def status(project, backend):
    return Backend(backend, None).status(project.created)


def trained_on(project, backend, count):
    def probe():
        now = status(project, backend)
        assert not now["last_error"]
        done = now["ready"] and not now["slow_training"]
        return done and f"trained on {count} " in now["answering"] and now["answering"]

    return eventually(probe, seconds=900, step=1)


def pushed(command, studio, path, *options):
    output = command("push", path, "--view", "span", *options)
    return output, StudioProject.existing(
        studio, studio.project(int(re.search(r"Project (\d+)", output)[1]))[0]
    )


def test_a_correction_on_the_screen_is_right_on_the_next_task(new_project, backend, page):
    texts = (
        "🔥 Mira - Oak Road (Live)",
        "Tam - Elm (Live)",
        "Ivo - Elm (Live)",
        "Rain",
        "Rain (Demo)",
    )
    project = new_project([{"text": text} for text in texts], MUSIC, extra_params=LIGHT)
    shown = page.locator(".htx-highlight")
    label_all(page, project.id)
    expect(shown).to_have_text(["🔥 Mira", "Oak Road", "Live"])
    for phrase in "🔥 Mira", "Live":  # the first span and the last
        shown.filter(has_text=phrase).click()
        page.keyboard.press("Backspace")
    submit(page, project.tasks[1])
    expect(shown).to_have_text(["Tam", "Elm"])
    shown.filter(has_text="Elm").click()
    page.locator(".lsf-label", has_text="VERSION").click()
    submit(page, project.tasks[2])
    expect(shown.filter(has_text="Elm")).to_have_attribute("data-label", "2:VERSION")
    submit(page, project.tasks[3])
    shown.filter(has_text="Rain").click()  # the only span, so nothing of the suggestion is left
    page.keyboard.press("Backspace")
    page.get_by_role("button", name="Submit").first.click()
    on_task(page, project.tasks[4])
    expect(shown).to_have_text(["Demo"])
    eventually(
        lambda: [status(project, backend)[key] for key in ("accepted", "reviewed")] == [1, 4]
    )


def test_people_change_their_minds(new_project):
    texts = [f"Singer {number} - Oak Road (Live)" for number in range(5)]
    project = new_project([{"text": text} for text in texts], MUSIC, extra_params=LIGHT)
    first, second, third, fourth, asked = project.tasks
    opened_earlier = project.prediction(second)

    def label():
        return dict(spans(project.prediction(asked))).get("Oak Road")

    project.annotate(first, edited(project.prediction(first), {"Oak Road": "PERSON"}))
    assert label() == "PERSON"
    project.annotate(second, edited(opened_earlier, {}))
    assert label() == "PERSON"
    project.annotate(third, edited(project.prediction(third), {"Oak Road": None}))
    assert label() is None
    marked = ner.Example(texts[3], (ner.Tag(11, 19, "VERSION"),))
    last = project.annotate(fourth, edited(project.prediction(fourth), {}) + span_results(marked))
    assert label() == "VERSION"
    project.studio.call("DELETE", f"/api/annotations/{last['id']}/")
    eventually(lambda: label() is None)


@pytest.mark.parametrize("tagger", [None, "large", "transformer", "spacy"])
def test_each_tagger_learns_what_the_rules_miss(new_project, backend, tagger):
    try:
        ner.Settings(tagger).settled()
    except InputError as error:
        pytest.skip(str(error))
    examples = [each for each in titles(120) if " by " in each.text] + titles(20, seed=1)
    params = {"tagger": tagger, "rules": "" if tagger == "spacy" else "music", "epochs": 12}
    texts = [examples[0].text.replace(" by ", " Road by "), *(each.text for each in examples)]
    project = new_project([{"text": text} for text in texts], MUSIC, url=None)
    for task, example in zip(project.tasks[1:], examples, strict=True):
        project.annotate(task, span_results(example))
    project.connect(backend, extra_params=json.dumps(params))
    assert f"the tagger {tagger or 'encoder'}" in trained_on(project, backend, len(examples))
    title, person = texts[0].split(" by ")
    assert spans(project.prediction(project.tasks[0])) == [(title, "TITLE"), (person, "PERSON")]


def test_a_failed_tagger_is_shown_with_what_answers(new_project, backend, command, tmp_path):
    params = json.dumps({"encoders": [str(tmp_path)]})
    tasks = [{"text": "Mira - Oak"}, {"text": "Tam - Elm"}]
    project = new_project(tasks, MUSIC, extra_params=params)
    eventually(lambda: status(project, backend).get("answering") == "the music rules")
    project.submit(project.tasks[0])
    eventually(lambda: status(project, backend)["last_error"])
    for output in command("status"), command("doctor", "--project", project.id, status=1):
        assert "Cannot load the encoder" in output
        assert "the tagger light, trained on 1 annotated text" in " ".join(output.split())
    assert spans(project.prediction(project.tasks[1])) == [("Tam", "PERSON"), ("Elm", "TITLE")]


def test_labels_over_two_tags_and_no_rules_but_the_users_own(new_project):
    config = """<View>
        <Labels name="things" toName="text"><Label value="Tool"/></Labels>
        <Labels name="places" toName="text"><Label value="Town"/></Labels>
        <Text name="text" value="$text"/></View>"""
    tasks = [{"text": "A Jigsaw for sale in Hull"}, {"text": "Hull has a jigsaw too"}]
    bare, listed = (
        new_project(tasks, config, extra_params=params)
        for params in (LIGHT, '{"word_lists": {"TOOL": ["jigsaw"]}, "tagger": "light"}')
    )
    assert bare.prediction(bare.tasks[0]) is None
    town = span_results(ner.Example("", (ner.Tag(21, 25, "Town"),)), "places")
    first = eventually(lambda: listed.prediction(listed.tasks[0]))
    listed.annotate(listed.tasks[0], edited(first, {}) + town)
    found = listed.prediction(listed.tasks[1])
    assert spans(found) == [("Hull", "Town"), ("jigsaw", "Tool")]
    assert [each["from_name"] for each in found["result"]] == ["places", "things"]


@pytest.mark.parametrize(
    ("order", "params"), [(0, ()), *((n, ("--tagger", "light")) for n in (1, 2))]
)
def test_a_german_project_learns_on_top_of_its_imported_spans(
    studio, backend, command, tmp_path, order, params
):
    imported, right = maintenance_reports(100)
    (path := tmp_path / f"reports {order}.json").write_text(json.dumps([*map(as_row, imported)]))
    _, project = pushed(command, studio, path, *params)
    rows = random.Random(order).sample(range(100), 100)
    held = [right[row] for row in rows[60:]]

    def f1():
        tasks = [{"data": as_row(imported[row])} for row in rows[60:]]
        values = (
            [result["value"] for result in each["result"]]
            for each in Backend(backend, None).predict(project.created, tasks)
        )
        found = [
            ner.Example("", tuple(ner.Tag(v["start"], v["end"], *v["labels"]) for v in each))
            for each in values
        ]
        return ner.score(found, held)["(all)"].f1

    scores, done = [f1()], 0
    for count in (3, 20, 60) if params else (3, 40):
        for row in rows[done:count]:
            project.annotate(project.tasks[row], span_results(right[row]))
        answering = trained_on(project, backend, done := count)
        scores.append(f1())
    assert ("multilingual" in answering) == (not params)
    assert scores == sorted(scores)
    assert scores[0] < 0.9 < 0.97 < scores[-1]


def test_a_second_push_brings_edited_categories_and_keeps_annotations(
    studio, backend, command, example_path, tmp_path
):
    pytest.importorskip("de_core_news_md", reason="python -m spacy download de_core_news_md")
    lexicon = anea.Lexicon([example_path.with_name("lexikon.tsv")], tmp_path)
    texts = json.loads(example_path.with_name("wartung.json").read_text())
    found = anea.discover([*texts, texts[0]], lexicon)
    path = Path(tmp_path, "wartung.json")
    path.write_bytes(found.as_json())
    output, project = pushed(command, studio, path, "--tagger", "light")
    assert "repeated texts" in output
    assert studio.project(project.id)[0]["total_predictions_number"] == len(project.tasks)
    examples = dict(
        zip(project.tasks, {each.text: each for each in found.examples}.values(), strict=True)
    )
    having = {
        label: [
            task for task, each in examples.items() if label in {tag.label for tag in each.tags}
        ]
        for label in ("Pumpe", "Handwerker", "Werkzeug")
    }
    done = having["Pumpe"][0]
    pumps = [tag for tag in examples[done].tags if tag.label == "Pumpe"]
    made = project.annotate(done, span_results(ner.Example("", pumps)))

    renamed = {"Pumpe": "Förderer", "Werkzeug": "Gerät <&>"}
    path.write_bytes(found.edited(["Handwerker"], renamed).as_json())
    output, again = pushed(command, studio, path)
    (control,) = (tag for tag in label_config.parse(again.config) if tag.kind == "labels")
    assert sorted(control.options({})) == ["Förderer", "Gerät <&>", "Pumpe", "Ventil"]
    assert "Annotations use the labels 'Pumpe'" in output
    assert again.tasks == project.tasks
    assert studio.call("GET", f"/api/annotations/{made['id']}/")["result"] == made["result"]
    for label, new in renamed.items():
        newest = max(
            studio.call("GET", "/api/predictions/", task=having[label][-1]), key=lambda e: e["id"]
        )
        assert new in dict(spans(newest)).values()
    assert "Updating" not in pushed(command, studio, path)[0]
