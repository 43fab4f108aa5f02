"""A conditional random field over the starting point, the words' looks and frozen encoders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from e2l.explain.classifiers import Arrays
from e2l.files.archive import as_bytes, from_bytes
from e2l.ner import chain
from e2l.ner.alignment import Words, words_of
from e2l.ner.crf import fitting
from e2l.ner.crf.first_format import FirstCrf
from e2l.ner.crf.inputs import Scaling, WordInputs
from e2l.ner.crf.weights import CrfWeights
from e2l.ner.examples import Example, Imported
from e2l.ner.starts import Start, starts_of, trust_in, with_unlearnt
from e2l.ner.taggers import Settings


@dataclass(frozen=True)
class Crf:
    settings: Settings
    labels: list[str]
    names: list[str]
    """Of the named features, in the order of their weights."""
    scaling: Scaling
    weights: CrfWeights

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        starts: Sequence[Start],
        labels: list[str],
        settings: Settings,
    ) -> Crf:
        words, index = [words_of(each.text) for each in examples], dict[str, int]()
        inputs, states = [], []
        for batch in chain.batches(words, len(labels)):
            texts, own = [examples[each].text for each in batch], [words[each] for each in batch]
            started = [starts[each] for each in batch]
            inputs.append(WordInputs.of(texts, own, started, labels, settings, index, grow=True))
            states.append(chain.states_of([examples[each].tags for each in batch], own, labels))
        if settings.encoders:
            from e2l.ner.encoders.loading import load

            load.cache_clear()  # the fit needs the room more
        scaling = Scaling.of(inputs)
        for each in inputs:
            scaling.apply(each)
        weights = fitting.fit(inputs, states, len(index), trust_in(starts, examples, labels))
        return cls(settings, labels, list(index), scaling, weights)

    def tag(self, texts: Sequence[str], imported: Imported | None = None) -> list[Example]:
        def tag_batch(batch: list[str], words: list[Words]) -> list[Example]:
            starts = starts_of(batch, self.settings.rules, imported, self.labels)
            inputs = WordInputs.of(batch, words, starts, self.labels, self.settings, self._index)
            self.scaling.apply(inputs)
            named = (inputs.named @ self.weights.named).toarray()
            found = inputs.chain.likely_spans(
                batch, self.weights.scores(inputs, named), self.weights.transitions, self.labels
            )
            return [with_unlearnt(*each, self.labels) for each in zip(found, starts, strict=True)]

        return chain.in_batches(texts, len(self.labels), tag_batch)

    def arrays(self) -> Arrays:
        return {"names": as_bytes(self.names), **vars(self.scaling), **self.weights.arrays()}

    @classmethod
    def restore(cls, arrays: Arrays, labels: list[str], settings: Settings) -> Crf | FirstCrf:
        names = from_bytes(arrays["names"])
        if "trust" not in arrays:
            return FirstCrf.restore(arrays, labels, names, settings)
        scaling = Scaling(arrays["centre"], arrays["scale"])
        return cls(settings, labels, names, scaling, CrfWeights.restore(arrays, len(labels)))

    @cached_property
    def _index(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}
