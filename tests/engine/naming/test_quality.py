"""What the fitted weights must keep doing. Refit with benchmarks/fit_names.py, then run this."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import e2l
from benchmarks.synthetic import generate
from e2l import Record
from e2l.naming.distinct import Favourites, NameOwners, additions


@pytest.mark.parametrize(
    ("domain", "exact", "p_star"),
    [
        ("wines", 0.96, 0.95),
        ("tracks", 0.93, 0.95),
        ("medicines", 0.95, 0.55),
        ("films", 0.85, 0.7),
        ("cars", 0.88, 0.94),
        ("journals", 0.95, 0.9),
    ],
)
def test_domains_that_nothing_was_fitted_on(domain, exact, p_star):
    rows, names = generate(domain, 600, seed=11)
    sizes = Counter(row["entity_id"] for row in rows)
    found = e2l.evaluate(rows, {key: name for key, name in names.items() if sizes[key] >= 3})
    assert found.exact >= exact
    assert found.p_star >= p_star


def test_siblings_that_differ_in_a_plain_number_get_different_names():
    rng, numbers = random.Random(0), [str(6100 + 4 * n) for n in range(40)]
    rows = [
        (
            f"kelvo nortek sabre {rng.choice(['', 'series '])}server processor {number} {shop}",
            number,
        )
        for number in numbers
        for shop in rng.sample(["tray", "kit", "boxed", "oem"], 2)
    ]
    entities = e2l.label([*rows, ("kelvo nortek sabre", "bare")]).entities
    assert all(each.entity_id in each.name for each in entities[:-1])


def test_a_name_that_several_entities_must_share_is_doubted_unless_they_are_twins():
    entity, name, twin_group = (
        np.arange(6),
        np.array([7, 7, 7, 8, 8, 9]),
        np.array([0, 1, 2, 3, 3, 4]),
    )
    wanted = replace(
        Favourites.none(), entity=entity, name=name, score=np.ones(6), twin_group=twin_group
    )
    assert additions(wanted, NameOwners.of([wanted]), 6).sharing.tolist() == [3, 3, 3, 1, 1, 1]


def test_a_shop_is_neither_a_name_nor_evidence():
    rows, _ = generate("wines", 300, seed=2)
    alone = "Sorvane Dulmet Syrah - Free Delivery | Vinora Deals"
    rows = [
        row | {"text": row["text"] + " | Vinora Deals"} if n % 3 else row
        for n, row in enumerate(rows)
    ]
    rows.append({"record_id": "alone", "entity_id": "alone", "text": alone})
    labelling = e2l.label(rows)
    assert labelling.entity("alone").name.startswith("Sorvane Dulmet")
    assert not any("Vinora" in each.name for each in labelling.entities)
    spans = [
        row["text"][span.start : span.end]
        for row in rows
        for span in labelling.record(row["record_id"]).member.spans
    ]
    assert sum("Deals" in span or "Delivery" in span for span in spans) < len(rows) / 50


def test_a_code_that_is_written_twice_is_evidence(example):
    text = "Norvane X200/X200 black"
    labelling = e2l.label([*example, Record(text, "101", "twice")])
    spans = labelling.record("twice").member.spans
    assert "X200/X200" in " ".join(text[span.start : span.end] for span in spans)


def test_the_review_order_mixes_in_typical_clusters_until_enough_are_named():
    entities = e2l.label(generate("listings", 400, seed=4)[0]).entities
    order = e2l.review_order(entities)
    assert sorted(each.entity_id for each in order) == sorted(each.entity_id for each in entities)
    assert order[0].priority == max(each.priority for each in entities)
    assert all(each.size >= 3 and not each.flagged for each in order[1:60:2])
    named = [replace(each, confirmed=each in order[:60]) for each in entities]
    priorities = [each.priority for each in e2l.review_order(named)]
    assert priorities == sorted(priorities, reverse=True)
