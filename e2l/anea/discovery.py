"""One run: texts -> terms -> categories -> the texts with every mention tagged."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from e2l.anea import baseline, voting
from e2l.anea.categories import Groups, categorise, quality, similarities
from e2l.anea.lexicon import Lexicon
from e2l.anea.nouns import Nouns
from e2l.anea.terms import Term, find_terms, select
from e2l.errors import InputError
from e2l.ner.examples import Example, Tag, as_row
from e2l.records import LONGEST_TEXT, as_text
from e2l.text.pipelines import load_pipeline

METHODS = ("anea", "voting", "clustering")
_STEP = 40
_SIZE_SLOPE = 0.45
_MOST_TERMS = 3000


@dataclass(frozen=True)
class Category:
    label: str
    terms: tuple[str, ...]
    """Every surface form that was found."""
    quality: float


@dataclass(frozen=True)
class Discovery:
    categories: tuple[Category, ...]
    examples: tuple[Example, ...]
    """The texts' paragraphs, with each mention of a term tagged with its category."""

    def as_json(self) -> bytes:
        """`e2l ner train` and `e2l-studio push` read its examples."""
        return (
            msgspec.json.encode(
                {"categories": self.categories, "examples": list(map(as_row, self.examples))}
            )
            + b"\n"
        )


def discover(
    texts: Sequence[str],
    lexicon: Lexicon,
    method: str = "anea",
    size: int | None = None,
    pipeline: str = "de_core_news_md",
) -> Discovery:
    """`size` is the number of terms to categorise; by default it grows with the vocabulary."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Use one of: {', '.join(METHODS)}.")
    paragraphs = [
        each.strip()
        for text in texts
        for each in re.split(r"[\r\n]+", as_text(text))
        if each.strip()
    ]
    if any(len(each) > LONGEST_TEXT for each in paragraphs):
        raise InputError(
            f"A paragraph is longer than {LONGEST_TEXT:,} characters. Break it into lines."
        )
    language = load_pipeline(pipeline)
    if not language.vocab.vectors_length:
        raise InputError(
            f"The pipeline {pipeline} has no word vectors. Use de_core_news_md or de_core_news_lg."
        )
    nouns = Nouns(lexicon, language.vocab)
    terms = find_terms(paragraphs, language, nouns)
    by_name = {term.name: term for term in terms}

    categories, tags = [], defaultdict(list)
    for label, names in group(terms, nouns, method, size).items():
        own = [by_name[name] for name in sorted(names)]
        merit = (
            similarities(label, names, nouns)[0]
            if method == "clustering"
            else quality(label, names, nouns)
        )
        categories.append(
            Category(
                label, tuple(sorted(form for term in own for form in term.forms)), round(merit, 3)
            )
        )
        for number, start, end in (mention for term in own for mention in term.mentions):
            tags[number].append(Tag(start, end, label))
    return Discovery(
        tuple(sorted(categories, key=lambda each: (-each.quality, each.label))),
        tuple(Example(text, tuple(sorted(tags[number]))) for number, text in enumerate(paragraphs)),
    )


def group(terms: Sequence[Term], nouns: Nouns, method: str, size: int | None) -> Groups:
    nouns.centre_on(sorted({term.head for term in terms}))
    size = size or min(int(158 + _SIZE_SLOPE * len(terms)), _MOST_TERMS)
    if method == "clustering":
        return baseline.cluster(select(terms, size), nouns)
    if method == "voting":
        return voting.vote(
            [categorise(select(terms, size + step), nouns) for step in (-_STEP, 0, _STEP)]
        )
    return categorise(select(terms, size), nouns)
