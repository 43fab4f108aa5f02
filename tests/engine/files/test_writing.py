import csv
import datetime as dt
import io
import json
import stat
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from e2l import InputError
from e2l.files.read import read_any
from e2l.files.table import Table
from e2l.files.write import TABLE_KINDS, check_distinct, check_output, save, write_table

CASES = Path(__file__).parent / "cases"


def read(path):
    return read_any(path, ["cluster_id", "z_cluster"])


def exported(source, out, name="=Acme"):
    table = read(source)
    write_table(table, out, {"e2l_name": [name] * len(table.rows)})
    return out


def csv_cells(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def sheet_cells(path):
    sheet = openpyxl.load_workbook(path, data_only=True).active
    return [[(cell.value, cell.number_format) for cell in row] for row in sheet]


@pytest.mark.parametrize("name", ["other_columns.csv", "repeated_headers.csv"])
def test_a_csv_s_own_cells_come_back_and_ours_are_inert(tmp_path, name):
    cells = csv_cells(exported(CASES / name, tmp_path / "out.csv"))
    assert [row[:-1] for row in cells] == csv_cells(CASES / name)
    assert [row[-1] for row in cells[:2]] == ["e2l_name", "'=Acme"]


def test_a_second_export_replaces_our_columns(tmp_path):
    first = exported(CASES / "other_columns.csv", tmp_path / "1.csv")
    assert read(first).column("e2l_name")[0] == "=Acme"
    second = exported(first, tmp_path / "2.csv", "Bolt")
    assert csv_cells(second) == [
        [*row[:-1], row[-1].replace("'=Acme", "Bolt")] for row in csv_cells(first)
    ]


def test_a_folder_comes_back_as_one_table(tmp_path):
    parts = sorted((CASES / "zingg_folder").glob("*.csv"))
    cells = csv_cells(exported(CASES / "zingg_folder", tmp_path / "out.csv"))
    assert [row[:-1] for row in cells] == csv_cells(parts[0]) + csv_cells(parts[1])[1:]


@pytest.mark.parametrize("kind", [".json", ".xlsx", ".parquet"])
def test_text_from_another_format_is_inert_in_a_csv(tmp_path, kind):
    write_table(Table(["cluster_id", "@a", "b"], [[-1, "=1+1", "-1.5"]]), tmp_path / f"in{kind}")
    assert csv_cells(exported(tmp_path / f"in{kind}", tmp_path / "out.csv")) == [
        ["cluster_id", "'@a", "b", "e2l_name"],
        ["-1", "'=1+1", "-1.5", "'=Acme"],
    ]


def test_a_workbook_s_times_and_formats_come_back(tmp_path):
    cells = sheet_cells(exported(CASES / "times.xlsx", tmp_path / "out.xlsx"))
    assert [row[:-1] for row in cells] == sheet_cells(CASES / "times.xlsx")
    assert csv_cells(exported(CASES / "times.xlsx", tmp_path / "out.csv"))[1][3:7] == [
        "2024-03-04 15:30:00", "1234", "09:30:00", "30:00:00",
    ]  # fmt: skip
    table = parquet.read_table(exported(CASES / "times.xlsx", tmp_path / "out.parquet"))
    assert table["when"].to_pylist() == [dt.datetime(2024, 3, 4, 15, 30), dt.datetime(2024, 3, 5)]
    assert table["t"].to_pylist() == [dt.time(9, 30), None]


def test_formats_stay_with_their_cells_below_a_title_and_gaps(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        [],
        ["Matches"],
        [None, "cluster_id", "share"],
        [],
        [None, 1, 0.5],
        [None, 2, "#N/A"],
    ):
        book.active.append(row)
    book.active["C5"].number_format = "0%"
    book.save(tmp_path / "in.xlsx")
    cells = sheet_cells(exported(tmp_path / "in.xlsx", tmp_path / "out.xlsx"))
    assert [row[2] for row in cells[1:]] == [(0.5, "0%"), ("#N/A", "General")]


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "cluster_id": pa.array([1], pa.int16()),
        "none": pa.array([None], pa.string()),
        "price": pa.array([Decimal("1.50")], pa.decimal128(9, 2)),
        "at": pa.array([1_700_000_000_000], pa.timestamp("ms", "Europe/Oslo")),
        "kind": pa.array(["a"]).dictionary_encode(),
        "tags": pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())),
    }
    parquet.write_table(pa.table(columns), tmp_path / "in.parquet")
    out = parquet.read_table(exported(tmp_path / "in.parquet", tmp_path / "out.parquet"))
    assert out.select(list(columns)) == parquet.read_table(tmp_path / "in.parquet")


