"""Fit the name ranker's default weights, and write e2l/naming/weights.json.

    python -m benchmarks.fit_names FOLDER [SET_TO_LEAVE_OUT]...

Run it after changing a feature. cameras is never fitted on.
"""

import json
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import sets, synthetic
from e2l import Options, Record, naming
from e2l.explain import evidence
from e2l.naming import candidates, convention, term_usage
from e2l.naming.runs import Runs
from e2l.naming.weights import ARRANGEMENT, RUN_SLOTS, WORD_SLOTS, Weights
from e2l.naming.word_facts import WordFacts, gather

# Names that people made count most, synthetic ones least.
IMPORTANCE = {
    "products": 2.5,
    "affiliations": 2.5,
    "monitors": 1.0,
    "citations": 1.0,
    "nonprofits": 0.6,
    **dict.fromkeys(synthetic.DOMAINS, 0.45),
}
LARGE, SMALL = 200, 80
# Projects of a few clusters have no statistics to speak of, and are what people try first.
TINY_PROJECTS, TINY_IMPORTANCE = 25, 0.3
VARIANCE = 0.7
Project = tuple[WordFacts, list[Runs], dict[int, str], float]


def projects(folder: Path, name: str) -> Iterator[Project]:
    records, gold = sets.load(folder, name)
    clusters = sets.by_entity(records)
    # The same shuffle as in docs/benchmarks.md, whose first 200 large entities are never scored.
    large = sorted(key for key in gold if len(clusters[key]) >= 3)
    small = sorted(gold.keys() - set(large))
    for keys in large, small:
        random.Random(0).shuffle(keys)
    used = {key: gold[key] for key in large[:LARGE] + small[:SMALL]}
    yield project(records, used, IMPORTANCE[name] * min(100 / len(used), 3))
    rng = random.Random(0)
    for _ in range(TINY_PROJECTS):
        few = [clusters[key] for key in rng.sample(list(used), rng.choice([1, 2, 3, 5, 10]))]
        sample = [r for each in few for r in rng.sample(each, min(len(each), rng.randint(2, 12)))]
        yield project(sample, used, IMPORTANCE[name] * TINY_IMPORTANCE)


def project(records: list[Record], gold: dict[str, str], importance: float) -> Project:
    corpus, _, ids = sets.prepare(records)
    names = {number: gold[key] for number, key in enumerate(ids) if key in gold}
    votes = np.zeros(len(corpus.cells))
    corpus = corpus.within(term_usage.tally(corpus))
    relevance = evidence.gather(corpus, records, Options()).of_cell
    corpus = corpus.within({**corpus.totals, **term_usage.tally_explained(corpus, relevance)})
    facts = gather(corpus, relevance, votes)
    return facts, list(candidates.find_runs(facts, np.array(list(names)))), names, importance


def starting_point(facts: WordFacts, runs: Runs) -> dict[str, dict[str, float]]:
    """A plain formula: shared, relevant words that start and end cleanly."""
    start = {slot: dict.fromkeys(facts.word_features, 0.0) for slot in WORD_SLOTS}
    start |= {slot: dict.fromkeys(runs.feature_names, 0.0) for slot in RUN_SLOTS}
    start["arrangement"] = dict.fromkeys(ARRANGEMENT, 0.0)
    start["any"].update(word=-0.5, support_squared=2, relevance=1)
    start["head"].update(opens=1, closes=1, punctuation=-2, log_support=0.5)
    start["addition"].update(run=-3)
    return start


def main(folder: Path, left_out: list[str]) -> None:
    data = [each for name in IMPORTANCE if name not in left_out for each in projects(folder, name)]
    facts, batches, _, _ = data[0]
    named = starting_point(facts, batches[0])
    prior = Weights.of(named, kinds=0).vector
    for _ in range(3):
        examples, importance = [], []
        for facts, batches, names, weight in data:
            for runs in batches:
                found = convention.examples(
                    facts, runs, names, Weights.of(named, facts.corpus.term_count)
                )
                examples.append(replace(found, features=found.features[:, : len(prior)]))
                importance.append(weight)
        fitted = iter(convention.fit(examples, prior, np.full(len(prior), VARIANCE), importance))
        named = {
            block: {key: round(next(fitted), 2) + 0.0 for key in sorted(keys)}
            for block, keys in named.items()
        }
    Path(naming.__file__).with_name("weights.json").write_text(json.dumps(named, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
