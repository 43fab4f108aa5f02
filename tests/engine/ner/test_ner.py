import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from benchmarks.synthetic_titles import titles
from e2l import InputError, ner
from e2l.cli.main import app
from e2l.ner import Example, Rules, Settings, Tag, chain
from e2l.ner.alignment import repair
from e2l.ner.examples import as_json_lines


def tagged(tagger, text):
    return [f"{tag.label[0]}:{text[tag.start : tag.end]}" for tag in tagger.tag([text])[0].tags]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"AC/DC {dash} Oak Road", ["P:AC/DC", "T:Oak Road"]) for dash in "-‐‒–—―−"),
        ("Jay-Z—Oak Road", ["P:Jay-Z", "T:Oak Road"]),
        ("Oak Road | Jay-Z - Topic", ["T:Oak Road", "P:Jay-Z - Topic"]),
        ("Oak Road / Mira", ["T:Oak Road", "P:Mira"]),
        (
            'Mira - "Oak Road" (feat. Tam) [Live - 2020] | Label',
            ["P:Mira", "T:Oak Road", "P:Tam", "V:Live - 2020"],
        ),
        ("Mira ft. Tam - Oak Road {acoustic}", ["P:Mira", "P:Tam", "T:Oak Road", "V:acoustic"]),
        ("Live Forever (1994)", ["T:Live Forever"]),
    ],
)
def test_music_rules(text, expected):
    assert tagged(Rules("music"), text) == expected


def test_users_patterns_and_word_lists_beat_the_rule_set():
    rules = Rules(
        "music", [{"label": "YEAR", "pattern": [{"SHAPE": "dddd"}]}], {"LABEL": ["blue note"]}
    )
    assert tagged(rules, "Mira - Oak (1994) | Blue Note") == [
        "P:Mira",
        "T:Oak",
        "Y:1994",
        "L:Blue Note",
    ]
    with pytest.raises(InputError, match="A pattern is not like"):
        Rules(patterns=[{"pattern": 3}]).tag(["a"])


@pytest.fixture(scope="module")
def light():
    return ner.train(titles(60), Settings("light"))


@given(st.lists(st.text() | st.text("ab -|/()[—feat.🔥\0"), max_size=3))
def test_spans_are_ordered_apart_and_inside_any_text(light, texts):
    for tagger in Rules("music"), light:
        for text, found in zip(texts, tagger.tag(texts), strict=True):
            edges = [0, *(edge for tag in found.tags for edge in (tag.start, tag.end)), len(text)]
            assert edges == sorted(edges)
            assert all(tag.start < tag.end and 0 <= tag.score <= 1 for tag in found.tags)


def test_the_chain_agrees_with_listing_every_sequence():
    rng = np.random.default_rng(0)
    scores, moves = rng.normal(size=(4, 5)), rng.normal(size=(5, 5)) + chain.grammar(1)
    paths = np.array(list(itertools.product(range(5), repeat=3)))
    framed = np.pad(paths, ((0, 0), (1, 1)))
    odds = np.exp(
        scores[[1, 2, 3], paths].sum(axis=1) + moves[framed[:, :-1], framed[:, 1:]].sum(axis=1)
    )
    texts = chain.Chain.of([[(0, 1)], [], [(0, 1), (2, 3), (4, 5)]])
    chances = texts.marginals(scores, moves)[1]
    assert chances[2] == pytest.approx(np.bincount(paths[:, 1], odds) / odds.sum())
    best = texts.decode(["a", "", "a b c"], scores, moves, ["X"])[2]
    assert chain.states_of([best], texts.words[2:], ["X"]).tolist() == paths[odds.argmax()].tolist()


@pytest.mark.parametrize(
    ("settings", "least"),
    [
        (Settings("light"), 0.9),
        (Settings("encoder"), 0.9),
        (Settings("transformer", epochs=10), 0.7),
        (Settings("spacy", epochs=8), 0.5),
    ],
    ids=lambda each: getattr(each, "tagger", ""),
)
def test_each_tagger_learns_synthetic_titles_and_survives_saving(settings, least, tmp_path):
    try:
        settings.settled()
    except InputError as error:
        pytest.skip(str(error))
    tagger, gold = ner.train(titles(80), settings), titles(60, seed=1)
    ner.save(tagger, tmp_path)
    texts = [*(each.text for each in gold), "", "Mira - Oak Road (Live) " * 120]
    found = ner.load(tmp_path).tag(texts)
    scores = ner.score(found[: len(gold)], gold)
    assert min(scores["VERSION"].f1, scores["(all)"].f1) >= least
    assert found == tagger.tag(texts)
    assert found[-1].tags[-1].end > 2000  # past the encoder's first window


def test_a_low_score_means_uncertain(light):
    usual, odd = light.tag(["Mira - Oak Road (Live)", "oak road mira live tam"])
    assert odd.score < 0.6 < usual.score


def test_faulty_spans_are_repaired_and_reported():
    faulty = Tag(1, 5, "P"), Tag(7, 15, "T"), Tag(11, 15, "P"), Tag(14, 99, "T")
    (example,), notes = repair([Example("Mira - Oak Road", faulty)])
    assert example.tags == (Tag(0, 4, "P"), Tag(7, 15, "T"))
    assert [
        next(word for word in ("moved", "no word", "overlaps") if word in note) for note in notes
    ] == ["moved", "no word", "overlaps"]


RESULT = [
    {"type": "labels", "value": {"start": start, "end": end, "labels": [label]}}
    for start, end, label in ((0, 8, "P"), (11, 14, "T"))
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"text": "Mira Tam - Oak", "spans": [[0, 8, "P"], [11, 14, "T"]]}\r\n\r\n'),
        ("a.conll", "-DOCSTART- O\n\nMira\tNN\tB-P\nTam\tNN\tI-P\n-\t:\tO\nOak\tNN\tI-T\n"),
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
    ids=["lines", "IOB", "BILOU", "Label Studio"],
)
def test_example_files(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert ner.read_examples(tmp_path / name) == [
        Example("Mira Tam - Oak", (Tag(0, 8, "P"), Tag(11, 14, "T")))
    ]


def test_the_commands(tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(app, ["ner", *arguments])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.jsonl").write_bytes(
        as_json_lines([*titles(60), Example("Mira", (Tag(1, 3, "PERSON"),))])
    )
    (tmp_path / "texts.txt").write_text("Mira - Oak Road (Live)\n")
    assert (
        "Example 61: PERSON at 1-3 was moved"
        in run(
            "train", "train.jsonl", "--model", "m", "--tagger", "light", "--rules", "music"
        ).stderr
    )
    run("tag", "texts.txt", "--model", "m", "--out", "out.jsonl")
    wanted = [[0, 4, "PERSON"], [7, 15, "TITLE"], [17, 21, "VERSION"]]
    assert json.loads((tmp_path / "out.jsonl").read_text())["spans"] == wanted
    assert "VERSION │ 1.000" in run("evaluate", "train.jsonl", "--rules", "music").stdout
    assert "holds no tagger" in run("tag", "texts.txt", "--model", "none").stderr
