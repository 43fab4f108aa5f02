"""E2L-Bert: a Hugging Face encoder, fine-tuned with a classification head."""

from typing import Any

import torch
import transformers

from e2l.arrays.groups import Floats
from e2l.corpus import Corpus
from e2l.explain.classifiers import Arrays, neural
from e2l.explain.classifiers.neural import Neural, Pieces
from e2l.files.archive import as_bytes, from_bytes
from e2l.options import Options
from e2l.text import hub

# The paper's authors' settings.
_RATE, _BATCH, _EPOCHS = 5e-5, 16, 3
_FEWEST_STEPS = 60
_MOST_PIECES = 254


class Bert(Neural):
    def __init__(self, network: Any, term_pieces: list[Pieces], ends: list[Pieces]) -> None:
        super().__init__(network, term_pieces, neural.has_fast_bfloat16())
        self._ends = ends

    @classmethod
    def fit(cls, corpus: Corpus, votes: Floats, options: Options) -> Bert:
        with neural.seeded(options.seed):
            tokenizer = hub.load(transformers.AutoTokenizer, options.encoder)
            # One class more than there are entities, so that a lone cluster is a task too.
            network = hub.load_with_head(
                transformers.AutoModelForSequenceClassification,
                options.encoder,
                corpus.entity_count + 1,
            )
            words = [f" {word}" for word in corpus.spellings]
            pieces = tokenizer(words, add_special_tokens=False)["input_ids"] if words else []
            empty = tokenizer("")["input_ids"]
            bert = cls(network, pieces, [empty[:1], empty[1:]])
            epochs = options.epochs or neural.enough_epochs(
                int(corpus.sizes.sum()), _BATCH, _EPOCHS, _FEWEST_STEPS
            )
            bert.learn(corpus, _RATE, _BATCH, epochs, options.seed)
        return bert

    def frame(self, pieces: Pieces) -> Pieces:
        return self._ends[0] + pieces[:_MOST_PIECES] + self._ends[1]

    def logits(self, pieces: torch.Tensor, present: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=pieces, attention_mask=present.long()).logits

    def arrays(self) -> Arrays:
        return {**super().arrays(), "design": as_bytes([hub.design_of(self.network), self._ends])}

    @classmethod
    def restore(cls, arrays: Arrays) -> Bert:
        design, ends = from_bytes(arrays["design"])
        network = hub.rebuild(transformers.AutoModelForSequenceClassification, design)
        return cls(neural.with_weights(network, arrays), from_bytes(arrays["term_pieces"]), ends)
