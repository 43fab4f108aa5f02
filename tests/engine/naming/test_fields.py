"""Names and golden records from fields."""

import random
from dataclasses import replace

import pytest

import e2l
from e2l.files.columns import Columns
from e2l.files.rows import from_any
from e2l.naming.values import best_values
from e2l.run import shards

GIVEN = ["Jürgen", "Łucja", "Søren", "Élodie", "Işıl", "Thomas", "Marta", "Ines", "Oskar", "Ana"]
SYLLABLES = ["ber", "lin", "tes", "sel", "nor", "ga", "len", "mar", "low", "fin", "kel", "ström"]


def people(header, count=150):
    """Synthetic rows with typos and gaps, and each entity's true values."""
    rng, rows, truth = random.Random(0), [], {}

    def noisy(value):
        at, chance = rng.randrange(1, len(value)), rng.random()
        return (
            "" if chance < 0.1 else value[:at] + "x" + value[at + 1 :] if chance < 0.25 else value
        )

    for key in map(str, range(count)):
        family = "".join(rng.sample(SYLLABLES, 3)).title()
        born = f"19{rng.randint(30, 99)}-0{rng.randint(1, 9)}-{rng.randint(10, 28)}"
        own = rng.choice(GIVEN), family, born, f"{rng.randint(1, 99)} {rng.choice(SYLLABLES)} Road"
        truth[key] = dict(zip(header, own, strict=True))
        rows += [
            {"cluster_id": key, **{k: noisy(v) for k, v in truth[key].items()}}
            for _ in range(rng.randint(3, 6))
        ]
    return rows, truth


ENGLISH = ["first_name", "surname", "dob", "address"]


@pytest.mark.parametrize(
    "header",
    [ENGLISH, ["Imię", "Nazwisko", "Data", "Ulica"], ["jina", "ukoo", "tarehe", "anwani"]],
)
def test_people_in_any_language_get_their_names_and_values(header):
    rows, truth = people(header)
    entities = e2l.label(rows).entities
    names = [e.name == " ".join(list(truth[e.entity_id].values())[:2]) for e in entities]
    values = [e.fields[k] == truth[e.entity_id][k] for e in entities for k in header]
    assert sum(names) > 0.93 * len(names)
    assert sum(values) > 0.96 * len(values)


def test_shards_row_order_and_the_plain_function_agree(monkeypatch):
    records = from_any(people(ENGLISH)[0], Columns())
    whole = {e.entity_id: (e.name, e.confidence, e.fields) for e in e2l.label(records).entities}
    monkeypatch.setattr(shards, "SHARD_SIZE", 3000)
    cut = e2l.label(records[::-1]).entities
    assert {e.entity_id: (e.name, e.confidence, e.fields) for e in cut} == whole
    assert best_values(records) == {key: own[2] for key, own in whole.items()}


def named(*rows, **keywords):
    header = "cluster_id", "first_name", "surname", "city"
    return e2l.label([dict(zip(header, row, strict=True)) for row in rows], **keywords).entities


@pytest.mark.parametrize(
    ("first_names", "best"),
    [
        (["THOMAVS", "THOMAS"], "THOMAS"),
        (["Edyth", "Edith"], "Edith"),
        (["Jon", "Johm", "John"], "John"),
        (["Marta", "Mxrta", "Marxa"], "Marta"),
        (["J.", "Jonas"], "Jonas"),
        (["Sir", "Alec"], "Alec"),
        (["RENEE", "Renée", "renee"], "Renée"),
        (["NULL", "NULL", "Ida"], "Ida"),
    ],
)
def test_a_close_vote_goes_to_the_likelier_spelling(first_names, best):
    others = [(2, "John", "Norr", "York"), (2, "John", "Norr", "York")]
    entity = named(*[(1, each, "Heath", "Hull") for each in first_names], *others)[0]
    assert (entity.name, entity.fields["first_name"]) == (f"{best} Heath", best)


def test_a_surname_in_the_wrong_field_is_not_said_twice():
    slipped = (
        [(1, "Anson", "", "")] * 3 + [(1, "Charles", "Anson", "")] * 2 + [(1, "", "Anson", "")] * 2
    )
    twice = [(2, "Owen", "Owen", "")] * 2 + [(2, "", "Owen", ""), (2, "Owem", "Owen", "")]
    assert [each.name for each in named(*slipped, *twice)] == ["Charles Anson", "Owen Owen"]


def test_a_doubtful_part_gives_the_alternative_and_lowers_the_confidence():
    doubtful, sure = named(
        (1, "Jon", "Smith", "Hull"), (1, "Jon", "Smyth", "Hull"), *[(2, "Ida", "Norr", "")] * 2
    )
    assert {doubtful.name, *doubtful.alternatives} == {"Jon Smith", "Jon Smyth"}
    assert doubtful.confidence < 0.6 < sure.confidence
    assert sure.fields == {"first_name": "Ida", "surname": "Norr", "city": ""}


def test_three_confirmed_names_teach_the_pattern():
    rows = [(n, first, last, "hull") for n, (first, last) in enumerate(["ab", "cd", "ef", "gh"])]
    rows = [(n, first * 3, last * 3, city) for n, first, last, city in rows]
    names = {0: "BBB, Aaa (Hull)", 1: "DDD, Ccc (Hull)", 2: "FFF, Eee (Hull)"}
    assert named(*rows, names=names)[3].name == "HHH, Ggg (Hull)"
    assert named(*rows, names={0: names[0]})[3].name == "ggg hhh"


def test_a_title_gives_the_name_and_the_other_fields_only_evidence():
    titles = "Buy the Norvane Aero X200 today", "Norvane Aero X200 black, new in box", ""
    rows = [{"cluster_id": 1, "title": title, "code": "QX-55812"} for title in titles]
    (entity,) = e2l.label(rows).entities
    assert entity.name == "Norvane Aero X200"
    assert "QX-55812" not in [term.text for term in entity.terms]
    assert all(member.spans for member in entity.records)


def test_a_record_marked_wrong_has_no_vote():
    rows = [{"cluster_id": 1, "name": n, "city": c} for n, c in [("Ida", ""), ("Bob", "Hull")]]
    ida, bob = from_any(rows, Columns())
    (entity,) = e2l.label([ida, replace(bob, wrong=True)]).entities
    assert entity.fields == {"name": "Ida", "city": ""}
