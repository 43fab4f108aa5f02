import csv
import gzip
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2l import InputError, read_records
from e2l.files import decoding
from e2l.files.read import is_parquet, read_any
from e2l.files.table import Table

CASES = Path(__file__).parent / "cases"
QUICK = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def rows_of(path):
    return [list(row) for row in read_any(path, ["cluster_id", "z_cluster"]).rows]


def written(folder, content, name="in.csv"):
    (folder / name).parent.mkdir(exist_ok=True, parents=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def test_inch_marks_swallow_no_rows_of_a_tsv():
    texts = ['"Big Tom Orlin', "Big Tom", "Dell Monitor", 'Dell Monitor 24"', "Sony TV"]
    assert [each.text for each in read_records(CASES / "inches.tsv")] == texts


def test_inch_marks_that_swallow_rows_of_a_csv_are_refused(tmp_path):
    path = written(tmp_path, (CASES / "inches.tsv").read_text().replace("\t", ","))
    with pytest.raises(InputError, match="stray quote before 'Big Tom Orlin"):
        rows_of(path)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('cluster_id\ttext\n1\t"two\nlines"\n', [["1", "two\nlines"]]),
        ('cluster_id\ta\tb\n1\t"Big\tTom"\n', [["1", '"Big', 'Tom"']]),
        ('cluster_id\ta\tb\n1\t"Big\n2\tTom"\n3\tx\ty',
            [["1", '"Big', ""], ["2", 'Tom"', ""], ["3", "x", "y"]]),
        ('cluster_id,text\n1,"1 Quay\nHull, UK"\n', [["1", "1 Quay\nHull, UK"]]),
        ('cluster_id,text\n1,"Ark\n1, Quay\nHull, UK"\n', [["1", "Ark\n1, Quay\nHull, UK"]]),
        ('cluster_id\ttext\n1\t"Size:\nwidth\t5"\n', [["1", "Size:\nwidth\t5"]]),
        ('cluster_id,text\n1,"C:\\dir\\"\n', [["1", "C:\\dir\\"]]),
        ('cluster_id,text\n1,"32\\""\n2,C:\\dir\n', [["1", '32"'], ["2", "C:\\dir"]]),
        ('cluster_id,text\n1,"32\\", black"\n', [["1", '32", black']]),
        ('cluster_id, text\n1, "a, b"\n', [["1", "a, b"]]),
    ],
)  # fmt: skip
def test_each_kind_of_quoting(tmp_path, text, rows):
    assert rows_of(written(tmp_path, text)) == rows


def test_a_quote_that_is_never_closed_names_its_line(tmp_path):
    with pytest.raises(InputError, match="before line 4"):
        rows_of(written(tmp_path, 'Matches\ncluster_id,text\n1,"Aero\n2,Saw\n'))


def tables(alphabet):
    cells = st.lists(st.text(alphabet, max_size=6).map("x{}".format), min_size=2, max_size=2)
    return st.lists(cells, min_size=1, max_size=5).map(
        lambda rows: [[str(number), *row] for number, row in enumerate(rows)]
    )


@QUICK
@given(tables('a "\\,;\t|\né'), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_standard_quoting_reads_back(tmp_path_factory, rows, separator, end):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator=end).writerows(
        [["cluster_id", "a", "b"], *rows]
    )
    assert rows_of(written(tmp_path_factory.mktemp("csv"), out.getvalue())) == rows


@QUICK
@given(tables('a "\\,'))
def test_spark_s_quoting_reads_back(tmp_path_factory, rows):
    def spark(cell):
        escaped = cell.replace("\\", "\\\\").replace('"', '\\"')
        return f'"{escaped}"' if {'"', ","} & set(cell) else cell

    rows = [*rows, ["9", 'a 32" TV', "x"]]
    lines = [",".join(map(spark, row)) for row in [["cluster_id", "a", "b"], *rows]]
    assert rows_of(written(tmp_path_factory.mktemp("csv"), "\n".join(lines))) == rows


@QUICK
@given(st.lists(st.lists(st.sampled_from(['"a', 'a"', "a", 'a "b']), min_size=2, max_size=2)))
def test_plain_tsv_loses_no_row(tmp_path_factory, cells):
    rows = [[str(number), *row] for number, row in enumerate(cells)]
    text = "\n".join(map("\t".join, [["cluster_id", "a", "b"], *rows]))
    assert rows_of(written(tmp_path_factory.mktemp("tsv"), text)) == rows


def test_zingg_s_folder_and_quotes():
    assert not is_parquet(CASES / "zingg_folder")
    assert [row[2] for row in rows_of(CASES / "zingg_folder")] == list("000111222333")
    assert rows_of(CASES / "spark_quotes.csv")[0][-1] == 'Sony 32" TV, black'