def test_repeated_headers_lose_no_cells_where_names_must_differ(tmp_path):
    (row,) = json.loads(exported(CASES / "repeated_headers.csv", tmp_path / "o.json").read_text())
    assert list(row.items())[3:7] == [("note", "a"), ("note_2", "b"), ("", "c"), ("_2", "d")]
    exported(CASES / "repeated_headers.csv", tmp_path / "o.parquet")
    assert parquet.read_table(tmp_path / "o.parquet").to_pylist() == [row]


def test_cells_that_excel_has_no_type_for(tmp_path):
    row = [float("nan"), dt.date(1850, 1, 2), {"a": [1]}, b"\0", "<r><t>x</t></r>", Decimal(10**18)]
    write_table(Table(["cluster_id", *"abcde"], [row]), tmp_path / "out.xlsx")
    assert read(tmp_path / "out.xlsx").rows == [
        ["", "1850-01-02", '{"a":[1]}', "00", "<r><t>x</t></r>", str(10**18)]
    ]


TEXTS = st.text("a1 '\"=+-@,;\\\t\né<&_", max_size=6)


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4), st.sampled_from([*TABLE_KINDS]))
def test_own_cells_and_ours_survive_any_number_of_exports(tmp_path_factory, pairs, kind):
    folder = tmp_path_factory.mktemp("trip")
    rows = [["cluster_id", "text"], *(["7", own] for own, _ in pairs)]
    ours = [name.lstrip() for _, name in pairs]
    with (folder / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    source = read(folder / "in.csv")
    write_table(source, folder / f"1{kind}", {"e2l_name": ours})
    write_table(read(folder / f"1{kind}"), folder / f"2{kind}", {"e2l_name": ours})
    last = read(folder / f"2{kind}")
    assert last.column("e2l_name") == ours
    if kind == ".csv":
        assert [row[:2] for row in csv_cells(folder / "2.csv")] == rows
    else:
        assert last.column("text") == source.column("text")
        exported(folder / f"2{kind}", folder / "3.csv")
        assert read(folder / "3.csv").column("text") == last.column("text")


def test_an_output_never_replaces_a_part_of_its_input(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "part-0.csv").write_text("x")
    (tmp_path / "real.csv").write_text("x")
    (folder / "part-1.csv").symlink_to(tmp_path / "real.csv")
    (tmp_path / "link.csv").symlink_to(folder / "part-0.csv")
    (tmp_path / "hard.csv").hardlink_to(folder / "part-0.csv")
    for name in "in/part-0.csv", "in/new.csv", "in/../in/new.csv", "real.csv", "link.csv":
        with pytest.raises(InputError, match="in the input folder"):
            check_output(tmp_path / name, TABLE_KINDS, [None, folder])
    with pytest.raises(InputError, match="overwrite the input"):
        check_output(tmp_path / "hard.csv", TABLE_KINDS, [folder / "part-0.csv"])
    with pytest.raises(InputError, match="Two outputs"):
        check_distinct(tmp_path / "new.csv", None, folder / ".." / "new.csv")
    check_output(tmp_path / "in.csv", TABLE_KINDS, [folder, tmp_path / "absent.csv"])


def test_a_read_only_file_or_a_folder_is_not_replaced(tmp_path):
    (out := tmp_path / "out.csv").write_text("old")
    out.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        check_output(out, TABLE_KINDS, [])
    with pytest.raises(InputError, match="read-only"):
        save(b"new", out)
    assert out.read_text() == "old"
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        check_output(tmp_path / "folder.csv", TABLE_KINDS, [])


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path, mode):
    (out := tmp_path / "out.csv").write_text("old")
    out.chmod(mode)
    (tmp_path / "link.csv").symlink_to(out)
    save(b"new", tmp_path / "link.csv")
    assert (out.read_text(), stat.S_IMODE(out.stat().st_mode)) == ("new", mode)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["link.csv", "out.csv"]


def test_nanoseconds_survive_where_pandas_is_not_installed(tmp_path):
    given = pa.table({"cluster_id": [1], "at": pa.array([10**18 + 1], pa.timestamp("ns"))})
    parquet.write_table(given, tmp_path / "in.parquet")
    (tmp_path / "pandas.py").write_text("raise ImportError")
    program = (
        "from pathlib import Path; from e2l.files import read, write\n"
        "table = read.read_any(Path('in.parquet'), []); print(table.rows)\n"
        "write.write_table(table, Path('out.parquet'))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "01:46:40.000000001" in printed
    assert parquet.read_table(tmp_path / "out.parquet") == given
