"""Labelled pairs in and out, with the real Splink and the real dedupe."""

import csv
import json
import random

import dedupe
import duckdb
import pandas
import pytest
import splink
import splink.comparison_library as compare
from typer.testing import CliRunner

from e2l.cli.main import app
from e2l.errors import InputError
from e2l.files.columns import Columns
from e2l.files.labels import labels_from, read_labels, write_labels
from e2l.files.read import read_table
from e2l.files.rows import stable_keys
from e2l.files.table import Table
from e2l.files.write import write_table

HEADER = "unique_id_l,unique_id_r,clerical_match_score\n"


def people(ids):
    """Synthetic. Rows 2n and 2n + 1 are one person, with a slip in the second's name."""
    draw, rows = random.Random(0), []
    for person in range(40):
        name = " ".join("".join(draw.choices("aeioubdklmnrst", k=6)).title() for _ in "12")
        city = draw.choice(["Łódź", "Cork", "Lyon", "Graz", None])
        rows += [[person, name, city, 30 + person], [person, name[:-1], city, 30 + person]]
    header = ["cluster_id", "name", "city", "age", *ids(0)]
    return Table(header, [[*row, *ids(n).values()] for n, row in enumerate(rows)])


def opened(table, path):
    write_table(table, path)
    table = read_table(path, None)
    chosen = Columns().resolve(table)
    keys = stable_keys(table, chosen)
    same = [(keys[n], keys[n + 1], True) for n in range(0, 30, 2)]
    return table, keys, chosen, same + [(keys[n], keys[n + 1], False) for n in range(1, 31, 2)]


