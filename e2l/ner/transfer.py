"""The article's recipe: go on training the entity recogniser of a pretrained spaCy pipeline."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import spacy
from spacy.training import Example as Pair
from thinc.api import fix_random_seed

from e2l.errors import InputError
from e2l.explain.classifiers import Arrays
from e2l.files.archive import as_bytes, from_bytes
from e2l.ner.alignment import disjoint, words_of
from e2l.ner.examples import Example, Imported, Tag
from e2l.ner.starts import Start, starts_of
from e2l.ner.taggers import Settings

_EPOCHS, _BATCH, _DROPOUT = 15, 8, 0.3
# spaCy's greedy recogniser has no probabilities.
_UNKNOWN = 0.5
_KEPT_ENOUGH = 0.75


@dataclass(frozen=True)
class Transfer:
    settings: Settings
    labels: list[str]
    pipeline: Any
    doubted: list[str] | None
    """Labels whose starting spans were often corrected. The others' stay; if None, none do."""

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        starts: Sequence[Start],
        labels: list[str],
        settings: Settings,
    ) -> Transfer:
        fix_random_seed(0)
        pipeline: Any = spacy.load(settings.pipeline)
        if not pipeline.has_pipe("ner"):
            raise InputError(
                f"The pipeline {settings.pipeline} has no entity recogniser to start from."
            )
        for name in set(pipeline.component_names) - {"ner"}:
            pipeline.remove_pipe(name)
        for label in labels:
            pipeline.get_pipe("ner").add_label(label)
        pairs = [
            Pair.from_dict(
                _document(pipeline, each.text),
                {"entities": [(tag.start, tag.end, tag.label) for tag in each.tags]},
            )
            for each in examples
        ]
        optimiser, rng = pipeline.resume_training(), random.Random(0)
        for _ in range(settings.epochs or _EPOCHS):
            rng.shuffle(pairs)
            for start in range(0, len(pairs), _BATCH):
                pipeline.update(pairs[start : start + _BATCH], sgd=optimiser, drop=_DROPOUT)
        return cls(settings, labels, pipeline, _doubted(examples, starts))

    def tag(self, texts: Sequence[str], imported: Imported | None = None) -> list[Example]:
        documents = self.pipeline.pipe(_document(self.pipeline, text) for text in texts)
        starts = starts_of(texts, self.settings.rules, imported, self.labels)
        examples = []
        for text, document, start in zip(texts, documents, starts, strict=True):
            found = [
                Tag(each.start_char, each.end_char, each.label_, _UNKNOWN)
                for each in document.ents
                if each.label_ in self.labels
            ]
            kept = [
                tag
                for tag in start or ()
                if self.doubted is not None and tag.label not in self.doubted
            ]
            examples.append(Example(text, disjoint(found, preferred=kept), _UNKNOWN))
        return examples

    def arrays(self) -> Arrays:
        return {
            "config": as_bytes(self.pipeline.config.to_str()),
            "pipeline": np.frombuffer(self.pipeline.to_bytes(), np.uint8),
            "doubted": as_bytes(self.doubted),
        }

    @classmethod
    def restore(cls, arrays: Arrays, labels: list[str], settings: Settings) -> Transfer:
        pipeline = spacy.util.load_model_from_config(
            spacy.util.load_config_from_str(from_bytes(arrays["config"]))
        )
        doubted = from_bytes(arrays["doubted"]) if "doubted" in arrays else None
        return cls(settings, labels, pipeline.from_bytes(arrays["pipeline"].tobytes()), doubted)


def _doubted(examples: Sequence[Example], starts: Sequence[Start]) -> list[str]:
    """spaCy takes no features, so a label's starting spans are either all kept or all left."""
    kept: dict[str, list[bool]] = defaultdict(list)
    for example, start in zip(examples, starts, strict=True):
        marked = {(tag.start, tag.end, tag.label) for tag in example.tags}
        for tag in start or ():
            kept[tag.label].append((tag.start, tag.end, tag.label) in marked)
    return sorted(label for label, own in kept.items() if fmean([*own, True]) < _KEPT_ENOUGH)


def _document(pipeline: Any, text: str) -> Any:
    """In our words, to which the spans were fitted: spaCy ignores a span that cuts its own."""
    words, spaces = spacy.util.get_words_and_spaces(
        [text[start:end] for start, end in words_of(text)], text
    )
    return spacy.tokens.Doc(pipeline.vocab, words, spaces)
