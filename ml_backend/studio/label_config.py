"""A project's label config, as the tags that matter to us."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.resources import files
from io import StringIO
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from e2l.errors import InputError
from e2l.records import LONGEST_TEXT, as_text

_VARIABLE = re.compile(r"\$(\w+(?:\.\w+|\[\d+\])*)")
_INDEX = re.compile(r"[0-9]{1,9}")
_NO_PART = ("choice", "label", "view")
LONGEST_CONFIG = 4_000_000
MOST_TAGS = 100_000
DEEPEST = 100


@dataclass(frozen=True)
class ConfigTag:
    kind: str
    """In lower case, as results spell it: textarea, choices, labels, ..."""
    name: str
    attributes: Mapping[str, str]
    """With lower-case keys."""
    paths: tuple[tuple[str, ...], ...]
    """Its labels or choices as results hold them, each with the choices that it is nested in."""

    @property
    def to_name(self) -> str:
        return self.attributes.get("toname", "").split(",")[0]

    @cached_property
    def variables(self) -> list[str]:
        return _VARIABLE.findall(self.attributes.get("value", ""))

    def render(self, data: Mapping[str, Any]) -> str:
        """The text that the tag shows for a task, as far as a record may be long."""
        text = ""
        for place, piece in enumerate(_VARIABLE.split(self.attributes.get("value", ""))):
            if len(text) < LONGEST_TEXT:
                text += _shown(_reach(data, piece)) if place % 2 else piece
        return text[:LONGEST_TEXT]

    def options(self, data: Mapping[str, Any]) -> list[str]:
        """Its labels or choices, with those that the task supplies."""
        own = [path[-1] for path in self.paths]
        if not self.variables:
            return own
        supplied = [
            item
            for name in self.variables
            if isinstance(items := _reach(data, name), list)
            for item in items
        ]
        dynamic = [
            as_text(item.get("alias") or item.get("value"))
            for item in supplied
            if isinstance(item, dict)
        ]
        return own + dynamic


def cell(data: Mapping[str, Any], column: str) -> str:
    """A text or number in a task's data."""
    value = _reach(data, column)
    return as_text(value) if type(value) in (str, int, float) else ""


def _reach(data: Mapping[str, Any], path: str) -> Any:
    """`a.b` and `a[0]` reach into nested data."""
    value: Any = data
    for key in [path] if path in data else re.split(r"[.\[]", path.replace("]", "")):
        if isinstance(value, list):
            value = value[int(key)] if _INDEX.fullmatch(key) and int(key) < len(value) else None
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _shown(value: object) -> str:
    """As the editor shows it, because the offsets of spans count in that text."""
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    if isinstance(value, dict):  # what the editor shows for it says nothing about the record
        return " " * len("[object Object]")
    return str(value).lower() if isinstance(value, bool) else as_text(value)


@lru_cache(16)
def parse(config: str) -> tuple[ConfigTag, ...]:
    tags = []
    for element in _elements(config):
        attributes = {key.lower(): value for key, value in element.attrib.items()}
        if element.tag.lower() not in _NO_PART and attributes.keys() & {"name", "value"}:
            tags.append(
                ConfigTag(
                    element.tag.lower(),
                    attributes.get("name", ""),
                    attributes,
                    tuple(_paths(element)),
                )
            )
    return tuple(tags)


def shipped(name: str = "label_config.xml") -> str:
    return (files("ml_backend") / name).read_text(encoding="utf-8")


def _elements(config: str) -> list[Element]:
    if len(config) > LONGEST_CONFIG:
        raise InputError(
            f"The label config is longer than {LONGEST_CONFIG:,} characters. Shorten it."
        )
    elements, depth = [], 0
    try:
        for event, element in iterparse(
            StringIO(config.strip()), ("start", "end"), forbid_dtd=True
        ):
            depth += 1 if event == "start" else -1
            elements += [element] * (event == "start")
            if depth > DEEPEST:
                raise InputError(f"The label config nests more than {DEEPEST} deep. Flatten it.")
            if len(elements) > MOST_TAGS:
                raise InputError(f"The label config has more than {MOST_TAGS:,} tags. Shorten it.")
    except (ParseError, DefusedXmlException, UnicodeError) as error:
        raise InputError(f"The label config is not plain, well-formed XML: {error}.") from error
    return elements


def _paths(parent: Element, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for child in parent:
        if child.tag.lower() in ("choice", "label"):
            path = (*above, child.get("alias") or child.get("value", ""))
            yield path
            yield from _paths(child, path)
        elif child.tag.lower() == "view":
            yield from _paths(child, above)
