from playwright.sync_api import expect

from tests.e2e.screen import boxes, label_all, retype, submit


def test_a_corrected_name_is_on_the_very_next_task(page, new_project):
    project = new_project()
    label_all(page, project.id)
    expect(boxes(page, "name")).to_contain_text("Norvane Aero X200")
    expect(boxes(page, "alternatives")).to_have_count(2)
    expect(page.locator(".htx-highlight").first).to_contain_text("X200")
    expect(boxes(page, "findings")).to_have_count(0)

    retype(page, boxes(page, "name"), "Aero X200 <b>by Norvane</b>")
    submit(page, project.tasks[1])
    expect(boxes(page, "name")).to_have_text("Aero X200 <b>by Norvane</b>")

    second = boxes(page, "alternatives").first.inner_text().removeprefix("2. ")
    page.keyboard.press("2")
    submit(page, project.tasks[2])
    expect(boxes(page, "name")).to_have_text(second)


def test_a_finding_is_shown_and_one_key_rejects_it(page, new_project, example):
    ordered = sorted(example, key=lambda record: record.entity_id != "104")
    project = new_project([{"text": each.text, "cluster_id": each.entity_id} for each in ordered])
    label_all(page, project.id)
    expect(boxes(page, "findings")).to_contain_text("Mixed cluster? It seems to hold Kestrix")
    expect(page.get_by_role("checkbox", name="Mixed cluster")).to_be_checked()
    page.keyboard.press("m")
    submit(page, project.tasks[1])
    expect(boxes(page, "name")).to_contain_text("Kestrix")
    expect(boxes(page, "findings")).to_have_count(0)
