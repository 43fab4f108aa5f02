"""E2L-GloVe: pretrained word vectors, a Bi-LSTM of 100, a dense layer of 64, and a softmax."""

import numpy as np
import torch
from torch import nn

from e2l.arrays import groups
from e2l.arrays.groups import Floats
from e2l.corpus import Corpus
from e2l.explain.classifiers import Arrays, neural
from e2l.explain.classifiers.neural import Neural, Pieces
from e2l.files.archive import from_bytes
from e2l.options import Options
from e2l.text.vectors import read_vectors

_MEMORY, _DENSE = 100, 64
_RATE, _BATCH, _EPOCHS, _FEWEST_STEPS = 1e-3, 32, 10, 150


class _Network(nn.Module):
    def __init__(self, vectors: Floats, classes: int) -> None:
        super().__init__()
        self.words = nn.Embedding.from_pretrained(torch.tensor(vectors), freeze=True)  # type: ignore[no-untyped-call]
        self.reader = nn.LSTM(vectors.shape[1], _MEMORY, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(
            nn.Linear(2 * _MEMORY, _DENSE), nn.ReLU(), nn.Linear(_DENSE, classes)
        )

    def forward(self, pieces: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        packed = nn.utils.rnn.pack_padded_sequence(
            self.words(pieces), present.sum(dim=1).cpu(), batch_first=True, enforce_sorted=False
        )
        _, (last, _) = self.reader(packed)
        return self.head(torch.cat(list(last), dim=1))


class Glove(Neural):
    @classmethod
    def fit(cls, corpus: Corpus, votes: Floats, options: Options) -> Glove:
        phrases = [spelling.lower().split() for spelling in corpus.spellings]
        _, words = groups.number([word for phrase in phrases for word in phrase])
        number = {word: place for place, word in enumerate(words, 1)}  # 0 is the empty text
        known, width = read_vectors(options.vectors, number)
        # Model codes have no pretrained vector, yet tell entities apart best: each gets its own.
        spread = np.std(list(known.values())) if known else 0.4
        rng = np.random.default_rng(options.seed)
        vectors = rng.normal(0, spread, (len(words) + 1, width)).astype(np.float32)
        vectors[0] = 0
        for word, vector in known.items():
            vectors[number[word]] = vector
        with neural.seeded(options.seed):
            glove = cls(
                _Network(vectors, corpus.entity_count + 1),
                [[number[word] for word in phrase] for phrase in phrases],
                False,
            )
            epochs = options.epochs or neural.enough_epochs(
                int(corpus.sizes.sum()), _BATCH, _EPOCHS, _FEWEST_STEPS
            )
            glove.learn(corpus, _RATE, _BATCH, epochs, options.seed)
        return glove

    def frame(self, pieces: Pieces) -> Pieces:
        return pieces or [0]

    def logits(self, pieces: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        return self.network(pieces, present)

    @classmethod
    def restore(cls, arrays: Arrays) -> Glove:
        network = _Network(arrays["network.words.weight"], len(arrays["network.head.2.bias"]))
        return cls(neural.with_weights(network, arrays), from_bytes(arrays["term_pieces"]), False)
