"""What the spans that people added or removed say about each entity's terms."""

from collections.abc import Sequence

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats
from e2l.corpus import Corpus
from e2l.records import Record


def votes(corpus: Corpus, records: Sequence[Record]) -> Floats:
    """For each cell: 1 if it was marked more often than unmarked, -1 if less often, else 0."""
    stretches = [
        (number, start, end, vote)
        for number, record in enumerate(records)
        if record.marked or record.unmarked
        for vote, spans in ((1, record.marked), (-1, record.unmarked))
        for start, end in spans
    ]
    record, start, end, vote = np.array(stretches, dtype=np.int64).reshape(-1, 4).T
    tokens = corpus.tokens
    stretch, token = groups.members(tokens.record, record)
    inside = (tokens.start[token] < end[stretch]) & (tokens.end[token] > start[stretch])
    cell, vote = corpus.cell_of_token[token[inside]], vote[stretch[inside]]
    return np.sign(groups.total(cell[cell >= 0], vote[cell >= 0], len(corpus.cells))).astype(
        np.float32
    )
