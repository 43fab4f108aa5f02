"""Names that people confirmed: by cluster id, by record id, or in our own export."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from e2l.decisions import Kind, Statement, resolve
from e2l.errors import InputError
from e2l.files import headers
from e2l.files.columns import Chosen, Columns, record_id_columns
from e2l.files.headers import OWN_CLUSTER, listed, matching
from e2l.files.ids import as_ids, rekeyed, respelt
from e2l.files.read import read_any
from e2l.files.rows import record_ids, stable_keys
from e2l.files.table import Table
from e2l.records import Record, as_text

_YES = frozenset(["true", "1", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "waar"])
# A few names can fit another cluster better by chance. So many show that the ids have changed.
_MOST_MISPLACED = 0.2


@dataclass(frozen=True)
class Settled:
    by_entity: Mapping[str, str]
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class GivenNames:
    by_entity: Mapping[str, str] = field(default_factory=dict)
    by_record: Sequence[Statement] = ()
    """One for each group of records that was named together."""
    by_stable_key: bool = False
    """Whether rows without an id are known by their digest, and not by their number."""

    @property
    def record_keys(self) -> frozenset[str]:
        return frozenset(key for each in self.by_record for key in each.records)

    def of_table(self, table: Table, chosen: Chosen, records: Sequence[Record]) -> Settled:
        keys = [str(record.record_id) for record in records] if self.by_record else []
        if self.by_record and self.by_stable_key:
            keys = stable_keys(table, chosen)
        return self.settle(dict(zip(keys, (record.entity_id for record in records), strict=False)))

    def settle(self, clusters: Mapping[str, str | None]) -> Settled:
        """`clusters` has the cluster of each record, or at least of each of `record_keys`."""
        if not self.by_record:
            return Settled(self.by_entity)
        keys = list(self.record_keys)
        written = dict(zip(keys, respelt(keys, clusters), strict=True))
        if len(missing := set(written.values()) - clusters.keys()) == len(keys):
            raise InputError(
                "None of the confirmed names belongs to one of the records: the names have record "
                f"ids like {min(missing)!r}. Check --id-column."
            )
        given = [replace(e, records=tuple(written[k] for k in e.records)) for e in self.by_record]
        found = resolve(clusters, given)
        said = defaultdict(set)
        for key, each in found.names.items():
            homes = Counter(clusters[r] for r in each.records if found.entity_of[r] == key)
            if home := homes.most_common(1)[0][0]:
                said[home].add(each.value)
        clashing = {key for key, own in said.items() if len(own) > 1}
        names = {key: min(own) for key, own in said.items() if key not in clashing}
        notes = [f"{len(missing):,} named records are not in the file."] if missing else []
        if clashing:
            notes.append(
                f"The clusters {listed(sorted(clashing))} hold records with different "
                "confirmed names, so none is confirmed for them."
            )
        return Settled(names, notes)


def read_given_names(path: Path, columns: Columns) -> GivenNames:
    table = read_any(path, [*headers.CLUSTER, *headers.RECORD_ID, OWN_CLUSTER])
    if is_export(table.header):
        found = from_export(table, columns)
        if not (found.by_entity or found.by_record):
            raise InputError(f"No row of {path} has e2l_confirmed set to True.")
        return found
    cluster, name = matching(table.header, headers.CLUSTER), matching(table.header, ["name"])
    ids = record_id_columns(table.header)
    if ids and (not cluster or not matching(ids, ["id"])) and len(name) == 1:
        keys = record_ids(table, ids)
        groups = as_ids(table.ids(cluster[0])) if cluster else [None] * len(keys)
        return GivenNames(by_record=_statements(keys, groups, table.column(name[0])))
    if len(cluster) != 1 or len(name) != 1:
        raise InputError(
            f"{path} needs the columns entity_id and name, or record_id and name. "
            f"It has: {', '.join(table.header)}."
        )
    rows = zip(as_ids(table.ids(cluster[0])), table.column(name[0]), strict=True)
    return GivenNames(by_entity(rows, str(path)))


def read_names(path: Path) -> dict[str, str]:
    """From a file with the columns entity_id and name."""
    table = read_any(path, headers.CLUSTER)
    found = [matching(table.header, names) for names in (headers.CLUSTER, ["name"])]
    if any(len(matches) != 1 for matches in found):
        raise InputError(
            f"{path} needs the columns entity_id and name. It has: {', '.join(table.header)}."
        )
    keys, cells = as_ids(table.ids(found[0][0])), table.column(found[1][0])
    return by_entity(zip(keys, cells, strict=True), str(path))


def is_export(header: Sequence[str]) -> bool:
    return len(matching(header, [OWN_CLUSTER, "e2l_name", "e2l_confirmed"])) == 3


def from_export(table: Table, columns: Columns) -> GivenNames:
    """The confirmed names of a table that `is_export`: one of records, or of entities."""
    entity, name, confirmed = (
        table.column(headers.named(table.header, each))
        for each in (OWN_CLUSTER, "e2l_name", "e2l_confirmed")
    )
    names = [
        n if as_text(yes).strip().casefold() in _YES else ""
        for n, yes in zip(name, confirmed, strict=True)
    ]
    if matching(table.header, ["e2l_size"]):
        return GivenNames(by_entity(zip(as_ids(entity), names, strict=True), "The table"))
    has_id = columns.record_id and matching(table.header, [columns.record_id])
    own = replace(columns, cluster=None, record_id=columns.record_id if has_id else None)
    if ids := [] if has_id else record_id_columns(table.header):
        chosen = Chosen([ids[-1]], headers.named(table.header, OWN_CLUSTER), ids)
    else:
        chosen = own.resolve(table)
    keys = stable_keys(table, chosen)
    return GivenNames(by_record=_statements(keys, as_ids(entity), names), by_stable_key=True)


def from_mapping(names: Any) -> dict[str, str]:
    """From a dict, or a pandas Series whose index holds the ids."""
    if names is None:
        return {}
    if not hasattr(names, "items") or hasattr(type(names), "columns"):
        raise InputError(
            "Give the names as a dict, or as a pandas Series with the entity ids as its index."
        )
    present = names.dropna() if hasattr(names, "dropna") else names
    return by_entity(((as_text(key), name) for key, name in present.items()), "The names")


def by_entity(rows: Iterable[tuple[str | None, object]], where: str) -> dict[str, str]:
    names: dict[str, str] = {}
    for key, cell in rows:
        name = as_text(cell).strip()
        if key and name and names.setdefault(key, name) != name:
            raise InputError(
                f"{where} names entity {key!r} both {names[key]!r} and {name!r}. Keep one."
            )
    return names


def judge_misplaced(misplaced: Mapping[str, str], names: Mapping[str, str]) -> list[str]:
    """`misplaced` has, by the id that a name was given for, the cluster whose records have it."""
    if not misplaced:
        return []
    names = rekeyed(names, misplaced)
    examples = "; ".join(
        f"{names[key]!r} is given for {key!r} but fits {other!r}"
        for key, other in list(misplaced.items())[:3]
    )
    problem = (
        f"{len(misplaced):,} of {len(names):,} confirmed names fit another cluster: {examples}."
    )
    if len(misplaced) > max(_MOST_MISPLACED * len(names), 1):
        raise InputError(
            f"{problem} Matchers number their clusters anew in each run, so give the names by "
            "record (record_id, name), or give the export of the earlier review."
        )
    return [f"{problem} They are confirmed as given; check the ids."]


def _statements(
    keys: Sequence[str | None], groups: Sequence[str | None], names: Sequence[object]
) -> list[Statement]:
    together = defaultdict(list)
    for key, group, cell in zip(keys, groups, names, strict=True):
        if key and (name := " ".join(as_text(cell).split())):
            together[group or f" {key}", name].append(key)
    return [
        Statement(Kind.CALLED, tuple(records), value=name, deliberate=True)
        for (_, name), records in together.items()
    ]
