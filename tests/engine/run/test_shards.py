"""A result does not depend on where the project was cut, or on the threads."""

import gc
import json
import random
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import e2l
from benchmarks.synthetic import generate
from e2l import Options, Record
from e2l.run import shards


def label_in_shards(size, *arguments, **keywords):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shards, "SHARD_SIZE", size)
        return e2l.train(*arguments, **keywords)


def comparable(labelling):
    scores = []
    text = msgspec.json.encode(labelling)
    return json.loads(text, parse_float=lambda score: scores.append(float(score))), scores


@pytest.mark.parametrize(("domain", "composer"), [("listings", "runs"), ("people", "top-k")])
def test_many_shards_give_what_one_gives(domain, composer):
    rows, names = generate(domain, 400, seed=3)
    records, rng = [Record(**row) for row in rows], random.Random(0)
    for number in rng.sample(range(len(records)), 40):
        change = rng.choice([{"entity_id": "e7"}, {"wrong": True}, {"marked": ((0, 3),)}])
        records[number] = replace(records[number], **change)
    joined = {f"e{number}": f"e{number + 1}" for number in range(20, 400, 10)}
    records = [replace(r, entity_id=joined.get(r.entity_id, r.entity_id)) for r in records]
    twin = [
        replace(r, entity_id="z") if r.entity_id == "e7" and rng.random() < 0.3 else r
        for r in records
    ]
    confirmed = {key: name.upper() for key, name in list(names.items())[::10]}
    one, many = (
        label_in_shards(size, twin, Options(composer=composer), names=confirmed)
        for size in (10**9, 9000)
    )
    (exact, scores), (expected, close) = map(comparable, (many.labelling, one.labelling))
    assert exact == expected
    assert scores == pytest.approx(close, abs=1.1e-3)  # a last digit may round the other way
    assert one.labelling.totals["stray records"] > 10
    assert one.labelling.totals["merged clusters"] > 3
    asked = [Record(record.text + " new") for record in records[::50]]
    assert [each.member for each in many.suggest(asked)] == [
        each.member for each in one.suggest(asked)
    ]


def test_findings_reach_across_shards(example):
    labelling = label_in_shards(500, example).labelling
    assert {each.entity_id: each.same_as for each in labelling.entities if each.same_as} == {
        "115": ("125",),
        "125": ("115",),
    }
    loose = {member.record_id: member for member in labelling.unclustered}
    assert {key: each.better_entity for key, each in loose.items()} == {
        "r283": "107",
        "r284": "117",
        "r285": None,
    }
    assert loose["r283"] in e2l.label(example).unclustered
    assert loose["r283"].spans


WORDS = st.sampled_from(["Aero", "X-200", "the", "64", "gb", "64GB", "東京", "|", ""])
ROWS = st.lists(
    st.tuples(st.lists(WORDS, max_size=6).map(" ".join), st.sampled_from([*"abcde", None])),
    max_size=20,
)


@given(ROWS, st.randoms(), st.integers(20, 400))
def test_row_order_never_changes_a_result_in_shards(rows, rng, size):
    records = [Record(text, key, f"r{number}") for number, (text, key) in enumerate(rows)]
    names = {key: text for text, key in rows[::2] if key}
    first, second = (
        label_in_shards(size, each, names=names).labelling
        for each in (records, rng.sample(records, len(records)))
    )
    assert first == second
    assert first.totals["records"] == len(records)


def test_a_failed_run_leaves_the_process_as_it_was(example):
    with pytest.raises(e2l.InputError, match="No records have the entity ids nobody"):
        label_in_shards(500, example, Options(entities=("nobody",)))
    assert gc.isenabled()
