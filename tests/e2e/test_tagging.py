from playwright.sync_api import expect

from benchmarks.synthetic_titles import titles
from ml_backend import label_config
from tests.e2e.driver import eventually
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
