"""A simulated review: confirm or correct the least confident names, retrain, and go on.

python -m benchmarks.review FOLDER SET PLOT.png
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import e2l
from benchmarks import sets
from e2l.text.words import fold

REVIEWED, STEP, WINDOW = 400, 10, 50


def main(folder: Path, name: str, plot: Path) -> None:
    records, gold = sets.load(folder, name)
    confirmed: dict[str, str] = {}
    accepted: list[bool] = []
    verbatim, same_words = [], []
    while len(confirmed) <= REVIEWED:
        entities = e2l.label(records, names=confirmed).entities
        left = sorted(
            (e for e in entities if e.size >= 3 and not e.confirmed), key=lambda e: e.confidence
        )
        verbatim.append(np.mean([e.name == gold[e.entity_id] for e in left]))
        same_words.append(np.mean([fold(e.name) == fold(gold[e.entity_id]) for e in left]))
        accepted += [e.name == gold[e.entity_id] for e in left[:STEP]]
        confirmed |= {e.entity_id: gold[e.entity_id] for e in left[:STEP]}

    steps = np.arange(len(verbatim)) * STEP
    _, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    axes.plot(steps, same_words, label="unreviewed clusters: right but for case and spacing")
    axes.plot(steps, verbatim, label="unreviewed clusters: right to the letter")
    recent = [np.mean(accepted[max(step - WINDOW, 0) : step]) for step in steps[1:]]
    axes.plot(
        steps[1:],
        recent,
        label=f"the last {WINDOW} reviewed (the most doubtful): accepted unedited",
    )
    axes.set(
        xlabel="clusters reviewed",
        ylabel="share",
        ylim=(0, 0.8),
        title=f"Simulated review of {name}",
    )
    axes.legend(loc="upper left", frameon=False)
    axes.grid(alpha=0.3)
    plt.savefig(plot, dpi=110)
    for row in (0, 1, 5, 10, 40):
        print(
            f"{steps[row]} reviewed: {verbatim[row]:.2f} to the letter, {same_words[row]:.2f} "
            "same words"
        )
    print(f"accepted unedited while reviewing: {np.mean(accepted[:REVIEWED]):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
