"""The paper's parts, and those of its future work, with the real models."""

import sys
from dataclasses import replace

import numpy as np
import pytest

import e2l
from e2l import InputError, Model, Options, Record
from e2l.explain import sampling
from e2l.explain.explainers import anchors, lime, shap
from e2l.text.vectors import read_vectors

CODES = {"106": "85", "114": "S4", "119": "GT2"}


@pytest.fixture(scope="module")
def three(example):
    return [record for record in example if record.entity_id in CODES]


def installed(options):
    try:
        options.require()
    except InputError as error:
        pytest.skip(str(error))
    return options


@pytest.mark.parametrize(
    "options",
    [
        Options(classifier="logistic"),
        Options(classifier="pairwise"),
        Options(classifier="bayes+logistic+pairwise", group_by="predicted"),
        Options(explainer="shap"),
        Options(explainer="anchors"),
        Options(tokens="chunks"),
        Options.preset("paper-glove"),
        Options.preset("paper-bert", epochs=12),
    ],
    ids=lambda each: f"{each.classifier}-{each.explainer}-{each.tokens}",
)
def test_each_part_finds_the_entities_own_words_and_survives_saving(three, options, tmp_path):
    model = e2l.train(three, installed(options))
    for entity in model.labelling.entities:
        others = " ".join(r.text.lower() for r in three if r.entity_id != entity.entity_id)
        assert entity.terms[0].text.lower() not in others
        assert CODES[entity.entity_id] in entity.name.upper()
    assert model.labelling != e2l.label(three)

    model.save(tmp_path / "model")
    unseen = [replace(record, record_id=f"new{number}") for number, record in enumerate(three[:3])]
    before, after = model.suggest(unseen), Model.load(tmp_path / "model").suggest(unseen)
    assert all(each.member.spans for each in after)
    for ours, theirs in zip(before, after, strict=True):
        assert [(s.start, s.end) for s in ours.member.spans] == [
            (s.start, s.end) for s in theirs.member.spans
        ]


@pytest.mark.parametrize("classifier", ["logistic", "pairwise", "glove"])
@pytest.mark.parametrize("rows", [[], [("", 1)], [("Aero X200", 1)], [("Aero", None)]])
def test_each_classifier_takes_next_to_nothing(classifier, rows):
    entities = e2l.label(rows, installed(Options(classifier, epochs=1, tokens="chunks"))).entities
    assert [entity.name for entity in entities] == [text for text, key in rows if key]


def test_noun_chunks_are_terms_without_their_stop_words():
    rows = [("I bought the digital camera with a tripod", "a"), ("We sold a kettle", "b")]
    entity = e2l.label(rows, installed(Options(tokens="chunks", beta=1))).entities[0]
    assert {term.text for term in entity.terms} == {"bought", "digital camera", "tripod"}


def test_grouping_by_the_predicted_entity_keeps_a_strays_words_out(example):
    stray = Record("Vantoro Ridge GT2", "106", "stray")
    given, predicted = (
        e2l.train([*example, stray], Options(group_by=by)).entity("106")
        for by in ("given", "predicted")
    )
    assert "GT2" in {term.text for term in given.terms} - {term.text for term in predicted.terms}
    assert "stray" in [member.record_id for member in predicted.records]


def test_sample_sizes():
    assert sampling.sample_size(np.array([1, 50, 125, 200, 5000]), sampling.RECORDS).tolist() == [
        1,
        50,
        94,
        100,
        100,
    ]
    assert sampling.sample_size(np.array([15, 30, 60, 99]), sampling.TOKENS).tolist() == [
        15,
        25,
        30,
        30,
    ]


def test_sampled_records_and_tokens():
    rows = [
        (f"Aero X200 w{n} " + " ".join(f"v{n % 7}x{m}" for m in range(60)), "a") for n in range(300)
    ]
    rows += [("Pulse 5", "b")]
    whole, sampled = (
        e2l.label(rows, Options(sample_records=on, sample_tokens=on, beta=1)).entities[0]
        for on in (False, True)
    )
    assert {term.text for term in sampled.terms[:2]} == {"Aero", "X200"}
    assert 0.2 < sampled.terms[0].score / whole.terms[0].score < 0.6
    assert all(member.spans[0].start == 0 for member in sampled.records)


def test_only_the_wanted_entities(example, example_model):
    assert e2l.label(example, Options(entities=("104", "101"))).entities == (
        example_model.entity("101"),
        example_model.entity("104"),
    )
    with pytest.raises(InputError, match="No records have the entity ids 999"):
        e2l.label(example, Options(entities=("999",)))


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_glove_text_files(tmp_path, header):
    (tmp_path / "glove.txt").write_text(header + "the 1 2\nsaw 3 4\nsaw mill 5 6\n")
    vectors, width = read_vectors(str(tmp_path / "glove.txt"), {"saw", "drill"})
    assert ({word: each.tolist() for word, each in vectors.items()}, width) == ({"saw": [3, 4]}, 2)


def test_what_is_missing_is_named_with_its_install_command(three, monkeypatch):
    with pytest.raises(InputError, match="python -m spacy download xx_core_none"):
        e2l.label(three, Options(tokens="chunks", parser="xx_core_none"))
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"pip install torch"):
        e2l.label(three, Options(classifier="bert"))


class Rule:
    """Holds if terms 1 and 3 are both there."""

    def __init__(self, costly=False):
        self.costly, self.calls = costly, 0

    def masked(self, terms, entities):
        def probabilities(masks):
            self.calls += len(masks)
            return np.tile(0.7 * masks[:, 1] * masks[:, 3] + 0.2 * masks[:, 3], (len(terms), 1))

        return probabilities


def explained(explainer, width, classifier=None):
    return explainer.explain(classifier or Rule(), np.arange(width)[None], np.array([0]))[0]


def test_shap_gives_the_shapley_values():
    assert explained(shap, 5) == pytest.approx([0, 0.35, 0, 0.55, 0], abs=1e-5)


@pytest.mark.parametrize("width", [5, 20])
def test_anchors_agree_with_the_reference_package(width):
    base = pytest.importorskip("anchor.anchor_base", reason="needs anchor-exp: make dev")
    rng = np.random.default_rng(0)

    def sample(present, count, compute_labels=True):
        masks = rng.integers(2, size=(count, width))
        masks[:, list(present)] = 1
        return masks, masks, (Rule().masked([0], [0])(masks)[0] > 0.5).astype(int)

    wanted = base.AnchorBaseBeam.anchor_beam(sample, desired_confidence=anchors.PRECISION)
    assert np.flatnonzero(explained(anchors, width)).tolist() == sorted(wanted["feature"]) == [1, 3]


@pytest.mark.parametrize("width", [4, 14, 100])
def test_a_costly_classifier_gets_few_masks_and_the_same_top_term(width):
    costly = Rule(costly=True)
    assert explained(lime, width, costly) == pytest.approx(explained(lime, width), abs=0.2)
    assert explained(lime, width, Rule(costly=True)).argmax() == 3
    assert costly.calls <= max(25 * width, 16)


def test_the_seed_sets_a_networks_training(three):
    def terms(seed):
        options = installed(Options("glove", epochs=2, seed=seed))
        return [entity.terms for entity in e2l.label(three, options).entities]

    assert terms(1) == terms(1) != terms(2)
    with pytest.raises(e2l.InputError, match="seed must be 0 to"):
        Options(seed=-1)
