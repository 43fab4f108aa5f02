"""What the two cluster screens show, and what each entry on them does."""

from types import SimpleNamespace

import pytest

from ml_backend.views import audit, display, order, wording
from tests.backend.views.test_decisions import ROWS, cluster_views

PEOPLE = "id,cluster_id,first_name,surname,city\n" + "".join(
    f"{key}{n},{key},{first},{last},{city if n else ''}\n"
    for key, first, last, city in [
        ("a", "Ada", "Okoro", "Leeds"),
        ("b", "Bo", "Lind", "York"),
        ("c", "Cai", "Ruiz", "Bath"),
    ]
    for n in range(3)
)


def test_findings_are_statements_with_a_way_to_say_no(desk):
    review = desk("cluster")
    told = {key: review.open(key)["findings"] for key in ("r1", "r14", "r42")}
    assert review.open("r1")["headline"] == ["Check these 11 records."]
    assert told["r1"] == []
    assert told["r14"][0].startswith("Line 11 belongs to cluster 103 (Norvane Pulse 5")
    assert told["r42"][0].startswith('B is another entity. B has "')
    assert told["r14"][1:] == told["r42"][1:] == ["To say no, click A on those lines."]


@pytest.mark.parametrize(
    ("numbers", "said"), [([4], "4"), ([1, 2], "1 and 2"), ([2, 3, *range(7, 22)], "2, 3 and 7–21")]
)
def test_many_lines_are_said_in_ranges(numbers, said):
    assert wording.numbers(numbers) == said


@pytest.mark.parametrize("view", ["cluster", "record"])
def test_a_part_is_not_offered_the_top_terms_of_another(desk, view):
    editor = desk(view).open("r42")
    own, other = ("KD-750", "KS-410") if "KD" in editor["name"][0] else ("KS-410", "KD-750")
    assert own in editor["terms"][0]
    assert other not in editor["terms"][0]


def test_a_line_goes_to_a_candidate_without_any_id(desk):
    review = desk("cluster")
    editor = review.submit(review.open("r14"))
    slot = editor.places["r14"]
    assert "Pulse 5" in editor[f"candidate{slot[1:]}"][2]
    assert review.export()["r14"]["entity_id"] == "103"
    review.submit(editor.put("A", "r14"))
    assert review.export()["r14"]["entity_id"] == "102"


def test_the_larger_piece_of_a_split_keeps_the_id(desk):
    review = desk("cluster", ROWS)
    review.submit(review.open("a1").put("B", "a2", "a3").set(name_B="Second"))
    rows = review.export()
    assert [rows[key]["entity_id"] for key in ("a1", "a2")] == ["A:part-A", "A"]
    assert review.entities()["a2 a3"] == "Second"


def test_a_line_without_a_button_is_not_decided(desk):
    review = desk("cluster", ROWS)
    review.submit(review.open("a1").put(None, "a3"))
    assert [review.export()[key]["reviewed"] for key in ("a2", "a3")] == [True, False]


@cluster_views
def test_an_entry_that_cannot_take_effect_is_reported_next_and_in_the_export(desk, view):
    review = desk(view, ROWS)
    spare = (
        {"name_C": "Spare"}
        if view == "cluster"
        else {"verdict": "Several entities", "parts": "C: Spare"}
    )
    editor = review.submit(review.open("a1").set(same_as=["nowhere", "B"], **spare))
    for told in " ".join(review.open("c1")["findings"]), review.export()["a1"]["note"]:
        assert '"nowhere" is not the id of a cluster' in told
        assert 'No line is in C, so "Spare" names nothing' in told
        assert '"B"' not in told
    review.withdraw(editor)
    assert not review.open("c1")["findings"]


