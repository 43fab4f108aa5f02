"""German nouns: their base forms, the heads of compounds, and their vectors."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from e2l.anea.lexicon import Lexicon
from e2l.arrays.groups import Floats

_SHORTEST_HEAD = 4
_ENDINGS = ("", "n", "s", "e", "en", "es", "er", "ern", "nen")
# Nouns too, but at the end of a word mostly suffixes.
_SUFFIXES = ("Schaft", "Ende")
_HEAD_SHARE = 0.7
_FEWEST_TO_CENTRE = 100


class Nouns:
    def __init__(self, lexicon: Lexicon, vocabulary: Any) -> None:
        self.lexicon, self._vocabulary = lexicon, vocabulary
        self._centre: Floats | float = 0.0
        self._vectors: dict[str, Floats] = {}

    def known(self, word: str) -> str | None:
        """The base form, if the word has a page and a vector."""
        for ending in _ENDINGS:
            stem = word.removesuffix(ending)
            if (stem != word and len(stem) >= _SHORTEST_HEAD) or not ending:
                base = self.lexicon.base(stem)
                if base and self._vocabulary.has_vector(base):
                    return base
        return None

    def split(self, word: str, proper: bool = False) -> tuple[str, str] | None:
        """What precedes the head, and the head: the word itself, else its longest known end.

        A `proper` head is never the whole word.
        """
        for start in islice(_cuts(word), proper, None):
            if head := self.known(word[start].upper() + word[start + 1 :]):
                return word[:start], head
        return None

    def head(self, word: str) -> tuple[str, str] | None:
        """The split of a true compound, even one with a page: `Daten|bank`, not `Ver|fahren`."""
        found = self.split(word, proper=True)
        if found is None or len(found[1]) >= len(word) or found[1] in _SUFFIXES:
            return None
        front = found[0].strip("-")
        return (
            found
            if not self.known(word) or (len(front) >= _SHORTEST_HEAD and self.known(front))
            else None
        )

    def vectors(self, words: Iterable[str]) -> Floats:
        """[word, dimension], each of unit length, or zero for a word that is not known."""
        return np.array([self._vector(word) for word in words]).reshape(
            -1, self._vocabulary.vectors_length
        )

    def centre_on(self, words: Iterable[str]) -> None:
        """Abstract nouns all point one way. Without that, what is left tells them apart."""
        self._centre, self._vectors = 0.0, {}
        found = [self._pretrained(word) for word in words]
        self._centre = np.mean(found, axis=0) if len(found) >= _FEWEST_TO_CENTRE else 0.0

    def _pretrained(self, word: str) -> Floats:
        vector = _unit(self._vocabulary.get_vector(word))
        return _unit(vector - self._centre) if vector.any() else vector

    def _vector(self, word: str) -> Floats:
        """A compound is mostly its head, partly the rest, and its own vector if it has one."""
        if word not in self._vectors:
            vector = self._pretrained(word)
            if found := self.head(word) or (not vector.any() and self.split(word)):
                front = found[0].strip("-")
                rest = self._pretrained(self.known(front) or front)
                vector = _unit(
                    vector / 2 + _HEAD_SHARE * self._vector(found[1]) + (1 - _HEAD_SHARE) * rest
                )
            self._vectors[word] = vector
        return self._vectors[word]


def _cuts(word: str) -> Iterator[int]:
    yield 0
    last_part = re.sub(r".*\W", "", word)
    offset = len(word) - len(last_part)
    if offset and last_part:
        yield offset
    yield from range(offset + 2, len(word) - _SHORTEST_HEAD + 1)


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
