"""What the commands cost before any work, against importing the libraries that they need.

python -m benchmarks.start_speed
"""

import sys
from pathlib import Path

from benchmarks.run_speed import command
from benchmarks.scale import E2L

EXAMPLE = Path(__file__).parents[1] / "examples" / "records.csv"


def main() -> None:
    for arguments, libraries in [
        ([E2L, "--help"], "typer.rich_utils"),
        ([E2L.with_name("e2l-studio"), "--help"], "typer.rich_utils"),
        ([E2L, "label", EXAMPLE], "typer, rich.table, scipy.sparse, scipy.special"),
    ]:
        ours, theirs = command(*arguments), command(sys.executable, "-c", f"import {libraries}")
        shown = " ".join(Path(each).name for each in arguments)
        print(f"{shown}: {ours:.2f} s, {ours / theirs:.1f}x importing {libraries}")


if __name__ == "__main__":
    main()
