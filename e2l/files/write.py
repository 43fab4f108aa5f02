"""Writing a labelling to a file of the kind that its extension names."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec

from e2l.errors import InputError
from e2l.results import Entity, Labelling, Member

Writer = Callable[[Labelling, Mapping[str, str]], bytes]
"""Takes the labelling and each record's text by its id."""

_HEADER = (
    "record_id",
    "entity_id",
    "text",
    "name",
    "confidence",
    "confirmed",
    "alternatives",
    "merged",
    "merge_score",
    "part",
    "same_as",
    "evidence",
    "stray",
    "stray_score",
    "better_entity",
)
_FORMULA = re.compile(r"(?!-?[\d.]+$)\s*[=+\-@]|[\t\r]")


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in {' or '.join(_WRITERS)}."
        )
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    return _WRITERS[path.suffix.lower()]


def _json(labelling: Labelling, texts: Mapping[str, str]) -> bytes:
    return msgspec.json.encode(labelling) + b"\n"


def _csv(labelling: Labelling, texts: Mapping[str, str]) -> bytes:
    out = io.StringIO()
    writer = csv.DictWriter(out, _HEADER)
    writer.writeheader()
    writer.writerows(
        {name: _inert(cell) for name, cell in row.items()} for row in _rows(labelling, texts)
    )
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _rows(labelling: Labelling, texts: Mapping[str, str]) -> Iterator[dict[str, object]]:
    for entity in labelling.entities:
        shared = _entity_cells(entity)
        parts = {key: part.name for part in entity.parts for key in part.record_ids}
        for member in entity.records:
            yield shared | {"part": parts.get(member.record_id)} | _member_cells(member, texts)
    yield from (_member_cells(member, texts) for member in labelling.unclustered)


def _entity_cells(entity: Entity) -> dict[str, object]:
    return {
        "entity_id": entity.entity_id,
        "name": entity.name,
        "confidence": entity.confidence,
        "confirmed": entity.confirmed,
        "alternatives": " | ".join(entity.alternatives),
        "merged": entity.merged,
        "merge_score": entity.merge_score,
        "same_as": " | ".join(entity.same_as),
    }


def _member_cells(member: Member, texts: Mapping[str, str]) -> dict[str, object]:
    text = texts[member.record_id]
    return {
        "record_id": member.record_id,
        "text": text,
        "evidence": " | ".join(text[span.start : span.end] for span in member.spans),
        "stray": member.stray,
        "stray_score": member.stray_score,
        "better_entity": member.better_entity,
    }


def _inert(cell: object) -> object:
    """An apostrophe stops a spreadsheet from running a text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


_WRITERS: dict[str, Writer] = {".json": _json, ".csv": _csv}
