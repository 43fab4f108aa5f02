"""An encoder fine-tuned to label each word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tokenizers
import torch
import transformers

from e2l.explain.classifiers import Arrays, neural
from e2l.files.archive import as_bytes, from_bytes
from e2l.ner import chain, pieces
from e2l.ner.alignment import words_of
from e2l.ner.chain import Chain
from e2l.ner.examples import Example
from e2l.ner.taggers import Settings
from e2l.text import hub

_RATE, _BATCH, _EPOCHS, _FEWEST_STEPS = 1e-4, 16, 5, 80
_NO_LABEL = -100


@dataclass(frozen=True)
class Transformer:
    settings: Settings
    labels: list[str]
    tokenizer: Any
    network: Any

    @classmethod
    def fit(
        cls, examples: Sequence[Example], labels: list[str], settings: Settings
    ) -> "Transformer":
        (name,) = settings.encoders
        tokenizer = hub.load(transformers.AutoTokenizer, name).backend_tokenizer
        words = [words_of(each.text) for each in examples]
        found = pieces.windows(tokenizer, [each.text for each in examples], words)
        states = np.append(chain.states_of(examples, words, labels), _NO_LABEL)
        per_epoch = math.ceil(len(found) / _BATCH)
        epochs = settings.epochs or neural.enough_epochs(len(found), _BATCH, _EPOCHS, _FEWEST_STEPS)
        with neural.seeded():
            network = hub.load_with_head(
                transformers.AutoModelForTokenClassification, name, 1 + 4 * len(labels)
            )
            network.to(neural.device()).train()
            optimiser = torch.optim.AdamW(network.parameters(), _RATE, fused=True)
            schedule = transformers.get_linear_schedule_with_warmup(
                optimiser, epochs * per_epoch // 10, epochs * per_epoch
            )  # type: ignore[no-untyped-call]
            for batch in neural.batches(
                [each.ids for each in found], np.arange(len(found)), _BATCH, epochs
            ):
                inputs, rows = pieces.pad([found[place] for place in batch])
                with pieces.precision():
                    loss = network(
                        **inputs, labels=torch.tensor(states[rows], device=neural.device())
                    ).loss
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
        return cls(settings, labels, tokenizer, network.eval())

    def tag(self, texts: Sequence[str]) -> list[Example]:
        words = [words_of(text) for text in texts]
        found, grammar = (
            pieces.windows(self.tokenizer, texts, words),
            chain.grammar(len(self.labels)),
        )
        scores = pieces.per_word(
            lambda inputs: self.network(**inputs).logits, found, sum(map(len, words)), len(grammar)
        )
        return Chain.of(words).decode(texts, scores, grammar, self.labels)

    def arrays(self) -> Arrays:
        design = [hub.design_of(self.network), self.tokenizer.to_str()]
        return {**neural.weights_of(self.network), "design": as_bytes(design)}

    @classmethod
    def restore(cls, arrays: Arrays, labels: list[str], settings: Settings) -> "Transformer":
        design, tokenizer = from_bytes(arrays["design"])
        network = neural.with_weights(
            hub.rebuild(transformers.AutoModelForTokenClassification, design), arrays
        )
        return cls(
            settings,
            labels,
            tokenizers.Tokenizer.from_str(tokenizer),
            network.to(neural.device()).eval(),
        )
