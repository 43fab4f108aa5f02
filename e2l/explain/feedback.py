"""What the spans that people added or removed say about each entity's terms."""

from collections.abc import Sequence

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.corpus import Corpus
from e2l.records import Record

# A cell this close to its entity's most telling one identifies the entity too.
_KEY_SHARE = 0.8
_INSISTENT = 3


def votes(corpus: Corpus, records: Sequence[Record]) -> Floats:
    """For each cell: 1 if it was marked more often than unmarked, -1 if less often, else 0."""
    stretches = [
        (number, start, end, vote)
        for number, record in enumerate(records)
        if record.marked or record.unmarked
        for vote, spans in ((1, record.marked), (-1, record.unmarked))
        for start, end in spans
    ]
    if not stretches:
        return np.zeros(len(corpus.cells), dtype=np.float32)
    record, start, end, vote = np.array(stretches, dtype=np.int64).T
    tokens = corpus.tokens
    stretch, token = groups.members(tokens.record, record)
    inside = (tokens.start[token] < end[stretch]) & (tokens.end[token] > start[stretch])
    inside &= corpus.cell_of_token[token] >= 0
    stretch, cell = stretch[inside], corpus.cell_of_token[token[inside]]
    replaced = np.isin(record, record[vote > 0])
    vote = np.where(_would_ruin(corpus, stretch, cell, vote) & ~replaced, 0, vote)
    return np.sign(groups.total(cell, vote[stretch], len(corpus.cells))).astype(np.float32)


def _would_ruin(corpus: Corpus, stretch: Ints, cell: Ints, vote: Ints) -> Bools:
    """Which stretches take away what identifies an entity, on too few people's word.

    Such a highlight is mostly removed for being too long, or by a slip. Without its terms, the
    entity would be explained and named by whatever is left. `stretch` and `cell` are by token.
    """
    cells = corpus.cells
    telling = cells.support * cells.count / corpus.records_with_term[cells.term]
    most = groups.maximum(cells.entity, telling, corpus.entity_count)[cells.entity]
    removals = groups.total(cell, vote[stretch] < 0, len(cells))
    is_key = telling >= _KEY_SHARE * most
    kept = is_key & (removals < np.minimum(cells.count, _INSISTENT))
    keys = groups.total(cells.entity, is_key, corpus.entity_count)[cells.entity]
    taken = groups.total(stretch, kept[cell] / keys[cell], len(vote))
    return (taken > 0.6) & (vote < 0)
