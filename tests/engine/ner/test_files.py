import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2l import InputError, ner
from e2l.ner import Example, Settings, Tag

CASES = Path(__file__).with_name("cases")
RESULT = [
    {"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}
    for start, end, label in ((0, 8, "P"), (11, 14, "T"))
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "Mira Tam - Oak", "spans": [[0, 8, "P"], [11, 14, "T"]]}\r\n\r\n'),
        ("a.conll", "-DOCSTART- O\n\nMira\tNN\tB-P\nTam\tNN\tI-P\n-\t:\tO\nOak\tNN\tI-T\n"),
        ("a.tsv", "word\ttag\nMira\tB-P\nTam\tE-P\n-\tO\nOak\tS-T\n"),
        ("a.conll", "Mira N B-NP B-P\nTam N I-NP I-P\n- : B-PP O\nOak N B-NP B-T\n"),
        ("a.tsv", "#\tsource\n1\tMira\tB-P\tO\n2\tTam\tI-P\tO\n3\t-\tO\tO\n4\tOak\tB-T\tO\n"),
        (
            "a.conllu",
            "# text = Mira Tam - O\n1-2\tMiraTam"
            + "\t_" * 8
            + "\n"
            + "".join(
                f"{number}\t{word}" + "\t_" * 7 + f"\t{misc}\n"
                for number, (word, misc) in enumerate(
                    {"Mira": "name=B-P", "Tam": "A=b|name=I-P", "-": "_", "Oak": "NE=B-T"}.items(),
                    1,
                )
            ),
        ),
        ("a.json", '[["Mira Tam - Oak", {"entities": [[0, 8, "P"], [11, 14, "T"]]}]]'),
        (
            "a.jsonl",
            '{"tokens": ["Mira", "Tam", "-", "Oak"], "tags": ["B-P", "I-P", "O", "B-T"]}',
        ),
        (
            "a.json",
            json.dumps(
                {
                    "text": "Mira Tam - Oak",
                    "ents": [],
                    "spans": {
                        "sc": [
                            {"start": 0, "end": 8, "label": "P"},
                            {"start": 11, "end": 14, "label": "T"},
                        ]
                    },
                }
            ),
        ),
        (
            "a.jsonl",
            '{"text": "Mira Tam - Oak", "spans": [[0, 8, "P"], [11, 14, "T"]], "answer":"accept"}\n'
            '{"text": "Wrong", "spans": [[0, 5, "P"]], "answer": "reject"}',
        ),
        ("a.txt", "# id = 1\nMira B-P\nTam L-P\n- O\nOak U-T"),
        (
            "a.json",
            json.dumps(
                [
                    {"data": {"title": "Mira Tam - Oak"}, "annotations": [{"result": RESULT}]},
                    {
                        "data": {"title": "Skipped"},
                        "annotations": [{"result": RESULT, "was_cancelled": True}],
                    },
                    {"data": {"title": "Not yet annotated"}},
                ]
            ),
        ),
    ],
)
def test_example_files(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert ner.read_examples(tmp_path / name) == [
        Example("Mira Tam - Oak", (Tag(0, 8, "P"), Tag(11, 14, "T")))
    ]


def phrases(example):
    return [(example.text[tag.start : tag.end], tag.label) for tag in example.tags]


def read(tmp_path, items, **options):
    (tmp_path / "a.json").write_text(json.dumps(items))
    notes = []
    return ner.read_examples(tmp_path / "a.json", report=notes.append, **options), notes


def span(start, phrase, label="P"):
    return {"start": start, "end": start + len(phrase), "text": phrase, "labels": [label]}


def task(data, *values, to_name="text"):
    result = [{"type": "labels", "to_name": to_name, "value": value} for value in values]
    return {"data": data, "annotations": [{"result": result}]}


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("export.csv", 20, [("Ana Verlin", "Person"), ("head buyer", "Job Title")]),
        ("spaced_labels.conll", 20, [("Ana Verlin", "Person"), ("head buyer", "Job Title")]),
        ("numbered.conllu", 1, [("Anna", "PER"), ("Rome", "LOC")]),
        ("spacy_doc.json", 30, [("Ana Verlin", "PER")]),
        ("two_columns.json", 2, [("Ana Verlin", "per"), ("head buyer", "job")]),
    ],
)
def test_files_as_other_programs_write_them(name, count, first):
    examples = ner.read_examples(CASES / name)
    assert (len(examples), phrases(examples[0])) == (count, first)


