"""The other classifiers and explainers against the default, on entities of three or more records.

python -m benchmarks.alternatives FOLDER SET...
"""

import sys
from pathlib import Path
from time import perf_counter

import e2l
from benchmarks import sets
from e2l import Options

MOST_ENTITIES = 300
VARIANTS = {
    "default": Options(),
    "--explainer shap": Options(explainer="shap"),
    "--explainer anchors": Options(explainer="anchors"),
    "--classifier logistic": Options(classifier="logistic"),
    "--classifier pairwise": Options(classifier="pairwise"),
    "--classifier bayes+logistic+pairwise": Options(classifier="bayes+logistic+pairwise"),
}


def cell(folder: Path, name: str, options: Options) -> str:
    records, gold = sets.load(folder, name)
    large = [members for members in sets.by_entity(records).values() if len(members) >= 3]
    records = [
        record for members in large[:: len(large) // MOST_ENTITIES + 1] for record in members
    ]
    started = perf_counter()
    found = e2l.evaluate(records, gold, options)
    return f"{found.p_star:.2f} / {found.exact:.2f} / {perf_counter() - started:.1f} s"


if __name__ == "__main__":
    print("| P* / exact names / time |", " | ".join(sys.argv[2:]), "|")
    for variant, options in VARIANTS.items():
        print(
            f"| {variant} |",
            " | ".join(cell(Path(sys.argv[1]), name, options) for name in sys.argv[2:]),
            "|",
        )
