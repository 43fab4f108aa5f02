from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from e2l import registry
from e2l.errors import InputError
from e2l.text.pipelines import require_source
from e2l.text.stop_words import stop_words

_MOST_ALTERNATIVES = 7
_FEWEST_TERMS = 20
_SEEDS = 2**32
_PAPER = {
    "tokens": "chunks",
    "group_by": "predicted",
    "composer": "top-k",
    "sample_records": True,
    "sample_tokens": True,
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper-bert": {**_PAPER, "classifier": "bert"},
    "paper-glove": {**_PAPER, "classifier": "glove"},
}


@dataclass(frozen=True)
class Options:
    """The parts of the pipeline and their settings. docs/method.md describes each."""

    classifier: str = "bayes"
    """Several, joined by `+`, vote on the terms."""
    explainer: str = "lime"
    composer: str = "runs"
    k: int = 3
    """The number of terms in the paper's label, which the composer `top-k` suggests."""
    beta: float = 0.9
    """The share of a record's positive relevance that its selected terms must reach."""
    language: str = "en"
    """The language of the stop words; several are joined by commas."""
    alternatives: int = 2
    tokens: str = "words"
    group_by: str = "given"
    sample_records: bool = False
    sample_tokens: bool = False
    entities: tuple[str, ...] = ()
    """The ids of the entities to label. None given means all."""
    encoder: str = "distilbert/distilbert-base-uncased"
    vectors: str = "en_core_web_md"
    """A GloVe text file or a spaCy pipeline."""
    parser: str = "en_core_web_sm"
    """The spaCy pipeline that finds noun chunks."""
    epochs: int | None = None
    seed: int = 0
    """Of all that is random in the training of `bert` and `glove`."""

    @classmethod
    def preset(cls, name: str, **changes: Any) -> Self:
        return cls(**(preset_values(name) | changes))

    def __post_init__(self) -> None:
        faults = [
            *(
                fault
                for name in self.classifiers
                for fault in _unknown("classifier", name, registry.CLASSIFIERS)
            ),
            *_unknown("explainer", self.explainer, registry.EXPLAINERS),
            *_unknown("composer", self.composer, registry.COMPOSERS),
            *_unknown("kind of tokens", self.tokens, registry.TOKENS),
            *_unknown("way to group records", self.group_by, registry.GROUPINGS),
        ]
        if self.k < 1:
            faults.append(f"k must be at least 1, not {self.k}.")
        if self.epochs is not None and self.epochs < 1:
            faults.append(f"epochs must be at least 1, not {self.epochs}.")
        if not 0 <= self.seed < _SEEDS:
            faults.append(f"seed must be 0 to {_SEEDS - 1}, not {self.seed}.")
        if not 0 < self.beta <= 1:
            faults.append(f"beta must be above 0 and at most 1, not {self.beta}.")
        if not 0 <= self.alternatives <= _MOST_ALTERNATIVES:
            faults.append(
                f"alternatives must be 0 to {_MOST_ALTERNATIVES}, not {self.alternatives}."
            )
        if isinstance(self.entities, str):
            faults.append(f"entities must be a list of ids, such as [{self.entities!r}].")
        if faults:
            raise InputError(" ".join(faults))
        stop_words(self.language)

    @property
    def classifiers(self) -> list[str]:
        return self.classifier.split("+")

    @property
    def listed_terms(self) -> int:
        return max(self.k + self.alternatives, _FEWEST_TERMS)

    def require(self) -> None:
        """Raise, with the install command, if a chosen part lacks a package or a pipeline."""
        for name in *self.classifiers, self.explainer:
            registry.require(name)
        if self.tokens == "chunks":
            require_source(self.parser)
        if "glove" in self.classifiers:
            require_source(self.vectors)

    @property
    def fast(self) -> Self:
        """The same options, with the default in place of each part that cannot be sharded.

        A vote of several classifiers and the paper's sampling also need all records at once.
        """

        def kept(table: Mapping[str, registry.Entry], name: str, default: str) -> str:
            return name if name in table and table[name].can_shard else default

        return replace(
            self,
            classifier=kept(registry.CLASSIFIERS, self.classifier, Options.classifier),
            explainer=kept(registry.EXPLAINERS, self.explainer, Options.explainer),
            composer=kept(registry.COMPOSERS, self.composer, Options.composer),
            tokens=kept(registry.TOKENS, self.tokens, Options.tokens),
            group_by=kept(registry.GROUPINGS, self.group_by, Options.group_by),
            sample_records=False,
            sample_tokens=False,
        )

    @property
    def can_shard(self) -> bool:
        return self == self.fast


def preset_values(name: str) -> dict[str, Any]:
    for fault in _unknown("preset", name, PRESETS):
        raise InputError(fault)
    return PRESETS[name]


def _unknown(part: str, name: str, names: Collection[str]) -> list[str]:
    return (
        [] if name in names else [f"There is no {part} {name!r}. Use one of: {', '.join(names)}."]
    )
