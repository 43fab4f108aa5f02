"""From explanations to relevance: the paper's beta cut, its sum per entity, and spans."""

from collections.abc import Iterator

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.corpus import NO_ENTITY, Bags, Corpus
from e2l.explain import phrases
from e2l.explain.sampling import sample_size
from e2l.options import Options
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
# The default classifier gives some weight to any word of a shop's, which is no use as a highlight.
_FAINT = 0.3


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


def ranked_terms(
    corpus: Corpus, relevance: Floats, count: int, with_phrases: bool = False
) -> list[tuple[Term, ...]]:
    """Each entity's most relevant terms, in their best-attested spelling.

    A phrase takes the place of its two words, with the score of the stronger.
    """
    score, none = np.round(relevance, 4), np.zeros(0, dtype=np.int64)
    start, end = phrases.usual(corpus, score) if with_phrases else (none, none)
    one, other = corpus.cell_of_token[start], corpus.cell_of_token[end]
    alone = score > 0
    alone[one] = alone[other] = False
    cell = np.concatenate([np.flatnonzero(alone), np.where(score[one] >= score[other], one, other)])
    first, last = (np.concatenate([corpus.best_token[alone], each]) for each in (start, end))
    kept = groups.top(corpus.cells.entity[cell], score[cell], count)
    texts = corpus.quote(first[kept], last[kept])
    terms = many(Term, text=texts, score=score[cell[kept]].tolist())
    return groups.split(terms, corpus.cells.entity[cell[kept]], corpus.entity_count)


def spans(
    tokens: Tokens, relevance: Floats, is_stop: Bools, record_count: int, options: Options
) -> list[tuple[Span, ...]]:
    """Each record's relevant words, neighbours joined, scored by their share of its relevance."""
    if options.classifier == "bayes":
        strongest = groups.maximum(tokens.record, relevance, record_count)[tokens.record]
        relevance = np.where(relevance >= _FAINT * strongest, relevance, 0)
    kept = relevance > 0
    kept[groups.expand(*phrases.bridges(tokens, kept, is_stop))[1]] = True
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
