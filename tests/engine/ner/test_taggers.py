import itertools
import json
import random
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.synthetic_titles import titles
from e2l import InputError, ner
from e2l.ner import Example, Rules, Settings, Tag, chain
from e2l.ner.alignment import repair
from e2l.ner.examples import as_row
from e2l.ner.transitions import Transitions, grammar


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
    scores, moves = rng.normal(size=(4, 5)), rng.normal(size=(5, 5)) + grammar(1)
    paths = np.array(list(itertools.product(range(5), repeat=3)))
    framed = np.pad(paths, ((0, 0), (1, 1)))
    odds = np.exp(
        scores[[1, 2, 3], paths].sum(axis=1) + moves[framed[:, :-1], framed[:, 1:]].sum(axis=1)
    )
    texts = chain.Chain.of([[(0, 1)], [], [(0, 1), (2, 3), (4, 5)]])
    words, transitions = texts.words[2:], Transitions(moves)
    chances, odds = texts.marginals(scores, transitions, np.nonzero(moves))[1], odds / odds.sum()
    assert chances[2] == pytest.approx(np.bincount(paths[:, 1], odds))
    best = texts.best_sequence(["a", "", "a b c"], scores, transitions, ["X"])[2]
    assert chain.states_of([best.tags], words, ["X"]).tolist() == paths[odds.argmax()].tolist()
    likely = texts.likely_spans(["a", "", "a b c"], scores, transitions, ["X"])[2].tags
    assert likely
    for tag in likely:
        states = chain.states_of([[tag]], words, ["X"])
        has_it = (paths == states)[:, states > 0].all(axis=1)
        assert tag.score == pytest.approx(odds[has_it].sum(), abs=1e-4)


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
    faulty = Tag(1, 5, "P"), Tag(7, 15, "T"), Tag(11, 15, "P"), Tag(15, 99, "T")
    (example,), notes = repair([Example("Mira - Oak Road", faulty)])
    assert example.tags == (Tag(0, 4, "P"), Tag(7, 15, "T"))
    assert [
        next(word for word in ("moved", "no word", "overlaps") if word in note) for note in notes
    ] == ["moved", "no word", "overlaps"]


def test_few_examples_never_undo_the_rules():
    rules, gold = Rules("music"), titles(150, seed=1)
    texts = [each.text for each in gold]
    least = ner.score(rules.tag(texts), gold)["(all)"].f1
    for seed in range(2, 5):
        examples = titles(40, seed)
        found = [
            ner.score(ner.train(examples[:size], Settings("light", rules)).tag(texts), gold)[
                "(all)"
            ].f1
            for size in (1, 3, 10, 40)
        ]
        assert min(found) >= least - 0.01
        assert found[-1] > least + 0.1


def test_imported_spans_are_kept_unless_people_corrected_them():
    rng = random.Random(0)
    terms = [(f"Teil{number}", f"Art{number % 25}") for number in range(300)]
    imported, examples = {}, []
    for number in range(200):
        (one, first), (other, second) = rng.sample(terms, 2)
        if number % 8 == 0:
            one, first = "Dichtung", "Art0"
        text = f"{one} liegt neben {other}"
        tags = Tag(0, len(one), first), Tag(text.rindex(other), len(text), second)
        imported[text] = tags
        relabelled = replace(tags[0], label="Art1") if one == "Dichtung" else tags[0]
        examples.append(Example(text, (relabelled, tags[1])))
    texts = [each.text for each in examples[150:]]
    for size, wanted in (1, 0.9), (150, 1.0):
        tagger = ner.train(examples[1 : size + 1], Settings("light"), imported=imported)
        assert ner.score(tagger.tag(texts, imported), examples[150:])["(all)"].f1 >= wanted


def test_a_rules_label_is_the_examples_in_another_case():
    examples = [Example("Mira - Oak", (Tag(0, 4, "Person"), Tag(7, 10, "Title")))]
    (found,) = ner.train(examples, Settings("light", Rules("music"))).tag(["Tam - Elm (Live)"])
    assert [tag.label for tag in found.tags] == ["Person", "Title", "VERSION"]


def many_labels(count):
    return [
        Example(f"the w{number} and so on", (Tag(4, 5 + len(str(number)), f"L{number}"),))
        for number in list(range(count)) * 2
    ]


def test_hundreds_of_labels_take_little_memory_and_too_many_are_refused():
    examples = many_labels(300)
    tracemalloc.start()
    found = ner.train(examples, Settings("light")).tag([each.text for each in examples])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 2**20
    assert ner.score(found, examples)["(all)"].f1 > 0.9
    with pytest.raises(InputError, match="501 labels, and a tagger takes at most 500"):
        ner.train(many_labels(501), Settings("light"))


def test_many_labels_take_the_same_steps_as_few():
    rng, scores = np.random.default_rng(0), grammar(60)
    scores += rng.normal(size=scores.shape) * (rng.random(scores.shape) < 0.01) * (scores == 0)
    sums, transitions = rng.random((3, len(scores))), Transitions(scores)
    assert transitions.onward(sums) == pytest.approx(sums @ np.exp(scores))
    assert transitions.back(sums) == pytest.approx(sums @ np.exp(scores).T)


@pytest.mark.parametrize("name", ["light", "encoder", "transformer", "spacy"])
def test_taggers_of_format_1_tag_as_they_did(name, tmp_path):
    if name == "transformer":
        pytest.importorskip("torch", reason="needs torch: make neural")
    folder = Path(__file__).parents[2] / "released" / "taggers" / name
    rows = list(map(json.loads, (folder / "tagged.jsonl").read_text().splitlines()))
    ner.save(ner.load(folder), tmp_path)
    for tagger in ner.load(folder), ner.load(tmp_path):
        for found, row in zip(tagger.tag([row["text"] for row in rows]), rows, strict=True):
            assert as_row(found)["spans"] == row["spans"]
            # Those that torch gave were worked out in bfloat16.
            close = 0.02 if name in ("encoder", "transformer") else 1e-4
            assert as_row(found)["scores"] == pytest.approx(row["scores"], abs=close)
