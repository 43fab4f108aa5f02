"""What the neural classifiers share: they read a record as its terms in order."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any, ClassVar

import numpy as np
import torch

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import Corpus
from e2l.explain import relevance
from e2l.explain.classifiers import Arrays, BlackBox
from e2l.files.archive import as_bytes

Pieces = list[int]
"""The network's own ids for a text."""

_PIECES_A_BATCH = 2048
_MOST_REMEMBERED = 20_000_000
_BATCHES_SORTED_TOGETHER = 8


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))


@contextmanager
def seeded(seed: int = 0) -> Iterator[None]:
    """Repeatable, without touching the caller's random state."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def enough_epochs(inputs: int, batch_size: int, usual: int, fewest_steps: int) -> int:
    """On little data the usual epochs are too few steps for a new head to learn anything."""
    return max(usual, math.ceil(fewest_steps / max(math.ceil(inputs / batch_size), 1)))


def weights_of(network: torch.nn.Module) -> Arrays:
    return {f"network.{name}": value.cpu().numpy() for name, value in network.state_dict().items()}


def with_weights(network: Any, arrays: Arrays) -> Any:
    network.load_state_dict(
        {name: torch.from_numpy(arrays[f"network.{name}"]) for name in network.state_dict()}
    )
    return network


class Neural(ABC):
    costly: ClassVar[bool] = True

    def __init__(self, network: torch.nn.Module, term_pieces: list[Pieces], bfloat16: bool) -> None:
        self.network = network.to(device()).eval()
        self.term_pieces = term_pieces
        self.bfloat16 = bfloat16
        self._remembered: dict[tuple[int, ...], Floats] = {}

    @abstractmethod
    def frame(self, pieces: Pieces) -> Pieces:
        """The network's input for a text: never empty, and not too long."""

    @abstractmethod
    def logits(self, pieces: torch.Tensor, present: torch.Tensor) -> torch.Tensor: ...

    def learn(self, corpus: Corpus, rate: float, batch_size: int, epochs: int, seed: int) -> None:
        entries = relevance.corpus_features(corpus)
        texts = groups.split(
            corpus.bags.term[entries].tolist(), corpus.bags.record[entries], len(corpus.texts)
        )
        usable = np.flatnonzero([bool(text) for text in texts])
        inputs = [self._input(text) for text in texts]
        optimiser = torch.optim.Adam(
            [p for p in self.network.parameters() if p.requires_grad], rate, fused=True
        )
        self.network.train()
        for batch in batches(inputs, usable, batch_size, epochs, seed):
            with self._precision():
                logits = self._forward([inputs[record] for record in batch])
            wanted = torch.tensor(corpus.entity[batch], device=logits.device)
            torch.nn.functional.cross_entropy(logits.float(), wanted).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            optimiser.zero_grad()
        self.network.eval()

    def probabilities(self, texts: Sequence[tuple[int, ...]]) -> Floats:
        """texts x entities. Texts of like length share a batch, which saves the padding."""
        inputs = [self._input(text) for text in texts]
        order = np.argsort([len(each) for each in inputs], kind="stable")
        batch_of = np.cumsum([len(inputs[place]) for place in order]) // _PIECES_A_BATCH
        with torch.no_grad(), self._precision():
            found = [
                self._forward([inputs[place] for place in batch])
                .float()
                .softmax(dim=1)
                .cpu()
                .numpy()
                for batch in np.split(order, np.flatnonzero(np.diff(batch_of)) + 1)
            ]
        return np.concatenate(found)[np.argsort(order)]

    def masked(self, terms: Ints, entities: Ints) -> BlackBox:
        def probabilities(masks: Floats) -> Floats:
            kept = masks.tolist()
            texts = [[tuple(compress(row, mask)) for mask in kept] for row in terms.tolist()]
            known = self._remembered  # masks of one record, and of its cluster mates, repeat
            if known and len(known) * len(next(iter(known.values()))) > _MOST_REMEMBERED:
                known.clear()
            if new := list(
                dict.fromkeys(text for row in texts for text in row if text not in known)
            ):
                known.update(zip(new, self.probabilities(new), strict=True))
            return np.array(
                [
                    [known[text][entity] for text in row]
                    for row, entity in zip(texts, entities, strict=True)
                ]
            )

        return probabilities

    def arrays(self) -> Arrays:
        return {**weights_of(self.network), "term_pieces": as_bytes(self.term_pieces)}

    def _input(self, text: Sequence[int]) -> Pieces:
        known = self.term_pieces
        return self.frame([piece for term in text if term < len(known) for piece in known[term]])

    def _forward(self, inputs: list[Pieces]) -> torch.Tensor:
        lengths = torch.tensor([len(each) for each in inputs], device=device())
        longest = max(map(len, inputs))
        pieces = torch.tensor(
            [each + [0] * (longest - len(each)) for each in inputs], device=device()
        )
        return self.logits(pieces, torch.arange(longest, device=device()) < lengths[:, None])

    def _precision(self) -> torch.autocast:
        return torch.autocast(device().type, torch.bfloat16, enabled=self.bfloat16)


def batches(
    inputs: list[Pieces], usable: Ints, size: int, epochs: int, seed: int = 0
) -> Iterator[Ints]:
    """Random batches of inputs of like length."""
    rng, lengths = np.random.default_rng(seed), np.array([len(each) for each in inputs])
    pool = np.arange(len(usable)) // (size * _BATCHES_SORTED_TOGETHER)
    for _ in range(epochs):
        order = rng.permutation(usable)
        order = order[np.lexsort((lengths[order], pool))]
        yield from (
            order[start : start + size] for start in rng.permutation(np.arange(0, len(order), size))
        )
