"""The label config that `push` makes for span tagging, and how a later push changes it."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from defusedxml.minidom import parseString

from e2l.arrays.groups import Floats

_EMPTY = """<View>
  <Labels name="label" toName="text">
  </Labels>
  <Text name="text" value="$text"/>
</View>"""
# Linear RGB to the cones' responses, and their cube roots to Oklab (Ottosson, 2020).
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]]
_TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def new(labels: Sequence[str]) -> str:
    return changed(_EMPTY, "label", labels, ())


def changed(config: str, control: str, added: Sequence[str], removed: Collection[str]) -> str:
    """With `added` in the Labels called `control`. All else stays as its owner wrote it."""
    document: Any = parseString(config)
    for label in document.getElementsByTagName("Label"):
        if (label.getAttribute("alias") or label.getAttribute("value")) in removed:
            if (indent := label.previousSibling) and not (indent.nodeValue or "x").strip():
                label.parentNode.removeChild(indent)
            label.parentNode.removeChild(label)
    taken = [each.getAttribute("background") for each in document.getElementsByTagName("Label")]
    parent = next(
        e for e in document.getElementsByTagName("*") if e.getAttribute("name") == control
    )
    last = parent.lastChild if parent.lastChild and parent.lastChild.nodeValue else None
    for value, colour in zip(added, colours(len(added), taken), strict=True):
        label = document.createElement("Label")
        label.setAttribute("value", value)
        label.setAttribute("background", colour)
        for node in document.createTextNode("\n    "), label:
            parent.insertBefore(node, last)
    return str(document.documentElement.toxml())


def colours(count: int, taken: Collection[str] = ()) -> list[str]:
    """Each as far to the eye from all before it as can be, and none near white, grey or black."""
    steps = np.linspace(0, 255, 12).round().astype(int)
    rgb = np.stack(np.meshgrid(steps, steps, steps), axis=-1).reshape(-1, 3)
    seen = _as_seen(rgb)  # [colour, lightness and two axes of hue]
    clear = (seen[:, 0] > 0.35) & (seen[:, 0] < 0.9) & (np.hypot(seen[:, 1], seen[:, 2]) > 0.06)
    names, seen = [f"#{bytes(each).hex()}" for each in rgb[clear].tolist()], seen[clear]
    nearest, chosen = np.full(len(names), np.inf), []
    for place in [names.index(each) for each in taken if each in names]:
        nearest = np.minimum(nearest, np.linalg.norm(seen - seen[place], axis=1))
    for _ in range(count):
        chosen.append(names[place := int(nearest.argmax())])
        nearest = np.minimum(nearest, np.linalg.norm(seen - seen[place], axis=1))
    return chosen


def _as_seen(rgb: Any) -> Floats:
    return np.cbrt((rgb / 255) ** 2.2 @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB)
