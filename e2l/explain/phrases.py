"""Two relevant words with only stop words between them, as in `University of Toronto`.

Stop words are not explained, but evidence that skips them is hard to read and to use as a name.
"""

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.corpus import Corpus
from e2l.text.tokens import Tokens
from e2l.text.words import Gap

_MOST_STOP_WORDS = 2
# Of the records that have either word.
_LEAST_TOGETHER = 0.25
_LEAST_BALANCE = 0.15


def bridges(tokens: Tokens, is_relevant: Bools, is_stop: Bools) -> tuple[Ints, Ints]:
    """The first and last token of each such phrase. The masks are by token."""
    content = np.flatnonzero(~is_stop)
    first, last = content[:-1], content[1:]
    marks = np.cumsum(tokens.gap > Gap.SPACE)
    kept = is_relevant[first] & is_relevant[last] & (marks[first] == marks[last])
    kept &= (last - first > 1) & (last - first <= _MOST_STOP_WORDS + 1)
    return first[kept], last[kept]


def usual(corpus: Corpus, score: Floats) -> tuple[Ints, Ints]:
    """A well-spelt occurrence of each phrase that an entity's records mostly have as a whole.

    `score` is by cell. Its two words must be about as relevant as each other.
    """
    cells, cell = corpus.cells, corpus.cell_of_token
    relevant = np.append(score, 0)[cell] > 0
    first, last = bridges(corpus.tokens, relevant, corpus.is_stop[corpus.tokens.term])
    same, familiar = Distinct.of(cell[first], cell[last]), corpus.familiarity
    best = groups.best(same.number, np.round(familiar[first] + familiar[last], 6), len(same))
    first, last = first[best], last[best]
    one, other = cell[first], cell[last]
    kept = same.count >= _LEAST_TOGETHER * np.maximum(cells.count[one], cells.count[other])
    weaker, stronger = np.sort([score[one], score[other]], axis=0)
    kept &= (weaker >= _LEAST_BALANCE * stronger) & (one != other)
    return first[kept], last[kept]
