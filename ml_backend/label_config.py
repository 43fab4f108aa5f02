"""A project's label config, as the tags that matter to us."""

import re
from collections.abc import Iterator, Mapping, Sequence
from colorsys import hsv_to_rgb
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from e2l.errors import InputError
from e2l.records import as_text

_VARIABLE = re.compile(r"\$(\w+(?:\.\w+)*)")
_DEEPEST_CHOICE = 50


@dataclass(frozen=True)
class Tag:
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

    @property
    def variables(self) -> list[str]:
        return _VARIABLE.findall(self.attributes.get("value", ""))

    def render(self, data: Mapping[str, Any]) -> str:
        """The text that the tag shows for a task."""
        return _VARIABLE.sub(lambda found: cell(data, found[1]), self.attributes.get("value", ""))

    def options(self, data: Mapping[str, Any]) -> list[str]:
        """Its labels or choices, with those that the task supplies."""
        supplied = [
            item
            for name in self.variables
            if isinstance(data.get(name), list)
            for item in data[name]
        ]
        dynamic = [
            as_text(item.get("alias") or item.get("value"))
            for item in supplied
            if isinstance(item, dict)
        ]
        return [path[-1] for path in self.paths] + dynamic


def cell(data: Mapping[str, Any], column: str) -> str:
    """A text or number in a task's data. `a.b` reaches into nested data."""
    value: Any = data
    for key in [column] if column in data else column.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return as_text(value) if type(value) in (str, int, float) else ""


@lru_cache(64)
def parse(config: str) -> tuple[Tag, ...]:
    try:
        root = fromstring(config.strip())
    except (ParseError, DefusedXmlException, UnicodeError) as error:
        raise InputError(f"The label config is not plain, well-formed XML: {error}.") from error
    tags = []
    for element in root.iter():
        attributes = {key.lower(): value for key, value in element.attrib.items()}
        if element.tag.lower() not in ("choice", "label") and attributes.keys() & {"name", "value"}:
            tags.append(
                Tag(
                    element.tag.lower(),
                    attributes.get("name", ""),
                    attributes,
                    tuple(_paths(element)),
                )
            )
    return tuple(tags)


def shipped(name: str = "label_config.xml") -> str:
    return (files("ml_backend") / name).read_text(encoding="utf-8")


def for_spans(labels: Sequence[str]) -> str:
    view = Element("View")
    control = SubElement(view, "Labels", name="label", toName="text")
    for number, label in enumerate(labels):  # steps of the golden angle keep neighbours apart
        colour = (
            "#"
            + bytes(round(255 * part) for part in hsv_to_rgb(number * 0.382 % 1, 0.9, 0.8)).hex()
        )
        SubElement(control, "Label", value=label, background=colour)
    SubElement(view, "Text", name="text", value="$text")
    indent(view)
    return tostring(view, encoding="unicode")


def _paths(
    parent: Element, above: tuple[str, ...] = (), depth: int = 0
) -> Iterator[tuple[str, ...]]:
    if depth > _DEEPEST_CHOICE:
        raise InputError(
            f"The label config nests choices more than {_DEEPEST_CHOICE} deep. Flatten it."
        )
    for child in parent:
        if child.tag.lower() in ("choice", "label"):
            path = (*above, child.get("alias") or child.get("value", ""))
            yield path
            yield from _paths(child, path, depth + 1)
        elif child.tag.lower() == "view":
            yield from _paths(child, above, depth + 1)
