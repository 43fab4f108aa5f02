"""A matcher's file in a project's terms: its records by their keys, its clusters by lasting ids."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from e2l.decisions import lone_id, stands_for
from e2l.decisions.succession import lasting_ids
from e2l.errors import InputError
from e2l.files import rows
from e2l.files.columns import Chosen, Columns
from e2l.files.table import Table
from e2l.records import Record, Role, changed, cleaned
from ml_backend.commands.stored_project import StoredProject
from ml_backend.studio.api import storable
from ml_backend.views.held import CURRENT, PUSHED, Held, id_of, key_of
from ml_backend.views.review import Review

_LEAST_SHARED = 0.1


@dataclass(frozen=True)
class MatcherRun:
    chosen: Chosen
    records: list[Record]
    """One for each row."""
    is_plain: bool = False
    """Its columns are joined into one text, as version 0.1 did."""
    formerly: Mapping[str, str] = field(default_factory=dict)
    """As in a `Reading`."""

    @classmethod
    def read(cls, table: Table, columns: Columns, project: StoredProject) -> MatcherRun:
        """With the project's own columns, unless the user names others."""
        known = project.review.records
        found = list(_readings(table, columns, project))
        run = max(found, key=lambda each: sum(r.record_id in known for r in each.records))
        wanted = [
            each.entity_id
            or (lone_id(id_of(str(each.record_id))) if project.view.WHOLE_CLUSTERS else None)
            for each in run.records
        ]
        records = changed(run.records, entity_id=wanted)
        ids = _continued(records, project.review)
        records = changed(records, entity_id=[key and ids[key] for key in wanted])
        return replace(run, records=records, formerly=_merged_away(records, project.review))

    @property
    def fields(self) -> dict[str, Role]:
        return {} if self.is_plain else self.chosen.roles

    def require_overlap(self, project: StoredProject, out_of: int) -> None:
        known = project.review.records
        shared = sum(each.record_id in known for each in self.records)
        if known and shared < _LEAST_SHARED * out_of:
            raise InputError(
                f"Only {shared:,} of the file's {len(self.records):,} records are among the "
                f"{len(known):,} in the project {project.title!r}, with the same id and text. "
                "Give the column options that it was pushed with, or choose another --title."
            )


def _readings(table: Table, columns: Columns, project: StoredProject) -> Iterator[MatcherRun]:
    """The ways in which the project's records may have been made from such a file."""
    held = (Held.within(t["data"], n) for t in project.tasks.values() for n in (CURRENT, PUSHED))
    fields = dict(next((each.fields for each in held if each and each.fields), []))
    if not project.review.records or (fields and (columns.text or columns.name)):
        yield _keyed(table, columns.for_sending(table))
    elif fields:
        yield _keyed(table, _as_before(table, columns, fields))
    else:
        yield from _as_first_released(table, columns, project.review)


def _as_before(table: Table, columns: Columns, fields: Mapping[str, Role]) -> Chosen:
    """Roles are told from the values, and must not drift from week to week."""
    names = [name for name, role in fields.items() if role is not Role.OTHER]
    chosen = replace(columns, text=list(fields), name=names).resolve(table)
    why = dict.fromkeys(chosen.left_out, "not in the project")
    return replace(chosen, name_role=fields[names[0]], left_out=why)


def _keyed(table: Table, chosen: Chosen) -> MatcherRun:
    records = cleaned(rows.from_columns(table, chosen))
    return MatcherRun(chosen, _with_keys(records, rows.stable_keys(table, chosen)))


def _with_keys(records: Sequence[Record], ids: Sequence[str]) -> list[Record]:
    texts = storable([each.text for each in records])
    return changed(
        records,
        text=texts,
        entity_id=storable([each.entity_id for each in records]),
        record_id=list(map(key_of, storable(list(ids)), texts)),
    )


def _as_first_released(table: Table, columns: Columns, review: Review) -> Iterator[MatcherRun]:
    """For a project that version 0.1 pushed, or that a user imported."""
    chosen = columns.as_first_released(table.header)
    texts = rows.first_released_texts(table, chosen)
    records = changed(rows.from_columns(table, chosen), text=texts, fields=[()] * len(texts))
    ids = rows.stable_keys(table, chosen)
    if not chosen.record_id:
        ids = _numbered_as_before(_with_keys(records, ids), review)
    yield MatcherRun(chosen, _with_keys(records, ids), is_plain=True)
    with suppress(InputError):  # a user's own config of several Text tags
        yield _keyed(table, columns.resolve(table))


def _numbered_as_before(records: Sequence[Record], review: Review) -> list[str]:
    """Such rows were numbered. Each takes a number with its text: of its cluster, if possible."""
    ids, new = [id_of(str(each.record_id)) for each in records], {e.record_id for e in records}
    free = defaultdict(list)
    for key, each in review.records.items():
        if key not in new:
            free[each.text].append(each)
    left = [row for row, each in enumerate(records) if each.record_id not in review.records]
    unmatched = defaultdict(list)
    for row in left:
        text, cluster = records[row].text, records[row].entity_id
        if found := next((e for e in free[text] if e.entity_id == (cluster or _alone(e))), None):
            free[text].remove(found)
            ids[row] = id_of(str(found.record_id))
        else:
            unmatched[text].append(row)
    for text, rivals in unmatched.items():
        if len(rivals) == len(free[text]) == 1:  # only if there is no doubt
            ids[rivals[0]] = id_of(str(free[text][0].record_id))
    return ids


def _alone(record: Record) -> str | None:
    return record.entity_id and lone_id(id_of(str(record.record_id)))


def _merged_away(records: Sequence[Record], review: Review) -> dict[str, str]:
    """What people said of a cluster by its id goes on to hold for most of the records it had."""
    now = {str(each.record_id): each.entity_id for each in records}
    statements = review.resolution.statements
    gone = {stands_for(key) for each in statements for key in each.records + each.others}
    gone -= set(now.values())
    went: dict[str, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, each in review.records.items():
        if key in now and (old := review.formerly.get(key, each.entity_id)) and old in gone:
            went[old][now[key]].append(key)
    return {key: old for old, to in went.items() for key in max(to.values(), key=len)}


def _continued(records: Sequence[Record], review: Review) -> dict[str, str]:
    """Matchers number their clusters anew each run. Each takes the id of the one it continues."""
    now = {id_of(str(each.record_id)): each.entity_id for each in records if each.entity_id}
    resolution = review.resolution
    before = {id_of(key): each.entity_id for key, each in review.records.items()}
    decided = {id_of(key): entity_id for key, entity_id in resolution.entity_of.items()}
    # An id that people have seen never comes to mean another entity.
    used = {*before.values(), *decided.values(), *(each.value for each in resolution.statements)}
    used |= {
        stands_for(key) for each in resolution.statements for key in each.records + each.others
    }
    return lasting_ids(now, [before, decided], used)
