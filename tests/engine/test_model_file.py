"""The model's file, as the server needs it: quick to open, and never trusted when damaged."""

import gc
import random
from pathlib import Path

import msgspec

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


def test_a_model_that_the_first_release_saved_opens_whole():
    released = Path(__file__).parents[1] / "released"
    model = Model.load(released / "model.npz")
    then = msgspec.json.decode((released / "model_labelling.json").read_bytes(), type=e2l.Labelling)
    assert model.labelling == then
    assert model.options == e2l.Options(language="en,de", alternatives=1)
    assert model.entity("3").confirmed
    asked = [
        e2l.Record(text) for text in ("used Aero X200 64 gb", "Łąkowa Smølna", "Lakowa Smolna")
    ]
    found = model.suggest(asked)
    assert [each.entity.entity_id for each in found] == ["1", "2", "2"]
    assert all(each.member.spans for each in found)
