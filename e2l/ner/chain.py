"""Label sequences for many texts at once: their probabilities, and the best one.

State 0 is outside any span. Each label then has four: a span's first word, a middle word, its last
word, and a span of one word.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.ner.alignment import Words, word_range
from e2l.ner.examples import Example, Tag

_FIRST, _MIDDLE, _LAST, _ONLY = range(4)
_FORBIDDEN = -40.0


def states_of(examples: Sequence[Example], words: Sequence[Words], labels: Sequence[str]) -> Ints:
    states = []
    for example, own in zip(examples, words, strict=True):
        row = [0] * len(own)
        for tag in example.tags:
            inside, base = word_range(own, tag), 1 + 4 * labels.index(tag.label)
            roles = [_FIRST, *[_MIDDLE] * (len(inside) - 2), _LAST] if len(inside) > 1 else [_ONLY]
            row[inside.start : inside.stop] = [base + role for role in roles]
        states += row
    return np.array(states, dtype=np.int64)


def grammar(label_count: int) -> Floats:
    """Scores that forbid a state after another. A text starts and ends as if next to state 0."""
    label, role = np.divmod(np.arange(-1, 4 * label_count), 4)  # state 0 acts as a span of one word
    open_, continuing = np.isin(role, (_FIRST, _MIDDLE)), np.isin(role, (_MIDDLE, _LAST))
    allowed = np.where(open_[:, None], continuing & (label[:, None] == label), ~continuing)
    return np.where(allowed, 0, _FORBIDDEN)


@dataclass(frozen=True)
class Chain:
    """The words of all texts in one row, and the order in which to step through them."""

    words: Sequence[Words]
    steps: list[Ints]
    """The rows of all first words, of all second words, and so on."""
    is_first: groups.Bools
    is_last: groups.Bools

    @classmethod
    def of(cls, words: Sequence[Words]) -> "Chain":
        place = groups.rank(np.repeat(np.arange(len(words)), [len(each) for each in words]))
        order = np.argsort(place, kind="stable")
        return cls(
            words,
            np.split(order, np.cumsum(np.bincount(place))[:-1]),
            place == 0,
            np.roll(place == 0, -1),
        )

    def marginals(self, scores: Floats, transitions: Floats) -> tuple[float, Floats, Floats]:
        """The log of the summed odds, each word's chances, and the expected transitions."""
        scores = self.with_ends(scores, transitions)
        peak = scores.max(axis=1, keepdims=True)
        odds, moves = np.exp(scores - peak), np.exp(transitions)
        forward, backward, scale = odds.copy(), np.ones_like(odds), np.ones(len(odds))
        for step, rows in enumerate(self.steps):
            found = odds[rows] * (forward[rows - 1] @ moves) if step else odds[rows]
            scale[rows] = found.sum(axis=1)
            forward[rows] = found / scale[rows, None]
        odds /= scale[:, None]
        for rows in self.steps[:0:-1]:
            backward[rows - 1] = (odds[rows] * backward[rows]) @ moves.T
        later = np.flatnonzero(~self.is_first)
        chances, expected = (
            forward * backward,
            forward[later - 1].T @ (odds * backward)[later] * moves,
        )
        expected[0] += chances[self.is_first].sum(axis=0)
        expected[:, 0] += chances[self.is_last].sum(axis=0)
        return float(np.log(scale).sum() + peak.sum()), chances, expected

    def with_ends(self, scores: Floats, transitions: Floats) -> Floats:
        return (
            scores
            + np.outer(self.is_first, transitions[0])
            + np.outer(self.is_last, transitions[:, 0])
        )

    def decode(
        self, texts: Sequence[str], scores: Floats, transitions: Floats, labels: Sequence[str]
    ) -> list[Example]:
        best = self.with_ends(scores, transitions)
        came_from = np.zeros(best.shape, dtype=np.int64)
        for rows in self.steps[1:]:
            options = best[rows - 1, :, None] + transitions
            came_from[rows] = options.argmax(axis=1)
            best[rows] += options.max(axis=1)
        states = best.argmax(axis=1)
        for rows in self.steps[:0:-1]:
            states[rows - 1] = came_from[rows, states[rows]]
        chance = self.marginals(scores, transitions)[1][np.arange(len(states)), states].round(4)

        examples, row = [], 0
        for text, words in zip(texts, self.words, strict=True):
            sure, tags, first = chance[row : row + len(words)].tolist(), [], 0
            for place, state in enumerate(states[row : row + len(words)].tolist()):
                label, role = divmod(state - 1, 4)
                first = place if role in (_FIRST, _ONLY) else first
                if state and role in (_LAST, _ONLY):
                    tags.append(
                        Tag(
                            words[first][0],
                            words[place][1],
                            labels[label],
                            min(sure[first : place + 1]),
                        )
                    )
            examples.append(Example(text, tuple(tags), min(sure, default=1.0)))
            row += len(words)
        return examples
