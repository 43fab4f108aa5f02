"""Explaining DistilBERT: ours against `lime` with 5,000 samples, on 40 seeded random records.

python -m benchmarks.bert_speed FOLDER SET WORK_FOLDER

Training and the reference take long, so both are kept in WORK_FOLDER. Run it on a quiet machine.
"""

import json
import sys
from collections.abc import Callable
from itertools import compress
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks import sets
from e2l import Options
from e2l.arrays import groups
from e2l.arrays.groups import Ints
from e2l.explain import evidence, relevance
from e2l.explain.classifiers import BlackBox, Classifier
from e2l.explain.classifiers.bert import Bert
from e2l.explain.explainers import Explainer, lime, reference

RECORDS = 40


class Plain:
    """The model as `lime` is used with it: every one of the 5,000 texts goes through."""

    def __init__(self, bert: Bert) -> None:
        self.bert = bert

    def masked(self, terms: Ints, entities: Ints) -> BlackBox:
        return lambda masks: (
            self.bert.probabilities([tuple(compress(terms[0], mask)) for mask in masks])[
                :, entities
            ].T
        )


def main(folder: Path, name: str, work: Path) -> None:
    options = Options.preset("paper-bert")
    corpus = evidence.in_tokens(sets.prepare(sets.load(folder, name)[0])[0], options)
    bags, entries = corpus.bags, relevance.corpus_features(corpus)
    sample = np.random.default_rng(0).choice(
        groups.distinct(bags.record[entries]), RECORDS, replace=False
    )
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "bert.npz").exists():
        np.savez(work / "bert.npz", **Bert.fit(corpus, np.zeros(0), options).arrays())

    def run(
        explainer: Explainer,
        records: Ints,
        bfloat16: bool,
        wrap: Callable[[Bert], Classifier] = lambda bert: bert,
    ) -> tuple[float, dict[str, list[float]]]:
        bert, weights = Bert.restore(np.load(work / "bert.npz")), {}
        bert.bfloat16 = bfloat16
        started = perf_counter()
        for batch in relevance.batches(bags, entries[np.isin(bags.record[entries], records)]):
            record = bags.record[batch[:, 0]]
            found = explainer(wrap(bert), bags.term[batch], corpus.entity[record])
            weights.update(zip(map(str, record), found.tolist(), strict=True))
        return perf_counter() - started, weights

    if not (work / "lime.json").exists():
        (work / "lime.json").write_text(json.dumps(run(reference.explain, sample, False, Plain)))
    slow, wanted = json.loads((work / "lime.json").read_text())
    print(f"lime: {slow / RECORDS:.1f} s a record")
    for bfloat16 in False, True:
        fast, ours = run(lime.explain, sample, bfloat16)
        same = np.mean([np.argmax(ours[key]) == np.argmax(wanted[key]) for key in wanted])
        error = np.mean([np.abs(np.subtract(ours[key], wanted[key])).max() for key in wanted])
        print(
            f"ours, {'bfloat16' if bfloat16 else 'float32'}: "
            f"{slow / fast:.0f}x faster, same top term {same:.1%}, mean largest weight "
            f"difference {error:.3f}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
