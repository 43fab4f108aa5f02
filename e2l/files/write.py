"""Writing a table to a file of the kind that its extension names."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from e2l.errors import InputError
from e2l.files.atomic import replacing, require_writable
from e2l.files.folder import is_hidden
from e2l.files.table import Origin, Table

TABLE_KINDS = {".csv": "delimited", ".xlsx": "excel", ".parquet": "parquet", ".json": "json_rows"}


def check_output(path: Path, kinds: Collection[str], inputs: Iterable[Path | None]) -> None:
    """Refuse before the work is done, not after."""
    if path.suffix.lower() not in kinds:
        raise InputError(
            f"Cannot tell what to write to {path}. End its name in one of: {' '.join(kinds)}"
        )
    if not path.resolve().parent.is_dir():
        raise InputError(f"The folder {path.resolve().parent} does not exist. Create it first.")
    for given in filter(None, inputs):
        if given.is_dir() and _would_be_part(path, given):
            raise InputError(
                f"{path} is in the input folder {given}, all of whose files are read as records. "
                "Write it somewhere else."
            )
        if given.exists() and _same(path, given):
            raise InputError(f"That would overwrite the input {path}. Choose another file.")
    require_writable(path)
    if not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"You may not write in {path.resolve().parent}. Choose another folder.")


def check_distinct(*outputs: Path | None) -> None:
    given = list(filter(None, outputs))
    for place, path in enumerate(given):
        if any(_same(path, other) for other in given[:place]):
            raise InputError(f"Two outputs would both be {path}. Give each its own file.")


def write_table(table: Table, path: Path, added: Mapping[str, Sequence[Any]] | None = None) -> None:
    """The table, and after it the `added` columns, which replace any of the same names.

    A table that was read from a file of the same format goes back as it was written there.
    All other text is kept from running as a formula.
    """
    save(encode(table, path.suffix.lower(), added), path)


def encode(table: Table, suffix: str, added: Mapping[str, Sequence[Any]] | None = None) -> bytes:
    added = added or {}
    origin = table.origin if table.origin and table.origin.suffix == suffix else Origin("")
    lines = origin.as_written() if origin.as_written else [table.header, *table.rows]
    kept = [place for place, name in enumerate(table.header) if name not in added]
    if len(kept) < len(table.header):
        lines = [[line[place] for place in kept] for line in lines]
    if added:
        new = ([name, *cells] for name, cells in added.items())
        lines = [[*line, *more] for line, *more in zip(lines, *new, strict=True)]
    whole = Table(lines[0], lines[1:])
    writer = import_module(f"e2l.files.{TABLE_KINDS[suffix]}").write
    if origin.suffix == ".csv":
        return writer(whole, len(kept))
    return writer(whole, [origin.types[place] for place in kept]) if origin.types else writer(whole)


def save(content: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(content)


def _same(one: Path, other: Path) -> bool:
    return (
        one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    )


def _would_be_part(path: Path, folder: Path) -> bool:
    """Also where one of the folder's files is a link to it."""
    real, folder = path.resolve(), folder.resolve()
    if not real.exists():
        return real.is_relative_to(folder) and not is_hidden(real.relative_to(folder))
    return any(
        not is_hidden(each.relative_to(folder)) and _same(real, each) for each in folder.rglob("*")
    )
