"""Pretrained word vectors, from a GloVe text file or a spaCy pipeline."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from e2l.arrays.groups import Floats
from e2l.errors import InputError
from e2l.text.pipelines import load_pipeline


def read_vectors(source: str, words: Collection[str]) -> tuple[dict[str, Floats], int]:
    """The vectors that the source has for the words, and their width."""
    path = Path(source)
    if path.is_file():
        return _read_text(path, words)
    vocabulary = load_pipeline(source).vocab
    if not vocabulary.vectors_length:
        raise InputError(
            f"The pipeline {source!r} has no word vectors. Use one that ends in _md or _lg."
        )
    found = {word: vocabulary.get_vector(word) for word in words if vocabulary.has_vector(word)}
    return found, vocabulary.vectors_length


def _read_text(path: Path, words: Collection[str]) -> tuple[dict[str, Floats], int]:
    found: dict[str, Floats] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            word, _, rest = line.strip().partition(" ")
            if word not in words and width > 1:  # word2vec's first line gives a width of 1
                continue
            values = rest.split()
            width = width if width > 1 else len(values)
            try:
                vector = np.array(values[-width:], dtype=np.float32)
            except ValueError:
                raise InputError(
                    f"Line {number} of {path} is not a word and its numbers, as in GloVe's files."
                ) from None
            # A longer line is a word with spaces in it.
            if word in words and len(values) == width > 1:
                found[word] = vector
    if width < 2:
        raise InputError(
            f"{path} holds no word vectors. Give a GloVe text file or a spaCy pipeline."
        )
    return found, width
