"""Vectors for words, from pretrained encoders that are not trained further."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from cachetools import RRCache
from scipy import sparse

from e2l.arrays.groups import Bools, Floats, Ints
from e2l.ner.alignment import Words
from e2l.ner.encoders import pieces
from e2l.ner.encoders.loading import Layers, load
from e2l.ner.encoders.network import standardised

# A project's texts are encoded once, however often it is trained. Dropping entries at random
# keeps some of use when a pass over all texts is larger than the cache.
_REMEMBERED: RRCache[tuple[str, str], Floats] = RRCache(200 * 2**20, getsizeof=lambda x: x.nbytes)
_REMEMBERING = threading.Lock()
_LIKENESSES = 12
# For a first word, which has none before it.
_USUAL_LIKENESS = 0.3


class WordVectors(NamedTuple):
    """Each is [word, dimension], for the words of all texts in one row."""

    upper: Floats
    """The mean of the upper half of the layers: what the word means here."""
    lower: Floats
    """The mean of the lowest third: what kind of word it is."""
    likeness: Floats
    """The cosine to the word before, at each of twelve depths."""


def vectors(names: Sequence[str], texts: Sequence[str], words: Sequence[Words]) -> WordVectors:
    """Those of several encoders stand side by side."""
    nothing: Floats = np.zeros((sum(map(len, words)), 0), np.float32)
    found = [(nothing, nothing, nothing)]
    for name in names:
        joined = _encoded(name, texts, words)
        upper, lower = np.hsplit(joined[:, :-_LIKENESSES], 2)
        found.append((upper, lower, joined[:, -_LIKENESSES:]))
    return WordVectors(*(np.hstack(parts) for parts in zip(*found, strict=True)))


def forget() -> None:
    with _REMEMBERING:
        _REMEMBERED.clear()


def _encoded(name: str, texts: Sequence[str], words: Sequence[Words]) -> Floats:
    with _REMEMBERING:
        known = {text: _REMEMBERED[name, text] for text in texts if (name, text) in _REMEMBERED}
    if new := {text: own for text, own in zip(texts, words, strict=True) if text not in known}:
        tokenizer, layers = load(name)
        ends = np.cumsum([len(own) for own in new.values()])
        found = pieces.windows(tokenizer, [*new], [*new.values()])
        joined = pieces.per_word(partial(_summary, layers), found, ends[-1])
        with _REMEMBERING:
            for text, own in zip(new, np.split(joined, ends[:-1]), strict=True):
                known[text] = own.astype(np.float16)
                if 0 < known[text].nbytes <= _REMEMBERED.maxsize:
                    _REMEMBERED[name, text] = known[text]
    return np.vstack([known[text] for text in texts])


def _summary(layers: Layers, ids: Ints, real: Bools, means: sparse.csr_array) -> Floats:
    """The three parts of `WordVectors` side by side."""
    # [layer, word, dimension]
    found = np.stack(
        [means @ standardised(each).reshape(ids.size, -1) for each in layers(ids, real)]
    )
    count = len(found)
    sampled = found[np.arange(_LIKENESSES) * count // _LIKENESSES]
    sampled /= np.linalg.norm(sampled, axis=2, keepdims=True)
    likeness = np.vecdot(sampled, np.roll(sampled, 1, axis=1)).T
    window = means.indices[means.indptr[:-1]] // ids.shape[1]
    likeness[np.diff(window, prepend=-1) > 0] = _USUAL_LIKENESS
    upper, lower = found[(count - 1) // 2 :], found[: max(count // 3, 1)]
    return np.hstack([upper.mean(axis=0), lower.mean(axis=0), likeness])
