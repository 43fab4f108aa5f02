"""From the rows of a table, a data frame or a list to records."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import pairwise
from typing import Any

import msgspec

from e2l.errors import InputError
from e2l.files import headers
from e2l.files.columns import Chosen, Columns
from e2l.files.ids import as_cluster_ids, as_ids, has_fractions, told_apart
from e2l.files.table import Choice, Table
from e2l.records import Field, Record, Role, as_texts, field_texts, lay_out
from e2l.results import many


def from_table(table: Table, columns: Columns) -> list[Record]:
    return from_columns(table, columns.resolve(table))


def from_columns(
    table: Table, chosen: Chosen, fractional: Collection[str] = (), *, is_whole: bool = True
) -> list[Record]:
    """A record for each row. Repeated ids are told apart only if the table `is_whole`."""
    texts, fields = _texts(table, chosen)
    nothing: list[str | None] = [None] * len(texts)
    clusters = nothing
    if chosen.cluster:
        clusters = as_cluster_ids(table.ids(chosen.cluster), chosen.cluster in fractional)
    ids = record_ids(table, chosen.record_id, fractional)
    return many(
        Record,
        text=texts,
        entity_id=clusters,
        record_id=told_apart(ids, texts, clusters) if chosen.record_id and is_whole else ids,
        wrong=[False] * len(texts),
        marked=[()] * len(texts),
        unmarked=[()] * len(texts),
        fields=fields,
        cluster_id=[None] * len(texts),
    )


def from_dicts(rows: Sequence[Mapping[str, Any]], chosen: Chosen) -> list[Record]:
    """As the same rows of a file are read. A key that a row lacks is an empty cell."""
    used = chosen.used
    table = Table(used, [list(map(row.get, used)) for row in rows])
    return from_columns(table, chosen, is_whole=False)


def record_ids(
    table: Table, names: Sequence[str], fractional: Collection[str] = ()
) -> list[str | None]:
    """From the id's column, or from those of its source and itself."""
    parts = [as_ids(table.ids(name), name in fractional) for name in names]
    if len(parts) > 1:
        return [
            ":".join(filter(None, each)) if each[-1] else None for each in zip(*parts, strict=True)
        ]
    return parts[0] if parts else [None] * len(table.rows)


def stable_keys(table: Table, chosen: Chosen) -> list[str]:
    """What each row is known by in any later file: its id, or else a digest of the whole row.

    The digest leaves out what changes between runs: the cluster id, scores and our own columns.
    """
    records = from_columns(table, chosen)
    keys = [record.record_id for record in records]
    if not all(keys):
        names = sorted(filter(lambda name: _is_lasting(name, chosen), set(table.header)))
        rows = zip(*(field_texts(table.column(name), Role.NAME) for name in names), strict=True)
        digests = (_digest(names, row) for row in rows)
        keys = [key or digest for key, digest in zip(keys, digests, strict=True)]
        keys = told_apart(keys, [each.text for each in records], [e.entity_id for e in records])
    return list(map(str, keys))


def _is_lasting(name: str, chosen: Chosen) -> bool:
    if name in chosen.text or headers.matching([name], headers.SOURCE):
        return True
    return not (
        name == chosen.cluster
        or headers.matching([name], [*headers.CLUSTER, "", "Unnamed: 0", "index"])
        or name.casefold().startswith(headers.OWN_PREFIX)
        or headers.BOOKKEEPING.fullmatch(name.casefold())
        or headers.words_of(name)[-1:] in (["score"], ["probability"], ["confidence"])
    )


def _digest(names: Sequence[str], row: Sequence[str]) -> str:
    cells = [(name, cell) for name, cell in zip(names, row, strict=True) if cell]
    return "row-" + blake2b(msgspec.json.encode(cells), digest_size=8).hexdigest()


def first_released_texts(table: Table, chosen: Chosen) -> list[str]:
    """The texts that version 0.1 pushed, for `Columns.as_first_released`."""
    texts = as_texts(table.column(chosen.text[0]))
    for before, name in pairwise(chosen.text):
        glue = " " if all("name" in each.casefold() for each in (before, name)) else ", "
        texts = [
            old + glue + new if old and new else old or new
            for old, new in zip(texts, as_texts(table.column(name)), strict=True)
        ]
    return texts


def fractional_columns(table: Table, chosen: Chosen) -> set[str]:
    return {
        name
        for name in (chosen.cluster, *chosen.record_id)
        if has_fractions(map(str.strip, as_texts(table.column(name))))
    }


def _texts(table: Table, chosen: Chosen) -> tuple[list[str], Sequence[tuple[Field, ...]]]:
    if len(chosen.text) == 1:
        return as_texts(table.column(chosen.text[0])), [()] * len(table.rows)
    roles = chosen.roles
    return lay_out(roles, [field_texts(table.column(name), roles[name]) for name in roles])


def from_any(source: Any, columns: Columns) -> list[Record]:
    found = table_or_records(source)
    return from_table(found, columns) if isinstance(found, Table) else found


def table_or_records(source: Any) -> Table | list[Record]:
    """From a data frame, or from Records, dicts or (text, entity id) pairs."""
    if is_frame(source):
        return from_frame(source)
    if isinstance(source, Iterable) and not isinstance(source, str | Mapping):
        items: list[Any] = list(source)
        if all(isinstance(item, Record) for item in items):
            return items
        if all(isinstance(item, Mapping) for item in items):
            return Table.of_dicts(items)
        if all(isinstance(item, tuple | list) and len(item) == 2 for item in items):
            return from_table(Table(["text", "entity_id"], items), Columns())
    raise InputError(
        "Give the records as a data frame, or as a list of Records, of dicts or of "
        "(text, entity id) pairs. To read a file, call e2l.read_records(path)."
    )


def is_frame(source: Any) -> bool:
    # Asking a lazy frame for its columns can set it to work, so look at its class.
    return hasattr(type(source), "columns")


def id_frame(source: Any, chosen: Chosen) -> Any:
    """A data frame's id columns, and last its cluster column."""
    import narwhals

    frame = narwhals.from_native(source, eager_only=True)
    place = {str(name): number for number, name in enumerate(frame.columns)}
    ids = [place[name] for name in chosen.record_id if name != chosen.cluster]
    return frame[:, [*ids, place[chosen.cluster]]].clone()


def from_frame(source: Any, choice: Choice | None = None) -> Table:
    import narwhals  # only those who pass a data frame pay for the import

    frame = narwhals.from_native(source, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        raise InputError(
            f"This {type(source).__name__} does not hold its rows yet. Load them first: with "
            ".collect() in Polars, .compute() in Dask, .df() in DuckDB, .toPandas() in Spark or "
            ".as_pandas_dataframe() in Splink."
        )
    header = list(map(str, frame.columns))
    needed = set(choice(header) if choice else header)
    values = [
        [
            None if null else value
            for value, null in zip(cells.to_list(), cells.is_null().to_list(), strict=True)
        ]
        for name, cells in zip(header, frame.iter_columns(), strict=True)
        if name in needed
    ]
    return Table([name for name in header if name in needed], list(zip(*values, strict=True)))
