"""Both screens in a browser, and the released ones."""

import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.e2e.driver import StudioProject, eventually
from tests.e2e.screen import (
    accept,
    boxes,
    button,
    drag_over,
    entry,
    label_all,
    open_task,
    retype,
    send,
    submit,
    submit_will,
)

RELEASED = Path(__file__).parents[1] / "released"
MARKUP = "Tolvik <b>Solo</b> $lines lamp"
PARTS = ["Brisa T4", "Ondo W2", "Pell M8", "Harrow Z1", "Yuno F3", "Ixia L6", "Gault D5"]
EXTRA = {
    "three": [f"Ombra L2 desk lamp {end}" for end in ("white", "boxed", "with clamp")],
    "markup": [MARKUP],
    "arabic": [f"مكنسة نورفان X500 {end}" for end in ("لاسلكية", "جديدة", "سوداء")],
    "seven": [f"{part} {end}" for part in PARTS for end in ("white", "sale", "new", "boxed")],
}


class Review:
    """A project that `push` has filled with the example and some hard cases."""

    def __init__(self, command, studio, page, file, *arguments):
        self._command, self._page, self._file = command, page, file
        with file.open("a", encoding="utf-8", newline="") as rows:
            csv.writer(rows).writerows(
                (f"{key}{number}", key, text)
                for key, texts in EXTRA.items()
                for number, text in enumerate(texts)
            )
        found = re.search(r"Project (\d+) is ready", command("push", file, *arguments))
        self.project = StudioProject.existing(studio, studio.project(int(found[1]))[0])
        pages = studio.task_pages(self.project.id)
        self._tasks = {task["data"]["cluster_id"]: task for page in pages for task in page}

    def open(self, cluster_id, fresh=False):
        task = self._tasks[cluster_id]
        if fresh:
            self.project.prediction(task["id"])
        open_task(self._page, self.project.id, task["id"])
        return task

    def rows(self, *record_ids):
        """Their entities, and their names if those are confirmed."""
        out = self._file.with_name("clean.csv")
        self._command("export", self._file, "--project", self.project.id, "--out", out)
        rows = {
            row["record_id"]: row for row in csv.DictReader(out.read_text("utf-8-sig").split("\n"))
        }
        return [
            (row["e2l_entity_id"], row["e2l_name"] if row["e2l_confirmed"] == "True" else None)
            for row in map(rows.get, record_ids)
        ]


@pytest.fixture
def review(command, studio, page, file):
    page.set_viewport_size({"width": 1366, "height": 768})
    return Review(command, studio, page, file)


def test_a_split_with_two_names_takes_six_actions_and_can_be_taken_back(review, page):
    task = review.open("three")
    submit_will(page, "keep one entity", "confirm the name")
    line = task["data"]["lines"].index(EXTRA["three"][2]) + 1
    actions = [
        button(page, line, "B").click,
        entry(page, "name").click,
        lambda: page.keyboard.type("Ombra L2"),
        entry(page, "name_B").click,
        lambda: page.keyboard.type("Ombra <b>clamp</b> $name"),
        lambda: send(page, page.get_by_role("button", name="Submit").first.click),
    ]
    for act in actions:
        act()
    assert review.rows("three0", "three1", "three2") == [
        *[("three", "Ombra L2")] * 2,
        ("three:part-B", "Ombra <b>clamp</b> $name"),
    ]

    review.open("three")
    submit_will(page, "split them by letter", "confirm the names")
    expect(boxes(page, "name_B")).to_have_text("Ombra <b>clamp</b> $name")
    button(page, line, "Out").click()
    submit_will(page, "keep one entity", "take out", "confirm the name")
    send(page, page.get_by_text("Update", exact=True).click)
    assert review.rows("three1", "three2") == [("three", "Ombra L2"), ("three:part-B", None)]

    # The name that now names nothing is reported on whichever task comes next.
    eventually(lambda: review.project.suggested(task["id"] + 1, "findings"))
    review.open("101", fresh=True)
    expect(boxes(page, "findings").first).to_contain_text(f"Task {task['id']}: No line is in B")


def test_each_answer_is_one_key_and_the_headline_follows(review, page):
    review.open("115")
    expect(boxes(page, "candidate1").last).to_contain_text(re.compile("R9", re.I))
    submit_will(page, "keep one entity", "join →1", "confirm the name")
    page.keyboard.press("j")
    submit_will(page, "keep one entity", "confirm the name")
    page.keyboard.press("j")

    # After Enter the keys work again, and of several picks the last one counts.
    entry(page, "name").fill("The robot")
    page.keyboard.press("Enter")
    expect(entry(page, "name")).not_to_be_focused()
    page.keyboard.press("2")
    page.keyboard.press("t")
    expect(page.locator(".e2l-pick :checked")).to_have_count(1)
    terms = boxes(page, "terms").inner_text()
    accept(page)
    own, other = review.rows("r277", "r175")
    assert own == other
    assert own[1] == terms

    eventually(lambda: review.project.suggested(review.open("125")["id"], "confirmed"))
    review.open("125")
    expect(boxes(page, "name")).to_have_text(terms)
    expect(boxes(page, "confirmed")).to_contain_text("A reviewer confirmed")


