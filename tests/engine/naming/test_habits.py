"""Self-training on a project's own clear names."""

import random
from collections import Counter

import pytest

import e2l
from benchmarks.synthetic import generate
from e2l.naming import habits


def names_of(rows, **options):
    return {each.entity_id: each.name for each in e2l.label(rows, **options).entities}


def large(rows):
    return [key for key, size in Counter(row["entity_id"] for row in rows).items() if size >= 3]


@pytest.mark.parametrize("domain", ["tracks", "cars"])
def test_clear_clusters_settle_the_others(domain, monkeypatch):
    rows, wanted = generate(domain, 600, seed=3)

    def right():
        return sum(name.lower() == wanted[key].lower() for key, name in names_of(rows).items())

    adapted = right()
    monkeypatch.setattr(habits, "adapted", lambda facts, weights: weights)
    assert adapted >= right() + 15


def test_the_sample_depends_on_neither_ids_nor_order():
    rows, _ = generate("films", 900, seed=3)
    renamed = [row | {"entity_id": row["entity_id"][::-1]} for row in rows]
    random.Random(0).shuffle(renamed)
    assert {key[::-1]: name for key, name in names_of(renamed).items()} == names_of(rows)


def test_confirmed_names_overrule_the_habits():
    rows, names = generate("wines", 600, seed=3)
    grapes = "Riesling", "Pinot Noir", "Syrah", "Chenin Blanc", "Merlot"
    wanted = {
        key: name.removesuffix(f" {grape}")
        for key, name in names.items()
        for grape in grapes
        if name.endswith(grape)
    }
    taught, others = large(rows)[:30], large(rows)[30:]
    found = names_of(rows, names={key: wanted[key] for key in taught})
    assert sum(found[key].lower() == wanted[key].lower() for key in others) >= 0.9 * len(others)


def test_names_can_go_on_past_the_model_number_in_one_kind_of_product_only():
    rng, rows, wanted = random.Random(0), [], {}
    for number in range(300):
        kind, colour = rng.choice(["fridge", "washer"]), rng.choice(["white", "black", "red"])
        model = f"{rng.choice(['kelvo', 'nortek', 'sabra'])} kx{rng.randint(100, 99999)}"
        wanted[str(number)] = f"{model} {colour}" if kind == "fridge" else model
        notes = rng.sample(["freestanding", "eco", "tall", "quiet", "smart"], 3)
        rows += [(f"{model} {note} {kind} {colour}", str(number)) for note in notes]
    found = names_of(rows, names=dict(list(wanted.items())[:30]))
    assert sum(found[key] == name for key, name in wanted.items()) >= 290
