"""Tables 2 and 3 of the E2L paper, beside its published figures.

python -m benchmarks.paper FOLDER PLOT.png [METHOD]...

With no method named it runs all, and Table 3. A method that trains a network runs once for each
seed, and the plot shows its first.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import e2l
from benchmarks import sets
from e2l import Options, Record
from e2l.evaluation.baselines import tfidf
from e2l.evaluation.plots import plot_curves

CHUNKS = Options(tokens="chunks")
# (options, baseline, the published P* and count of P* = 1)
METHODS = {
    "TF-IDF": (CHUNKS, "tfidf", "0.84, 12"),
    "BART": (CHUNKS, "bart", "0.71, 7"),
    "E2L-GloVe": (Options.preset("paper-glove"), None, "0.86, 14"),
    "E2L-Bert": (Options.preset("paper-bert"), None, "0.92, 17"),
    "default": (Options(), None, ""),
}
SEEDS = (0, 1, 2)
MERGES = (
    ("canon eos 7d", "nikon 1 j3"),
    ("nikon d610", "nikon d3300", "nikon 1 j1"),
    ("nikon d5200", "nikon d5100", "nikon d7000"),
)


def table_2(records: list[Record], gold: dict[str, str], methods: list[str], plot: Path) -> None:
    print("| method | seed | P* | P* = 1 | published | exact names |")
    found = {}
    for method in methods:
        options, baseline, published = METHODS[method]
        for seed in SEEDS if options.classifier != Options.classifier else SEEDS[:1]:
            each = e2l.evaluate(records, gold, replace(options, seed=seed), baseline=baseline)
            found.setdefault(method, each)
            cells = method, seed, each.p_star, each.p_star_is_1, published, each.exact
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    plot_curves(found, plot)


def table_3(records: list[Record], gold: dict[str, str]) -> None:
    """All three merges are planted at once, so that DistilBERT is trained once."""
    merged = {name: ", ".join(names) for names in MERGES for name in names}
    records = [
        replace(r, entity_id=merged.get(gold[str(r.entity_id)], r.entity_id)) for r in records
    ]
    corpus, _, ids = sets.prepare(records)
    baseline = dict(
        zip(ids, tfidf.rank(corpus, np.ones(len(ids), dtype=bool), CHUNKS), strict=True)
    )
    bert = e2l.train(records, Options.preset("paper-bert", entities=tuple(set(merged.values()))))
    default = e2l.train(records)
    print("| merged clusters | TF-IDF | E2L-Bert | default: the parts |")
    for key in dict.fromkeys(merged.values()):
        # The paper shows as many words as the true names have between them.
        size = len(set(key.replace(",", "").split()))
        labels = [
            " ".join(
                list(dict.fromkeys(w for term in terms for w in term.text.lower().split()))[:size]
            )
            for terms in (baseline[key], bert.entity(key).terms)
        ]
        parts = ", ".join(
            f"{part.name} ({len(part.record_ids)})" for part in default.entity(key).parts
        )
        print("|", " | ".join([key, *labels, parts]), "|")


if __name__ == "__main__":
    data = sets.load(Path(sys.argv[1]), "cameras")
    table_2(*data, sys.argv[3:] or list(METHODS), Path(sys.argv[2]))
    if not sys.argv[3:]:
        table_3(*data)