def test_a_doc_bin(tmp_path):
    import spacy

    document = spacy.blank("en")("Mira Tam sings")
    document.ents = [document.char_span(0, 8, "P")]
    spacy.tokens.DocBin(docs=[document]).to_disk(tmp_path / "a.spacy")
    assert phrases(*ner.read_examples(tmp_path / "a.spacy")) == [("Mira Tam", "P")]
    (tmp_path / "a.spacy").write_text("cut")
    with pytest.raises(InputError, match="not a whole DocBin"):
        ner.read_examples(tmp_path / "a.spacy")


def test_paths_in_place_of_texts_are_refused():
    with pytest.raises(InputError, match="holds the paths of files"):
        ner.read_examples(CASES / "upload_paths.json")


def test_an_overlong_span_is_cut_and_a_second_label_reported():
    notes = []
    first, _ = ner.read_examples(CASES / "past_the_end.json", report=notes.append)
    assert (first.tags[-1].end, "was cut" in notes[0]) == (len(first.text), True)
    notes = []
    tagger = ner.train(
        ner.read_examples(CASES / "two_labels.json"), Settings("light"), notes.append
    )
    assert "Unit at 0-5 is a second label beside Heading" in notes[0]
    assert tagger.labels == ["DATE", "Heading"]


def test_the_spans_own_text_chooses_the_column(tmp_path):
    tasks = [task({"text": "A summary of it", "body": "Mira sings"}, span(0, "Mira"))]
    assert read(tmp_path, tasks)[0] == [Example("Mira sings", (Tag(0, 4, "P"),))]
    with pytest.raises(InputError, match="not in the column 'text', but in 'body'"):
        read(tmp_path, tasks, text_column="text")
    with pytest.raises(InputError, match="fit none of its columns: item 1 should have 'Tam'"):
        read(tmp_path, [task({"text": "Mira sings"}, span(0, "Tam"))])


def test_spans_on_two_texts_of_a_task_are_two_examples(tmp_path):
    both = task({"a": "Mira sings", "b": "So does Tam"}, span(0, "Mira"), to_name="first")
    both["annotations"][0]["result"] += task({}, span(8, "Tam"))["annotations"][0]["result"]
    assert list(map(phrases, read(tmp_path, [both])[0])) == [[("Mira", "P")], [("Tam", "P")]]


def test_drifted_offsets_are_mended_and_a_changed_text_is_left_out(tmp_path):
    broken = span(0, "Mira Tam") | {"text": "Mira\\nTam"}
    tasks = [
        task({"text": "🔥 Mira sings"}, span(3, "Mira")),
        task({"text": "Mira\nTam"}, broken),
        task({"text": "Edited since"}, span(0, "Tam")),
    ]
    examples, notes = read(tmp_path, tasks)
    assert list(map(phrases, examples)) == [[("Mira", "P")], [("Mira\nTam", "P")]]
    assert ["was moved" in notes[0], "left out" in notes[1]] == [True, True]


def test_json_min_with_two_tags_an_empty_annotation_and_a_second_opinion(tmp_path):
    def row(number, annotation, text, **spans):
        own = {"id": number, "annotation_id": annotation, "updated_at": f"2020-0{annotation}"}
        return own | {"line": text, "spans": [[0, 1, "IMPORTED"]], **spans}

    rows = [
        row(1, 2, "Mira in Hull", who=[span(0, "Mira")], where=[span(8, "Hull", "L")]),
        row(1, 1, "Mira in Hull", who=[span(8, "Hull")]),
        row(2, 3, "Nobody"),
        row(3, "", "Not annotated"),
    ]
    assert list(map(phrases, read(tmp_path, rows)[0])) == [[("Mira", "P"), ("Hull", "L")], []]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.conll", "Mira B-P\nTam P\nsings O\n", "Line 2"),
        ("a.jsonl", '{"text": "Mira", "spans": [[0, "x", "P"]]}', "In item 1"),
        ("a.jsonl", '{"a": "Mira", "b": "Tam", "spans": [[0, 3, "P"]]}', "--text-column"),
        ("a.csv", "text\nMira\n", "holds no examples"),
        ("a.json", "[3]", "Item 1"),
    ],
)
def test_faults_are_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        ner.read_examples(tmp_path / name)


@given(
    st.recursive(
        st.none() | st.integers(-3, 9) | st.sampled_from(["Mira", "B-P", "[", ""]),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(
                st.sampled_from(
                    ["text", "spans", "data", "start", "end", "labels", "tokens", "tags"]
                ),
                inner,
            )
        ),
    )
)
def test_any_json_is_read_or_refused_plainly(tmp_path_factory, value):
    try:
        examples, _ = read(tmp_path_factory.getbasetemp(), value, labelled=False)
    except InputError:
        return
    assert all(isinstance(each.text, str) for each in examples)