def test_on_the_released_screen_marks_split_without_the_verdict_and_a_name_finds_its_part(desk):
    review = desk("released cluster", ROWS)
    review.submit(review.open("a1").put("B", "a3"))
    second = review.open("b1").put("B", "b3")
    review.submit(second.set(verdict="Several entities", parts=["A: First", "Second"]))
    assert {"a3": None, "b1 b2": "First", "b3": "Second"}.items() <= review.entities().items()


def test_fields_are_shown_apart_and_a_best_value_can_be_corrected(desk, tmp_path):
    (path := tmp_path / "people.csv").write_text(PEOPLE)
    review = desk("cluster", path, all_columns=True)
    editor = review.open("a1")
    assert set(editor.task["data"]["lines"]) == {"Ada | Okoro | Leeds", "Ada | Okoro | –"}
    assert {e["value"]["text"] for e in editor.results if e["type"] == "labels"} <= {
        "Ada",
        "Okoro",
        "Leeds",
    }
    assert editor.task["data"]["columns"] == "first_name | surname | city"
    assert editor["fields"] == ["first_name: Ada", "surname: Okoro", "city: Leeds"]
    review.submit(editor.set(fields=[*editor["fields"], "City: Leeds West", "age: 3"]))
    golden = review.exported().result()[0].entities[0].fields
    assert golden == {"first_name": "Ada", "surname": "Okoro", "city": "Leeds West"}
    assert '"age: 3" does not start with a field' in review.export()["a1"]["note"]


def test_a_line_highlights_the_strongest_span_of_each_field():
    pieces = [display.Piece("r", 0, 10, "line1", 0), display.Piece("r", 12, 5, "line1", 13)]
    weak, strong, other, unseen = (
        SimpleNamespace(start=start, end=start + 3, score=score)
        for start, score in [(0, 0.5), (5, 0.9), (12, 0.1), (400, 1)]
    )
    assert display.strongest(pieces, [weak, strong, other, unseen]) == [strong, other]


def large(second):
    kinds = ["Kestrix KD-750 drill", second]
    return [*ROWS[3:], *((f"n{n}", "big", f"{kinds[n % 5 < 2]} lot{n}\nsale") for n in range(2000))]


def entities_by_text(review, word):
    rows = zip(review.export().values(), review.table.column("text"), strict=True)
    return {row["entity_id"] for row, text in rows if word in text and "lot" in text}


@cluster_views
def test_a_large_clusters_hidden_records_go_with_their_part(desk, view):
    review = desk(view, large("Brisa T4 toaster"))
    editor = review.submit(review.open("n0"))
    assert "2,000 records, of which 1,9" in editor.task["data"]["summary"]
    assert entities_by_text(review, "drill") == {"big"}
    assert entities_by_text(review, "toaster") == {"big:part-B"}
    assert sum(row["reviewed"] for row in review.export().values()) == len(editor.places)


def test_hidden_records_follow_a_cut_that_the_annotator_made(desk):
    review = desk("cluster", large("Kestrix KD-750 drill xl"))
    editor = review.open("n0")
    for key in editor.places:
        editor.put("C" if int(key[1:]) % 5 < 2 else "A", key)
    review.submit(editor.set(name_C="Large"))
    drills, larger = (entities_by_text(review, words) for words in ("drill lot", "xl"))
    assert len(drills) == len(larger) == 1
    assert drills != larger


def test_the_audit_is_mixed_in_and_gives_an_estimate(desk):
    rows = [(f"{n}-{m}", n, f"Maker{n} item{n} model{n} {m}") for n in range(60) for m in "xy"]
    review = desk("cluster", rows)
    review.push(rows, audit=12)
    drawn = []
    for _ in range(48):
        first = order.open_tasks(review.project().review.readings, review.model)[0]
        drawn += [first.audit[0]] if first.audit else []
        review.submit(review.open(first.records[0].record_id.partition("#")[0]))
    assert drawn == list(range(12))
    assert "12" in audit.sentences(review.project().review)[0]
    review.push(rows[2:])
    assert "Push again with --audit" in audit.sentences(review.project().review)[0]
