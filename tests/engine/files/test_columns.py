"""Which columns are used for what, and how rows become records."""

import random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from e2l import InputError
from e2l.files.columns import Chosen, Columns
from e2l.files.rows import from_columns, from_dicts, from_table, stable_keys
from e2l.files.table import Table

CELLS = {
    "given": ["Ana", "Omar", "Ida", "Pim"],
    "family": ["Verlin", "Tessel", "Norr", "Galen"],
    "whole": ["Ana Verlin", "Omar Tessel", "Ida Norr", "Pim Galen"],
    "firm": ["Kestrel Optics", "Harlow Freight", "Moorgate Dental", "Brindle Bakery"],
    "town": ["Hull", "York", "Hull", "Bath"],
    "job": ["Buyer", "Buyer", "Head Chef", "Buyer"],
    "mr": ["Ms", "Mr", "Dr.", "Mr"],
    "mail": ["ana@a.example", "omar@a.example", "ida@a.example", "pim@a.example"],
    "date": ["1970-01-02", "1982-05-06", "1990-07-08", "1965-03-04"],
    "number": ["5550101", "5550202", "5550303", "5550404"],
    "same": ["crm"] * 4,
}


def table(**columns):
    """Four clusters of two equal rows. The kind "row" differs in every row."""
    cells = [
        CELLS[kind] * 2 if kind != "row" else [f"x{n}" for n in range(8)]
        for kind in columns.values()
    ]
    return Table(["cluster_id", *columns], list(zip([1, 2, 3, 4] * 2, *cells, strict=True)))


@pytest.mark.parametrize(
    ("columns", "name"),
    [
        ({"title": "mr", "first_name": "given", "surname": "family"}, "first_name surname"),
        ({"LastName": "family", "FirstName": "given", "company": "firm"}, "FirstName LastName"),
        ({"Anrede": "mr", "Name": "family", "Vorname": "given", "Ort": "town"}, "Vorname Name"),
        ({"Nom": "family", "Prénom": "given", "Courriel": "mail"}, "Prénom Nom"),
        (
            {"nombre": "given", "apellido1": "family", "apellido2": "town"},
            "nombre apellido1 apellido2",
        ),
        ({"Фамилия": "family", "Имя": "given"}, "Имя Фамилия"),
        ({"名": "given", "姓": "family"}, "姓 名"),
        ({"name": "whole", "first_name": "given", "dob": "date"}, "name"),
        ({"full_name": "whole", "given_name": "given", "surname": "family"}, "given_name surname"),
        ({"title": "job", "name": "whole"}, "name"),
        (
            {"cust_first_name": "given", "cust_last_name": "family"},
            "cust_first_name cust_last_name",
        ),
        ({"name": "firm", "contact_first_name": "given", "contact_last_name": "family"}, "name"),
        ({"street_name": "firm", "site_name": "whole", "zip": "number"}, "site_name"),
        ({"email": "mail", "Company": "firm", "phone": "number"}, "Company"),
        ({"a": "mr", "b": "given", "c": "family", "d": "date", "e": "town"}, "b c"),
        ({"a": "same", "b": "mail", "c": "whole", "d": "town"}, "c"),
    ],
)
def test_the_name_is_found_and_every_other_field_is_used(columns, name):
    chosen = Columns().resolve(table(**columns))
    assert list(chosen.name) == name.split()
    assert set(chosen.text) == set(columns)
    assert ("a guess" in chosen.describe()) == ("a" in columns)


def test_ids_sources_scores_and_our_columns_are_never_text():
    found = table(
        rec_id="row",
        name="whole",
        tax_id="number",
        source="same",
        match_score="number",
        e2l_x="job",
    )
    for columns in Columns(), Columns(all_columns=True):
        assert columns.resolve(found).describe() == (
            "Names come from 'name'. The checks also use 'tax_id'. Cluster ids are in "
            "'cluster_id'. Record ids are in 'rec_id'. Left out: 'source' (a source); "
            "'match_score' (a score); 'e2l_x' (ours)."
        )


