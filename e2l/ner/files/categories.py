"""The file of `e2l categories`. People edit its categories, and its spans then follow."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import regex

from e2l.errors import InputError
from e2l.ner.alignment import disjoint
from e2l.ner.examples import Example, Tag
from e2l.records import as_text


class _Listed(msgspec.Struct):
    label: str
    terms: list[str]


class _Paragraph(msgspec.Struct):
    text: str
    spans: list[tuple[int, int, str]] = []


def examples_of(
    content: Mapping[str, Any], path: Path, report: Callable[[str], None]
) -> list[Example]:
    try:
        categories = msgspec.convert(content["categories"], list[_Listed])
        paragraphs = msgspec.convert(content["examples"], list[_Paragraph])
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not as `e2l categories` writes it: {error}.") from error
    labels: dict[str, str] = {}
    for category in categories:
        for term in category.terms:
            if labels.setdefault(term, category.label) != category.label:
                raise InputError(
                    f"{path} has {term!r} under both {labels[term]} and {category.label}. Keep one."
                )
    added = labels.keys() - {
        each.text[start:end] for each in paragraphs for start, end, _ in each.spans
    }
    phrases = regex.compile(r"(?<![\w-])\L<added>(?![\w-])", added=[*filter(None, added)])
    examples, changed = [], 0
    for each in paragraphs:
        places = [(start, end) for start, end, _ in each.spans]
        places += [found.span() for found in phrases.finditer(each.text)] if any(added) else []
        tags = disjoint(
            Tag(start, end, as_text(labels[each.text[start:end]]))
            for start, end in places
            if each.text[start:end] in labels
        )
        changed += tags != tuple(sorted(Tag(*span) for span in each.spans))
        examples.append(Example(as_text(each.text), tags))
    if changed:
        report(f"The spans of {changed:,} texts now follow the edited categories of {path.name}.")
    return examples