def test_a_folder_s_parts_as_spark_varies_them(tmp_path):
    written(tmp_path, gzip.compress(b'id,text\n1,"32\\" TV"\n'), "cluster_id=007/part-0.csv.gz")
    written(tmp_path, 'id,text\n2,"a\\\\b, c"\n', "cluster_id=a%2Fb/part-1.csv")
    written(tmp_path, "text,id\nSaw,3\n", "cluster_id=__HIVE_DEFAULT_PARTITION__/part-2.csv")
    written(tmp_path, "", "part-3.csv")
    written(tmp_path, b"\0crc", ".part-3.csv.crc")
    written(tmp_path, "id,text\n9,Draft\n", "_temporary/part-9.csv")
    assert rows_of(tmp_path) == [["1", '32" TV', "007"], ["3", "Saw", ""], ["2", "a\\b, c", "a/b"]]


def test_parts_without_headers_are_refused(tmp_path):
    written(tmp_path, "0.7,0.9,1,anna\n0.7,0.9,1,ana\n", "part-0.csv")
    written(tmp_path, "0.7,0.9,2,carl\n", "part-1.csv")
    with pytest.raises(InputError, match='"header": true'):
        rows_of(tmp_path)


def test_a_part_that_lacks_a_column_in_use_is_named(tmp_path):
    written(tmp_path, '{"cluster_id": 1, "text": "Saw"}', "0.json")
    written(tmp_path, "cluster_id,label\n2,Aero\n", "1.csv")
    with pytest.raises(InputError, match=r"1\.csv has no column 'text'"):
        read_any(tmp_path, ["cluster_id"]).column("text")


def test_packed_files(tmp_path, monkeypatch):
    packed = gzip.compress(b'{"cluster_id": 1, "text": "Saw"}')
    assert rows_of(written(tmp_path, packed, "in.JSONL.gz")) == [[1, "Saw"]]
    with pytest.raises(InputError, match="cannot be unpacked"):
        rows_of(written(tmp_path, packed[:-9], "in.csv.gz"))
    monkeypatch.setattr(decoding, "MOST_UNPACKED_BYTES", 10)
    with pytest.raises(InputError, match="unpacks to more"):
        rows_of(tmp_path / "in.JSONL.gz")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "Müller GmbH Köln Café Noir £5 Store"),
        ("cp1252", "Widget £5.99 each"),
        ("cp1252", "Åsa Öberg £10 only"),
        ("cp1252", "Crème brûlée ½ £3"),
        ("cp1250", "Łukasz Wiśniewski Łódź Spółka z ograniczoną odpowiedzialnością"),
        ("cp1250", "Jiří Dvořák Plzeň společnost s ručením omezeným"),
        ("cp1252", "São João Peña"),
        ("cp1251", "Иван Петров ООО Ромашка Москва"),
        ("koi8-r", "Иван Петров ООО Ромашка Москва"),
        ("cp874", "บริษัท สยามการค้า จำกัด กรุงเทพมหานคร"),
        ("mac-roman", "Müller GmbH Köln Bäckerei Schröder"),
        ("cp932", "株式会社山田商事 東京都のお店"),
        ("gbk", "北京科技有限公司 上海贸易有限公司"),
        ("utf-16", "Łódź"),
        ("utf-16-le", "Łódź"),
        ("utf-32", "Łódź"),
        ("utf-8-sig", "Łódź"),
    ],
)
def test_encodings(tmp_path, caplog, encoding, text):
    path = written(tmp_path, f"cluster_id,text\n1,{text}\n".encode(encoding))
    assert rows_of(path) == [["1", text]]
    assert ("E2L_ENCODING" in caplog.text) == (not encoding.startswith("utf"))


def test_the_pound_sign_among_letters_that_hungarian_has_too():
    assert rows_of(CASES / "windows_1252.csv")[-1] == ["2", "£5 Store"]


def test_a_named_encoding_spares_unicode_files(tmp_path, monkeypatch):
    monkeypatch.setenv("E2L_ENCODING", "windows-1250")
    for encoding in "cp1250", "utf-8":
        path = written(tmp_path, "cluster_id,text\n1,Łódź\n".encode(encoding))
        assert rows_of(path) == [["1", "Łódź"]]
    monkeypatch.setenv("E2L_ENCODING", "polish")
    with pytest.raises(InputError, match="'polish', which is not known"):
        rows_of(path)


def test_a_workbook_s_rounded_ids_are_refused():
    with pytest.raises(InputError, match="'cluster_id' has lost its last digits"):
        read_any(CASES / "long_ids.xlsx", ["cluster_id"]).ids("cluster_id")


@pytest.mark.parametrize(
    "key", ["1.23457E+18", "1,23457E+11", "1.2345678901234568e+18", 1234567890123450.0]
)
def test_other_rounded_ids_are_refused(key):
    with pytest.raises(InputError, match="lost its last digits"):
        Table(["id"], [[1], [key]]).ids("id")


@pytest.mark.parametrize(
    "key", ["1234567890123456789", 2**63, 1234567890123451.0, "1e15", "A+1", None]
)
def test_whole_ids_are_kept(key):
    assert Table(["id"], [[key]]).ids("id") == [key]
