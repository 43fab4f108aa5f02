"""The texts' nouns, with their heads, their surface forms and every mention."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from e2l.anea.nouns import Nouns

_USABLE = re.compile(r"(?!(.)\1+$)[^\W\d_][^\d#:\s]{2,60}[^\W\d_]")
# spaCy's memory grows with a batch's words. A piece ends with a sentence, or else at a space.
_PIECE = re.compile(r".{1,2000}$|.{500,2000}[.!?] |.{1,2000}\s|.{1,2000}", re.DOTALL)
_PIECES_A_BATCH = 16


@dataclass
class TextNoun:
    """A term, as ANEA calls it: a noun of the texts, under its base form."""

    name: str
    head: str
    forms: Counter[str] = field(default_factory=Counter)
    mentions: list[tuple[int, int, int]] = field(default_factory=list)
    """(text, start, end)"""


def find_terms(texts: Sequence[str], pipeline: Any, nouns: Nouns) -> list[TextNoun]:
    places: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    lemmas: dict[str, Counter[str]] = defaultdict(Counter)
    pieces = (
        (piece, (number, start))
        for number, text in enumerate(texts)
        for start, piece in _pieces(text)
    )
    for document, (number, offset) in pipeline.pipe(
        pieces, as_tuples=True, disable=["parser", "ner"], batch_size=_PIECES_A_BATCH
    ):
        for token in document:
            if token.text[0].isupper() and _USABLE.fullmatch(token.text):
                # The tagger takes some nouns for verbs.
                is_noun = token.pos_ in ("NOUN", "PROPN") or (
                    token.pos_ == "VERB" and token.text.endswith(("er", "ung"))
                )
                if is_noun:
                    lemmas[token.text][token.lemma_] += 1
                if is_noun or (token.i and not document[token.i - 1].is_punct):
                    start = offset + token.idx
                    places[token.text].append((number, start, start + len(token)))

    terms: dict[str, TextNoun] = {}
    for form in sorted(lemmas):
        lemma = lemmas[form].most_common(1)[0][0]
        if found := nouns.split(lemma[0].upper() + lemma[1:]) or nouns.split(form):
            front, head = found
            name = front + (head.lower() if front[-1:].isalpha() else head)
            while deeper := nouns.head(head):
                head = deeper[1]
            term = terms.setdefault(name, TextNoun(name, head))
            term.forms[form] = len(places[form])
            term.mentions += places[form]
    return sorted(terms.values(), key=lambda term: term.name)


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    return ((found.start(), found[0]) for found in _PIECE.finditer(text))


def select(terms: Sequence[TextNoun], count: int) -> list[TextNoun]:
    """Whole groups of one head, the largest, then the most frequent first, until past `count`."""
    by_head = defaultdict(list)
    for term in terms:
        by_head[term.head].append(term)
    selected: list[TextNoun] = []
    for group in sorted(
        by_head.values(),
        key=lambda own: (-len(own), -sum(len(term.mentions) for term in own), own[0].head),
    ):
        if len(selected) <= count:
            selected += group
    return selected