def test_the_keys_work_after_enter_in_a_busy_browser(review, page):
    review.open("115")
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    for number in range(8):
        entry(page, "name").click()
        page.keyboard.insert_text(f"Name {number}")
        page.keyboard.press("Enter")
        expect(entry(page, "name")).not_to_be_focused()
    expect(boxes(page, "name")).to_have_count(9)


def test_hard_cases_stay_legible(review, page):
    review.open("seven")
    submit_will(page, "split them by letter", "confirm the names")
    button(page, page.locator(".e2l-row:visible").count(), "Out").click()
    expect(page.locator(".e2l-evidence")).to_be_in_viewport(ratio=1)
    for name in "name", "terms", *(f"name_{letter}" for letter in "BCDEFG"):
        expect(boxes(page, name)).to_be_in_viewport(ratio=1)

    task = review.open("markup")
    line = page.locator(".e2l-row:visible .lsf-richtext")
    expect(line).to_have_text([MARKUP])
    page.keyboard.press("e")
    drag_over(page, line, "lamp")
    accept(page)
    (annotation,) = review.project.studio.call("GET", f"/api/tasks/{task['id']}/annotations/")
    (own,) = (each["value"] for each in annotation["result"] if each["origin"] == "manual")
    assert MARKUP[own["start"] : own["end"]] == "lamp"

    # Highlights cut a line into pieces, which must still run from right to left.
    review.open("arabic")
    line = page.locator(".e2l-row .lsf-richtext__line").first
    first, last = line.evaluate(
        """line => {
            const all = new Range(), walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
            const nodes = [];
            while (walker.nextNode()) if (walker.currentNode.length) nodes.push(walker.currentNode);
            return [[nodes[0], 0], [nodes.at(-1), nodes.at(-1).length - 1]].map(([node, at]) => {
                all.setStart(node, at);
                all.setEnd(node, at + 1);
                return all.getBoundingClientRect().left;
            });
        }"""
    )
    assert first > last


def test_a_corrected_name_is_on_the_very_next_record(page, new_project):
    project = new_project()
    label_all(page, project.id)
    expect(boxes(page, "name")).to_contain_text("Norvane Aero X200")
    expect(page.locator(".htx-highlight").first).to_contain_text("X200")
    expect(boxes(page, "findings")).to_have_count(0)
    submit_will(page, "confirm its cluster", "confirm the name")

    retype(page, boxes(page, "name"), "Aero X200 <b>by Norvane</b>")
    submit(page, project.tasks[1])
    expect(boxes(page, "name")).to_have_text("Aero X200 <b>by Norvane</b>")
    expect(boxes(page, "confirmed")).to_be_visible()

    page.keyboard.press("w")
    submit_will(page, "take it out of its cluster")
    entry(page, "cluster").fill("103")
    submit_will(page, "move it to the other cluster")
    entry(page, "cluster").fill("")
    page.get_by_text("Take this record out").click()
    second = boxes(page, "alternatives").first.inner_text().removeprefix("2. ")
    page.keyboard.press("2")
    submit(page, project.tasks[2])
    expect(boxes(page, "name")).to_have_text(second)


def mixed_first(example):
    ordered = sorted(example, key=lambda record: record.entity_id != "104")
    return [{"text": each.text, "cluster_id": each.entity_id} for each in ordered]


def test_a_finding_on_a_record_is_a_statement_and_one_key_says_no(page, new_project, example):
    project = new_project(mixed_first(example))
    label_all(page, project.id)
    expect(boxes(page, "split")).to_contain_text("The cluster holds Kestrix")
    submit_will(page, "split its cluster", "confirm the name")
    page.keyboard.press("m")
    submit_will(page, "confirm its cluster", "confirm the name")
    submit(page, project.tasks[1])
    expect(boxes(page, "name")).to_contain_text("Kestrix")
    expect(boxes(page, "split")).to_have_count(0)


def test_the_released_record_screen_still_works(page, new_project, example):
    project = new_project(mixed_first(example), (RELEASED / "label_config.xml").read_text())
    label_all(page, project.id)
    expect(boxes(page, "findings")).to_contain_text("The cluster holds Kestrix")
    expect(page.get_by_role("checkbox", name="Mixed cluster")).to_be_checked()
    page.keyboard.press("m")
    retype(page, boxes(page, "name"), "Kestrix tools")
    submit(page, project.tasks[1])
    expect(boxes(page, "name")).to_have_text("Kestrix tools")
    expect(boxes(page, "findings")).to_have_count(0)


def test_the_released_cluster_screen_still_works(command, studio, page, file):
    project = StudioProject(studio, (RELEASED / "cluster_config.xml").read_text(), [])
    review = Review(command, studio, page, file, "--project", project.id)
    lines = review.open("104")["data"]["text"].split("\n")
    expect(boxes(page, "parts")).to_have_text([re.compile("A: Kes"), re.compile("B: Kes")])
    page.keyboard.press("w")
    drag_over(page, page.locator(".e2l-records"), lines[0][3:6])
    retype(page, boxes(page, "parts").last, "B: The other tool")
    send(page, page.get_by_role("button", name="Submit").first.click)
    rows = review.rows(*(f"r{number}" for number in range(39, 59)))
    assert ("104:part-B", "The other tool") in rows
    assert sum(entity.startswith("record:") for entity, _ in rows) == 1
