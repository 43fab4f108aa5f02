"""Confirmed names reach the right cluster, also after the matcher has run again."""

import csv
import json

import pytest
from typer.testing import CliRunner

from e2l.cli.main import app

WEEK_2 = """cluster_id,id,first_name,surname
0,4,Carl,Diaz
1,1,Ann,Lee
1,2,Ann,Lee
2,3,Bob,Stone
"""
EXPORT = """cluster_id,id,first_name,surname,e2l_entity_id,e2l_name,e2l_confirmed,e2l_reviewed_by
1,1,Ann,Lee,1,Ann M. Lee,True,a@example.org
1,3,Bob,Stone,1:part-B,Robert Stone,True,a@example.org
2,4,Carl,Diaz,2,Karl Dias,False,
"""


@pytest.fixture
def label(tmp_path):
    def run(records, names=None, *more):
        (tmp_path / "in.csv").write_text(records)
        if names:
            (tmp_path / "names.csv").write_text(names)
            more = (*more, "--names", tmp_path / "names.csv")
        out = tmp_path / "out.json"
        result = CliRunner().invoke(
            app, list(map(str, ["label", tmp_path / "in.csv", "--out", out, *more]))
        )
        entities = json.loads(out.read_text())["entities"] if out.exists() else []
        return {e["entity_id"]: e["name"] for e in entities if e["confirmed"]}, result.stderr

    return run


def without_ids(table):
    return "".join(",".join(row[:1] + row[2:]) + "\n" for row in csv.reader(table.splitlines()))


@pytest.mark.parametrize("change", [str, without_ids])
def test_our_export_is_read_with_its_entities_and_names(label, change):
    names, said = label(change(EXPORT))
    assert names == {"1": "Ann M. Lee", "1:part-B": "Robert Stone"}
    assert "'e2l_name', 'e2l_confirmed', 'e2l_reviewed_by' (ours)" in said


@pytest.mark.parametrize("change", [str, without_ids])
def test_an_export_s_names_follow_their_records(label, change):
    assert label(change(WEEK_2), change(EXPORT))[0] == {"1": "Ann M. Lee", "2": "Robert Stone"}


def test_names_by_record(label):
    names, said = label(WEEK_2, "record_id,name\n2,Ann M. Lee\n99,Gone\n")
    assert names == {"1": "Ann M. Lee"}
    assert "1 named records are not in the file" in said
    assert "None of the confirmed names" in label(WEEK_2, "record_id,name\n99,Gone\n")[1]


def test_two_names_in_one_cluster_confirm_neither(label):
    names, said = label(WEEK_2, "record_id,name\n1,Ann Lee\n2,Anna Leigh\n3,Bob Stone\n")
    assert names == {"2": "Bob Stone"}
    assert "The clusters '1' hold records with different confirmed names" in said


def test_names_for_last_week_s_cluster_ids_are_refused(label):
    names, said = label(WEEK_2, "entity_id,name\n0,Ann Lee\n1,Bob Stone\n")
    assert not names
    assert "'Ann Lee' is given for '0' but fits '1'" in said


def test_one_odd_name_is_pointed_out_and_one_from_elsewhere_is_not(label):
    names, said = label(WEEK_2, "entity_id,name\n0,Bob Stone\n1,Annabel Leigh\n")
    assert len(names) == 2
    assert "1 of 2 confirmed names fit another cluster" in said


def test_a_file_of_entities_can_be_edited_and_given_back(label, tmp_path):
    label(WEEK_2, None, "--entities-out", tmp_path / "entities.csv")
    rows = list(csv.DictReader((tmp_path / "entities.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["e2l_name"], row["surname"], row["e2l_size"]) for row in rows] == [
        ("Carl Diaz", "Diaz", "1"),
        ("Ann Lee", "Lee", "2"),
        ("Bob Stone", "Stone", "1"),
    ]
    rows[1] |= {"e2l_name": "Ann M. Lee", "e2l_confirmed": "TRUE"}
    edited = "\n".join(map(",".join, [rows[0], *(row.values() for row in rows)]))
    assert label(WEEK_2, edited)[0] == {"1": "Ann M. Lee"}
