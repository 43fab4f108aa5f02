"""What LIME adds to the names: other relevances in its place, with the ranker refitted for each.

    python -m benchmarks.ablation FOLDER [SET_TO_LEAVE_OUT]...

A set that is left out is fitted on by neither the classifier's network nor the ranker.
"""

import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import e2l
from benchmarks import fit_names, sets, synthetic
from e2l import naming
from e2l.arrays.groups import Floats
from e2l.corpus import Corpus
from e2l.explain import evidence, identifying

Relevance = Callable[[Corpus], Floats]
SCORED = "cameras", "affiliations", "products", *synthetic.UNSEEN_DOMAINS
_gather = evidence.gather


def _plain_bayes(corpus: Corpus) -> Floats:
    judged, corpus.identifying = corpus.identifying, None
    found = _gather(corpus, [], e2l.Options()).of_cell
    corpus.identifying = judged
    return found


RELEVANCES: dict[str, Relevance | None] = {
    "constant": lambda corpus: np.ones(len(corpus.cells)),
    "term frequency": lambda corpus: corpus.cells.count.astype(float),
    "LIME on plain naive Bayes": _plain_bayes,
    "LIME on the default classifier": None,
}


@contextmanager
def using(
    relevance: Relevance | None, network: Mapping[str, Any], weights: fit_names.Named
) -> Iterator[None]:
    def gather(corpus: Corpus, *more: Any) -> evidence.Evidence:
        found = _gather(corpus, *more)
        return replace(found, of_cell=relevance(corpus)) if relevance else found

    with (
        patch.object(evidence, "gather", gather),
        patch.object(identifying, "shipped", lambda: network),
        patch.object(naming, "default_weights", lambda: weights),
    ):
        yield


def scored(folder: Path, name: str) -> tuple[list[e2l.Record], dict[str, str]]:
    """A set's records, and the names of three or more records that nothing was fitted on."""
    records, gold = sets.load(folder, name)
    clusters = sets.by_entity(records)
    keys = sorted(key for key in gold if len(clusters[key]) >= 3)
    random.Random(0).shuffle(keys)
    reserved = fit_names.LARGE if name in fit_names.IMPORTANCE else 0
    return records, {key: gold[key] for key in keys[reserved:]}


def _of_project(relevance: Relevance, project: fit_names.Project) -> Floats:
    return relevance(project.corpus)


def main(folder: Path, left_out: list[str]) -> None:
    data, tests = fit_names.load(folder, left_out), [scored(folder, name) for name in SCORED]
    network = fit_names.fit_network(data)
    print("| Relevance |", " | ".join(SCORED), "|")
    for name, relevance in RELEVANCES.items():
        with_weights = fit_names.fit_ranker(
            data,
            partial(_of_project, relevance) if relevance else fit_names.as_in_a_new_domain(data),
        )
        with using(relevance, network, with_weights):
            found = [e2l.evaluate(*test) for test in tests]
        cells = " | ".join(f"{each.exact:.3f} / {each.p_star:.3f}" for each in found)
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
