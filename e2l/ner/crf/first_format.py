"""The field that format 1 holds. It is no longer trained, and tags as it always did."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from e2l.arrays.groups import Floats
from e2l.explain.classifiers import Arrays
from e2l.files.archive import as_bytes
from e2l.ner import chain, music
from e2l.ner.alignment import Words, disjoint
from e2l.ner.chain import Chain
from e2l.ner.crf import features
from e2l.ner.examples import Example, Imported
from e2l.ner.taggers import Settings
from e2l.ner.transitions import Transitions

_NUMBERS = ("centre", "scale", "weights", "transitions")


@dataclass(frozen=True)
class FirstCrf:
    settings: Settings
    labels: list[str]
    index: dict[str, int]
    centre: Floats
    scale: Floats
    weights: Floats
    """[named features and then the vectors' dimensions, state]"""
    transitions: Floats

    @classmethod
    def restore(
        cls, arrays: Arrays, labels: list[str], names: list[str], settings: Settings
    ) -> FirstCrf:
        index = {name: number for number, name in enumerate(names)}
        return cls(settings, labels, index, *(arrays[name] for name in _NUMBERS))

    def arrays(self) -> Arrays:
        return {"names": as_bytes([*self.index])} | {name: getattr(self, name) for name in _NUMBERS}

    def tag(self, texts: Sequence[str], imported: Imported | None = None) -> list[Example]:
        return chain.in_batches(texts, len(self.labels), self._tag_batch)

    def _tag_batch(self, texts: list[str], words: list[Words]) -> list[Example]:
        rules, order, described = self.settings.rules, Chain.of(words), list[list[str]]()
        for text, own in zip(texts, words, strict=True):
            ruled = disjoint(music.article_tags(text) if rules.name else (), rules.own_tags(text))
            described += features.looks(text, own, ruled)
        scores = features.matrix(described, self.index) @ self.weights[: len(self.index)]
        if self.settings.encoders:
            from e2l.ner import encoders

            upper = encoders.vectors(self.settings.encoders, texts, words).upper
            from_last = (upper - np.roll(upper, 1, axis=0))[:, ::2] * ~order.is_first[:, None]
            to_next = (upper - np.roll(upper, -1, axis=0))[:, 1::2] * ~order.is_last[:, None]
            vectors = (np.hstack([upper, from_last, to_next]) - self.centre) * self.scale
            scores += vectors @ self.weights[len(self.index) :]
        return order.best_sequence(texts, scores, Transitions(self.transitions), self.labels)
