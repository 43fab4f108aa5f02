"""`e2l label --scheduler`, on a real scheduler with two worker processes."""

import subprocess
import sys
import time

import pyarrow as pa
import pytest
from pyarrow import parquet
from typer.testing import CliRunner

from benchmarks.dask_cluster import cluster
from benchmarks.synthetic import generate
from e2l.cli.main import app
from e2l.run import distributed


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("dask"), workers=2) as (client, _):
        yield client.scheduler.address


def label(*arguments):
    return CliRunner().invoke(app, ["label", *map(str, arguments)], env={"COLUMNS": "200"})


def partitioned(folder, rows, files):
    """Each entity's records are scattered over the files."""
    for number in range(files):
        (folder / f"day={number:02}").mkdir(parents=True)
        table = pa.Table.from_pylist(rows[number::files])
        parquet.write_table(table, folder / f"day={number:02}" / "part.parquet")
    return folder


def test_the_result_is_the_local_one_although_a_worker_is_killed(tmp_path):
    rows, names = generate("listings", 11_000, seed=5)
    for row in rows[::300]:
        row["entity_id"] = None
    records = partitioned(tmp_path / "records", rows, 4)
    confirmed = tmp_path / "names.csv"
    confirmed.write_text(
        "entity_id,name\n" + "".join(f"{key},{names[key].upper()}\n" for key in list(names)[::200])
    )
    pairs, labels = tmp_path / "pairs.csv", tmp_path / "labels.csv"
    for path, column, step in (pairs, "match_probability", 3), (labels, "clerical_match_score", 90):
        lines = [
            f"{a['record_id']},{b['record_id']},{int(a['entity_id'] == b['entity_id'])}"
            for a, b in zip(rows[::step], rows[1::step], strict=False)
        ]
        path.write_text("\n".join([f"unique_id_l,unique_id_r,{column}", *lines]))
    common = records, "--names", confirmed, "--pairs", pairs, "--labels", labels, "--out"
    assert label(*common, tmp_path / "local.json").exit_code == 0

    with cluster(tmp_path, workers=2) as (client, workers):
        command = [sys.executable, "-c", "from e2l.cli.main import app; app()", "label", *common]
        command += [tmp_path / "dask.json", "--scheduler", client.scheduler.address]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
            while not held(client, "explain")["worker0"]:
                assert run.poll() is None, run.stderr.read()
                time.sleep(0.02)
            shards = held(client, "shard")
            workers[0].kill()
            assert not (tmp_path / "dask.json").exists()
            assert run.wait(timeout=300) == 0, run.stderr.read()
        # While one worker checks, the other may borrow its shards, but they start out spread.
        assert 0 < min(shards.values()) < 6
    assert (tmp_path / "dask.json").read_bytes() == (tmp_path / "local.json").read_bytes()


def held(client, step):
    """How many results of a step each worker holds."""
    workers, keys = client.scheduler_info()["workers"], client.has_what()
    return {
        worker["name"]: sum(key.startswith(f"{step}-") for key in keys[address])
        for address, worker in workers.items()
    }


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_rows_are_numbered_and_ids_read_as_in_one_table(address, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(distributed, "PIECE_ROWS", 1)
    rows = [{"title": f"Aero X{key}", "cluster": key} for key in ("7.0", "7.5", "7", "7.0", None)]
    records = partitioned(tmp_path / "records", rows, 3)
    local, remote = (tmp_path / f"{name}.{kind}" for name in ("local", "remote"))
    summary = label(records, "--out", local).stderr
    assert "Entities: 3, records: 5" in summary
    assert label(records, "--out", remote, "--scheduler", address).stderr == summary
    assert remote.read_bytes() == local.read_bytes()


def test_fields_repeated_ids_and_names_by_record(address, tmp_path, monkeypatch):
    monkeypatch.setattr(distributed, "PIECE_ROWS", 1)
    people = [("Ana", "Verlin", "Hull"), ("Omar", "Tessel", "York"), ("Ida", "Norr", None)]
    rows = [
        {
            "id": f"r{n % 10}",
            "cluster_id": n % 3,
            "first_name": first,
            "surname": last,
            "city": city,
        }
        for n, (first, last, city) in enumerate(people * 4)
    ]
    records = partitioned(tmp_path / "records", rows, 3)
    (tmp_path / "names.csv").write_text("record_id,name\nr5,Ida M. Norr\n")
    for name, more in ("local", []), ("remote", ["--scheduler", address]):
        more += ["--out", tmp_path / f"{name}.json", "--entities-out", tmp_path / f"{name}.csv"]
        assert label(records, "--names", tmp_path / "names.csv", *more).exit_code == 0
    for kind in "json", "csv":
        assert (tmp_path / f"remote.{kind}").read_text() == (tmp_path / f"local.{kind}").read_text()
    assert "r1#2" in (tmp_path / "remote.json").read_text()
    assert "2,Ida M. Norr,Ida,Norr,," in (tmp_path / "remote.csv").read_text()


@pytest.mark.parametrize(
    ("ids", "arguments", "message"),
    [
        ("abc", ["--out", "out.json", "--entities", "9"], "No records have the entity ids 9"),
        ("abc", ["--out", "out.json", "--classifier", "logistic"], "default classifier"),
        ("abc", ["--out", "out.html"], "one of: .csv .parquet .json"),
        ("abc", [], "give --out"),
    ],
)
def test_what_cannot_run_is_explained(address, tmp_path, monkeypatch, ids, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(distributed, "PIECE_ROWS", 1)
    rows = [{"id": key, "text": "Aero", "cluster_id": 1} for key in ids]
    result = label(partitioned(tmp_path / "in", rows, 3), "--scheduler", address, *arguments)
    assert (result.exit_code, list(tmp_path.glob("*out*"))) == (2, [])
    assert message in result.stderr


def test_a_scheduler_needs_parquet_and_must_answer(example_path, tmp_path, monkeypatch):
    monkeypatch.setattr(distributed, "_PATIENCE", 1)
    with cluster(tmp_path, workers=0) as (client, _):
        options = "--out", tmp_path / "out.json", "--scheduler", client.scheduler.address
        records = partitioned(tmp_path / "in", [{"text": "Aero", "cluster_id": 1}], 1)
        assert "must be a .parquet file" in label(example_path, *options).stderr
        assert "has no workers" in label(records, *options).stderr
    assert "No Dask scheduler answers" in label(records, *options).stderr
