"""Classifiers learn which entity a record belongs to."""

from collections.abc import Callable
from typing import Protocol, Self

from e2l.classifiers.bayes import Bayes
from e2l.corpus import Corpus
from e2l.groups import Floats, Ints


class Classifier(Protocol):
    """A dataclass of arrays, which is how a model stores it."""

    @classmethod
    def fit(cls, corpus: Corpus, votes: Floats) -> Self:
        """`votes` is positive for a cell that people marked as evidence, negative if unmarked."""

    def masked(self, terms: Ints, entities: Ints) -> Callable[[Floats], Floats]:
        """The black box for some records (records x terms), each with its entity.

        It takes masks (masks x terms, 1 keeps a term) and returns the probability of each
        record's entity under each mask (records x masks).
        """


CLASSIFIERS: dict[str, type[Classifier]] = {"bayes": Bayes}
