"""Label sequences for many texts at once: their probabilities, and the best one.

State 0 is outside any span. Each label then has four: a span's first word, a middle word, its last
word, and a span of one word. `scores` are [word, state], for the words of all texts in one row, as
logs of odds.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.ner.alignment import Words, word_range, words_of
from e2l.ner.examples import Example, Tag
from e2l.ner.transitions import FIRST, LAST, MIDDLE, ONLY, Transitions

UNKNOWN = -1
_WORDS_A_BATCH, _CELLS_A_BATCH = 8000, 1_000_000
# F1 is highest when spans are offered from a chance of about half that F1 on.
_LEAST_CHANCE = 0.33
# Among many labels none may reach that, and a span with the likeliest still saves work.
_SURELY_A_SPAN = 0.6


def states_of(
    tags: Sequence[Sequence[Tag] | None], words: Sequence[Words], labels: Sequence[str]
) -> Ints:
    """Each word's state; `UNKNOWN` in a text without tags, and in a span of another label."""
    states, bases = [], {label: 1 + 4 * number for number, label in enumerate(labels)}
    for own, places in zip(tags, words, strict=True):
        row = [UNKNOWN if own is None else 0] * len(places)
        for tag in own or ():
            inside, base = word_range(places, tag), bases.get(tag.label)
            roles = _roles(len(inside))
            row[inside.start : inside.stop] = [base + role if base else UNKNOWN for role in roles]
        states += row
    return np.array(states, dtype=np.int64)


