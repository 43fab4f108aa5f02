"""The model's file, as the server needs it: quick to open, and never trusted when damaged."""

import gc
import random

import e2l
from e2l import Entity, InputError, Model


def entities_in_memory():
    return sum(type(each) is Entity for each in gc.get_objects())


def test_only_the_entity_that_is_asked_for_is_decoded(example, example_model, tmp_path):
    example_model.save(tmp_path / "model")
    gc.collect()
    before = entities_in_memory()
    loaded = Model.load(tmp_path / "model")
    (suggestion,) = loaded.suggest(example[:1])
    assert entities_in_memory() == before + 1
    assert suggestion.entity == example_model.entity(example[0].entity_id)


def test_a_changed_byte_is_refused_or_harmless(example, tmp_path):
    model, path = e2l.train(example[:12]), tmp_path / "model"
    model.save(path)
    whole, rng, refused = path.read_bytes(), random.Random(0), 0
    for place in rng.sample(range(len(whole)), 400):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            assert Model.load(path).suggest(example[10:14]) == model.suggest(example[10:14])
        except InputError:
            refused += 1
    assert refused > 200
