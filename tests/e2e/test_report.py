from dataclasses import replace

import pytest
from playwright.sync_api import expect

import e2l
from benchmarks.synthetic import generate
from e2l.files.report import render
from e2l.records import Role, lay_out
from e2l.results import Candidate, Entity, Labelling, Member, Part, Reason, Span, Term

HOSTILE = '🔥 </script><!--<img src=x onerror="document.title=1"> Zed Q77'
ROLES = {"name": Role.NAME, "city": Role.OTHER, "phone": Role.OTHER}
ROWS = {
    "1": ("Łódź Tools", "Hull", "555 0101"),
    "2": ("Lodz Tools 17", "Hull", ""),
    "3": ("Bolt Bakery", "Leeds", "555 0199"),
    "170": ("Lodz Tools Ltd", "Hull", "555 0101"),
    "17": ("שלום בע״מ (2020)", "חיפה", "555 0142"),
    "6": ("Ark School", "York", ""),
    "7": ("Ark Clinic", "York", ""),
    "8": ("Bolt Bakers", "Leeds", ""),
    "9": ("Nobody", "", ""),
}


def member(key, home, *spans, **more):
    spans = tuple(Span(*each, 1.0) for each in spans)
    return replace(Member(key, False, None, None, spans), repaired_id=home, **more)


def entity(key, name, priority, *members, **more):
    plain = Entity(key, len(members), name, 0.5, False, (), (), False, None, (), (), members)
    return replace(plain, priority=priority, **more)


def with_findings():
    """Written out, so that the page is tested whatever the checks find."""
    texts, fields = lay_out(ROLES, list(zip(*ROWS.values(), strict=True)))
    records = {
        key: e2l.Record(text, None if key == "9" else "x", key, fields=own)
        for key, text, own in zip(ROWS, texts, fields, strict=True)
    }
    apart = Reason(("York",), ("Clinic",), ("School",))
    stray = {"stray": True, "better_entity": "b&b", "reason": Reason((), ("Bakery",), ("Tools",))}
    entities = (
        entity("5", "שלום בע״מ", 0.0, member("17", "5", (0, 4)), confirmed=True),
        entity("17", "Lodz Tools Ltd", 0.4, member("170", "1"), same_as=("1",)),
        entity(
            "1",
            "Łódź Tools",
            0.9,
            member("1", "1", (5, 16)),
            member("2", "1"),
            member("3", "b&b", **stray),
            terms=(Term("tools", 2.0), Term("hull", 1.0)),
            fields={"name": "Łódź Tools", "city": "Hull", "phone": "555 0101"},
            same_as=("17",),
            candidates=(
                Candidate("17", 0.97, Reason(("Tools", "Hull"), (), ("Ltd",))),
                Candidate("b&b", 0.2, None),
                Candidate("4", 0.01, None),
            ),
        ),
        entity(
            "4",
            "Ark",
            0.6,
            member("6", "4"),
            member("7", "4-B"),
            merged=True,
            parts=(Part("Ark School", ("6",)), Part("Ark Clinic", ("7",), apart)),
        ),
        entity("b&b", "Bolt Bakers", 0.1, member("8", "b&b")),
    )
    return Labelling(entities, (member("9", None),)), records


@pytest.fixture
def opened(browser, tmp_path):
    pages, errors = [], []

    def open_page(labelling, records, audit=None, size=(1366, 768)):
        (tmp_path / "report.html").write_text(render(labelling, records, audit), "utf-8")
        pages.append(page := browser.new_page(viewport={"width": size[0], "height": size[1]}))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not errors


def labelled(records):
    return e2l.label(records), {each.record_id: each for each in records}


