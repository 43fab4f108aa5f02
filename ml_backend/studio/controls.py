"""A control's value in a result, in both directions."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from e2l.records import as_text
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag

_VALUE_KEYS = {"textarea": "text"}


def read(control: ConfigTag, result: Json) -> list[str]:
    """The texts, choices, taxonomy entries or number that a result holds."""
    value = result["value"].get(_VALUE_KEYS.get(control.kind, control.kind))
    items = value if isinstance(value, list) else [value]
    if control.kind in ("taxonomy", "choices"):
        entries = _taxonomy(control)
        items = [
            entries.get(tuple(map(str, item)), item[-1])
            if item and isinstance(item, list)
            else item
            for item in items
        ]
    texts = (as_text(item).strip() for item in items if type(item) in (str, int, float))
    return [text for text in texts if text]


def write(control: ConfigTag, texts: list[str], data: Mapping[str, Any]) -> Json | None:
    """The value that shows `texts`, or None if the control cannot hold any of them."""
    items: Any = texts
    if control.kind == "choices":
        items = [text for text in texts if text in control.options(data)]
        items = items if control.attributes.get("choice") == "multiple" else items[:1]
    elif control.kind == "taxonomy":
        items = [list(path) for path, entry in _taxonomy(control).items() if entry in texts]
    elif control.kind == "number":
        return {"number": int(texts[0])} if texts and _fits_number(control, texts[0]) else None
    return {_VALUE_KEYS.get(control.kind, control.kind): items} if items else None


def _taxonomy(control: ConfigTag) -> dict[tuple[str, ...], str]:
    """Each entry's id: its own value, or its whole path where that value is not unique."""
    counts = Counter(path[-1] for path in control.paths)
    return {path: path[-1] if counts[path[-1]] == 1 else " > ".join(path) for path in control.paths}


def _fits_number(control: ConfigTag, text: str) -> bool:
    """`007` would come back as another cluster, and JavaScript rounds 16 digits."""
    if not re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
        return False
    return (
        float(control.attributes.get("min", "-inf"))
        <= int(text)
        <= float(control.attributes.get("max", "inf"))
    )
