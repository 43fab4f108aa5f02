"""The paper's baselines. Each ranks terms for the wanted entities, with no classifier."""

from typing import Protocol

from e2l.arrays.groups import Bools
from e2l.corpus import Corpus
from e2l.options import Options
from e2l.results import Term


class Baseline(Protocol):
    def __call__(
        self, words: Corpus, wanted: Bools, options: Options
    ) -> list[tuple[Term, ...]]: ...