def test_a_cluster_shows_its_fields_evidence_terms_and_findings(opened):
    page = opened(*with_findings(), audit="Audit of <b>12</b>")
    page.screenshot(path="test-results/report.png")
    expect(page.locator("#audit")).to_have_text("Audit of <b>12</b>")
    expect(page.locator("h2")).to_contain_text(["Łódź", "Ark", "Ltd", "Bolt", "שלום", "without"])
    first, second = page.locator("article").all()[:2]
    expect(first.locator("thead th")).to_have_text(["record", *ROLES])
    expect(first.locator(".golden td")).to_have_text(list(ROWS["1"]))
    expect(first.locator("[data-field=name] mark")).to_have_text(["Tools"])
    expect(first.locator("[data-field=city] mark")).to_have_text(["Hull"])
    expect(first.locator(".term")).to_have_text(["tools", "hull"])
    expect(first).to_contain_text("score 0.97. Shared: Tools, Hull. Only there: Ltd.")
    expect(first).to_contain_text("May be the same as Bolt Bakers (cluster b&b), score 0.20")
    expect(first.locator(".note.stray")).to_contain_text("Goes to Bolt Bakers")
    expect(second).to_contain_text("Becomes the entity 4-B. Shared: York. Only here: Clinic.")
    expect(first).not_to_contain_text("Ark")
    first.get_by_text("1 other similar cluster").click()
    expect(first).to_contain_text("Ark (cluster 4), score 0.01")
    first.get_by_text("Compare").first.click()
    expect(first.locator(".other td[data-field]")).to_have_text(list(ROWS["170"]))
    page.get_by_text("Legend").click()
    expect(page.get_by_text("The golden record")).to_be_visible()


def test_searching_and_filtering(opened):
    page = opened(*with_findings())
    for typed, names in {
        "17": ["Lodz Tools Ltd", "שלום בע״מ", "Łódź Tools"],  # the cluster, the record, the word
        "cluster:17": ["Lodz Tools Ltd"],
        "record: 17": ["שלום בע״מ"],
        "cluster:7": [],
        "70": [],
        "HULL łodz": ["Łódź Tools", "Lodz Tools Ltd"],
    }.items():
        page.fill("#search", typed)
        expect(page.locator("h2")).to_have_text(names)
    page.select_option("#show", "strays")
    expect(page.locator("#count")).to_have_text("Found 1 cluster, and 1 more without the filter")
    page.fill("#search", "")
    counts = {"findings": 3, "mixed": 1, "twins": 2, "candidates": 1, "repairs": 3, "confirmed": 1}
    for show, count in counts.items():
        page.select_option("#show", show)
        expect(page.locator("article")).to_have_count(count)


def test_a_link_leads_past_the_filter_and_back(opened):
    page = opened(*with_findings())
    page.select_option("#show", "strays")
    page.get_by_role("link", name="Bolt Bakers").first.click()
    expect(page.locator("h2")).to_have_text(["Bolt Bakers"])
    page.reload()
    expect(page.locator("h2")).to_have_text(["Bolt Bakers"])
    page.go_back()
    expect(page.locator("h2")).to_have_text(["Łódź Tools"])


def test_a_phone_has_room_and_right_to_left_text_keeps_its_direction(opened):
    labelling, records = with_findings()
    records["9"] = e2l.Record("مرحبا (2) " + "x" * 300, None, "9")
    page = opened(labelling, records, size=(360, 640))
    page.screenshot(path="test-results/report-phone.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("form").bounding_box()["height"] < 64
    expect(page.locator("h2").first).to_be_in_viewport()
    for text in "שלום בע״מ (2020)", "مرحبا":
        expect(page.get_by_text(text)).to_have_css("direction", "rtl")


def test_text_stays_text_in_every_place(opened):
    page = opened(*labelled([e2l.Record(HOSTILE, HOSTILE, HOSTILE), e2l.Record("Saw", "1", "1")]))
    page.fill("#search", f"cluster:{HOSTILE}")
    page.reload()
    expect(page.locator("td")).to_have_text(HOSTILE)
    assert "Zed" in " ".join(page.locator("mark").all_inner_texts()).split()  # despite the emoji
    assert (page.title(), page.locator("img").count()) == ("E2L report", 0)


def test_many_clusters_come_a_page_at_a_time_and_a_search_starts_at_the_top(opened):
    rows, names = generate("companies", 2000)
    page = opened(*labelled([e2l.Record(**row) for row in rows]))
    expect(page.locator("#count")).to_have_text("Found 2,000 clusters")
    page.click("#more")
    expect(page.locator("article")).to_have_count(80)
    expect(page.locator("h2").first).not_to_be_in_viewport()
    page.fill("#search", "a")
    expect(page.locator("h2").first).to_be_in_viewport()
    page.fill("#search", "e199")
    expect(page.locator("article")).to_contain_text(names["e199"].split()[0], ignore_case=True)
