from playwright.sync_api import expect

import e2l
from benchmarks.synthetic import generate
from e2l.files.labelling import Format

HOSTILE = '🔥 </script><img src=x onerror="document.title=1"> Zed Q77'


def opened(browser, records, path):
    texts = {each.record_id: each for each in records}
    Format.of(path).save([(e2l.label(records), texts)], path)
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    page.goto(path.as_uri())
    return page


def test_findings_come_first_and_text_stays_text(browser, example, tmp_path):
    page = opened(browser, [*example, e2l.Record(HOSTILE, "<b>", "x")], tmp_path / "report.html")
    page.screenshot(path="test-results/report.png")
    expect(page.locator("article").first).to_contain_text("Seems to hold 2")
    page.select_option("#show", "findings")
    expect(page.locator("article")).to_have_count(6)
    expect(page.locator(".tag.stray:visible")).to_have_count(3)
    page.select_option("#show", "all")
    page.fill("#search", "bruhlwerk aqua")
    expect(page.locator("article")).to_have_count(2)
    page.fill("#search", "q77")
    expect(page.locator("td")).to_contain_text(HOSTILE)
    assert "script" in page.locator("mark").all_inner_texts()  # not shifted by the emoji
    assert (page.title(), page.locator("main img, main b").count()) == ("E2L report", 0)


def test_ten_thousand_entities_are_drawn_a_page_at_a_time(browser, tmp_path):
    rows, names = generate("companies", 10_000)
    page = opened(browser, [e2l.Record(**row) for row in rows], tmp_path / "report.html")
    expect(page.locator("#count")).to_contain_text("10,000 found")
    page.click("#more")
    expect(page.locator("article")).to_have_count(80)
    page.fill("#search", "e9999")
    expect(page.locator("article")).to_contain_text(names["e9999"].split()[0], ignore_case=True)
