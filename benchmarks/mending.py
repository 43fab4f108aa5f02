"""How much of a matcher's error a simulated review removes, against the lines that it reads.

    python -m benchmarks.mending FOLDER HELD_OUT_FOLDER PLOT.png

HELD_OUT_FOLDER has the networks that benchmarks/fit_checks.py fitted without each set. The
reviewer knows the truth. A cluster costs a line for each record and for each of up to three
candidates, and every 2% of the records' number in lines the answers are learnt from.
"""

import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
import numpy as np
from sklearn.metrics import average_precision_score

import e2l
from benchmarks import mistakes
from benchmarks.mistakes import MATCHED, Case, b_cubed
from e2l import decisions
from e2l.arrays import groups
from e2l.checks import network
from e2l.decisions import Label

STEP, STEPS, TENTH = 0.02, 10, 5
CARELESS = 0.05
Queue = list[tuple[int, Sequence[int]]]
"""Clusters in the order of review, each with its candidates."""


@dataclass
class Reviewer:
    case: Case
    slips: float = 0
    labels: list[Label] = field(default_factory=list)
    seen: set[int] = field(default_factory=set)
    lines_left: float = 0

    def __post_init__(self) -> None:
        self.rng = random.Random(0)
        entities: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for record, (cluster, truth) in enumerate(
            zip(self.case.cluster, self.case.truth, strict=True)
        ):
            entities[cluster][truth].append(record)
        self.parts = {
            key: sorted(own.values(), key=len, reverse=True) for key, own in entities.items()
        }

    def read(self, queue: Queue) -> None:
        """One step's worth of lines. A cluster that does not fit into them is passed over."""
        self.lines_left += STEP * len(self.case.truth)
        for cluster, others in queue:
            parts = self.parts[cluster]
            lines = sum(map(len, parts)) + len(others)
            if cluster not in self.seen and lines <= self.lines_left:
                self.seen.add(cluster)
                self.lines_left -= lines
                firsts = [part[0] for part in parts]
                asked = [(part[0], record) for part in parts for record in part[1:]]
                asked += combinations(firsts, 2)
                asked += product(firsts, [self.parts[other][0][0] for other in others])
                self.labels += [(str(a), str(b), self._answer(a, b)) for a, b in asked]

    def removed(self, entity_of: Mapping[str, str | None]) -> float:
        truth = self.case.truth
        found = groups.number([entity_of[str(record)] for record in range(len(truth))])[0]
        return 1 - (1 - b_cubed(found, truth)) / (1 - b_cubed(self.case.cluster, truth))

    def removed_by_decisions(self) -> float:
        clusters = dict(
            zip(map(str, range(len(self.case.truth))), map(str, self.case.cluster), strict=True)
        )
        return self.removed(
            decisions.resolve(clusters, decisions.from_labels(self.labels)).entity_of
        )

    def _answer(self, one: int, other: int) -> bool:
        return bool(self.case.truth[one] == self.case.truth[other]) != (
            self.rng.random() < self.slips
        )


def taught(
    reviewer: Reviewer, with_pairs: bool, steps: int
) -> Iterator[tuple[float, e2l.Labelling]]:
    """The share of the error removed by `repaired_id`: at first, and after each step."""
    case, memory = reviewer.case, e2l.Memory()
    numbered = enumerate(zip(case.rows, case.cluster.tolist(), strict=True))
    rows = [{"cluster_id": key, "unique_id": number, **row} for number, (row, key) in numbered]
    pairs = (
        list(zip(*(each.tolist() for each in case.pairs), strict=True))
        if with_pairs and case.pairs
        else None
    )
    for _ in range(steps + 1):
        found = e2l.label(rows, labels=reviewer.labels, pairs=pairs, memory=memory)
        members = [member for entity in found.entities for member in entity.records]
        yield reviewer.removed({each.record_id: each.repaired_id for each in members}), found
        ordered = sorted(found.entities, key=lambda entity: -entity.priority)
        reviewer.read(
            [(int(e.entity_id), [int(c.entity_id) for c in e.candidates]) for e in ordered]
        )


