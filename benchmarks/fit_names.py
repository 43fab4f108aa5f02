"""Fit the defaults that names depend on: e2l/explain/identifying.json, then naming/weights.json.

    python -m benchmarks.fit_names FOLDER [SET_TO_LEAVE_OUT]...

Run it after changing a feature. cameras is never fitted on.
"""

import json
import random
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from benchmarks import sets, synthetic
from e2l import Options, Record, naming
from e2l.arrays.groups import Floats
from e2l.corpus import Corpus
from e2l.corpus.index import Index
from e2l.explain import evidence, identifying, term_usage
from e2l.explain.term_facts import TermFacts
from e2l.naming import candidates, convention
from e2l.naming.runs import Runs
from e2l.naming.weights import ARRANGEMENT, RUN_SLOTS, WORD_SLOTS, Weights
from e2l.naming.word_facts import WordFacts, gather

# Names that people made count most, synthetic ones least.
IMPORTANCE = {
    "products": 2.5,
    "affiliations": 2.5,
    "monitors": 1.0,
    "citations": 1.0,
    "nonprofits": 1.0,
    **dict.fromkeys(synthetic.DOMAINS, 0.45),
    "offers": 1.5,
}
LARGE, SMALL = 200, 80
# Projects of a few clusters have no statistics to speak of, and are what people try first.
TINY_PROJECTS, TINY_IMPORTANCE = 25, 0.3
# A matcher leaves most clusters with one or two records, so each set is also fitted on thinned.
THINNED_IMPORTANCE = 0.4
VARIANCE = 0.7
FOLDS = 3
NETWORKS, UNITS, DECAY, EPOCHS = 4, 16, 0.3, 25
Named = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Project:
    corpus: Corpus
    records: list[Record]
    names: dict[int, str]
    importance: float
    rivals: Floats
    source: str = ""

    @classmethod
    def of(cls, records: list[Record], gold: Mapping[str, str], importance: float) -> Project:
        """Only the named entities are kept, with the totals and the rivals of all."""
        whole, records, ids = sets.prepare(records)
        named = np.array([number for number, key in enumerate(ids) if key in gold])
        rivals = identifying.in_rivals(whole, Index.of(whole))
        whole = whole.within(term_usage.tally(whole))
        names = {number: gold[ids[number]] for number in named.tolist()}
        return cls(whole, records, names, importance, rivals)

    def explained(self, network: Mapping[str, Any]) -> Floats:
        """Each cell's relevance, as a run finds it."""
        self.corpus.identifying = identifying.chances(
            TermFacts.of(self.corpus), self.rivals, network
        )
        return evidence.gather(self.corpus, self.records, Options()).of_cell

    def material(self, relevance: Floats) -> tuple[WordFacts, list[Runs]]:
        totals = {**self.corpus.totals, **term_usage.tally_explained(self.corpus, relevance)}
        facts = gather(self.corpus.within(totals), relevance, np.zeros(len(relevance)))
        return facts, list(candidates.find_runs(facts, np.array(list(self.names))))


def projects(folder: Path, name: str) -> Iterator[Project]:
    records, gold = sets.load(folder, name)
    clusters = sets.by_entity(records)
    # The same shuffle as in docs/benchmarks.md, whose first 200 large entities are never scored.
    large = sorted(key for key in gold if len(clusters[key]) >= 3)
    small = sorted(gold.keys() - set(large))
    for keys in large, small:
        random.Random(0).shuffle(keys)
    used = {key: gold[key] for key in large[:LARGE] + small[:SMALL]}
    importance, rng = IMPORTANCE[name] * min(100 / len(used), 3), random.Random(0)
    yield Project.of(records, used, importance)
    for _ in range(TINY_PROJECTS):
        few = [clusters[key] for key in rng.sample(list(used), rng.choice([1, 2, 3, 5, 10]))]
        sample = [r for each in few for r in rng.sample(each, min(len(each), rng.randint(2, 12)))]
        yield Project.of(sample, used, IMPORTANCE[name] * TINY_IMPORTANCE)
    thinned = [
        record
        for each in clusters.values()
        for record in rng.sample(each, min(len(each), rng.choice([1, 1, 1, 2, 3])))
    ]
    yield Project.of(thinned, used, importance * THINNED_IMPORTANCE)


