"""Texts as a transformer's word pieces, in windows, with the word that each piece belongs to."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from e2l.arrays.groups import Bools, Floats, Ints
from e2l.ner.alignment import Words

_WINDOW, _OVERLAP = 256, 32
_PIECES_A_BATCH = 768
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


def pad(batch: Sequence[Window]) -> tuple[Ints, Bools, Ints]:
    """The ids, whether each is real or padding, and the rows, all as [window, piece]."""
    lengths = np.array([len(each.ids) for each in batch])
    real = np.arange(lengths.max()) < lengths[:, None]
    ids, rows = np.zeros(real.shape, np.int64), np.full(real.shape, -1)
    ids[real] = np.concatenate([each.ids for each in batch])
    rows[real] = np.concatenate([each.rows for each in batch])
    return ids, real, rows


def per_word(
    network: Callable[[Ints, Bools, sparse.csr_array], Floats], found: list[Window], count: int
) -> Floats:
    """The network's output for each of `count` words; zeros for a word that has no piece.

    The network gets a batch's ids and real pieces, and a matrix [word, window x piece] that takes
    the mean over each word's pieces. It answers with a row for each row of that matrix. A word
    where two windows overlap has a row in both, and gets their mean.
    """
    sums, pieces = np.zeros((count, 0), np.float32), np.zeros((count, 1), np.float32)
    for ids, real, rows in map(pad, _batches(found)):
        window, place = np.nonzero(rows >= 0)
        keys, word, sizes = np.unique(
            window * count + rows[window, place], return_inverse=True, return_counts=True
        )
        means = sparse.csr_array(
            (1 / sizes[word].astype(np.float32), (word, window * ids.shape[1] + place)),
            (len(keys), ids.size),
        )
        output = network(ids, real, means)
        if not sums.shape[1]:
            sums = np.zeros((count, output.shape[1]), np.float32)
        for row, size, values in zip(keys % count, sizes.tolist(), output, strict=True):
            sums[row] += size * values
            pieces[row] += size
    sums /= np.maximum(pieces, 1)
    return sums


def _batches(found: list[Window]) -> Iterator[list[Window]]:
    """Windows of like length. Without any, one of padding, whose output shows the width."""
    batch: list[Window] = []
    for window in sorted(found, key=lambda each: len(each.ids)):
        if batch and (len(batch) + 1) * len(window.ids) > _PIECES_A_BATCH:
            yield batch
            batch = []
        batch.append(window)
    yield batch or [Window([0], np.array([-1]))]