def rules(case: Case) -> dict[str, Queue]:
    """The orders that the matcher's own output allows."""
    assert case.pairs
    one, other, score = case.cluster[case.pairs[0]], case.cluster[case.pairs[1]], case.pairs[2]
    across = np.flatnonzero(one != other)
    offered: dict[int, dict[int, None]] = defaultdict(dict)
    for pair in across[np.argsort(-score[across], kind="stable")]:
        offered[one[pair]][other[pair]] = offered[other[pair]][one[pair]] = None
    size, ends = np.bincount(case.cluster), np.append(one, other)
    threshold, inside = score[across].max(), one == other
    links = groups.total(one, inside & (score > threshold), len(size))
    orders = {
        "largest first": size,
        "sparsest graph first": (size > 1) * (1 - links / np.maximum(size * (size - 1) / 2, 1)),
        "nearest to the threshold first": groups.maximum(
            ends, -abs(np.tile(score, 2) - threshold), len(size), -9
        ),
    }
    return {
        name: [(key, list(offered[key])[:3]) for key in np.argsort(-order, kind="stable").tolist()]
        for name, order in orders.items()
    }


def flags(reviewer: Reviewer, found: e2l.Labelling) -> str:
    parts, truth = reviewer.parts, reviewer.case.truth
    several = [entity for entity in found.entities if entity.size > 1]
    mixed = np.array([len(parts[int(each.entity_id)]) > 1 for each in several])
    doubt = [max(e.merge_score or 0, *(m.stray_score or 0 for m in e.records)) for e in several]
    flagged = np.array([each.merged or any(m.stray for m in each.records) for each in several])
    main = {str(key): truth[own[0][0]] for key, own in parts.items()}
    claims = [
        (e.entity_id, main[e.entity_id] == main[k]) for e in found.entities for k in e.same_as
    ]
    with_twin = sum(count for count in Counter(main.values()).values() if count > 1)
    return (
        f"mixed AP {average_precision_score(mixed, doubt):.2f}, "
        f"precision {mixed[flagged].mean():.2f}, recall {flagged[mixed].mean():.2f}; "
        f"twin precision {np.mean([right for _, right in claims]):.2f}, "
        f"recall {len({key for key, right in claims if right}) / with_twin:.2f}"
    )


def curves(case: Case, held_out: network.Networks) -> dict[str, list[float]]:
    found: dict[str, list[float]] = defaultdict(list)
    for name, networks in ("E2L", network.shipped()), ("E2L, fitted without this set", held_out):
        for with_pairs, slips in [(True, 0), (False, 0), (True, CARELESS)][: 2 + (name == "E2L")]:
            reviewer, is_drawn = Reviewer(case, slips), with_pairs and not slips
            shares, first = [], ""
            with patch.object(network, "shipped", return_value=networks):
                for share, labelling in taught(reviewer, with_pairs, STEPS if is_drawn else TENTH):
                    shares.append(share)
                    first = first or flags(reviewer, labelling)
                    if is_drawn and name == "E2L":
                        found["E2L's order, decisions only"].append(reviewer.removed_by_decisions())
            print(
                f"{case.source}, {name}, pairs {with_pairs}, slips {slips}: "
                f"repaired {shares[0]:.2f}, taught {shares[TENTH]:.2f}; {first}",
                flush=True,
            )
            if is_drawn:
                found[name] = shares
    for name, queue in rules(case).items():
        reviewer = Reviewer(case)
        for _ in range(STEPS + 1):
            found[name].append(reviewer.removed_by_decisions())
            reviewer.read(queue)
    print(case.source, {name: round(float(shares[TENTH]), 2) for name, shares in found.items()})
    return found


def main(folder: Path, held_out: Path, plot: Path) -> None:
    figure, grid = plt.subplots(
        2, 3, figsize=(10, 6.5), sharex=True, sharey=True, layout="constrained"
    )
    for name, axes in zip(MATCHED, grid.flat, strict=True):
        networks = network.Networks.from_json((held_out / f"{name}.json").read_text())
        for label, shares in sorted(curves(mistakes.matched(folder, name), networks).items()):
            style = "-" if label.startswith("E2L") else ":"
            axes.plot(100 * STEP * np.arange(STEPS + 1), shares, style, label=label)
        axes.set(title=name, ylim=(-0.1, 1))
        axes.grid(alpha=0.3)
    grid[1, 1].set_xlabel("lines read, as a percentage of the number of records")
    figure.supylabel("share of the matcher's error removed", fontsize="medium")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=3, frameon=False
    )
    figure.savefig(plot, dpi=100)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
