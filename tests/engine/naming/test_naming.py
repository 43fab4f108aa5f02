from dataclasses import replace

import pytest

import e2l
from benchmarks.synthetic import DOMAINS, generate
from e2l import Record
from e2l.text.words import fold


def name_of(example, *texts):
    labelling = e2l.label([*example, *(Record(text, "x", f"x{n}") for n, text in enumerate(texts))])
    return labelling.entities[-1].name


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        (
            "Opti E-M5 64GB",
            [
                "Opti E-M5 64GB red",
                "opti E M5 64 gb kit",
                "Opti EM5 64GB",
                "New Opti E-M5 64GB blue",
            ],
        ),
        (
            "Fenwick TR-990",
            [
                "Fenwick steel TR-990",
                "Fenwick 27 inch TR-990 sale",
                "TR-990 from Fenwick",
                "Fenwick big TR-990",
            ],
        ),
        (
            "Dunmore K7",
            [f"Dunmore K7 {word} | shop.example" for word in ("red", "used", "kit", "2m")],
        ),
        ("St. Orla Trust, Inc.", ["St. Orla Trust, Inc."] * 3),
        ("Harbour Fund (HF)", ["Harbour Fund (HF)"] * 2),
        (
            "青山工科大学",
            [
                "青山工科大学物理学部",
                "青山工科大学 医学部",
                "国立青山工科大学",
                "青山工科大学研究所",
            ],
        ),
    ],
)
def test_names(example, expected, texts):
    assert name_of(example, *texts) == expected


def test_the_usual_order_and_spelling_win(example_model):
    assert example_model.entity("115").name.startswith("Orvello RoboClean R9")
    assert example_model.entity("118").name.startswith("Quillon PW-5400")


def test_a_version_number_belongs_to_the_name_in_a_project_of_two(example):
    assert (
        "Norvane Pulse 5"
        in e2l.train([r for r in example if r.entity_id in ("101", "103")]).entity("103").name
    )


def test_siblings_differ_and_nothing_offered_is_bare(example_model):
    assert "Mark II " in example_model.entity("107").name + " "
    assert "Mark III" in example_model.entity("108").name
    for entity in example_model.labelling.entities:
        offered = [entity.name, *entity.alternatives]
        assert len({frozenset(map(fold, name.split())) for name in offered}) == 3
        assert not {"Norvane", "Lumora", "Tessaly", "11", "7"} & set(offered)
        assert not any(
            word in name for name in offered for word in ("example", "Delivery", "NEW", "Buy")
        )


@pytest.mark.parametrize("domain", DOMAINS)
def test_most_synthetic_names_are_right_and_confidence_tells_which(domain):
    rows, names = generate(domain, 400, seed=7)
    entities = sorted(
        (e for e in e2l.label(rows).entities if e.size >= 2), key=lambda e: e.confidence
    )
    right = [fold(entity.name) == fold(names[entity.entity_id]) for entity in entities]
    assert sum(right) > 0.65 * len(right)
    assert sum(right[:60]) < sum(right[-60:])


@pytest.fixture(scope="module")
def listings():
    rows, names = generate("listings", 400, seed=3)
    return (
        rows,
        names,
        [entity.entity_id for entity in e2l.label(rows).entities if entity.size >= 4],
    )


@pytest.mark.parametrize(
    "convention",
    [
        pytest.param(lambda words: " ".join(words).upper(), id="case"),
        pytest.param(lambda words: " ".join(words[-1:] + words[:-1]), id="order"),
        pytest.param(lambda words: words[-1], id="kinds of words"),
    ],
)
def test_confirmed_names_teach_untouched_clusters(listings, convention):
    rows, names, large = listings
    wanted = {key: convention(names[key].split()) for key in large}

    def share_right(confirmed):
        model = e2l.train(rows, names={key: wanted[key] for key in confirmed})
        same = [
            model.entity(key).name.replace("-", "") == wanted[key].replace("-", "")
            for key in large[30:]
        ]
        return sum(same) / len(same)

    assert share_right([]) < 0.1
    assert share_right(large[:30]) > 0.5


def test_a_few_or_careless_names_do_no_harm(listings):
    rows, names, large = listings

    def suggested(confirmed):
        model = e2l.train(rows, names=confirmed)
        return [model.entity(key).name for key in large[10:]]

    def right(found):
        return sum(
            fold(name) == fold(names[key]) for name, key in zip(found, large[10:], strict=True)
        )

    plain = suggested({})
    assert suggested({large[0]: "asdf", large[1]: names[large[1]].split()[0].lower()}) == plain
    careless = {key: names[key] for key in large[:4]} | {
        large[4]: names[large[4]].split()[0].upper()
    }
    assert right(suggested(careless)) >= right(plain) - 1


def test_spans_count_as_evidence(example, example_model):
    def with_vote(entity_id, word, field):
        record = next(r for r in example if r.entity_id == entity_id and word in r.text)
        span = record.text.index(word), record.text.index(word) + len(word)
        return e2l.train(
            [replace(r, **{field: (span,)}) if r is record else r for r in example]
        ).entity(entity_id)

    assert "Unlocked" not in example_model.entity("114").name
    assert "Unlocked" in with_vote("114", "Unlocked", "marked").name
    assert "Ridge" in example_model.entity("119").name
    without = with_vote("119", "Ridge", "unmarked")
    assert "Ridge" not in [*without.name.split(), *(term.text for term in without.terms)]


def test_records_marked_wrong_stop_shaping_the_name(example):
    entity = e2l.train([replace(r, wrong="410" in r.text) for r in example]).entity("104")
    assert "KD-750" in entity.name
    assert not entity.merged
    assert entity.size == 20
    assert sum(member.stray for member in entity.records) == 11


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["Orvex B.V.", "Orvex B.V.", "Orvex B.V"], "Orvex B.V."),
        (["Talmar Corp.", "Talmar Corp."], "Talmar Corp."),
        (["Orvex B.V", "Orvex B.V"], "Orvex B.V"),
        (["Hollin Bakery.", "Hollin Bakery."], "Hollin Bakery"),
        (["\ufeffOr\u200bvex\u200b Tools"] * 2, "Orvex Tools"),
        (["Marlow & Finch", "Marlow & Finch", "Marlow and Finch"], "Marlow & Finch"),
    ],
)
def test_a_name_keeps_its_last_dot_and_loses_what_cannot_be_seen(texts, name):
    assert e2l.label([(text, 1) for text in texts]).entities[0].name == name


def test_deleting_the_highlight_that_identifies_an_entity_takes_three_records(example):
    def deleted_in(count):
        own = [r for r in example if r.entity_id == "101" and "Aero X200" in r.text][:count]
        at = {r.record_id: r.text.index("Aero X200") for r in own}
        records = [
            replace(r, unmarked=((at[r.record_id], at[r.record_id] + 9),)) if r in own else r
            for r in example
        ]
        entity = e2l.label(records).entity("101")
        return entity.name, entity.terms, [member.spans for member in entity.records]

    assert deleted_in(1) == deleted_in(0)
    assert "X200" not in [term.text for term in deleted_in(3)[1]]
