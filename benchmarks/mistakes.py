"""Clusterings with mistakes, and the truth about them: what the checks are fitted on.

FOLDER/matched/SET holds a real matcher's output. For variety, other sets are clustered here by a
threshold on TF-IDF cosines, and true clusters are given planted faults.
"""

import csv
import gzip
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sparse_dot_topn import sp_matmul_topn

from benchmarks import synthetic, synthetic_tables
from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Floats, Ints
from e2l.checks.checker import Project
from e2l.checks.forms import Entries
from e2l.text.project_terms import learn_tokens

MATCHED = "sites", "people", "citations", "affiliations", "products", "monitors"
_MOST_RECORDS = 5000
_SEED = 100


@dataclass(frozen=True)
class Case:
    source: str
    """The data that it was made from. Cases of one source are left out together."""
    kind: str
    rows: list[dict[str, str]]
    cluster: Ints
    truth: Ints
    pairs: tuple[Ints, Ints, Floats] | None = None

    @property
    def texts(self) -> list[str]:
        return [" ".join(row.values()) for row in self.rows]

    def project(self) -> Project:
        """Without any labels."""
        fields, nothing = len(self.rows[0]), np.arange(0)
        tokens, terms = learn_tokens([value for row in self.rows for value in row.values()])
        tokens = tokens[Distinct.of(tokens.record, tokens.term).example]
        entries = Entries(tokens.record // fields, tokens.term, tokens.record % fields)
        partitions, labels = [self.cluster] * 3, (nothing, nothing, nothing > 0)
        listed = int(self.cluster.max()) + 1
        return Project(entries, terms.terms, *partitions, listed, labels, self.pairs)

    def only(self, kept: Ints) -> Case:
        cluster, truth = (_numbers(each[kept].tolist()) for each in (self.cluster, self.truth))
        return Case(self.source, self.kind, [self.rows[n] for n in kept], cluster, truth)


def b_cubed(found: Ints, truth: Ints) -> float:
    both = Distinct.of(found, truth)
    shared = both.count[both.number]
    precision, recall = (np.mean(shared / np.bincount(each)[each]) for each in (found, truth))
    return 2 * precision * recall / (precision + recall)


def matched(folder: Path, name: str) -> Case:
    rows, truth = (_rows(folder / "matched" / name / f"{f}.csv") for f in ("clusters", "truth"))
    entity = {row["unique_id"]: row["true_id"] for row in truth}
    ids = [row.pop("unique_id") for row in rows]
    place = {key: number for number, key in enumerate(ids)}
    with gzip.open(folder / "matched" / name / "pairs.csv.gz", "rt") as file:
        left, right, score = zip(*list(csv.reader(file))[1:], strict=True)
    ends = (np.array([place[key] for key in end]) for end in (left, right))
    cluster = _numbers([row.pop("cluster_id") for row in rows])
    truths = _numbers([entity[key] for key in ids])
    return Case(name, "matched", rows, cluster, truths, (*ends, np.array(score, float)))


def cases(folder: Path) -> Iterator[Case]:
    rng = np.random.default_rng(_SEED)
    for name in MATCHED:
        case = matched(folder, name)
        yield from (case, replace(case, pairs=None))
        case = _sample(case, rng)
        yield from by_cosine(case, "word" if len(case.rows[0]) == 1 else "char_wb", rng)
        yield jumbled(planted(case, rng, 0.01, 0.05, 0.12), rng, 0.04)
        yield from _small(case, rng)
    for name in "cameras", "monitors", "citations":
        case = _labelled(folder, name)
        case = case.only(np.flatnonzero(np.bincount(case.truth)[case.truth] >= 5))
        for faults in (4 if name == "citations" else 2) * [
            (0.03, 0, 0),
            (0, 0.17, 0),
            (0, 0, 0.17),
        ]:
            yield planted(case, rng, *faults)
        yield from (jumbled(case, rng, share) for share in (0.1, 0.3))
    yield from (_lots(rng, count) for count in (100, 300, 600, 1000, 3000))
    others = [_labelled(folder, "nonprofits"), _labelled(folder, "cameras_all"), *_synthetic()]
    for case in (_sample(each, rng) for each in others):
        case, *off = by_cosine(case, "char_wb", rng)
        yield from (case, *off)
        yield jumbled(planted(case, rng, 0.005, 0.03, 0.05), rng, 0.04)
        yield from _small(case, rng)


def by_cosine(case: Case, analyzer: str, rng: np.random.Generator) -> Iterator[Case]:
    """Connected records: at the threshold that is best on the truth, below it and above it."""
    lengths = (1, 1) if analyzer == "word" else (3, 3)
    vectors = TfidfVectorizer(analyzer=analyzer, ngram_range=lengths).fit_transform(case.texts)
    near = sp_matmul_topn(vectors, vectors.T.tocsr(), top_n=20, threshold=0.25).tocoo()

    def clusters(threshold: float) -> Ints:
        kept = near.data > threshold
        graph = sparse.coo_array((near.data[kept], (near.row[kept], near.col[kept])), near.shape)
        return connected_components(graph, directed=False)[1].astype(np.int64)

    best = max(np.arange(0.4, 0.96, 0.03), key=lambda at: b_cubed(clusters(at), case.truth))
    for shift in 0, -rng.uniform(0.05, 0.12), rng.uniform(0.05, 0.2):
        pairs = (near.row, near.col, near.data) if rng.random() < 0.5 else None
        yield replace(case, kind="cosine", cluster=clusters(min(best + shift, 0.99)), pairs=pairs)


def planted(case: Case, rng: np.random.Generator, moved: float, merged: float, cut: float) -> Case:
    """Of the true entities, a share is merged with the most similar one and a share is cut in two.
    A few records move to the most similar entity."""
    truth, count = case.truth, int(case.truth.max()) + 1
    texts = [""] * count
    for entity, text in zip(truth, case.texts, strict=True):
        texts[entity] += f" {text}"
    vectors = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    similarity = (vectors @ vectors.T).toarray() - 2 * np.eye(count)
    near, fate = similarity.argmax(axis=1), rng.random(count)
    cluster = np.where(fate < merged, near, np.arange(count))[truth]
    leaves = (fate[truth] > 1 - cut) & (
        rng.random(len(truth)) < rng.uniform(0.2, 0.6, count)[truth]
    )
    cluster = np.where(leaves, cluster + count, cluster)
    cluster = np.where(rng.random(len(truth)) < moved, near[truth], cluster)
    # Merged entities are halved, so that their size does not give them away.
    is_merged = np.isin(truth, np.append(np.flatnonzero(fate < merged), near[fate < merged]))
    kept = np.flatnonzero(~is_merged | (rng.random(len(truth)) < 0.6))
    return replace(case, kind="planted", cluster=cluster).only(kept)


def jumbled(case: Case, rng: np.random.Generator, share: float) -> Case:
    """Gross faults: a share of the clusters fall into a few unrelated ones. Of some only a single
    record is left, which then has no home."""
    count = int(case.cluster.max()) + 1
    fate, sinks = rng.random(count), rng.integers(count, size=int(count * share * 0.6) + 1)
    sink = sinks[(rng.random(count) ** 3 * len(sinks)).astype(int)]
    cluster = np.where(fate < share, sink, np.arange(count))[case.cluster]
    kept = fate[case.cluster] > share / 2
    kept[np.unique(case.cluster, return_index=True)[1]] = True
    return replace(case, kind="planted", cluster=cluster).only(np.flatnonzero(kept))


def _lots(rng: np.random.Generator, count: int) -> Case:
    """A few entities that make up most of a file, and whose records each have a serial number."""
    records, names = synthetic.generate("listings", 40, count)
    big, stem = list(names)[: rng.integers(3, 7)], str(rng.choice(["sn", "batch", "#", "ref-"]))
    for number, key in enumerate(rng.choice(big, count).tolist()):
        records.append({"entity_id": key, "text": f"{names[key]} {stem}{number} in stock"})
    case = _from_records("synthetic lots", records)
    cluster = np.where(case.truth < rng.integers(1, len(big)), 0, case.truth)
    cluster[(np.bincount(case.truth)[case.truth] == 1) & (rng.random(len(cluster)) < 0.6)] = 0
    return replace(case, kind="planted", cluster=_numbers(cluster.tolist()))


def _small(case: Case, rng: np.random.Generator) -> Iterator[Case]:
    """Files of a few entities, in which a word's rarity says little."""
    sizes = np.bincount(case.truth)
    for count in 4, 8, 16, 40:
        chosen = rng.choice(
            len(sizes), count, replace=False, p=np.sqrt(sizes) / np.sqrt(sizes).sum()
        )
        # The matcher's clusters bring some look-alikes along.
        beside = np.unique(
            case.truth[np.isin(case.cluster, case.cluster[np.isin(case.truth, chosen)])]
        )
        chosen = np.append(chosen, rng.permutation(beside)[: count // 2])
        few = case.only(np.flatnonzero(np.isin(case.truth, chosen)))
        few = jumbled(planted(few, rng, 0.02, 0.05, 0.1), rng, rng.choice([0, 0.15, 0.4]))
        yield replace(few, kind="small")


def _labelled(folder: Path, name: str) -> Case:
    return _from_records(name.removesuffix("_all"), _rows(folder / name / "records.csv"))


def _from_records(source: str, records: list[dict[str, str]]) -> Case:
    truth = _numbers([row["entity_id"] for row in records])
    return Case(source, "true", [{"text": row["text"]} for row in records], truth, truth)


def _synthetic() -> Iterator[Case]:
    for name in "people", "restaurants", "companies", "books", "listings", "unspaced":
        yield _from_records(f"synthetic {name}", synthetic.generate(name, 500, _SEED)[0])
    yield _from_records("synthetic offers", synthetic_tables.offers(300, _SEED))
    for seed in _SEED, _SEED + 1:
        yield _from_records(f"synthetic editions {seed}", synthetic_tables.editions(200, seed))
    for name in synthetic_tables.DOMAINS:
        rows, truth = synthetic_tables.generate(name, 1200, _SEED)
        yield Case(f"synthetic {name}", "true", rows, np.array(truth), np.array(truth))


def _sample(case: Case, rng: np.random.Generator) -> Case:
    """Whole entities."""
    draw = rng.random(int(case.truth.max()) + 1)[case.truth]
    return case.only(np.flatnonzero(draw < _MOST_RECORDS / len(draw)))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _numbers(keys: list[object]) -> Ints:
    return groups.number(keys)[0]
