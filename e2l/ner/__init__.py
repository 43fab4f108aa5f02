"""Span tagging: rules, and taggers trained for any set of labels."""

from e2l.ner.examples import Example, Tag
from e2l.ner.files import read_examples
from e2l.ner.rules import Rules
from e2l.ner.scores import Score, score
from e2l.ner.taggers import Settings, Tagger, load, save, train

__all__ = [
    "Example",
    "Rules",
    "Score",
    "Settings",
    "Tag",
    "Tagger",
    "load",
    "read_examples",
    "save",
    "score",
    "train",
]
