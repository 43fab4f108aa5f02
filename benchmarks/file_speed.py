"""Reading and writing each format, beside pandas, in processor time.

python -m benchmarks.file_speed [ROWS]...
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks import synthetic
from e2l.files.read import read_any
from e2l.files.write import TABLE_KINDS, write_table

# Both sides end with Python objects, which is what a run needs.
READERS = {
    ".csv": partial(pd.read_csv, dtype=object),
    ".csv.gz": partial(pd.read_csv, dtype=object),
    ".xlsx": partial(pd.read_excel, engine="calamine"),
    ".parquet": pd.read_parquet,
    ".json": partial(pd.read_json, dtype=False),
    ".jsonl": partial(pd.read_json, dtype=False, lines=True),
}
WRITERS = {
    ".csv": partial(pd.DataFrame.to_csv, index=False),
    ".csv.gz": partial(pd.DataFrame.to_csv, index=False),
    ".xlsx": partial(pd.DataFrame.to_excel, index=False, engine="xlsxwriter"),
    ".parquet": pd.DataFrame.to_parquet,
    ".json": partial(pd.DataFrame.to_json, orient="records"),
    ".jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True),
}


def seconds(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(repeats))


def frame(rows: int) -> pd.DataFrame:
    some = pd.DataFrame(synthetic.generate("companies", 2000)[0])
    whole = some.sample(rows, replace=True, random_state=0).reset_index(drop=True)
    return whole.assign(
        record_id=whole.index,
        text=whole.text + " " + whole.index.astype(str),
        city="Köln",
        phone="+44 20 " + whole.index.astype(str),
        balance=whole.index / 8,
    )


def compare(given: pd.DataFrame, path: Path, kind: str) -> None:
    timed = partial(seconds, repeats=3 if len(given) < 10_000 or kind != ".xlsx" else 1)
    their_write = timed(lambda: WRITERS[kind](given, path))
    ours = timed(lambda: read_any(path, ["entity_id"]))
    theirs = timed(lambda: READERS[kind](path).to_numpy().tolist())
    line = f"{len(given):,} rows {kind}: read {ours:.3f} s, {ours / theirs:.1f}x pandas"
    if kind in TABLE_KINDS:
        table = read_any(path, ["entity_id"])
        ours = timed(lambda: write_table(table, path.with_stem("out")))
        line += f"; write {ours:.3f} s, {ours / their_write:.1f}x"
    print(line, flush=True)


def main(sizes: list[int]) -> None:
    with TemporaryDirectory() as folder:
        for given in map(frame, sizes):
            for kind in READERS:
                compare(given, Path(folder, f"in{kind}"), kind)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [1000, 100_000])
