"""Writing a table or a labelling to a file of the kind that its extension names."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path

import msgspec

from e2l.errors import InputError
from e2l.files.atomic import replacing
from e2l.files.table import Table
from e2l.results import Entity, Labelling, Member

_HEADER = (
    *("record_id", "entity_id", "text", "name", "confidence", "confirmed", "alternatives"),
    *(
        "merged",
        "merge_score",
        "part",
        "same_as",
        "evidence",
        "stray",
        "stray_score",
        "better_entity",
    ),
)
_FORMULA = re.compile(r"(?![-+]?[\d.]+$)\s*[=+\-@]|[\t\r]")


def check_output(path: Path, kinds: Collection[str], inputs: Iterable[Path | None]) -> None:
    """Refuse before the work is done, not after."""
    if path.suffix.lower() not in kinds:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of: {' '.join(kinds)}"
        )
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it first.")
    if path.exists() and any(map(path.samefile, filter(None, inputs))):
        raise InputError(f"--out would overwrite the input {path}. Choose another file.")


def write_table(table: Table, path: Path) -> None:
    save(TABLE_KINDS[path.suffix.lower()](table), path)


def write_labelling(labelling: Labelling, texts: Mapping[str, str], path: Path) -> None:
    """`texts` holds each record's text by its id."""
    if path.suffix.lower() == ".json":
        save(msgspec.json.encode(labelling) + b"\n", path)
    elif path.suffix.lower() == ".html":
        save(import_module("e2l.report").render(labelling, texts).encode(), path)
    else:
        write_table(
            Table(
                _HEADER, [[row.get(name) for name in _HEADER] for row in _rows(labelling, texts)]
            ),
            path,
        )


def save(content: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(content)


def _csv(table: Table) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(map(_inert, row) for row in [table.header, *table.rows])
    return out.getvalue().encode(
        "utf-8-sig", errors="replace"
    )  # without the mark, Excel garbles accents


def _inert(cell: object) -> object:
    """An apostrophe stops a spreadsheet from running a text as a formula."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _json(table: Table) -> bytes:
    return (
        msgspec.json.encode(
            [dict(zip(table.header, row, strict=True)) for row in table.rows], enc_hook=str
        )
        + b"\n"
    )


TABLE_KINDS: dict[str, Callable[[Table], bytes]] = {
    ".csv": _csv,
    ".xlsx": lambda table: import_module("e2l.files.excel").write(table),
    ".parquet": lambda table: import_module("e2l.files.parquet").write(table),
    ".json": _json,
}
LABELLING_KINDS = (*TABLE_KINDS, ".html")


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