def fit_network(data: Sequence[Project]) -> dict[str, Any]:
    """On whether each term is in its entity's name."""
    rows, truth, weight = [], [], []
    for each in data:
        cells, found = (
            each.corpus.cells,
            identifying.features(TermFacts.of(each.corpus), each.rivals),
        )
        kept = np.isin(cells.entity, list(each.names)) & ~each.corpus.is_stop[cells.term]
        rows.append(np.array(list(found.values()), dtype=np.float32).T[kept])
        truth.append(convention.in_names(each.corpus, each.names)[kept])
        weight.append(each.importance * np.sqrt(cells.support[kept]))
    inputs, weights = np.concatenate(rows), np.concatenate(weight)
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.1
    fitted = [
        MLPClassifier([UNITS], alpha=DECAY, max_iter=EPOCHS, random_state=seed, batch_size=400)
        for seed in range(NETWORKS)
    ]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for each in fitted:
            each.fit((inputs - centre) / spread, np.concatenate(truth), weights / weights.mean())
    # Their mean is one wider network, and depends less on the seed.
    first = np.hstack([each.coefs_[0] for each in fitted]) / spread[:, None]
    biases = np.concatenate([each.intercepts_[0] for each in fitted])

    def listed(values: Floats) -> Any:
        return (values.astype(float).round(3) + 0.0).tolist()

    return {
        "offset": listed(np.mean([each.intercepts_[1] for each in fitted])),
        "biases": listed(biases - centre @ first),
        "outputs": listed(np.concatenate([each.coefs_[1][:, 0] for each in fitted]) / NETWORKS),
        "weights": dict(zip(found, listed(first), strict=True)),
    }


def as_in_a_new_domain(data: Sequence[Project]) -> Callable[[Project], Floats]:
    """Relevance by a network that has not seen the project's set, lest the ranker overrate it."""
    fold = {name: number % FOLDS for number, name in enumerate(IMPORTANCE)}
    networks = [fit_network([p for p in data if fold[p.source] != n]) for n in range(FOLDS)]
    return lambda project: project.explained(networks[fold[project.source]])


def starting_point(facts: WordFacts, runs: Runs) -> Named:
    """A plain formula: shared, relevant words that start and end cleanly."""
    start = {slot: dict.fromkeys(facts.word_features, 0.0) for slot in WORD_SLOTS}
    start |= {slot: dict.fromkeys(runs.feature_names, 0.0) for slot in RUN_SLOTS}
    start["arrangement"] = dict.fromkeys(ARRANGEMENT, 0.0)
    start["any"].update(word=-0.5, support_squared=2, relevance=1)
    start["head"].update(opens=1, closes=1, punctuation=-2, log_support=0.5)
    start["addition"].update(run=-3)
    return start


def fit_ranker(data: Sequence[Project], relevance: Callable[[Project], Floats]) -> Named:
    material = [each.material(relevance(each)) for each in data]
    named = starting_point(material[0][0], material[0][1][0])
    prior = Weights.of(named, kinds=0).vector
    for _ in range(3):
        examples, importance = [], []
        for project, (facts, batches) in zip(data, material, strict=True):
            weights = Weights.of(named, facts.corpus.term_count)
            for runs in batches:
                found = convention.examples(facts, runs, project.names, weights)
                examples.append(replace(found, features=found.features[:, : len(prior)]))
                importance.append(project.importance)
        fitted = iter(convention.fit(examples, prior, np.full(len(prior), VARIANCE), importance))
        named = {
            block: {key: round(next(fitted), 2) + 0.0 for key in sorted(keys)}
            for block, keys in named.items()
        }
    return named


def load(folder: Path, left_out: Sequence[str] = ()) -> list[Project]:
    return [
        replace(each, source=name)
        for name in IMPORTANCE
        if name not in left_out
        for each in projects(folder, name)
    ]


def main(folder: Path, left_out: list[str]) -> None:
    data = load(folder, left_out)
    network = fit_network(data)
    named = fit_ranker(data, as_in_a_new_domain(data))
    text = json.dumps(network, separators=(",", ":")).replace('],"', '],\n"')
    Path(identifying.__file__).with_suffix(".json").write_text(text + "\n")
    Path(naming.__file__).with_name("weights.json").write_text(json.dumps(named, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
