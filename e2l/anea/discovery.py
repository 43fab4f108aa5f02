"""One run: texts -> terms -> categories -> the texts with every mention tagged."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from e2l.anea import baseline, voting
from e2l.anea.categories import Groups, categorise, quality, similarities
from e2l.anea.lexicon import Lexicon
from e2l.anea.nouns import Nouns
from e2l.anea.terms import TextNoun, find_terms, select
from e2l.errors import InputError
from e2l.files import headers
from e2l.ner.examples import Example, Tag, as_row
from e2l.records import LONGEST_TEXT, as_text
from e2l.text.pipelines import load_pipeline

METHODS = ("anea", "voting", "clustering")
_STEP = 40
_SIZE_SLOPE = 0.45
_MOST_TERMS, _LARGEST_SIZE = 3000, 10_000
MOST_CHARACTERS = 30_000_000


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

    def edited(
        self, drop: Collection[str] = (), rename: Mapping[str, str] | None = None
    ) -> Discovery:
        """Without the `drop`ped categories. Those that are renamed to one label are joined."""
        labels = [each.label for each in self.categories]
        new = {label: label for label in labels}
        new |= {_known(old, labels): label.strip() for old, label in (rename or {}).items()}
        if not all(new.values()):
            raise InputError("A category cannot be renamed to nothing. Drop it instead.")
        for label in drop:
            new.pop(_known(label, labels), None)
        joined: dict[str, Category] = {}
        for each in self.categories:  # the best first, whose quality a joined one keeps
            if each.label in new:
                label = new[each.label]
                best = joined.get(label, Category(label, (), each.quality))
                joined[label] = replace(best, terms=tuple(sorted({*best.terms, *each.terms})))
        examples = (
            Example(
                each.text,
                tuple(replace(tag, label=new[tag.label]) for tag in each.tags if tag.label in new),
            )
            for each in self.examples
        )
        return Discovery(tuple(joined.values()), tuple(examples))

    def as_json(self) -> bytes:
        """For `e2l ner train` and `e2l-studio push`. A line a category, for editing by hand."""
        categories, examples = (
            b",\n".join(map(msgspec.json.encode, each))
            for each in (self.categories, map(as_row, self.examples))
        )
        return b'{"categories":[\n%b\n],"examples":[\n%b\n]}\n' % (categories, examples)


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
    if sum(len(as_text(text)) for text in texts) > MOST_CHARACTERS:
        raise InputError(
            f"The texts have more than {MOST_CHARACTERS:,} characters. Give a sample of them: "
            "the categories come from the commonest nouns."
        )
    if size and size > _LARGEST_SIZE:
        raise InputError(f"At most {_LARGEST_SIZE:,} terms can be categorised. Use a smaller size.")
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


def group(terms: Sequence[TextNoun], nouns: Nouns, method: str, size: int | None) -> Groups:
    nouns.centre_on(sorted({term.head for term in terms}))
    size = size or min(int(158 + _SIZE_SLOPE * len(terms)), _MOST_TERMS)
    if method == "clustering":
        return baseline.cluster(select(terms, size), nouns)
    if method == "voting":
        return voting.vote(
            [categorise(select(terms, size + step), nouns) for step in (-_STEP, 0, _STEP)]
        )
    return categorise(select(terms, size), nouns)


def _known(label: str, labels: Sequence[str]) -> str:
    found = [label] if label in labels else headers.matching(labels, [label])
    if len(found) != 1:
        raise InputError(f"There is no category {label!r}. They are: {', '.join(labels)}.")
    return found[0]
