import dataclasses
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import e2l
from benchmarks.synthetic import generate
from e2l import InputError, Model, Options, Record

WORDS = st.sampled_from(
    ["Aero", "X-200", "x200", "the", "64", "gb", "64GB", "東京", "🔥", "|", ", ", "(", "\n"]
)
TEXTS = st.one_of(st.lists(WORDS, max_size=8).map(" ".join), st.text(max_size=20))
ROWS = st.lists(st.tuples(TEXTS, st.sampled_from(["a", "b", "007", None])), max_size=14)


def members(labelling):
    return [*(m for entity in labelling.entities for m in entity.records), *labelling.unclustered]


@given(ROWS, st.randoms(), st.sampled_from(["runs", "top-k"]))
def test_any_records_come_back_once_whatever_their_order(rows, rng, composer):
    records = [Record(text, key, f"r{number}") for number, (text, key) in enumerate(rows)]
    names = {key: text for text, key in rows[::2] if key}
    labelling = e2l.label(records, Options(composer=composer), names=names)
    assert labelling == e2l.label(
        rng.sample(records, len(records)), Options(composer=composer), names=names
    )
    texts = {record.record_id: record.text for record in records}
    assert sorted(member.record_id for member in members(labelling)) == sorted(texts)
    for member in members(labelling):
        assert all(
            0 <= s.start < s.end <= len(texts[member.record_id]) and 0 <= s.score <= 1
            for s in member.spans
        )
    assert all(0 <= entity.confidence <= 1 for entity in labelling.entities)


@given(ROWS, ROWS)
def test_any_model_suggests_for_any_records(trained_on, asked):
    suggestions = e2l.train(trained_on).suggest([Record(*row) for row in asked])
    for (text, key), suggestion in zip(asked, suggestions, strict=True):
        assert all(span.end <= len(text) for span in suggestion.member.spans)
        assert not (key and suggestion.entity) or suggestion.entity.entity_id == key


def test_one_cluster_a_singleton_and_empty_texts():
    alone = e2l.label(
        [("Norvane X200 black", 1), ("New Norvane X200", 1), ("Norvane X200 case", 1)]
    )
    assert alone.entities[0].name == "Norvane X200"
    assert alone.entities[0].records[0].spans
    single, empty = e2l.label([("Hollin Bakery", "a"), ("", "b"), (None, "b")]).entities
    assert (single.name, single.merge_score, single.records[0].stray_score) == (
        "Hollin Bakery",
        None,
        None,
    )
    assert (empty.name, empty.confidence, empty.size) == ("", 0, 2)


def test_twelve_thousand_clusters():
    rows, names = generate("listings", 12_000, seed=1)
    entities = e2l.label(rows).entities
    assert sum(entity.name == names[entity.entity_id] for entity in entities) > 0.5 * len(names)


def test_terms_and_spans_do_not_follow_the_name(example, example_model):
    renamed = e2l.label(example, names={"101": "Something else"}).entities[0]
    before = example_model.entity("101")
    assert (renamed.name, renamed.confirmed, renamed.alternatives[0]) == (
        "Something else",
        True,
        before.name,
    )
    assert (renamed.terms, renamed.records) == (before.terms, before.records)
    assert before.terms[0].text == "X200"


def test_the_top_k_composer_joins_the_ranked_terms(example):
    for entity in e2l.label(example, Options(composer="top-k", k=2)).entities:
        assert entity.name == f"{entity.terms[0].text} {entity.terms[1].text}"


def test_stop_words_are_no_evidence():
    rows = [("Institut für Optik", "a"), ("das Institut für Optik", "a"), ("Hafenamt", "b")]
    english, german = (e2l.label(rows, Options(language=code)).entities[0] for code in ("en", "de"))
    assert "für" in {term.text for term in english.terms} - {term.text for term in german.terms}
    assert german.name == german.terms[0].text == "Institut für Optik"
    assert [(each.start, each.end) for each in german.records[0].spans] == [(0, 18)]


def test_a_data_frame_with_missing_values():
    frame = pd.DataFrame({"Title": ["Aero X200", None, "Pulse 5"], "Cluster ID": [7.0, 7.0, None]})
    for table in frame, frame.convert_dtypes():
        labelling = e2l.label(table)
        assert [(each.entity_id, each.name) for each in labelling.entities] == [("7", "Aero X200")]
        assert [member.record_id for member in labelling.unclustered] == ["3"]


def test_results_are_frozen(example_model):
    with pytest.raises(dataclasses.FrozenInstanceError):
        example_model.labelling.entities[0].name = "x"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: e2l.label("records.csv"), "read_records"),
        (
            lambda: e2l.label([{"title": "a", "name": "b", "cluster_id": 1}]),
            "'title', 'name' could hold the name",
        ),
        (
            lambda: e2l.label([Record("a", "1", "x"), Record("b", "1", "x")]),
            "2 records have the id 'x'",
        ),
        (lambda: e2l.label([("a" * 100_001, 1)]), "longer than 100,000"),
        (
            lambda: e2l.label([("a", "007")], names={"7": "A"}),
            "ids like '7', the records like '007'",
        ),
        (lambda: Options(k=0, explainer="magic"), "Use one of: lime.* k must be"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_saved_model_suggests_the_same(example, example_model, tmp_path):
    example_model.save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    asked = [
        *random.Random(0).sample(example, 9),
        Record("cheap quillon pw 5400"),
        Record("Garden gnome"),
    ]
    assert loaded.labelling == example_model.labelling
    assert loaded.suggest(asked) == example_model.suggest(asked)
    printer, gnome = loaded.suggest(asked)[-2:]
    assert "PW-5400" in printer.entity.name
    assert printer.member.spans[-1].end == len(asked[-2].text)
    assert gnome.entity is None


def test_a_damaged_model_is_refused(example_model, tmp_path):
    path = tmp_path / "model"
    example_model.save(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="Train it again"):
        Model.load(path)
