"""Training, saving and loading a tagger of any kind."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, Self

import msgspec

from e2l import registry
from e2l.errors import InputError
from e2l.explain.classifiers import Arrays
from e2l.files.archive import as_bytes, opening, save_arrays
from e2l.ner.alignment import repair
from e2l.ner.examples import Example
from e2l.ner.rules import Rules
from e2l.text.pipelines import require_source

logger = logging.getLogger(__name__)

FORMAT = 1
FILE = "tagger.npz"
_ENCODERS = {
    "encoder": ("distilbert/distilbert-base-uncased",),
    "large": (
        "google-bert/bert-base-uncased",
        "sentence-transformers/all-mpnet-base-v2",
    ),
    "transformer": ("distilbert/distilbert-base-uncased",),
}


@dataclass(frozen=True)
class Settings:
    tagger: str | None = None
    """By default `encoder`, or `light` where torch is not installed."""
    rules: Rules = field(default_factory=Rules)
    """Their output is a feature for `light`, `encoder` and `large`."""
    encoders: tuple[str, ...] = ()
    pipeline: str = "en_core_web_sm"
    epochs: int | None = None

    def settled(self) -> "Settings":
        """With the defaults filled in. Raises if something that it needs is not installed."""
        tagger = self.tagger or (
            "encoder"
            if self.encoders or (find_spec("torch") and find_spec("transformers"))
            else "light"
        )
        if tagger not in registry.TAGGERS:
            raise InputError(
                f"There is no tagger {tagger!r}. Use one of: {', '.join(registry.TAGGERS)}."
            )
        registry.require(tagger)
        if tagger == "spacy":
            require_source(self.pipeline)
        if len(self.encoders) > {"light": 0, "spacy": 0, "transformer": 1}.get(
            tagger, len(self.encoders)
        ):
            raise InputError(
                f"The tagger {tagger} cannot use {', '.join(self.encoders)}. "
                "The tagger encoder can."
            )
        return replace(self, tagger=tagger, encoders=self.encoders or _ENCODERS.get(tagger, ()))


class Tagger(Protocol):
    @property
    def settings(self) -> Settings: ...

    @property
    def labels(self) -> list[str]: ...

    @classmethod
    def fit(cls, examples: Sequence[Example], labels: list[str], settings: Settings) -> Self: ...

    def tag(self, texts: Sequence[str]) -> list[Example]: ...

    def arrays(self) -> Arrays: ...

    @classmethod
    def restore(cls, arrays: Arrays, labels: list[str], settings: Settings) -> Self: ...


def train(
    examples: Sequence[Example],
    settings: Settings | None = None,
    report: Callable[[str], None] = logger.warning,
) -> Tagger:
    """`report` is told of each span that had to be moved or left out."""
    settings = (settings or Settings()).settled()
    repaired, notes = repair(examples)
    for note in notes:
        report(note)
    labels = sorted({tag.label for example in repaired for tag in example.tags})
    if not labels:
        raise InputError("The examples have no spans to learn from.")
    usable = sorted(
        (each for each in repaired if each.text.strip()), key=lambda each: (each.text, each.tags)
    )
    return registry.load(registry.TAGGERS, str(settings.tagger)).fit(usable, labels, settings)


def save(tagger: Tagger, folder: str | os.PathLike[str]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    save_arrays(
        Path(folder, FILE),
        FORMAT,
        {"about": as_bytes([tagger.labels, tagger.settings]), **tagger.arrays()},
    )


def load(folder: str | os.PathLike[str]) -> Tagger:
    if not Path(folder, FILE).exists():
        raise InputError(
            f"{folder} holds no tagger. Make one with `e2l ner train EXAMPLES --model {folder}`."
        )
    with opening(Path(folder, FILE), FORMAT) as arrays:
        labels, settings = msgspec.json.decode(
            arrays["about"].data, type=tuple[list[str], Settings]
        )
        return registry.load(registry.TAGGERS, str(settings.tagger)).restore(
            arrays, labels, settings
        )
