"""A conditional random field over the words' looks, the rules' output and frozen encoders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from e2l.arrays.groups import Floats, Ints
from e2l.explain.classifiers import Arrays
from e2l.files.archive import as_bytes, from_bytes
from e2l.ner import chain, features
from e2l.ner.alignment import Words, words_of
from e2l.ner.chain import Chain
from e2l.ner.examples import Example
from e2l.ner.taggers import Settings

_VARIANCE = 0.4
_VECTOR_LENGTH = 11.0
_ITERATIONS = 80
_TEXTS_A_BATCH = 1000


@dataclass(frozen=True)
class Crf:
    settings: Settings
    labels: list[str]
    names: list[str]
    centre: Floats
    scale: Floats
    weights: Floats
    """(named features, then the vectors' dimensions) x states."""
    transitions: Floats

    @classmethod
    def fit(cls, examples: Sequence[Example], labels: list[str], settings: Settings) -> "Crf":
        texts = [each.text for each in examples]
        words = [words_of(text) for text in texts]
        described, vectors = _describe(texts, words, settings), _vectors(texts, words, settings)
        names = list(dict.fromkeys(name for word in described for name in word))
        centre = vectors.mean(axis=0)
        scale = (
            _VECTOR_LENGTH
            / (vectors.std(axis=0) + 1e-6)
            / np.sqrt(max(vectors.shape[1], 1), dtype=np.float32)
        )
        named = _matrix(described, {name: number for number, name in enumerate(names)})
        fitted = _optimise(
            named,
            (vectors - centre) * scale,
            Chain.of(words),
            chain.states_of(examples, words, labels),
            len(labels),
        )
        return cls(settings, labels, names, centre, scale, *fitted)

    def tag(self, texts: Sequence[str]) -> list[Example]:
        found = []
        for start in range(0, len(texts), _TEXTS_A_BATCH):
            batch = texts[start : start + _TEXTS_A_BATCH]
            words = [words_of(text) for text in batch]
            found += Chain.of(words).decode(
                batch, self.scores(batch, words), self.transitions, self.labels
            )
        return found

    def scores(self, texts: Sequence[str], words: Sequence[Words]) -> Floats:
        named = _matrix(_describe(texts, words, self.settings), self._index)
        vectors = (_vectors(texts, words, self.settings) - self.centre) * self.scale
        return named @ self.weights[: len(self.names)] + vectors @ self.weights[len(self.names) :]

    def arrays(self) -> Arrays:
        numbers = {
            name: getattr(self, name) for name in ("centre", "scale", "weights", "transitions")
        }
        return {"names": as_bytes(self.names), **numbers}

    @classmethod
    def restore(cls, arrays: Arrays, labels: list[str], settings: Settings) -> "Crf":
        return cls(
            settings,
            labels,
            from_bytes(arrays["names"]),
            arrays["centre"],
            arrays["scale"],
            arrays["weights"],
            arrays["transitions"],
        )

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}


def _describe(texts: Sequence[str], words: Sequence[Words], settings: Settings) -> list[list[str]]:
    rows = zip(texts, words, settings.rules.tag(texts), strict=True)
    return [word for row in rows for word in features.describe(*row)]


def _vectors(texts: Sequence[str], words: Sequence[Words], settings: Settings) -> Floats:
    if not settings.encoders:
        return np.zeros((sum(map(len, words)), 0), dtype=np.float32)
    from e2l.ner.encoder import vectors  # imports torch

    own, order = (
        np.hstack([vectors(name, texts, words) for name in settings.encoders]),
        Chain.of(words),
    )
    # A span ends where the meaning jumps. Half of the dimensions each way show that as well as all.
    from_last = (own - np.roll(own, 1, axis=0))[:, ::2] * ~order.is_first[:, None]
    to_next = (own - np.roll(own, -1, axis=0))[:, 1::2] * ~order.is_last[:, None]
    return np.hstack([own, from_last, to_next])


def _matrix(described: list[list[str]], index: dict[str, int]) -> sparse.csr_array:
    known = [[index[name] for name in word if name in index] for word in described]
    columns, edges = [column for word in known for column in word], np.cumsum([0, *map(len, known)])
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, edges), (len(known), len(index))
    )


def _optimise(
    named: sparse.csr_array, vectors: Floats, texts: Chain, states: Ints, label_count: int
) -> tuple[Floats, Floats]:
    grammar, count = chain.grammar(label_count), 1 + 4 * label_count
    # A feature weighs for a label and for a role in a span as well as for each state, so that the
    # few examples of a word teach all four states of its label.
    label, role = np.divmod(np.arange(-1, count - 1), 4)
    sharing = np.vstack(
        [
            np.eye(count) / 2,
            label == np.arange(-1, label_count)[:, None],
            ((role == np.arange(4)[:, None]) & (label >= 0)) / 2,
        ]
    )
    values, basis = np.linalg.eigh(sharing.T @ sharing)
    mixing = (basis * np.sqrt(values)).T.astype(np.float32)
    seen = np.zeros((count, count))
    np.add.at(seen, (np.where(texts.is_first, 0, np.roll(states, 1)), states), 1)
    seen[:, 0] += np.bincount(states[texts.is_last], minlength=count)
    rows, split = np.arange(len(states)), named.shape[1]

    def unpack(flat: Floats) -> tuple[Floats, Floats]:
        table = flat.reshape(-1, count)
        return table[:-count].astype(np.float32) @ mixing, table[-count:] + grammar

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights, transitions = unpack(flat)
        scores = named @ weights[:split] + vectors @ weights[split:]
        total, error, expected = texts.marginals(scores, transitions)
        error[rows, states] -= 1
        error = error.astype(np.float32) @ mixing.T
        value = (
            total
            - scores[rows, states].sum(dtype=float)
            - (seen * transitions).sum()
            + flat @ flat / (2 * _VARIANCE)
        )
        return value, np.vstack(
            [named.T @ error, vectors.T @ error, expected - seen]
        ).ravel() + flat / _VARIANCE

    start = np.zeros((split + vectors.shape[1] + count) * count)
    return unpack(
        minimize(
            loss,
            start,
            jac=True,
            method="L-BFGS-B",
            options={"maxiter": _ITERATIONS, "maxcor": 5, "ftol": 1e-4},
        ).x
    )
