"""What people's labels and the matcher's pairs do to the findings."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import e2l
from e2l import Record
from e2l.checks import grouping


def repaired(labelling):
    members = [*(m for each in labelling.entities for m in each.records), *labelling.unclustered]
    return {member.record_id: member.repaired_id for member in members}


def kettles(count=120):
    """Each model comes in two colours, and the matcher keeps each colour apart."""
    rng, records = random.Random(0), []
    for model in range(count):
        code = f"{''.join(rng.choices('BDKMRTX', k=3))}{rng.randint(100, 999)}"
        for colour in rng.sample(["black", "white", "red", "steel"], 2):
            for copy in range(2):
                shop = rng.choice(["", "new", "free delivery", "boxed", "offer"])
                text = f"Brewell {code} kettle {colour} {shop} {copy * '1.7L'}"
                records.append(Record(text, f"{model}-{colour}", f"r{len(records)}"))
    return records


def colour_labels(models, same):
    """The first record of each colour with its copy, and with the other colour."""
    found = []
    for first in range(0, 4 * models, 4):
        found += [(f"r{first + n}", f"r{first + n + 1}", True) for n in (0, 2)]
        found.append((f"r{first}", f"r{first + 2}", same))
    return found


def share_joined(labelling, models):
    place = repaired(labelling)
    return sum(place[f"r{4 * n}"] == place[f"r{4 * n + 2}"] for n in models) / len(models)


@pytest.mark.parametrize("same", [True, False])
@pytest.mark.parametrize("slips", [0, 2])
def test_answers_teach_the_clusters_that_nobody_opened_despite_a_few_slips(same, slips):
    labels = colour_labels(20, same)
    for row in range(2, 3 * slips, 3):
        labels[row] = (*labels[row][:2], not same)
    joined = share_joined(e2l.label(kettles(), labels=labels), range(20, 120))
    assert joined > 0.9 if same else joined < 0.1


def test_what_people_settled_is_not_asked_again(example):
    ids = {key: [r.record_id for r in example if r.entity_id == key] for key in ("107", "108")}
    labels = [(own[0], other, True) for own in ids.values() for other in own[1:]]
    before, model = (
        e2l.train(example),
        e2l.train(example, labels=[*labels, (ids["107"][0], ids["108"][0], False)]),
    )
    assert before.entity("107").priority > 0
    for key in ids:
        entity = model.entity(key)
        assert (entity.priority, entity.candidates, entity.flagged) == (0, (), False)


def test_people_overrule_each_kind_of_finding(example):
    def ids(key):
        return [record.record_id for record in example if record.entity_id == key]

    labels = [(ids(key)[0], other, True) for key in ("102", "104") for other in ids(key)[1:]]
    labels += [(ids("115")[0], ids("125")[0], False), (ids("120")[0], ids("124")[0], True)]
    model = e2l.train(example, labels=labels)
    assert not any(model.entity(key).flagged for key in ("102", "104", "115", "125"))
    assert model.entity("120").same_as == ("124",)
    assert len({m.repaired_id for key in ("120", "124") for m in model.entity(key).records}) == 1


def test_people_can_tell_identical_records_apart():
    records = [Record("John Smith", key, f"r{n}") for n, key in enumerate("aab")]
    place = repaired(e2l.label(records, labels=[("r0", "r1", False), ("r1", "r2", True)]))
    assert place["r0"] != place["r1"] == place["r2"]


WORDS = st.lists(st.sampled_from(["Aero", "X200", "X300", "saw", "Kestrix", "7", "Ł"]), max_size=4)
ROWS = st.lists(
    st.tuples(WORDS, st.sampled_from([*"abcd", None]), st.integers(0, 3)), min_size=2, max_size=14
)


@given(ROWS, st.data())
def test_labels_are_obeyed_and_findings_never_contradict(rows, data):
    records = [Record(" ".join(words), key, f"r{n}") for n, (words, key, _) in enumerate(rows)]
    numbers = st.integers(0, len(rows) - 1)
    asked = data.draw(st.lists(st.tuples(numbers, numbers), max_size=8))
    labels = [(f"r{a}", f"r{b}", rows[a][2] == rows[b][2]) for a, b in asked]
    labelling = e2l.label(records, labels=labels)
    place, entities = repaired(labelling), {each.entity_id: each for each in labelling.entities}
    assert all((place[a] == place[b]) == same for a, b, same in labels)

    def core(entity):
        others = {key for part in entity.parts[1:] for key in part.record_ids}
        (found,) = {
            m.repaired_id for m in entity.records if not m.stray and m.record_id not in others
        }
        return found

    for entity in labelling.entities:
        strays = [member for member in entity.records if member.stray]
        in_parts = [key for part in entity.parts for key in part.record_ids]
        assert len(in_parts) in (0, entity.size - len(strays))
        assert not {member.record_id for member in strays} & set(in_parts)
        assert all(member.better_entity != entity.entity_id for member in entity.records)
        assert all(core(entities[key]) == core(entity) for key in entity.same_as)
        assert all(entity.entity_id in entities[key].same_as for key in entity.same_as)
        offered = [each.entity_id for each in entity.candidates]
        assert len({*offered, entity.entity_id}) == len(offered) + 1
        assert 0 <= entity.priority <= 1


def test_the_later_of_two_clashing_labels_stands_and_the_user_is_told(example, caplog):
    labels = [("r1", "r2", True), ("r1", "r2", False), ("r1", "gone", True)]
    place = repaired(e2l.label(example, labels=labels))
    assert place["r1"] != place["r2"]
    assert "1 of the 3 labels are left out: no record has an id such as 'gone'" in caplog.text
    assert "1 of the labels contradict later ones" in caplog.text


@pytest.mark.parametrize("argument", ["labels", "pairs"])
def test_pairs_about_other_records_are_refused(example, argument):
    with pytest.raises(e2l.InputError, match=r"ids like 'x'.*--id-column"):
        e2l.label(example, **{argument: [("x", "y", 1)]})


def test_only_the_order_of_the_matcher_s_scores_counts():
    records, rng = kettles(30), random.Random(0)
    pairs = [(f"r{n}", f"r{n + 1}", rng.randint(0, 50) + 50 * (1 - n % 2)) for n in range(119)]
    found = e2l.label(records, pairs=pairs)
    assert found == e2l.label(records, pairs=[(b, a, score**3 - 40) for a, b, score in pairs])
    assert found != e2l.label(records)


def test_a_memory_saves_the_comparing_until_the_records_change(monkeypatch):
    records, labels, memory, made = kettles(30), colour_labels(5, True), e2l.Memory(), []
    # As the backend has them: in the entities that people made.
    moved = [
        replace(r, entity_id=records[0].entity_id, cluster_id=r.entity_id) for r in records[:4]
    ]
    runs = [records, [*moved, *records[4:]], [replace(records[0], text="Toaster"), *records[1:]]]
    expected = [e2l.label(each, labels=labels) for each in runs]
    start = grouping.Start.of
    monkeypatch.setattr(grouping.Start, "of", lambda *given: made.append(1) or start(*given))
    e2l.label(records, memory=memory)
    for each, wanted, count in zip(runs, expected, [1, 1, 2], strict=True):
        assert e2l.label(each, labels=labels, memory=memory) == wanted
        assert len(made) == count


def test_strays_that_people_removed_do_not_teach_that_lot_numbers_matter(example):
    forms = "Used {} lot {}", "NEW {} boxed lot {}", "2023 {} lot {}", "{} with warranty lot {}"
    texts = [forms[n % 4].format("Oddo Band 6 tracker", n) for n in range(300)]
    things = ["garden hose", "bamboo mat", "silk tie", "nylon rope", "granite slab", "tin cup"]
    labels = [(texts[0], other, other in texts) for other in [*texts[1:4], *things]]
    records = [*example, *(Record(text, "big", text) for text in texts + things)]
    entity = e2l.train(records, labels=labels).entity("big")
    assert {member.record_id for member in entity.records if member.stray} == set(things)
    assert not entity.merged
