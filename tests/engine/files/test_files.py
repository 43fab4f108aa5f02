import json
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

from e2l import InputError, Record, read_records
from e2l.files.table import Table
from e2l.files.write import write_table

RECORDS = [
    Record("=SUM(A1) Café", "007", "1"),
    Record("http://a.example", "7", "2"),
    Record("", None, "3"),
]
ROWS = [
    {"id": int(each.record_id), "cluster_id": each.entity_id, "text": each.text} for each in RECORDS
]


@pytest.mark.parametrize("kind", [".xlsx", ".parquet", ".json"])
def test_what_is_written_reads_back(tmp_path, kind):
    write_table(Table.of_dicts(ROWS), tmp_path / f"out{kind}")
    assert read_records(tmp_path / f"out{kind}") == RECORDS


def test_excel_cells_stay_text(tmp_path):
    write_table(Table(["=a", "b", "c"], [["=SUM(A1)", "{=1+1}", 2**60]]), tmp_path / "out.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s"}
    assert cells[-1].value == str(2**60)


def test_a_workbook_with_notes_a_title_and_numbers(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    sheet = book.create_sheet()
    for row in (
        ["Matches"],
        [],
        [None, "Cluster ID", "Title"],
        [None, 7.0, "Aero"],
        [],
        [None, "007", 200],
    ):
        sheet.append(row)
    sheet.append([None, None, "Merged"])
    sheet.merge_cells("B6:B7")
    book.save(tmp_path / "in.xlsx")
    assert read_records(tmp_path / "in.xlsx") == [
        Record("Aero", "7"),
        Record("200", "007"),
        Record("Merged", "007"),
    ]


@pytest.mark.parametrize(
    "text",
    ["\r\n\r\n".join(map(json.dumps, ROWS)), json.dumps({"count": 3, "records": ROWS}, indent=1)],
    ids=["lines", "wrapped"],
)
def test_json_as_programs_write_it(tmp_path, text):
    (tmp_path / "in.json").write_text(text, "utf-8-sig")
    assert read_records(tmp_path / "in.json") == RECORDS


def test_a_label_studio_export(tmp_path):
    def annotation(key, skipped):
        return {
            "was_cancelled": skipped,
            "result": [{"from_name": "cluster", "value": {"text": [key]}}],
        }

    tasks = [
        {
            "id": 5,
            "data": {"text": "Aero", "cluster_id": 1},
            "annotations": [annotation("2", False)],
        },
        {
            "id": 6,
            "data": {"text": "Pulse", "cluster_id": 1},
            "annotations": [annotation("3", True)],
        },
    ]
    truth = annotation("4", False) | {"ground_truth": True, "updated_at": "1"}
    later = annotation("9", False) | {"updated_at": "2"}
    tasks.append({"id": 7, "data": {"text": "Saw", "cluster_id": 1}, "annotations": [truth, later]})
    (tmp_path / "in.json").write_text(json.dumps(tasks))
    assert read_records(tmp_path / "in.json") == [
        Record("Aero", "2", "5"),
        Record("Pulse", "1", "6"),
        Record("Saw", "4", "7"),
    ]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        pytest.param(
            {
                "cluster_id": 4,
                "source_dataset": "left",
                "unique_id": 9,
                "city": "Hull",
                "first_name": "Ada",
                "surname": "Obi",
                "cluster": 1,
                "tf_city": 0.1,
            },
            Record("Ada Obi, Hull", "4", "left:9"),
            id="Splink",
        ),
        pytest.param(
            {
                "Cluster ID": 4,
                "confidence_score": 0.9,
                "Id": 9,
                "Address": "1 Quay",
                "Site name": "Ark",
            },
            Record("Ark, 1 Quay", "4", "9"),
            id="dedupe",
        ),
        pytest.param(
            {
                "z_minScore": 0,
                "z_maxScore": 1,
                "z_cluster": 4,
                "id": "r9",
                "fname": "ada",
                "lname": "obi",
            },
            Record("ada obi", "4", "r9"),
            id="Zingg",
        ),
    ],
)
def test_matchers_outputs_need_no_options(tmp_path, row, expected):
    pd.DataFrame([row]).to_csv(tmp_path / "in.csv")
    (record,) = read_records(tmp_path / "in.csv")
    assert replace(record, fields=()) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [("in.xlsx", "as a workbook"), ("in.parquet", "as Parquet"), ("in.json", "not valid JSON")],
)
def test_a_damaged_file_is_explained(tmp_path, name, message):
    (tmp_path / name).write_text("[{text,cluster_id")
    with pytest.raises(InputError, match=message):
        read_records(tmp_path / name)


def test_a_partition_s_folder_name_is_an_id_as_written(tmp_path):
    for key in "007", "7":
        (tmp_path / "in" / f"cluster_id={key}").mkdir(parents=True)
        pd.DataFrame({"text": [key]}).to_parquet(
            tmp_path / "in" / f"cluster_id={key}" / "0.parquet"
        )
    assert read_records(tmp_path / "in") == [Record("007", "007"), Record("7", "7")]


def test_the_folders_above_a_parquet_file_add_no_columns(tmp_path):
    (tmp_path / "cluster=3").mkdir()
    pd.DataFrame({"text": ["Aero"], "entity": [1]}).to_parquet(tmp_path / "cluster=3" / "a.parquet")
    assert read_records(tmp_path / "cluster=3" / "a.parquet") == [Record("Aero", "1")]
    assert read_records(tmp_path / "cluster=3") == [Record("Aero", "1")]


def test_a_folder_s_files_may_differ_in_types_and_in_unused_columns(tmp_path):
    pd.DataFrame({"text": ["Saw"], "cluster": [None]}).to_parquet(tmp_path / "0.parquet")
    pd.DataFrame({"text": ["Aero"], "cluster": [7], "day": 1}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"text": ["Aero 2"], "cluster": [7.0]}).to_parquet(tmp_path / "2.parquet")
    assert read_records(tmp_path) == [Record("Saw"), Record("Aero", "7"), Record("Aero 2", "7")]


def test_a_file_without_the_text_column_is_not_read_as_empty_texts(tmp_path):
    pd.DataFrame({"text": ["Saw"], "cluster": [1]}).to_parquet(tmp_path / "0.parquet")
    pd.DataFrame({"label": ["Aero"], "cluster": [2]}).to_parquet(tmp_path / "1.parquet")
    with pytest.raises(InputError, match=r"1\.parquet has no column 'text'"):
        read_records(tmp_path)
