import csv
import json
from pathlib import Path

from typer.testing import CliRunner

from benchmarks.synthetic_titles import titles
from e2l import ner
from e2l.cli.main import app
from e2l.ner import Example, Tag
from e2l.ner.examples import as_row


def run(*arguments):
    return CliRunner().invoke(app, ["ner", *arguments])


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.jsonl").write_text(
        json.dumps([*map(as_row, titles(60)), {"text": "Mira", "spans": [[1, 3, "PERSON"]]}])
    )
    (tmp_path / "texts.txt").write_text("Mira - Oak Road (Live)\n")
    assert (
        "Example 61: PERSON at 1-3 was moved"
        in run(
            "train", "train.jsonl", "--model", "m", "--tagger", "light", "--rules", "music"
        ).stderr
    )
    run("tag", "texts.txt", "--model", "m", "--out", "out.jsonl")
    wanted = [[0, 4, "PERSON"], [7, 15, "TITLE"], [17, 21, "VERSION"]]
    assert json.loads((tmp_path / "out.jsonl").read_text())["spans"] == wanted
    assert "VERSION │ 1.000" in run("evaluate", "train.jsonl", "--rules", "music").stdout
    assert "holds no tagger" in run("tag", "texts.txt", "--model", "none").stderr


def test_a_table_keeps_its_ids_and_rows_and_can_be_trained_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text("id;Video;note\n007;Mira - Oak;a\n008;;b\n009;Mira - Oak;c\n")
    assert "--text-column" in run("tag", "in.csv", "--rules", "music").stderr
    options = "in.csv", "--rules", "music", "--text-column", "video"
    rows = list(map(json.loads, run("tag", *options).stdout.splitlines()))
    assert [(row["id"], row["note"], len(row["spans"])) for row in rows] == [
        ("007", "a", 2),
        ("008", "b", 0),
        ("009", "c", 2),
    ]
    for out in "out.csv", "out.xlsx", "out.parquet", "out.jsonl":
        run("tag", *options, "--out", out)
        assert ner.read_examples(out)[0] == Example(
            "Mira - Oak", (Tag(0, 4, "PERSON"), Tag(7, 10, "TITLE"))
        )
    with open("out.csv", encoding="utf-8-sig") as file:
        table = [(row["id"], row["e2l_PERSON"], row["e2l_TITLE"]) for row in csv.DictReader(file)]
    assert table == [("007", "Mira", "Oak"), ("008", "", ""), ("009", "Mira", "Oak")]
