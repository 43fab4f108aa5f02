import shutil
from pathlib import Path

import pytest

from benchmarks.synthetic_titles import titles
from e2l import InputError
from e2l.ner.encoders import loading
from ml_backend.storage.store import Store
from ml_backend.studio import label_config
from ml_backend.training.jobs import tagging
from ml_backend.training.jobs.tagging import rounds
from tests.e2e.span_driver import span_results

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
EXAMPLES = titles(160)


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path)
    store.update(config=label_config.shipped("music_config.xml"), params={"encoders": [SMALL]})
    (tmp_path / "slow").mkdir()
    annotate(store, 20)
    yield store
    store.close()


def annotate(store, count):
    store.absorb(
        [
            {"id": number, "created_at": "1", "updated_at": "1", "data": {"text": each.text}}
            | {"annotations": [{"result": span_results(each)}] * (number < count)}
            for number, each in enumerate(EXAMPLES)
        ]
    )


def one_round(store):
    more = tagging.train_slow(store, *store.snapshot())
    return more, tagging.train_fast(store, *store.snapshot())["answering"]


def test_the_server_answers_from_what_was_tagged_ahead_and_loads_no_encoder(store, monkeypatch):
    monkeypatch.setattr(rounds, "_SECONDS_A_ROUND", 0)
    monkeypatch.setattr(rounds, "_CHARACTERS_AT_ONCE", 1500)
    said = []
    while (found := one_round(store))[0]:
        said.append(found[1])
    assert said[0] == "the tagger light, trained on 20 annotated texts"
    assert len(said) > 2
    assert SMALL in found[1]
    loading.load.cache_clear()
    model, texts = tagging.load(store, store.state()), [each.text for each in EXAMPLES[20:]]
    answers = model.tag([*texts, "A New - Text"], {})
    assert not loading.load.cache_info().currsize
    assert answers[:-1] == tagging.ner.load(store.folder / "slow/chosen").tag(texts)
    assert answers[-1] == model.at_once.tag(["A New - Text"])[0]


def test_constant_submits_do_not_starve_the_chosen_tagger(store):
    one_round(store)
    annotate(store, 21)
    more, answering = one_round(store)
    assert more
    assert answering == f"the tagger encoder ({SMALL}), trained on 21 annotated texts"


def test_without_annotations_the_rules_answer_again(store):
    one_round(store)
    annotate(store, 0)
    assert one_round(store) == (None, "the music rules")


def test_a_damaged_file_is_made_again(store):
    one_round(store), one_round(store)
    (store.folder / "slow" / rounds.AHEAD).write_bytes(b"cut")
    with pytest.raises(InputError):
        tagging.load(store, store.state())
    one_round(store), one_round(store)
    assert len(tagging.load(store, store.state()).ahead.keys) > 100


def test_the_tagger_of_version_0_1_answers_until_there_is_a_new_one(store):
    released = Path(__file__).parents[2] / "released/taggers/light"
    shutil.copy(released / "tagger.npz", store.folder / "slow")
    texts = [each.text for each in EXAMPLES]
    assert tagging.load(store, store.state()).tag(texts, {}) == tagging.ner.load(released).tag(
        texts
    )
