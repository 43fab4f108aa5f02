import gzip
import json
import tracemalloc

import pandas as pd
import pytest
from typer.testing import CliRunner

from e2l import InputError
from e2l.cli.main import app
from e2l.files.pairs import pairs_from, read_pairs


def rows(pairs):
    return list(zip(pairs.left, pairs.right, pairs.score.tolist(), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "unique_id_l,unique_id_r,match_probability\n1,2,0.5\n",
        "Predictions\n\nUnique ID L;Unique ID R;Match Probability\n1.0;2.0;0,5\n;;\n",
        "match_weight,match_probability,rec_l,rec_r,name_l,name_r\n0.5,0.59,1,2,Ann,Anne\n",
        "left_id,right_id,score\n1,2,.5\n",
        "id_l,id_r,score\n1,2,0.5\nid_l,id_r,score\n\n",
        'id_l,id_r,score,name_l\n1,2,0.5,"Ann\nLee"\n',
        'id_l,id_r,name_l,score\n1,2,"Ann \\"Nan\\", Lee",0.5\n',
    ],
)
def test_pairs_are_read_as_people_save_them(tmp_path, text):
    (path := tmp_path / "pairs.csv.gz").write_bytes(gzip.compress(text.encode()))
    assert rows(read_pairs(path)) == [("1", "2", 0.5)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,match_probability\n1,2,0.5\n", "needs the columns unique_id_l and unique_id_r"),
        ("unique_id_l,unique_id_r\n1,2\n", "needs the column match_probability"),
        ("unique_id_l,unique_id_r,score\n1,2,1\n1,3,high\n", "'high' as the score of pair 2"),
        ("unique_id_l,unique_id_r,score\n1,,1\n", "no unique_id_r in pair 1"),
        ('id_l,id_r,score,name_l\n1,2,1,"Ann\n1,3,1,Bo\n', "stray quote"),
        ("id_l,id_r,score\n1,2,1\n1,3,1,Bo\n", "Row 3 .* has 4 cells"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, text, message):
    (path := tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_pairs(path)


@pytest.mark.parametrize("kind", ["csv", "parquet", "frame"])
def test_the_fields_that_splink_repeats_in_its_pairs_are_not_held(tmp_path, kind):
    count, path = 4000, tmp_path / f"pairs.{kind}"
    frame = pd.DataFrame({"unique_id_l": range(count), "unique_id_r": "x", "match_weight": 0.5})
    frame = frame.assign(**{f"field{n}_{side}": 1000 + n for n in range(30) for side in "lr"})
    frame.to_parquet(path) if kind == "parquet" else frame.to_csv(path, index=False)
    read = (lambda: pairs_from(frame)) if kind == "frame" else lambda: read_pairs(path)
    assert rows(read()) == [(str(number), "x", 0.5) for number in range(count)]
    tracemalloc.start()
    try:
        read()
        assert tracemalloc.get_traced_memory()[1] < 7e6  # the cells alone would take more
    finally:
        tracemalloc.stop()


def test_the_library_takes_a_data_frame_or_triples():
    frame = pd.DataFrame({"unique_id_l": [1], "unique_id_r": [2], "match_probability": [0.5]})
    assert rows(pairs_from(frame)) == rows(pairs_from([(1, 2, 0.5)])) == [("1", "2", 0.5)]
    with pytest.raises(InputError, match="list of such triples"):
        pairs_from("pairs.csv")


@pytest.mark.parametrize("sources", [["a", "b"], ["a", "a"]])
def test_the_command_finds_the_records_of_linked_tables(tmp_path, sources):
    """Splink writes the source tables into its pairs also where the records have none."""
    records, pairs, labels, out = (tmp_path / n for n in ("r.csv", "p.csv", "l.csv", "o.json"))
    is_linked, (one, other) = len(set(sources)) > 1, sources
    records.write_text(
        "cluster_id,source_dataset,unique_id,text\nx,a,1,Ann Lee\ny,b,1,Carl Diaz\n"
        if is_linked
        else "cluster_id,unique_id,text\nx,1,Ann Lee\ny,2,Carl Diaz\n"
    )
    header = "source_dataset_l,unique_id_l,source_dataset_r,unique_id_r"
    row = f"{one},1,{other},{1 if is_linked else 2},1\n"
    pairs.write_text(f"{header},match_probability\n{row}a,1,a,99,0.1\n")
    labels.write_text(f"{header},clerical_match_score\n{row}")
    arguments = ["label", records, "--pairs", pairs, "--labels", labels, "--out", out]
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    assert "1 of the 2 scored pairs are left out" in done.output
    entities = json.loads(out.read_text())["entities"]
    assert [each["records"][0]["repaired_id"] for each in entities] == ["x", "x"]


@pytest.mark.parametrize("names", ["entity_id,name\n1.0,Mine\n", "record_id,name\n7.0,Mine\n"])
def test_files_that_refer_to_the_id_7_0_find_it_beside_7_5(tmp_path, names):
    files = {
        "records": "cluster_id,unique_id,text\n1.0,7.0,Ann Lee\n1.5,7.5,Carl Diaz\n2.0,8.0,Bo Ek\n",
        "--names": names,
        "--pairs": "unique_id_l,unique_id_r,match_probability\n7.0,8.0,0.4\n",
        "--labels": "unique_id_l,unique_id_r,clerical_match_score\n7.0,8.0,1\n",
    }
    arguments = ["label", "--out", tmp_path / "out.json"]
    for option, text in files.items():
        (path := tmp_path / f"{option.strip('-')}.csv").write_text(text)
        arguments += [path] if option == "records" else [option, path]
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    found = {e["entity_id"]: e for e in json.loads((tmp_path / "out.json").read_text())["entities"]}
    assert found["1.0"]["name"] == "Mine"
    assert found["1.0"]["records"][0]["repaired_id"] == found["2.0"]["records"][0]["repaired_id"]
