"""A second `e2l-studio push` after one record in a hundred has changed, against the first push.

python -m benchmarks.push_again_speed [--records 50000] [--view record]
"""

import os
import random
import subprocess
import tempfile
from pathlib import Path
from time import perf_counter

import typer

from benchmarks import synthetic
from benchmarks.push_speed import E2L_STUDIO
from benchmarks.studio_speed import servers


def next_week(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    """Of the changed records, a quarter each is edited, moved, removed and new."""
    rng, rows = random.Random(0), list(rows)
    chosen = rng.sample(range(len(rows)), len(rows) // 100)
    for row in chosen[0::4]:
        rows[row] = rows[row] | {"text": rows[row]["text"] + " refurbished"}
    for row in chosen[1::4]:
        rows[row] = rows[row] | {"entity_id": rng.choice(rows)["entity_id"]}
    new = [rows[row] | {"record_id": f"new{row}"} for row in chosen[2::4]]
    removed = set(chosen[3::4])
    return [each for row, each in enumerate(rows) if row not in removed] + new


def main(records: int = 50_000, view: str = "record") -> None:
    columns = "record_id", "entity_id", "text"
    generated = synthetic.generate("listings", records // 4)[0][:records]
    first = [{name: row[name] for name in columns} for row in generated]
    with servers() as (settings, backend), tempfile.TemporaryDirectory() as scratch:
        file, seconds = Path(scratch, "records.csv"), []
        for rows in first, next_week(first):
            synthetic.save(file, rows)
            command = [E2L_STUDIO, "push", file, "--view", view, "--backend", backend]
            started = perf_counter()
            subprocess.run(command, env=os.environ | settings, check=True)
            seconds.append(perf_counter() - started)
    print(
        f"{len(first):,} records, {view} view: first push {seconds[0]:.1f} s, second "
        f"{seconds[1]:.1f} s, {seconds[1] / seconds[0]:.2f}x; target 0.2x"
    )


if __name__ == "__main__":
    typer.run(main)
