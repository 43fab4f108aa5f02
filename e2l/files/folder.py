"""A folder of parts, as Spark and Zingg write a table."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from e2l.errors import InputError
from e2l.files.headers import matching
from e2l.files.table import Origin, Rows, Table

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def parts_of(folder: Path) -> list[Path]:
    """Its files at any depth, but for marks such as `_SUCCESS`, checksums and empty parts."""
    return sorted(
        path
        for path in folder.rglob("*")
        if not is_hidden(path.relative_to(folder)) and path.is_file() and path.stat().st_size
    )


def is_hidden(relative: Path) -> bool:
    return any(name.startswith((".", "_")) for name in relative.parts)


def joined(
    folder: Path, paths: Sequence[Path], tables: Sequence[Table], landmarks: Collection[str]
) -> Table:
    """Columns are matched by name. A subfolder called `key=value` adds a column to its parts."""
    keys = [_partition(path.relative_to(folder)) for path in paths]
    headers = [
        list(dict.fromkeys([*table.distinct_header(), *own]))
        for table, own in zip(tables, keys, strict=True)
    ]
    _require_headers(paths, headers, landmarks)
    header = list(dict.fromkeys(name for each in headers for name in each))
    lacking = {
        name: str(path)
        for path, own, table in zip(paths, headers, tables, strict=True)
        for name in header
        if name not in own and table.rows
    }

    def stacked(parts: Sequence[Rows]) -> Rows:
        rows: list[Sequence[object]] = []
        for table, own, part in zip(tables, keys, parts, strict=True):
            names = table.distinct_header()
            if names == header:
                rows += part
            else:
                filled = (own | dict(zip(names, row, strict=True)) for row in part)
                rows += ([row.get(name, "") for name in header] for row in filled)
        return rows

    shown = [*tables[0].header, *header[len(tables[0].header) :]]
    written = [table.origin.as_written for table in tables if table.origin]
    origin = Origin(".csv", lambda: [shown, *stacked([each()[1:] for each in written if each])])
    rows = stacked([table.rows for table in tables])
    return Table(shown, rows, lacking, origin if written else None)


def _require_headers(
    paths: Sequence[Path], headers: Sequence[Sequence[str]], landmarks: Collection[str]
) -> None:
    """A part without a header would lose its first record to one."""
    known = partial(matching, names=landmarks)
    for path, header in zip(paths, headers, strict=True):
        starts_with_number = re.fullmatch(r"[\d.]+", next(iter(header), ""))
        if not known(header) and (header != headers[0] or starts_with_number):
            raise InputError(
                f"{path} starts with {', '.join(header)[:80]!r}, which is not the table's "
                'header. Write each part with a header (in Zingg, "header": true in the output\'s '
                "props), and keep other files out of the folder."
            )


def _partition(relative: Path) -> dict[str, str]:
    pairs = (name.partition("=") for name in relative.parent.parts if "=" in name)
    return {key: "" if value == _NO_VALUE else unquote(value) for key, _, value in pairs}
