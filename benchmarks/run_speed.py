"""A whole run, in process and as a command, against just vectorising the same texts.

python -m benchmarks.run_speed FOLDER SET...
"""

import gc
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from timeit import repeat

from sklearn.feature_extraction.text import TfidfVectorizer

import e2l
from benchmarks.scale import E2L

VECTORISE = (
    "import csv, sys; from sklearn.feature_extraction.text import TfidfVectorizer as T;"
    "T().fit_transform(row['text'] for row in csv.DictReader(open(sys.argv[1])))"
)


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The fastest run, with the garbage collector on, as it is for users."""
    return min(repeat(work, gc.enable, number=1, repeat=runs))


def command(*arguments: object) -> float:
    return seconds(
        lambda: subprocess.run(list(map(str, arguments)), check=True, capture_output=True), runs=3
    )


def main(folder: Path, name: str) -> None:
    records = e2l.read_records(path := folder / name / "records.csv")
    texts = [record.text for record in records]
    ours, theirs = (
        seconds(lambda: e2l.label(records)),
        seconds(lambda: TfidfVectorizer().fit_transform(texts)),
    )
    with tempfile.TemporaryDirectory() as scratch:
        whole = command(E2L, "label", path, "--out", f"{scratch}/out.json")
    script = command(sys.executable, "-c", VECTORISE, path)
    print(
        f"{name}, {len(records):,} records: library {ours:.2f} s, {ours / theirs:.1f}x; "
        f"command {whole:.2f} s, {whole / script:.1f}x a script that vectorises the file"
    )


if __name__ == "__main__":
    for name in sys.argv[2:]:
        main(Path(sys.argv[1]), name)
