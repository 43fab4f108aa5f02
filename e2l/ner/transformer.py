"""An encoder fine-tuned to label each word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tokenizers
import torch
import transformers
from scipy import sparse

from e2l.arrays.groups import Bools, Floats, Ints
from e2l.explain.classifiers import Arrays, neural
from e2l.files.archive import as_bytes, from_bytes
from e2l.ner import chain
from e2l.ner.alignment import Words, words_of
from e2l.ner.chain import Chain
from e2l.ner.encoders import pieces, with_torch
from e2l.ner.examples import Example, Imported
from e2l.ner.starts import Start, starts_of, trust_in, with_unlearnt
from e2l.ner.taggers import Settings
from e2l.ner.transitions import Transitions, grammar
from e2l.text import hub

_RATE, _BATCH, _EPOCHS, _FEWEST_STEPS = 1e-4, 16, 5, 80
_NO_LABEL = -100


@dataclass(frozen=True)
class Transformer:
    settings: Settings
    labels: list[str]
    tokenizer: Any
    network: Any
    trust: Floats | None
    """As `trust_in` gives it, so that the network learns corrections. Format 1 has none."""

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        starts: Sequence[Start],
        labels: list[str],
        settings: Settings,
    ) -> Transformer:
        (name,) = settings.encoders
        tokenizer = hub.load(transformers.AutoTokenizer, name).backend_tokenizer
        words = [words_of(each.text) for each in examples]
        found = pieces.windows(tokenizer, [each.text for each in examples], words)
        states = chain.states_of([each.tags for each in examples], words, labels)
        # A piece of no word has row -1, and so takes what is appended.
        states = np.append(states, _NO_LABEL)
        started = np.append(chain.states_of(starts, words, labels), chain.UNKNOWN)
        trust = trust_in(starts, examples, labels)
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
                ids, real, rows = pieces.pad([found[place] for place in batch])
                with with_torch.precision():
                    scores = network(**with_torch.inputs(ids, real)).logits.float().flatten(0, 1)
                bonus = trust * (started[rows].reshape(-1, 1) == np.arange(scores.shape[1]))
                loss: Any = torch.nn.functional.cross_entropy(
                    scores + torch.tensor(bonus).to(scores),
                    torch.tensor(states[rows].ravel(), device=neural.device()),
                    ignore_index=_NO_LABEL,
                )
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
        return cls(settings, labels, tokenizer, network.eval(), trust)

    def tag(self, texts: Sequence[str], imported: Imported | None = None) -> list[Example]:
        allowed = Transitions(grammar(len(self.labels)))

        def tag_batch(batch: list[str], words: list[Words]) -> list[Example]:
            starts: Sequence[Start] = [None] * len(batch)
            if self.trust is not None:
                starts = starts_of(batch, self.settings.rules, imported, self.labels)
            started = chain.states_of(starts, words, self.labels)
            windows = pieces.windows(self.tokenizer, batch, words)
            scores = pieces.per_word(self._scores, windows, len(started))
            if self.trust is not None:
                scores += self.trust * (started[:, None] == np.arange(len(self.trust)))
            found = Chain.of(words).best_sequence(batch, scores, allowed, self.labels)
            return [with_unlearnt(*each, self.labels) for each in zip(found, starts, strict=True)]

        return chain.in_batches(texts, len(self.labels), tag_batch)

    def _scores(self, ids: Ints, real: Bools, means: sparse.csr_array) -> Floats:
        with torch.no_grad(), with_torch.precision():
            scores = self.network(**with_torch.inputs(ids, real)).logits
        return means @ scores.float().flatten(0, 1).cpu().numpy()

    def arrays(self) -> Arrays:
        design = [hub.design_of(self.network), self.tokenizer.to_str()]
        trust = {} if self.trust is None else {"trust": self.trust}
        return {**neural.weights_of(self.network), "design": as_bytes(design), **trust}

    @classmethod
    def restore(cls, arrays: Arrays, labels: list[str], settings: Settings) -> Transformer:
        design, tokenizer = from_bytes(arrays["design"])
        network = neural.with_weights(
            hub.rebuild(transformers.AutoModelForTokenClassification, design), arrays
        )
        return cls(
            settings,
            labels,
            tokenizers.Tokenizer.from_str(tokenizer),
            network.to(neural.device()).eval(),
            arrays.get("trust"),
        )
