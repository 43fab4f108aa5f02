"""From explanations to relevance: the paper's beta cut, its sum per entity, and spans."""

from collections.abc import Iterator

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.corpus import NO_ENTITY, Bags, Corpus
from e2l.explain.sampling import sample_size
from e2l.results import Span, Term, many
from e2l.text.tokens import Tokens
from e2l.text.words import Gap

# The paper's limit. A longer record is explained by the terms that its cluster shares most.
MOST_TERMS = 100
# Small enough for a batch's probabilities to stay in the processor's cache.
_BATCH = 64
# Weights this close to zero are rounding error.
_NEGLIGIBLE = 1e-4
# Rounding must not choose between terms that the classifier weighs alike.
_TIED = 1e-5


def features(
    bags: Bags,
    is_stop: Bools,
    priority: Floats,
    entity: Ints,
    limits: tuple[int, int] | None = None,
) -> Ints:
    """The bag entries to explain, in reading order, sampled by `priority` if there are many.

    Stop words count only in a record that has nothing else.
    """
    has_content = groups.total(bags.record, ~is_stop, len(entity)) > 0
    wanted = (entity[bags.record] != NO_ENTITY) & ~(is_stop & has_content[bags.record])
    entries = np.flatnonzero(wanted)
    entries = entries[groups.descending(bags.record[entries], priority[entries])]
    record = bags.record[entries]
    most = sample_size(np.bincount(record), limits)[record] if limits else MOST_TERMS
    entries = entries[groups.rank(record) < most]
    return entries[np.argsort(bags.first_token[entries])]


def corpus_features(corpus: Corpus) -> Ints:
    return features(
        corpus.bags, corpus.is_stop[corpus.bags.term], corpus.entry_support, corpus.entity
    )


def batches(bags: Bags, entries: Ints) -> Iterator[Ints]:
    """The entries as records x terms blocks of records with equally many terms."""
    width = np.bincount(bags.record[entries])[bags.record[entries]]
    for size in np.unique(width).tolist():
        block = entries[width == size].reshape(-1, size)
        rows = _BATCH * 2 ** min(max(12 - size, 0), 3)  # fewer terms have fewer masks
        yield from (block[row : row + rows] for row in range(0, len(block), rows))


def beta_cut(weights: Floats, beta: float) -> Floats:
    """Keep each row's strongest positive weights until they add up to `beta` of their total."""
    positive = np.where(weights > _NEGLIGIBLE, weights, 0).astype(np.float64)
    ordered = -np.sort(-positive, axis=1)
    reached = ordered.cumsum(axis=1)
    last = (reached >= beta * reached[:, -1:]).argmax(axis=1, keepdims=True)
    return np.where(positive >= np.take_along_axis(ordered, last, axis=1) - _TIED, positive, 0)


def sum_per_entity(corpus: Corpus, relevance: Floats) -> Floats:
    """The relevance of each cell."""
    cell = corpus.cells.of_entry
    return groups.total(cell[cell >= 0], relevance[cell >= 0], len(corpus.cells))


def ranked_terms(corpus: Corpus, relevance: Floats, count: int) -> list[tuple[Term, ...]]:
    """Each entity's most relevant terms, in their best-attested spelling."""
    score = np.round(relevance, 4)
    cell = np.flatnonzero(score > 0)
    cell = cell[groups.top(corpus.cells.entity[cell], score[cell], count)]
    token = corpus.best_token[cell]
    terms = many(Term, text=corpus.quote(token, token), score=score[cell].tolist())
    return groups.split(terms, corpus.cells.entity[cell], corpus.entity_count)


def spans(tokens: Tokens, relevance: Floats, record_count: int) -> list[tuple[Span, ...]]:
    """Each record's relevant words, neighbours joined, scored by their share of its relevance."""
    kept = relevance > 0
    continues = np.zeros(len(tokens), dtype=bool)
    continues[1:] = kept[1:] & kept[:-1] & (tokens.gap[1:] <= Gap.SPACE)
    first = np.flatnonzero(kept & ~continues)
    last = np.flatnonzero(kept & ~np.roll(continues, -1))
    record = tokens.record[first]
    weight = np.add.reduceat(relevance, first)
    score = np.round(weight / groups.total(record, weight, record_count)[record], 3)
    found = many(
        Span,
        start=tokens.start[first].tolist(),
        end=tokens.end[last].tolist(),
        score=score.tolist(),
    )
    return groups.split(found, record, record_count)