def test_a_text_column_is_read_alone_unless_more_is_asked_for():
    found = table(text="firm", name="whole", city="town")
    assert from_table(found, Columns())[0].fields == ()
    assert Columns(all_columns=True).resolve(found).text == ["text", "name", "city"]
    assert Columns(name=["name"]).resolve(found).text == ["name", "text", "city"]
    assert Columns(["city", "name"]).resolve(found).text == ["name", "city"]


def test_where_we_cannot_tell_the_columns_are_listed():
    with pytest.raises(InputError, match=r"--name-column.*'mail', 'phone'"):
        Columns().resolve(table(mail="mail", phone="number"))
    matched = Columns().resolve(table(unique_id="row", mail="mail", phone="number"))
    assert "cannot tell" in matched.describe()


def test_only_what_the_first_release_sent_is_sent_unasked():
    crm = table(name="whole", phone="number")
    assert Columns().for_sending(crm).text == ["name"]
    assert "'phone' (not sent without --all-columns" in Columns().for_sending(crm).describe()
    assert Columns(all_columns=True).for_sending(crm).text == ["name", "phone"]
    splink = table(unique_id="row", first_name="given", surname="family", dob="date")
    assert Columns().for_sending(splink).text == ["first_name", "surname", "dob"]
    with pytest.raises(InputError, match="Say which columns may be sent"):
        Columns().for_sending(table(title="mr", first_name="given", surname="family"))


@given(st.lists(st.tuples(*[st.text(max_size=5)] * 3), min_size=1, max_size=5))
def test_a_row_that_was_sent_as_values_reads_back_the_same(rows):
    found = Table(["a", "b", "c", "cluster_id"], [(*row, 1) for row in rows])
    chosen = Columns(["c"], name=["a", "b"]).resolve(found)
    records, stored = from_columns(found, chosen), msgspec.json.encode(chosen)
    sent = [record.values | {"cluster_id": record.entity_id} for record in records]
    assert from_dicts(sent, msgspec.json.decode(stored, type=Chosen)) == records
    assert all(value == value.strip() for record in records for value in record.values.values())


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["-1", "NA", "NULL", "NaN", "-2"], [None, None, None, None, "-2"]),
        (["1", "1.000", "2.0"], ["1", "1.000", "2"]),
        (
            ["1234567890123456789", 1234567890123456788],
            ["1234567890123456789", "1234567890123456788"],
        ),
    ],
)
def test_cluster_ids(written, read):
    found = Table(["text", "cluster_id"], [("Aero", key) for key in written])
    assert [record.entity_id for record in from_table(found, Columns())] == read


def test_a_record_in_several_link_clusters_is_in_each():
    header = ["z_cluster", "id", "name", "z_source"]
    rows = [(2, "A1", "Ana", "crm"), (1, "A1", "Ana", "crm"), (1, "A1", "Anna", "web")]
    found = [(r.entity_id, r.record_id) for r in from_table(Table(header, rows), Columns())]
    assert found == [("2", "crm:A1#2"), ("1", "crm:A1"), ("1", "web:A1")]


def test_a_row_without_an_id_keeps_its_key_in_the_next_run():
    def keys(header, rows):
        found = Table(header, rows)
        return stable_keys(found, Columns().resolve(found))

    rows = [("John Smith", "Leeds"), ("John Smith", "Boston"), ("Ida Norr", ""), ("Ida Norr", "")]
    before = keys(["text", "city", "cluster_id"], [(*row, n) for n, row in enumerate(rows)])
    order = random.Random(1).sample(range(4), 4)
    again = [(n + 3, 0.9, rows[n][1], rows[n][0]) for n in order]
    assert len(set(before)) == 4
    after = keys(["cluster_id", "confidence_score", "city", "text"], again)
    assert [after[order.index(n)] for n in range(4)] == before
