"""Training, saving and loading a tagger of any kind."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

import msgspec

from e2l import registry
from e2l.errors import InputError
from e2l.explain.classifiers import Arrays
from e2l.files.archive import as_bytes, opening, save_arrays
from e2l.ner.alignment import repair, words_of
from e2l.ner.examples import Example, Imported
from e2l.ner.language import is_english
from e2l.ner.rules import Rules
from e2l.ner.starts import starts_of
from e2l.text.pipelines import require_source

logger = logging.getLogger(__name__)

FORMAT = 2
FILE = "tagger.npz"
MOST_LABELS = 500
MOST_WORDS = 2_000_000
_BERT, _MANY_LANGUAGES = "google-bert/bert-base-uncased", "google-bert/bert-base-multilingual-cased"
# For English, and for any other language.
_ENCODERS = {
    "encoder": ((_BERT,), (_MANY_LANGUAGES,)),
    "large": (
        (_BERT, "sentence-transformers/all-mpnet-base-v2"),
        (_MANY_LANGUAGES, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
    ),
    "transformer": (("distilbert/distilbert-base-uncased",), (_MANY_LANGUAGES,)),
}


@dataclass(frozen=True)
class Settings:
    tagger: str | None = None
    """By default `encoder`."""
    rules: Rules = field(default_factory=Rules)
    """Their spans are the starting point, which the examples then correct."""
    encoders: tuple[str, ...] = ()
    """By default chosen by the language of the texts."""
    pipeline: str = "en_core_web_sm"
    epochs: int | None = None

    def settled(self) -> Settings:
        """With the tagger filled in. Raises if something that it needs is not installed."""
        tagger = self.tagger or "encoder"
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
        return replace(self, tagger=tagger)

    def for_texts(self, texts: Sequence[str]) -> Settings:
        """Settled, with the encoders that suit the texts' language."""
        settled = self.settled()
        if self.encoders or settled.tagger not in _ENCODERS:
            return settled
        english, others = _ENCODERS[settled.tagger]
        return replace(settled, encoders=english if is_english(texts) else others)


class Tagger(Protocol):
    @property
    def settings(self) -> Settings: ...

    @property
    def labels(self) -> list[str]: ...

    def tag(self, texts: Sequence[str], imported: Imported | None = None) -> list[Example]: ...

    def arrays(self) -> Arrays:
        """For its class's `restore(arrays, labels, settings)`."""


def train(
    examples: Sequence[Example],
    settings: Settings | None = None,
    report: Callable[[str], None] = logger.warning,
    imported: Imported | None = None,
) -> Tagger:
    """`report` is told of each span that had to be moved or left out.

    A tagger that is trained on top of `imported` spans should get them for new texts too.
    """
    settings = (settings or Settings()).for_texts([each.text for each in examples])
    repaired, notes = repair(examples)
    for note in notes:
        report(note)
    usable = sorted(
        (each for each in repaired if each.text.strip()), key=lambda each: (each.text, each.tags)
    )
    marked = sorted({tag.label for example in usable for tag in example.tags})
    starts = starts_of([each.text for each in usable], settings.rules, imported, marked)
    labels = sorted({*marked, *(tag.label for start in starts for tag in start or ())})
    if not (labels if imported else marked):
        raise InputError("The examples have no spans to learn from.")
    if len(labels) > MOST_LABELS:
        raise InputError(
            f"The examples have {len(labels):,} labels, and a tagger takes at most {MOST_LABELS}. "
            "Join labels, or train a tagger for each group of them."
        )
    if sum(len(words_of(each.text)) for each in usable) > MOST_WORDS:
        raise InputError(f"The examples have more than {MOST_WORDS:,} words. Train on a part.")
    kind = registry.load(registry.TAGGERS, str(settings.tagger))
    return kind.fit(usable, starts, labels, settings)


def save(tagger: Tagger, folder: str | os.PathLike[str]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    save_arrays(
        Path(folder, FILE),
        FORMAT,
        {"about": as_bytes([tagger.labels, tagger.settings]), **tagger.arrays()},
    )


def load(folder: str | os.PathLike[str]) -> Tagger:
    """Format 2 only added arrays, and each kind of tagger knows what to do without them."""
    if not Path(folder, FILE).exists():
        raise InputError(
            f"{folder} holds no tagger. Make one with `e2l ner train EXAMPLES --model {folder}`."
        )
    with opening(Path(folder, FILE), 1, FORMAT) as arrays:
        labels, settings = msgspec.json.decode(
            arrays["about"].data, type=tuple[list[str], Settings]
        )
        return registry.load(registry.TAGGERS, str(settings.tagger)).restore(
            arrays, labels, settings
        )
