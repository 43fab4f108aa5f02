"""Reading records and names from a file of the kind that its extension names."""

import os
from collections.abc import Collection, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from e2l.errors import InputError
from e2l.files import delimited, folder, headers, json_rows
from e2l.files.columns import Columns
from e2l.files.decoding import decode, suffix_of
from e2l.files.rows import from_table
from e2l.files.table import Choice, Table
from e2l.records import Record, as_text

_CLUSTER = (*headers.CLUSTER, headers.OWN_CLUSTER)
_READERS = {
    **dict.fromkeys((".csv", ".tsv"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "excel"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json_rows"),
}


def read_records(
    path: str | os.PathLike[str],
    text_column: str | Sequence[str] = (),
    cluster_column: str | None = None,
    id_column: str | None = None,
    *,
    name_column: str | Sequence[str] = (),
    all_columns: bool = False,
) -> list[Record]:
    columns = Columns.of(text_column, cluster_column, id_column, name_column, all_columns)
    return from_table(read_table(Path(path), cluster_column), columns)


def read_table(path: Path, cluster_column: str | None) -> Table:
    table = read_any(path, [cluster_column] if cluster_column else _CLUSTER)
    if not table.rows:
        raise InputError(f"{path} holds no records.")
    return table


def read_texts(path: Path, column: str | None) -> list[str]:
    """A folder of .txt files, one such file, a JSON list of strings, or a table's column."""
    if files := text_files(path):
        return [decode(file) for file in files if file.stat().st_size]
    if _reader(path) == "json_rows" and not path.is_dir():
        items = json_rows.values(path)
        if all(isinstance(item, str) for item in items):
            return items
    table = read_any(path, [column] if column else headers.TEXT)
    found = (
        [headers.named(table.header, column)]
        if column
        else headers.matching(table.header, ["text"]) or table.header
    )
    return list(
        map(as_text, table.column(headers.only(found, table.header, "text", "text-column")))
    )


def text_files(path: Path) -> list[Path]:
    """The .txt files in a folder, or the one that `path` is."""
    return sorted(path.rglob("*.[tT][xX][tT]")) or [path] * (suffix_of(path) == ".txt")


def is_parquet(path: Path) -> bool:
    return not _other_parts(path) if path.is_dir() else _reader(path) == "parquet"


def read_any(path: Path, landmarks: Collection[str]) -> Table:
    """A table in any format, perhaps without rows. Its header has one of the `landmarks`."""
    if is_parquet(path):
        return _module("parquet").read(path, landmarks)
    if not path.is_dir():
        return _module(_reader(path)).read(path, landmarks)
    parts = _other_parts(path)
    if {_reader(part) for part in parts} == {"delimited"}:
        tables = delimited.read_parts(parts, landmarks)
    else:
        tables = [read_any(part, landmarks) for part in parts]
    return folder.joined(path, parts, tables, landmarks)


def read_columns(path: Path, landmarks: Collection[str], choice: Choice) -> Table:
    """As `read_any`, but it leaves out the other columns where the format allows."""
    if is_parquet(path):
        return _module("parquet").read(path, landmarks, choice)
    if _reader(path) == "delimited" and not path.is_dir():
        return delimited.read_columns(path, landmarks, choice)
    return read_any(path, landmarks)


def _other_parts(path: Path) -> list[Path]:
    """A folder's tables, unless all are Parquet, whose parts need no extension."""
    parts = [part for part in folder.parts_of(path) if suffix_of(part) in _READERS]
    return parts if any(_reader(part) != "parquet" for part in parts) else []


def _reader(path: Path) -> str:
    return _READERS.get(suffix_of(path), "delimited")


def _module(reader: str) -> ModuleType:
    """Each reader is imported on use, since its library can take longer than a small file."""
    return import_module(f"e2l.files.{reader}")
