"""Classifiers learn which entity a record belongs to."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Protocol, Self

from numpy.typing import NDArray

from e2l.arrays.groups import Floats, Ints
from e2l.corpus import Corpus
from e2l.options import Options

Arrays = Mapping[str, NDArray[Any]]
BlackBox = Callable[[Floats], Floats]
"""Takes masks (masks x terms, 1 keeps a term). Gives each record's probabilities under them."""


class Classifier(Protocol):
    costly: ClassVar[bool]
    """Whether explainers must be sparing with masks."""

    @classmethod
    def fit(cls, corpus: Corpus, votes: Floats, options: Options) -> Self:
        """`votes` is positive for a cell that people marked as evidence, negative if unmarked."""

    def masked(self, terms: Ints, entities: Ints) -> BlackBox:
        """The black box for some records (records x terms, in reading order) and an entity each."""

    def arrays(self) -> Arrays:
        """All that a saved model needs."""

    @classmethod
    def restore(cls, arrays: Arrays) -> Self: ...


class Shardable(Classifier, Protocol):
    """What a classifier adds if its entry in the registry says that it can be sharded."""

    @classmethod
    def joined(cls, shards: Sequence[Self], cell_keys: Ints) -> Self:
        """One classifier from those of all shards. The keys are the project's, shard by shard."""
