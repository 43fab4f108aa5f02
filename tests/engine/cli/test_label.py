import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from e2l import Record, read_records
from e2l.cli.main import app

CLEAN = 'id,cluster_id,text\na,007,Brühlwerk Café für Köln\nb,7,"Aero, 27"" größer"\nc,,Pulse\n'


def label(*arguments):
    return CliRunner().invoke(app, ["label", *map(str, arguments)], env={"COLUMNS": "200"})


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace(",", ";").replace("Aero;", "Aero,").encode(),
        CLEAN.replace(",", "\t").replace("Aero\t", "Aero,").encode(),
        ("Matches, March\n\n" + CLEAN.replace("\nb", "\n,,\n\nb")).encode(),
        CLEAN.replace("id,cluster_id,text", "ID, Cluster ID ,TEXT").encode(),
        CLEAN.replace(",7,", ",7.0,").encode(),
    ],
)
def test_files_as_people_save_them(tmp_path, saved):
    (tmp_path / "in.csv").write_bytes(saved)
    assert read_records(tmp_path / "in.csv") == [
        Record("Brühlwerk Café für Köln", "007", "a"),
        Record('Aero, 27" größer', "7", "b"),
        Record("Pulse", None, "c"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("text,cluster_id\n", "no records"),
        ("text,group\na,1\n", "--cluster-column"),
        ("text,cluster_id\nAero, black,1\n", "Row 2 "),
        ('text,cluster_id\n"Aero,1\nPulse,2\nSaw,3\n', "quot"),
    ],
)
def test_unusable_files_are_explained(tmp_path, content, message):
    (tmp_path / "in.csv").write_text(content)
    result = label(tmp_path / "in.csv")
    assert result.exit_code == 2
    assert message in result.stderr


def test_json_with_confirmed_names(example_path, tmp_path):
    (tmp_path / "names.csv").write_text("Entity ID;Name\n101;Aero 200\n")
    assert (
        label(
            example_path, "--out", tmp_path / "out.json", "--names", tmp_path / "names.csv"
        ).exit_code
        == 0
    )
    first = json.loads((tmp_path / "out.json").read_text())["entities"][0]
    assert (first["entity_id"], first["name"], first["size"]) == ("101", "Aero 200", 11)
    assert first["records"][0]["spans"][0].keys() == {"start", "end", "score"}


def test_texts_stay_text_in_a_spreadsheet_and_a_terminal(tmp_path):
    (tmp_path / "in.csv").write_text(
        "text,cluster_id\n=SUM(A1),-2\nAero,[/bold]\x1b[2J\n" + "Saw,3\n" * 30
    )
    label(tmp_path / "in.csv", "--out", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert next((row["entity_id"], row["text"]) for row in rows) == ("-2", "'=SUM(A1)")
    assert "[/bold] [2J" in label(tmp_path / "in.csv").stdout


def test_the_table_shows_findings_first(example_path):
    lines = label(example_path).stdout.splitlines()
    assert "merged: Kestrix" in lines[3]


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "in.csv").write_text(CLEAN)
    assert "overwrite" in label(tmp_path / "in.csv", "--out", tmp_path / "in.csv").stderr
    assert (tmp_path / "in.csv").read_text() == CLEAN


def test_only_what_is_used_is_imported(example_path):
    program = (
        "import sys, e2l, e2l.cli; assert 'numpy' not in sys.modules;"
        "e2l.label(e2l.read_records(sys.argv[1]));"
        "assert not {'spacy', 'torch', 'sklearn', 'lime', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, example_path], check=True)


def test_a_command_that_trained_with_torch_ends_quietly():
    pytest.importorskip("torch", reason="needs torch: make neural")
    program = "from e2l.cli.shared import collect_rarely; collect_rarely(); import torch._dynamo"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert b"leaked" not in done.stderr
