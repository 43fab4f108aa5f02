"""Texts as a transformer's word pieces, in windows, with the word that each piece belongs to."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import neural
from e2l.ner.alignment import Words

_WINDOW, _OVERLAP = 256, 32
_WINDOWS_A_BATCH = 32
# A tokenizer cannot be configured while another thread uses it.
_TOKENIZING = threading.Lock()


@dataclass(frozen=True)
class Window:
    ids: list[int]
    rows: Ints
    """For each piece, its word's place among the words of all texts; -1 for none."""


def windows(tokenizer: Any, texts: Sequence[str], words: Sequence[Words]) -> list[Window]:
    """`tokenizer` is a `tokenizers.Tokenizer`, which a model's file can hold as text."""
    with _TOKENIZING:
        tokenizer.no_padding()
        tokenizer.enable_truncation(_WINDOW, stride=_OVERLAP)
        encodings = tokenizer.encode_batch(list(texts))
    found, row = [], 0
    for encoding, own in zip(encodings, words, strict=True):
        starts = np.array([start for start, _ in own])
        for each in [encoding, *encoding.overflowing] if own else []:
            word = np.searchsorted(starts, np.array(each.offsets)[:, 1]) - 1
            found.append(
                Window(
                    each.ids,
                    np.where((word < 0) | (np.array(each.special_tokens_mask) > 0), -1, row + word),
                )
            )
        row += len(own)
    return found


def pad(batch: Sequence[Window]) -> tuple[dict[str, torch.Tensor], Ints]:
    longest = max(len(each.ids) for each in batch)
    ids = torch.tensor([each.ids + [0] * (longest - len(each.ids)) for each in batch])
    mask = torch.arange(longest) < torch.tensor([len(each.ids) for each in batch])[:, None]
    rows = np.array(
        [np.pad(each.rows, (0, longest - len(each.ids)), constant_values=-1) for each in batch]
    )
    return {
        "input_ids": ids.to(neural.device()),
        "attention_mask": mask.long().to(neural.device()),
    }, rows


def per_word(
    network: Callable[[dict[str, torch.Tensor]], torch.Tensor],
    found: list[Window],
    count: int,
    width: int,
) -> Floats:
    """The mean of the network's output over each word's pieces."""
    sums, pieces = torch.zeros(count + 1, width), torch.zeros(count + 1)
    with torch.no_grad(), precision():
        for inputs, rows in _batches(found):
            index = torch.tensor(rows.ravel() + 1)
            sums.index_add_(0, index, network(inputs).float().cpu().flatten(0, 1))
            pieces.index_add_(0, index, torch.ones(len(index)))
    return (sums / pieces.clamp(min=1)[:, None])[1:].numpy()


def precision() -> torch.autocast:
    return torch.autocast(neural.device().type, torch.bfloat16, enabled=neural.has_fast_bfloat16())


def _batches(found: list[Window]) -> Iterator[tuple[dict[str, torch.Tensor], Ints]]:
    ordered = sorted(found, key=lambda each: len(each.ids))
    return (
        pad(ordered[start : start + _WINDOWS_A_BATCH])
        for start in range(0, len(ordered), _WINDOWS_A_BATCH)
    )