def read(tmp_path, text, name="labels.csv", table=None, ids=()):
    (tmp_path / name).write_text(text)
    return read_labels(tmp_path / name, table, ids)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize(
    "ids",
    [
        lambda n: {"unique_id": n},
        lambda n: {"record_id": f"p:{n}"},
        lambda n: {"source_dataset": "ab"[n % 2], "unique_id": n // 2},
    ],
    ids=["numbers", "own column", "two tables"],
)
def test_splink_trains_on_the_labels(tmp_path, ids, suffix):
    table, keys, chosen, labels = opened(people(ids), tmp_path / f"people{suffix}")
    out = tmp_path / f"labels{suffix}"
    assert write_labels(labels, table, keys, chosen, out) == 30
    assert read_labels(out, None) == labels

    settings = splink.SettingsCreator(
        "link_only" if len(ids(0)) == 2 else "dedupe_only",
        [compare.LevenshteinAtThresholds("name", 1), compare.ExactMatch("age")],
        unique_id_column_name=list(ids(0))[-1],
    )
    records, pairs = (
        duckdb.read_csv(str(path)) if suffix == ".csv" else duckdb.read_parquet(str(path))
        for path in (tmp_path / f"people{suffix}", out)
    )
    database = splink.DuckDBAPI()
    linker = splink.Linker(database.register(records.df()), settings)
    # This step takes every row for a match, whatever its score.
    matches = database.register(pairs.filter("clerical_match_score = 1").df())
    linker.training.estimate_m_from_pairwise_labels(matches)
    levels = linker.misc.save_model_to_json()["comparisons"][0]["comparison_levels"]
    assert levels[2]["m_probability"] == 1  # one letter apart
    registered = linker.table_management.register_labels_table(database.register(pairs.df()))
    found = linker.evaluation.accuracy_analysis_from_labels_table(registered, output_type="table")
    counts = found.as_record_list()[0]
    assert (counts["p"], counts["n"]) == (15, 15)


@pytest.mark.parametrize("ids", [lambda n: {"id": n}, lambda n: {}], ids=["ids", "no ids"])
def test_dedupe_trains_on_the_labels_and_we_read_what_it_saves(tmp_path, ids):
    table, keys, chosen, labels = opened(people(ids), tmp_path / "people.csv")
    write_labels(labels, table, keys, chosen, tmp_path / "training.json")
    with open(tmp_path / "people.csv", encoding="utf-8-sig") as file:
        data = {
            n: {key: cell or None for key, cell in row.items()}
            for n, row in enumerate(csv.DictReader(file))
        }
    fields = [dedupe.variables.String("name"), dedupe.variables.Exact("city", has_missing=True)]
    matcher = dedupe.Dedupe(fields, num_cores=0, in_memory=True)
    with open(tmp_path / "training.json") as file:
        matcher.prepare_training(data, file)
    matcher.train(index_predicates=False)
    unseen = matcher.data_model.distances([(data[60], data[61]), (data[60], data[70])])
    assert list(matcher.classifier.predict(unseen)) == [1, 0]

    with open(tmp_path / "saved.json", "w") as file:
        matcher.write_training(file)
    assert read_labels(tmp_path / "saved.json", table, keys) == labels


SHOPS = Table(
    ["Cluster ID", "Site name", "Price"],
    [
        ["1", 'Café  "Zoë"\nNorth', "$12.50"],
        ["2", "St. Mary's - East/West", ""],
        ["3", "Twice", "3"],
        ["4", "Twice", "3"],
    ],
)
CAFE = {"Site name": 'cafe "zoe" north', "Price": 12.5, "place": {"__class__": "tuple"}}
MARY = {"Site name": "st. marys east west", "Price": None}
TWICE = {"Site name": "twice", "Price": 3.0}
GONE = {"Site name": "gone", "Price": None}


def read_training(tmp_path, training, table=SHOPS):
    return read(tmp_path, json.dumps(training), "training.json", table, "abcd")


def test_records_are_found_as_dedupe_users_clean_them(tmp_path, caplog):
    training = {"match": [[TWICE, TWICE], [GONE, CAFE]], "distinct": [[CAFE, MARY]]}
    assert read_training(tmp_path, training) == [("c", "d", True), ("a", "b", False)]
    assert "1 of the 3 pairs" in caplog.text


def test_an_id_finds_a_record_whose_values_changed(tmp_path):
    table = Table(["Id", "name"], [["7", "Ada"], ["8", "Bo"]])
    pair = [{"Id": 8, "name": "old"}, {"Id": "7", "name": "bo"}]
    assert read_training(tmp_path, {"match": [pair]}, table) == [("b", "a", True)]


@pytest.mark.parametrize(
    ("training", "table", "message"),
    [
        ({"match": [[GONE, CAFE]]}, SHOPS, "None of the pairs"),
        ({"match": [[{"other": "x"}, {"other": "y"}]]}, SHOPS, "None of the pairs"),
        ({"match": [[CAFE]]}, SHOPS, "pairs of records under 'match'"),
        ({"distinct": 3}, SHOPS, "pairs of records under 'distinct'"),
        ({"match": [[CAFE, MARY]]}, None, "without Dask"),
    ],
)
def test_unusable_training_files_are_refused(tmp_path, training, table, message):
    with pytest.raises(InputError, match=message):
        read_training(tmp_path, training, table)


def test_unsure_pairs_are_counted_and_not_rounded(tmp_path, caplog):
    text = HEADER + "1,2,1.0\n1,3,0.9\n1,4,\n1,5,FALSE\n1,6,NA\n"
    assert read(tmp_path, text) == [("1", "2", True), ("1", "5", False)]
    assert "3 of the 5 pairs" in caplog.text


def test_splinks_labels_in_json_and_in_python(tmp_path):
    rows = [{"unique_id_l": 1, "unique_id_r": 2, "clerical_match_score": 0}]
    assert read(tmp_path, json.dumps(rows), "labels.json") == [("1", "2", False)]
    assert labels_from(pandas.DataFrame(rows)) == labels_from([(1, 2, False)])
    assert labels_from(rows) == [("1", "2", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("match_probability,unique_id_l,unique_id_r\n1.0,1,2\n", "with --pairs"),
        ("unique_id_l,unique_id_r\n1,2\n", "needs the column clerical_match_score"),
        (HEADER + "1,2,0.7\n", "No pair"),
        (HEADER + "1,2,1\n1,3,2\n", "pair 2 of .* is '2'"),
        (HEADER + "1,2,nan?\n", "pair 1"),
    ],
)
def test_unusable_labels_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("ids", "message"),
    [(lambda n: {}, "no id column"), (lambda n: {"id": n // 2}, "shares its id '0'")],
)
def test_splinks_file_needs_an_id_for_each_record(tmp_path, ids, message):
    table, keys, chosen, labels = opened(people(ids), tmp_path / "people.csv")
    with pytest.raises(InputError, match=message):
        write_labels(labels, table, keys, chosen, tmp_path / "labels.csv")


def test_ids_from_a_csv_file_go_back_unchanged(tmp_path):
    (tmp_path / "in.csv").write_text("id,text,cluster_id\n@ada,Ada,1\n007,Bo,2\n")
    table = read_table(tmp_path / "in.csv", None)
    labels = [("@ada", "007", False), ("007", "gone", True)]
    chosen = Columns().resolve(table)
    assert write_labels(labels, table, ["@ada", "007"], chosen, tmp_path / "out.csv") == 1
    assert (tmp_path / "out.csv").read_text().splitlines()[1:] == ["@ada,007,0"]


@pytest.mark.parametrize("name", ["labels.csv", "training.json"])
def test_the_command_obeys_the_labels_that_we_write(tmp_path, name):
    records, labels, out = (tmp_path / each for each in ("people.csv", name, "out.json"))
    table, keys, chosen, _ = opened(people(lambda n: {"unique_id": n}), records)
    write_labels([("0", "1", False), ("2", "4", True)], table, keys, chosen, labels)
    result = CliRunner().invoke(
        app, list(map(str, ["label", records, "--labels", labels, "--out", out]))
    )
    assert result.exit_code == 0, result.output
    entities = json.loads(out.read_text())["entities"]
    entity = {each["record_id"]: each["repaired_id"] for own in entities for each in own["records"]}
    assert entity["0"] != entity["1"]
    assert entity["2"] == entity["4"]


def test_an_id_that_a_csv_file_cannot_hold_is_refused(tmp_path):
    table, keys, chosen, labels = opened(people(lambda n: {"id": f"@{n}"}), tmp_path / "in.parquet")
    with pytest.raises(InputError, match=r"as \.parquet"):
        write_labels(labels, table, keys, chosen, tmp_path / "out.csv")


@pytest.mark.parametrize(("cells", "is_said"), [("12", False), ("xy", True)])
def test_it_is_said_when_ids_mean_row_numbers(tmp_path, caplog, cells, is_said):
    read(tmp_path, HEADER + "1,2,1\n", table=Table(["a"], [[each] for each in cells]), ids="12")
    assert ("row numbers" in caplog.text) == is_said
