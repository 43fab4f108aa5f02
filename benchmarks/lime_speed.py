"""Our LIME against the `lime` package, on one classifier and 200 seeded random records.

python -m benchmarks.lime_speed FOLDER SET...
"""

import sys
from functools import partial
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks import sets
from e2l import Options
from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.explain import relevance
from e2l.explain.classifiers.bayes import Bayes
from e2l.explain.explainers import Explainer, lime, masks, reference

RECORDS = 200
LONG_RUN_RECORDS, LONG_RUN_SEEDS = 40, 12  # 12 x 5,000 = 60,000 samples


def main(folder: Path, name: str) -> None:
    corpus, _, _ = sets.prepare(sets.load(folder, name)[0])
    classifier, bags = Bayes.fit(corpus, np.zeros(len(corpus.cells)), Options()), corpus.bags
    entries = relevance.corpus_features(corpus)
    everyone = groups.distinct(bags.record[entries])
    sample = np.random.default_rng(0).choice(everyone, RECORDS, replace=False)

    def run(explainer: Explainer, records: Ints) -> tuple[float, dict[int, Floats]]:
        chosen, weights = entries[np.isin(bags.record[entries], records)], {}
        masks.design.cache_clear()  # ours pays for its masks and solves in every run
        started = perf_counter()
        for batch in relevance.batches(bags, chosen):
            record = bags.record[batch[:, 0]]
            found = explainer(classifier, bags.term[batch], corpus.entity[record])
            weights.update(zip(record.tolist(), found, strict=True))
        return (perf_counter() - started) / len(records), weights

    run(reference.explain, sample[:1])  # its import is not timed
    (slow, first), (_, second) = (run(partial(reference.explain, seed=n), sample) for n in (0, 1))
    fast, ours = run(lime.explain, sample)
    whole, _ = run(lime.explain, everyone)
    stable = [r for r in sample if first[r].argmax() == second[r].argmax()]
    agreed = np.mean([ours[r].argmax() == first[r].argmax() for r in stable])
    # Terms with the same weight in the classifier tie exactly, and noise picks among them.
    tied = np.mean([ours[r][first[r].argmax()] >= ours[r].max() - 1e-4 for r in stable])

    few = sample[:LONG_RUN_RECORDS]
    runs = [run(partial(reference.explain, seed=2 + n), few)[1] for n in range(LONG_RUN_SEEDS)]
    truth = {r: np.mean([each[r] for each in runs], axis=0) for r in few}
    errors = [np.mean([np.abs(each[r] - truth[r]).max() for r in few]) for each in (ours, first)]
    print(
        f"{name}: lime {slow * 1e3:.0f} ms a record; ours {slow / fast:.0f}x faster on {RECORDS} "
        f"records, {slow / whole:.0f}x on all; same top term {agreed:.1%} of {len(stable)} "
        f"({tied:.1%} counting exact ties); error ours {errors[0]:.4f}, lime {errors[1]:.4f}"
    )


if __name__ == "__main__":
    for name in sys.argv[2:]:
        main(Path(sys.argv[1]), name)
