"""How time and memory grow: with the records, with one cluster, and with a record's length.

python -m benchmarks.scale
"""

import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from itertools import batched, chain
from pathlib import Path
from statistics import mean
from subprocess import PIPE, Popen
from time import perf_counter

import pyarrow as pa
from pyarrow import parquet

from benchmarks.synthetic import World, catalogue

E2L = Path(sys.executable).with_name("e2l")
LIBRARY = """
import sys, time, e2l
records = e2l.read_records(sys.argv[1])
e2l.label(records[:100])
started, busy = time.perf_counter(), time.process_time()
e2l.label(records)
print(time.perf_counter() - started, time.process_time() - busy)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cores: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cores:.1f} cores, {self.gigabytes:.2f} GB"


def measure(*command: object) -> Cost:
    """The whole process; or the seconds and processor seconds that it prints."""
    started = perf_counter()
    with Popen(list(map(str, command)), stdout=PIPE, stderr=PIPE, text=True) as process:
        remarks, printed = process.stderr.read(), process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed: {remarks}")
    whole = perf_counter() - started, usage.ru_utime + usage.ru_stime
    seconds, busy = map(float, printed.split() or whole)
    return Cost(seconds, busy / seconds, usage.ru_maxrss * 1024 / 1e9)


def saved(rows: Iterable[dict[str, str]], path: Path) -> Path:
    """A batch at a time, since the peak memory of a measured process starts at this one's."""
    tables = (pa.Table.from_pylist(list(batch)) for batch in batched(rows, 50_000, strict=False))
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
    return path


def one_cluster(records: int) -> Iterable[dict[str, str]]:
    world = World(1, records // 6)
    write = world.listings()[1]
    for _ in range(records):
        yield {"entity_id": "large", "text": world.garble(f"{write()} {world.words(0, 12)}")}
    yield from ({"entity_id": r["entity_id"], "text": r["text"]} for r in catalogue(records // 10))


def main() -> None:
    cases = {
        "100,000 to 1,000,000 records": (catalogue(100_000), catalogue(1_000_000)),
        "one cluster of 10,000 to 100,000 records": (one_cluster(10_000), one_cluster(100_000)),
        "1,000 records of 500 to 5,000 words": (
            catalogue(1000, extra_words=(500, 500)),
            catalogue(1000, extra_words=(5000, 5000)),
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.parquet")
        for case, pair in cases.items():
            paths = [saved(rows, Path(folder, f"{n}.parquet")) for n, rows in enumerate(pair)]
            for interface, command in {
                "library": lambda path: (sys.executable, "-c", LIBRARY, path),
                "command": lambda path: (E2L, "label", path, "--out", out),
            }.items():
                # A shared machine's speed drifts, so the small runs surround the large one.
                costs = [measure(*command(paths[n])) for n in (0, 0, 0, 1, 0, 0, 0)]
                large = costs.pop(3)
                small = Cost(*map(mean, zip(*map(astuple, costs), strict=True)))
                ratio = large.seconds / small.seconds
                print(f"{case}, {interface}: {ratio:.1f}x ({small}; {large})", flush=True)


if __name__ == "__main__":
    main()
