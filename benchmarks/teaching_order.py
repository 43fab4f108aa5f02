"""How well each order of review teaches the naming convention.

    python -m benchmarks.teaching_order FOLDER SET

Prints the share of exact names among unreviewed entities of three or more records, once 50 and 150
names are confirmed in each order. Every cluster can come up for review, as in Label Studio.
"""

import random
import sys
from pathlib import Path
from statistics import fmean

import e2l
from benchmarks import sets

REVIEWED, SEEDS = (50, 150), 5


def main(folder: Path, name: str) -> None:
    records, gold = sets.load(folder, name)
    entities = [each for each in e2l.label(records).entities if each.entity_id in gold]
    large = {each.entity_id: gold[each.entity_id] for each in entities if each.size >= 3}
    orders = {
        "review_order": [e2l.review_order(entities)],
        "priority": [sorted(entities, key=lambda each: -each.priority)],
        "least confident first": [sorted(entities, key=lambda each: each.confidence)],
        "random": [random.Random(seed).sample(entities, len(entities)) for seed in range(SEEDS)],
    }

    def exact(reviewed: list[e2l.Entity]) -> float:
        names = {each.entity_id: gold[each.entity_id] for each in reviewed}
        return e2l.evaluate(records, large, names=names).exact

    for order, trials in orders.items():
        shares = [[exact(trial[:count]) for trial in trials] for count in REVIEWED]
        print(order, *(f"{fmean(own):.3f} ({min(own):.3f} to {max(own):.3f})" for own in shares))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
