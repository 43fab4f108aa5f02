from collections.abc import Collection
from dataclasses import dataclass

from e2l.classifiers import CLASSIFIERS
from e2l.errors import InputError
from e2l.explainers import EXPLAINERS
from e2l.naming import COMPOSERS
from e2l.text.stop_words import stop_words

_MOST_ALTERNATIVES = 7


@dataclass(frozen=True)
class Options:
    classifier: str = "bayes"
    explainer: str = "lime"
    composer: str = "runs"
    k: int = 3
    """The number of terms in the paper's label, which the composer `top-k` suggests."""
    beta: float = 0.9
    """The share of a record's positive relevance that its selected terms must reach."""
    language: str = "en"
    """The language of the stop words; several are joined by commas."""
    alternatives: int = 2

    def __post_init__(self) -> None:
        faults = [
            *_unknown("classifier", self.classifier, CLASSIFIERS),
            *_unknown("explainer", self.explainer, EXPLAINERS),
            *_unknown("composer", self.composer, COMPOSERS),
        ]
        if self.k < 1:
            faults.append(f"k must be at least 1, not {self.k}.")
        if not 0 < self.beta <= 1:
            faults.append(f"beta must be above 0 and at most 1, not {self.beta}.")
        if not 0 <= self.alternatives <= _MOST_ALTERNATIVES:
            faults.append(
                f"alternatives must be 0 to {_MOST_ALTERNATIVES}, not {self.alternatives}."
            )
        if faults:
            raise InputError(" ".join(faults))
        stop_words(self.language)


def _unknown(part: str, name: str, names: Collection[str]) -> list[str]:
    return (
        [] if name in names else [f"There is no {part} {name!r}. Use one of: {', '.join(names)}."]
    )
