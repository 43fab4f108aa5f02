"""What the field knows about each word of a batch of texts. All rows are words, text by text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from e2l.arrays.groups import Floats, Ints
from e2l.ner.alignment import Words
from e2l.ner.chain import Chain, states_of
from e2l.ner.crf import features
from e2l.ner.starts import Start
from e2l.ner.taggers import Settings

# How long each kind of vector is made. A longer one is quicker to gain weight.
_UPPER, _LOWER, _LIKENESS = 5.2, 3.9, 2.0
_JUMP, _CONTEXT = 0.8, 0.85
_CONTEXT_WORDS = 12


@dataclass(frozen=True)
class WordInputs:
    chain: Chain
    started: Ints
    """Each word's state at the starting point."""
    named: sparse.csr_array
    """[word, feature]"""
    upper: Floats
    """[word, dimension]. Each of the `views` of it has weights of its own."""
    others: Floats
    """[word, dimension]: the lower layers, then the likeness to the words before and after."""
    likenesses: int
    """How many of those dimensions are likenesses."""
    views: list[sparse.csr_array]
    """Each is [word, word], and says how much of the second's vector the first one sees."""

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        words: Sequence[Words],
        starts: Sequence[Start],
        labels: Sequence[str],
        settings: Settings,
        index: dict[str, int],
        grow: bool = False,
    ) -> WordInputs:
        described = (
            word
            for row in zip(texts, words, starts, strict=True)
            for word in features.describe(*row, settings.rules)
        )
        chain, started = Chain.of(words), states_of(starts, words, labels)
        named = features.matrix(described, index, grow)
        if not settings.encoders:
            nothing = np.zeros((len(started), 0), np.float32)
            return cls(chain, started, named, nothing, nothing, 0, [])
        from e2l.ner import encoders  # light does without its libraries

        upper, lower, likeness = encoders.vectors(settings.encoders, texts, words)
        # A last word takes the next text's first value, which is the same for every first word.
        others = np.hstack([lower, likeness, np.roll(likeness, -1, axis=0)])
        return cls(chain, started, named, upper, others, 2 * likeness.shape[1], _views(chain))


@dataclass(frozen=True)
class Scaling:
    """For the dimensions of `WordInputs.upper`, then those of `WordInputs.others`."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, batches: Sequence[WordInputs]) -> Scaling:
        count = sum(len(each.started) for each in batches)
        sums = squares = np.zeros(())
        for each in batches:
            joined = np.hstack([each.upper, each.others])
            sums = sums + joined.sum(axis=0, dtype=float)
            squares = squares + np.square(joined).sum(axis=0, dtype=float)
        centre = sums / count
        # With a floor, since a few words show little spread.
        spread = np.sqrt(np.maximum(squares / count - centre**2, 0) + 1 / count)
        width, likenesses = batches[0].upper.shape[1], batches[0].likenesses
        sizes = np.array([width, width, likenesses])
        lengths = np.array([_UPPER, _LOWER, _LIKENESS]) / np.sqrt(np.maximum(sizes, 1))
        return cls(centre.astype(np.float32), (lengths.repeat(sizes) / spread).astype(np.float32))

    def apply(self, inputs: WordInputs) -> None:
        """In place, since the vectors are most of a training's memory."""
        width = inputs.upper.shape[1]
        for vectors, part in (inputs.upper, np.s_[:width]), (inputs.others, np.s_[width:]):
            vectors -= self.centre[part]
            vectors *= self.scale[part]


def _views(chain: Chain) -> list[sparse.csr_array]:
    """The word itself; the jumps to its neighbours, where spans end; and the mean on each side."""
    text = np.cumsum(chain.is_first)
    itself = sparse.eye_array(len(text), dtype=np.float32, format="csr")

    def mean_of(steps: Ints) -> sparse.csr_array:
        other = np.arange(len(text))[:, None] + steps
        inside = (other >= 0) & (other < len(text))
        word, step = np.nonzero(inside & (text.take(other, mode="clip") == text[:, None]))
        shares = 1 / np.bincount(word)[word].astype(np.float32)
        return sparse.csr_array((shares, (word, other[word, step])), itself.shape)

    steps = np.arange(1, _CONTEXT_WORDS + 1)
    return [
        itself,
        *(
            _JUMP * (itself * ~edge[:, None] - mean_of(np.array([step])))
            for step, edge in ((-1, chain.is_first), (1, chain.is_last))
        ),
        _CONTEXT * mean_of(-steps),
        _CONTEXT * mean_of(steps),
    ]