def batches(words: Sequence[Words], label_count: int) -> Iterator[list[int]]:
    """The texts' numbers, in groups of like length whose [word, state] arrays stay small."""
    most, size = min(_WORDS_A_BATCH, _CELLS_A_BATCH // (1 + 4 * label_count)), 0
    batch: list[int] = []
    for number in sorted(range(len(words)), key=lambda each: len(words[each])):
        if size and size + len(words[number]) > most:
            yield batch
            batch, size = [], 0
        batch.append(number)
        size += len(words[number])
    if batch:
        yield batch


def in_batches(
    texts: Sequence[str], label_count: int, tag: Callable[[list[str], list[Words]], list[Example]]
) -> list[Example]:
    """Tag any number of texts in bounded memory, and each distinct one once."""
    distinct, found = list(dict.fromkeys(texts)), {}
    for start in range(0, len(distinct), _WORDS_A_BATCH):
        some = distinct[start : start + _WORDS_A_BATCH]
        words = [words_of(text) for text in some]
        for batch in batches(words, label_count):
            tagged = tag([some[each] for each in batch], [words[each] for each in batch])
            found.update({each.text: each for each in tagged})
    return [found[text] for text in texts]


@dataclass(frozen=True)
class Chain:
    """The words of all texts in one row, and the order in which to step through them."""

    words: Sequence[Words]
    steps: list[Ints]
    """The rows of all first words, of all second words, and so on."""
    is_first: groups.Bools
    is_last: groups.Bools

    @classmethod
    def of(cls, words: Sequence[Words]) -> Chain:
        place = groups.rank(np.repeat(np.arange(len(words)), [len(each) for each in words]))
        order = np.argsort(place, kind="stable")
        return cls(
            words,
            np.split(order, np.cumsum(np.bincount(place))[:-1]),
            place == 0,
            np.roll(place == 0, -1),
        )

    def marginals(
        self, scores: Floats, transitions: Transitions, pairs: tuple[Ints, Ints]
    ) -> tuple[float, Floats, Floats]:
        """The log of the summed odds, each word's chances, and each pair's expected count.

        `pairs` are states, and the states that follow them.
        """
        total, odds, forward, backward = self._sums(scores, transitions)
        chances, later, (state, following) = forward * backward, ~self.is_first, pairs
        before, after = forward[~self.is_last], (odds * backward)[later]
        if 100 * len(state) > transitions.scores.size:  # then all pairs at once are quicker
            expected = (before.T @ after)[pairs]
        else:
            expected = np.einsum("wp,wp->p", before[:, state], after[:, following])
        expected *= transitions.odds[pairs]
        expected += np.where(state == 0, chances[self.is_first].sum(axis=0)[following], 0)
        expected += np.where(following == 0, chances[self.is_last].sum(axis=0)[state], 0)
        return total, chances, expected

    def likely_spans(
        self, texts: Sequence[str], scores: Floats, transitions: Transitions, labels: Sequence[str]
    ) -> list[Example]:
        """Each span by its own chance, summed over all sequences. Of two, the likelier stays."""
        _, odds, forward, backward = self._sums(scores, transitions)
        states, sure = np.zeros(len(odds), np.int64), forward[:, 0] * backward[:, 0]
        found = [
            (chances.max(), first, last, chances.argmax())
            for first, last, chances in self._spans(odds, forward, backward, transitions.odds)
            if chances.max() > _LEAST_CHANCE or chances.sum() > _SURELY_A_SPAN
        ]
        for chance, first, last, label in sorted(found, reverse=True):
            if not states[first : last + 1].any():
                states[first : last + 1] = 1 + 4 * label + np.array(_roles(last + 1 - first))
                sure[first : last + 1] = chance
        return self._examples(texts, states, sure, labels)

    def best_sequence(
        self, texts: Sequence[str], scores: Floats, transitions: Transitions, labels: Sequence[str]
    ) -> list[Example]:
        """Viterbi's. `best[word, state]` is the score of the best sequence that ends so."""
        best = self._with_ends(scores, transitions)
        came_from = np.zeros(best.shape, dtype=np.int64)
        at_once = max(_CELLS_A_BATCH // transitions.scores.size, 1)
        for step in self.steps[1:]:
            for rows in np.split(step, range(at_once, len(step), at_once)):
                options = best[rows - 1, :, None] + transitions.scores
                came_from[rows] = options.argmax(axis=1)
                best[rows] += options.max(axis=1)
        states = best.argmax(axis=1)
        for rows in self.steps[:0:-1]:
            states[rows - 1] = came_from[rows, states[rows]]
        *_, forward, backward = self._sums(scores, transitions)
        sure = (forward * backward)[np.arange(len(states)), states]
        return self._examples(texts, states, sure, labels)

    def _spans(
        self, odds: Floats, forward: Floats, backward: Floats, moves: Floats
    ) -> Iterator[tuple[int, int, Floats]]:
        """The first and last word of each span that may be likely, and its chance by label."""
        chances, bases = forward * backward, np.arange(1, odds.shape[1], 4)
        first, middle, last, only = (bases + role for role in (FIRST, MIDDLE, LAST, ONLY))
        for word in np.flatnonzero(chances[:, only].sum(axis=1) > _LEAST_CHANCE).tolist():
            yield word, word, chances[word, only]
        for start in np.flatnonzero(chances[:, first].sum(axis=1) > _LEAST_CHANCE).tolist():
            # By label, the odds of all sequences up to `word` in which the span is still open.
            word, state, still_open = start, first, forward[start, first]
            while not self.is_last[word] and still_open @ backward[word, state] > _LEAST_CHANCE:
                word += 1
                ending = moves[state, last] * odds[word, last] * backward[word, last]
                yield start, word, still_open * ending
                state, still_open = middle, still_open * moves[state, middle] * odds[word, middle]

    def _sums(
        self, scores: Floats, transitions: Transitions
    ) -> tuple[float, Floats, Floats, Floats]:
        """The log of the summed odds; and as [word, state] the odds, forward and backward sums.

        Each word's odds are scaled so that its forward sums add up to 1, and so do its products of
        forward and backward sums.
        """
        scores = self._with_ends(scores, transitions)
        peak = scores.max(axis=1, keepdims=True)
        odds = np.exp(scores - peak)
        forward, backward, scale = odds.copy(), np.ones_like(odds), np.ones(len(odds))
        for step, rows in enumerate(self.steps):
            found = odds[rows] * transitions.onward(forward[rows - 1]) if step else odds[rows]
            scale[rows] = found.sum(axis=1)
            forward[rows] = found / scale[rows, None]
        odds /= scale[:, None]
        for rows in self.steps[:0:-1]:
            backward[rows - 1] = transitions.back(odds[rows] * backward[rows])
        return float(np.log(scale).sum() + peak.sum()), odds, forward, backward

    def _with_ends(self, scores: Floats, transitions: Transitions) -> Floats:
        scores = scores.astype(np.float64)
        scores[self.is_first] += transitions.scores[0]
        scores[self.is_last] += transitions.scores[:, 0]
        return scores

    def _examples(
        self, texts: Sequence[str], states: Ints, chances: Floats, labels: Sequence[str]
    ) -> list[Example]:
        """`chances[word]` is how sure its state is."""
        examples, row = [], 0
        for text, words in zip(texts, self.words, strict=True):
            sure, tags, first = chances[row : row + len(words)].round(4).tolist(), [], 0
            for place, state in enumerate(states[row : row + len(words)].tolist()):
                label, role = divmod(state - 1, 4)
                first = place if role in (FIRST, ONLY) else first
                if state and role in (LAST, ONLY):
                    score = min(sure[first : place + 1])
                    tags.append(Tag(words[first][0], words[place][1], labels[label], score))
            examples.append(Example(text, tuple(tags), min(sure, default=1.0)))
            row += len(words)
        return examples


def _roles(length: int) -> list[int]:
    return [FIRST, *[MIDDLE] * (length - 2), LAST] if length > 1 else [ONLY]
