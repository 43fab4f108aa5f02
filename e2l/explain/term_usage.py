"""How terms behave across a whole project: the sums that are taken from every shard."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.arrays.tallies import Tallies, Tally
from e2l.corpus import NO_ENTITY, Corpus
from e2l.text.words import Gap


@dataclass(frozen=True)
class Usage:
    """How each entity uses its terms, by cell."""

    trust: Floats
    """For each entity, from 0 to 1, how far its own records can be compared with each other."""
    support: Floats
    evidence: Floats
    """How much the cell says about its term: its support, if the entity can be trusted."""
    recurs: Floats
    """The chance that another record of the entity has the term too."""
    early: Floats
    """1 for a term that is always a record's first word, falling with its place."""
    opens: Floats
    """The share of the term's tokens after punctuation; `closes`, before it."""
    closes: Floats
    after_mark: Floats
    """The share after a punctuation mark, and so not at a record's start."""
    late: Floats
    """As `early`, from the record's end."""
    after_stop: Floats
    """The share after a stop word, as a colour is in `in white`."""

    @classmethod
    def of(cls, corpus: Corpus) -> Usage:
        cells, tokens = corpus.cells, corpus.tokens
        trust = 1 - 1 / np.maximum(corpus.distinct_sizes, 1)
        opens = tokens.gap >= Gap.PUNCTUATION
        return cls(
            trust,
            cells.support,
            cells.support * trust[cells.entity],
            (cells.count - 1) / np.maximum(corpus.sizes[cells.entity] - 1, 1),
            per_cell(corpus, 1 / (1 + groups.rank(tokens.record) / 2)),
            per_cell(corpus, opens),
            per_cell(corpus, np.roll(opens, -1)),
            per_cell(corpus, tokens.gap == Gap.PUNCTUATION),
            per_cell(corpus, 1 / (1 + groups.rank(-tokens.record[::-1])[::-1] / 2)),
            per_cell(corpus, np.roll(corpus.is_stop[tokens.term], 1) & ~opens),
        )

    def at(self, cell: Ints) -> Usage:
        trust, *by_cell = vars(self).values()
        return Usage(trust, *(column[cell] for column in by_cell))


def tally(corpus: Corpus) -> Tallies:
    """All that needs no explanation, the corpus's own counts included."""
    usage, cells = Usage.of(corpus), corpus.cells
    by_cell = {
        "support": cells.support,
        "evidence": usage.evidence,
        "recurs": usage.recurs * usage.evidence,
        "early": usage.early * cells.support,
        "opens": usage.opens * cells.support,
        "closes": usage.closes * cells.support,
        "after_mark": usage.after_mark * cells.support,
        "late": usage.late * cells.support,
        "after_stop": usage.after_stop * cells.support,
    }
    by_term = {name: _per_term(corpus, values) for name, values in by_cell.items()}
    second, pairs, keys = word_pairs(corpus)
    entity = corpus.entity[corpus.tokens.record[second]]
    in_entity = Distinct.of(pairs.number, entity).example
    spread = np.bincount(pairs.number[in_entity], minlength=len(pairs)).astype(np.float32)
    return {
        **corpus.tally(),
        "usage": Tally(corpus.terms.number, by_term),
        "pairs": Tally(keys, {"entities": spread}, usual=1),
    }


def tally_explained(corpus: Corpus, relevance: Floats) -> Tallies:
    """What needs the explanations, or the first tally's totals."""
    usage, gap = Usage.of(corpus), corpus.tokens.gap
    # A shop's name stands, in many entities, between punctuation with nothing relevant beside it.
    segment = np.cumsum(gap >= Gap.PUNCTUATION, dtype=np.int64)
    token_relevance = np.append(relative(corpus, relevance), 0)[corpus.cell_of_token]
    idle = per_cell(corpus, groups.maximum(segment, token_relevance, len(gap) + 1)[segment] < 0.25)
    weight = usage.evidence / (1 + spread_elsewhere(corpus, usage))
    shapes, shape = np.unique(corpus.terms.shape, return_inverse=True)
    by_shape = {
        name: groups.total(shape[corpus.cells.term], values, len(shapes))
        for name, values in (("evidence", weight), ("recurs", usage.recurs * weight))
    }
    return {
        "idle": Tally(
            corpus.terms.number,
            {
                "entities": _per_term(corpus, idle),
                "relevance": _per_term(corpus, relevant(corpus, relevance) * usage.support),
            },
        ),
        "shapes": Tally(shapes, by_shape),
    }


def per_cell(corpus: Corpus, of_token: Floats | Ints | Bools) -> Floats:
    cell = np.add(corpus.cell_of_token, 1, dtype=np.intp)
    return groups.total(cell, of_token, len(corpus.cells) + 1)[1:] / corpus.tokens_in_cell


def relative(corpus: Corpus, relevance: Floats) -> Floats:
    """Each cell's relevance, as a share of its entity's highest."""
    entity = corpus.cells.entity
    return relevance / groups.maximum(entity, relevance, corpus.entity_count, 1e-9).take(entity)


def relevant(corpus: Corpus, relevance: Floats) -> Floats:
    """From 0 to 1, how relevant each cell's term is in the records that have it."""
    return np.minimum(relative(corpus, relevance) / relative(corpus, corpus.cells.support), 1)


def spread_elsewhere(corpus: Corpus, usage: Usage) -> Floats:
    """For each cell, its term's support summed over the other entities."""
    return (corpus.term_totals("usage")["support"][corpus.cells.term] - usage.support).clip(0)


def word_pairs(corpus: Corpus) -> tuple[Ints, Distinct, Ints]:
    """The clustered tokens that follow another, their distinct pairs of terms, and their keys."""
    tokens = corpus.tokens
    second = np.flatnonzero((tokens.gap < Gap.EDGE) & (corpus.entity[tokens.record] != NO_ENTITY))
    left, right = tokens.term[second - 1], tokens.term[second]
    pairs, number = Distinct.of(left, right), corpus.terms.number
    return second, pairs, groups.pair(number[left[pairs.example]], number[right[pairs.example]])


def _per_term(corpus: Corpus, of_cell: Floats) -> Floats:
    return groups.total(corpus.cells.term, of_cell, corpus.term_count)
