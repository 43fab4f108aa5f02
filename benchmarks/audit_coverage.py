"""How often an audit's 95% intervals hold the truth, and how wide they are.

python -m benchmarks.audit_coverage [FOLDER]

Each FOLDER/SET has a matcher's clusters.csv (cluster_id, unique_id) and truth.csv (unique_id,
true_id). Without a folder, the clusterings are synthetic.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from e2l.evaluation import audit

Clustering = dict[str, list[int]]
"""The sizes of the true entities in each cluster."""
REVIEWED, TRIALS = (10, 30, 100, 300), 400


def synthetic(clusters: int = 600) -> dict[str, Clustering]:
    random = np.random.default_rng(0)
    even = 1 + random.poisson(2, clusters)
    skewed = np.minimum(random.zipf(1.9, clusters), 3000)

    def made(sizes: np.ndarray, chance_of_mixing: np.ndarray | float) -> Clustering:
        mixed = random.random(len(sizes)) < chance_of_mixing
        cuts = np.where(mixed, random.integers(1, np.maximum(sizes, 2)), 0)
        return {
            str(key): [int(part) for part in (size - cut, cut) if part]
            for key, (size, cut) in enumerate(zip(sizes, cuts, strict=True))
        }

    return {
        "a tenth mixed": made(even, 0.1),
        "half mixed": made(even, 0.5),
        "nearly perfect": made(even, 0.02),
        "skewed, large ones mixed": made(skewed, skewed / (skewed + 30)),
        "skewed, pairs mixed": made(skewed, 0.3 * (skewed == 2)),
        "skewed, nearly perfect": made(skewed, 0.01),
        "perfect but for one heap": made(even, 0) | {"heap": [1] * 90},
    }


def real(folder: Path) -> Clustering:
    with (folder / "truth.csv").open() as truth, (folder / "clusters.csv").open() as clusters:
        entity = {row["unique_id"]: row["true_id"] for row in csv.DictReader(truth)}
        found: dict[str, Counter[str]] = defaultdict(Counter)
        for row in csv.DictReader(clusters):
            found[row["cluster_id"]][entity[row["unique_id"]]] += 1
    return {key: list(parts.values()) for key, parts in found.items()}


def true_figures(clustering: Clustering) -> tuple[float, float]:
    """The share of right clusters, and B-cubed precision as the mean over records."""
    clusters = clustering.values()
    precisions = [part / sum(parts) for parts in clusters for part in parts for _ in range(part)]
    return float(np.mean([len(parts) == 1 for parts in clusters])), float(np.mean(precisions))


def simulate(
    clustering: Clustering, reviewed: int, trials: int, skipped: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Both figures' coverage and mean width. The reviewer passes over `skipped` more at random."""
    sizes, truths = {key: sum(parts) for key, parts in clustering.items()}, true_figures(clustering)
    held, widths = [], []
    for seed in range(trials):
        drawn = audit.draw(sizes, reviewed + skipped, seed)
        seen = np.random.default_rng(seed).permutation(drawn)[:reviewed]
        result = audit.estimate(sizes.values(), len(drawn), [clustering[key] for key in seen])
        both = result.right_clusters, result.precision
        held.append(
            [
                each.low - 1e-9 <= truth <= each.high + 1e-9
                for each, truth in zip(both, truths, strict=True)
            ]
        )
        widths.append([each.high - each.low for each in both])
    return np.mean(held, axis=0), np.mean(widths, axis=0)


def main(folder: Path | None) -> None:
    sets = {each.name: real(each) for each in sorted(folder.iterdir())} if folder else synthetic()
    print("Each cell: coverage and width for right clusters / the same for precision.")
    print("set | truth", *(f"{count} reviewed" for count in REVIEWED), "30 of 100", sep=" | ")
    for name, clustering in sets.items():
        runs = [simulate(clustering, count, TRIALS) for count in REVIEWED]
        runs.append(simulate(clustering, 30, TRIALS, skipped=70))
        cells = [
            f"{held[0]:.2f} {wide[0]:.3f} / {held[1]:.2f} {wide[1]:.3f}" for held, wide in runs
        ]
        print(name, "{:.3f} / {:.3f}".format(*true_figures(clustering)), *cells, sep=" | ")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
