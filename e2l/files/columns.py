"""Choosing which of a table's columns hold the ids, the name and the other fields."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from e2l.errors import InputError
from e2l.files import headers, roles
from e2l.files.headers import listed, matching, named, only
from e2l.files.ids import NO_CLUSTER
from e2l.files.roles import Column, Naming
from e2l.files.table import Table
from e2l.records import Role, field_texts

# Roles are told from a table's first rows, which one Dask worker can read alone.
SAMPLED_ROWS = 20_000


@dataclass(frozen=True)
class Chosen:
    """In the header's own spelling. msgspec can store it as JSON."""

    text: Sequence[str]
    """The fields, those of the name first. One alone is read as a plain text."""
    cluster: str = ""
    record_id: Sequence[str] = ()
    """Its parts."""
    name: Sequence[str] = ()
    """The fields that the name comes from. None means all."""
    name_role: Role = Role.TITLE
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Each unused column, and why."""
    notes: Sequence[str] = ()

    @property
    def used(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.text, self.cluster, *self.record_id])))

    @property
    def roles(self) -> dict[str, Role]:
        names = self.name or self.text
        return {each: self.name_role if each in names else Role.OTHER for each in self.text}

    def describe(self) -> str:
        """One paragraph: what each column is used for, and which are left out."""
        others = [name for name, role in self.roles.items() if role is Role.OTHER]
        uses = {
            "Names come from": listed(self.name or self.text),
            "The checks also use": listed(others),
            "Cluster ids are in": listed([self.cluster]) if self.cluster else "",
            "Record ids are in": listed(self.record_id),
            "Left out:": "; ".join(
                f"{listed(names)} ({why})" for why, names in self._by_reason().items()
            ),
        }
        return " ".join([*(f"{use} {which}." for use, which in uses.items() if which), *self.notes])

    def _by_reason(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, why in self.left_out.items():
            found[why].append(name)
        return found


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are looked for."""

    text: Sequence[str] = ()
    cluster: str | None = None
    record_id: str | None = None
    name: Sequence[str] = ()
    all_columns: bool = False

    @classmethod
    def of(
        cls,
        text: str | Sequence[str],
        cluster: str | None,
        record_id: str | None,
        name: str | Sequence[str] = (),
        all_columns: bool = False,
    ) -> Columns:
        text, name = ([each] if isinstance(each, str) else each for each in (text, name))
        return cls(text, cluster, record_id, name, all_columns)

    def resolve(self, table: Table) -> Chosen:
        own = [] if self.cluster else matching(table.header, [headers.OWN_CLUSTER])
        cluster = own[0] if own else self._cluster(table.header)
        return self._with_fields(table, cluster, self._ids(table.header, cluster))

    def for_sending(self, table: Table) -> Chosen:
        """As `resolve`, but what version 0.1 kept on this machine leaves it only if asked for."""
        chosen = self.resolve(table)
        if self.text or self.all_columns:
            return chosen
        try:
            allowed = {*self.as_first_released(table.header).text}
        except InputError:
            allowed = set()
        names = chosen.name or chosen.text
        if not (self.name or allowed.issuperset(names)):
            raise InputError(
                f"Say which columns may be sent. --all-columns sends {listed(chosen.text)}; "
                f"--text-column sends only those that you name. The name needs {listed(names)}."
            )
        kept = [name for name in chosen.text if name in allowed or name in names]
        why = "not sent without --all-columns or --text-column"
        held = {name: why for name in chosen.text if name not in kept}
        return replace(chosen, text=kept, left_out={**held, **chosen.left_out})

    def as_first_released(self, header: Sequence[str]) -> Chosen:
        """The choice of version 0.1, which went by headers alone, for the projects it pushed."""
        cluster = self._cluster(header)
        ids = self._ids(header, cluster)
        if self.text:
            return Chosen([named(header, name) for name in self.text], cluster, ids)
        rest = [
            name
            for name in header
            if name not in (cluster, *ids)
            and headers.simplify(name)
            and not headers.BOOKKEEPING.fullmatch(name.casefold())
        ]
        usual = matching(rest, headers.TEXT)
        if len(rest) == 1 or (rest and not usual and headers.is_from_matcher(header)):
            text = [name for name in rest if not matching([name], headers.CLUSTER)] or rest
            return Chosen(
                sorted(text, key=lambda name: "name" not in name.casefold()), cluster, ids
            )
        return Chosen([only(usual, header, "text", "text-column")], cluster, ids)

    def _cluster(self, header: Sequence[str]) -> str:
        if self.cluster:
            return named(header, self.cluster)
        found = matching(header, headers.CLUSTER)
        # A matcher's own column beats an input column that it passed through.
        own = (
            matching(found, ["z_cluster", "cluster_id"]) if headers.is_from_matcher(header) else []
        )
        return only(own or found, header, "cluster id", "cluster-column")

    def _ids(self, header: Sequence[str], cluster: str) -> list[str]:
        if self.record_id:
            return [named(header, self.record_id)]
        return record_id_columns([name for name in header if name != cluster])

    def _with_fields(self, table: Table, cluster: str, ids: list[str]) -> Chosen:
        header = list(dict.fromkeys(filter(headers.simplify, table.header)))
        sample = _Sample(Table(table.header, table.rows[:SAMPLED_ROWS]), cluster)
        name = list(dict.fromkeys(named(table.header, each) for each in self.name))
        free = [each for each in header if each not in (cluster, *ids)]
        plain = [] if name or self.all_columns else matching(free, ["text"])
        if self.text or plain:
            text = [named(table.header, each) for each in self.text or ["text"]]
            why = "not asked for" if self.text else "add them with --all-columns"
            left_out = dict.fromkeys(free, why)
        else:
            left_out = {each: found for each in free if (found := self._why_not(sample, each))}
            left_out |= {each: "not in every file" for each in free if each in table.missing_from}
            # The only column that could be the text is the text, whatever it holds.
            text = [each for each in free if each not in left_out] or _last_resort(left_out)
        if not ids and cluster and not matching(header, ["text"]):
            ids = sample.own_ids([each for each in free if each not in (*name, *text)])
        naming = Naming(name or text)
        if not name and len(text) != 1:
            naming = roles.find_name([sample[each] for each in text])
        if not naming.columns and not (text and (self.text or headers.is_from_matcher(header))):
            raise headers.undecided(naming.rivals, table.header, "name", "name-column")
        text = list(dict.fromkeys([*naming.columns, *text]))
        whole = naming.columns and roles.holds_whole_names([sample[n] for n in naming.columns])
        return Chosen(
            text,
            cluster,
            ids,
            naming.columns,
            Role.NAME if whole else Role.TITLE,
            {each: why for each, why in left_out.items() if each not in (*text, *ids)},
            [*_doubts(naming), *sample.missing_clusters()],
        )

    def _why_not(self, sample: _Sample, name: str) -> str | None:
        if name.casefold().startswith(headers.OWN_PREFIX):
            return "ours"
        why = roles.reason_to_leave_out(sample[name], sample.sources)
        return None if self.all_columns and why == "long prose" else why


def record_id_columns(header: Sequence[str]) -> list[str]:
    """By their usual names: the id, after the source table's name if there is one."""
    ids = [found for name in headers.RECORD_ID for found in matching(header, [name])][:1]
    return matching(header, headers.SOURCE)[:1] + ids if ids else []


class _Sample:
    """A table's first rows, each column read when it is first asked for."""

    def __init__(self, table: Table, cluster: str) -> None:
        self._table, self._read = table, dict[str, Column]()
        self._source = matching(table.header, headers.SOURCE)[:1]
        blank = [""] * len(table.rows)
        self.sources = self._cells(self._source[0]) if self._source else blank
        self._clusters = list(map(str, table.column(cluster))) if cluster else blank
        self._cluster_count = len(set(self._clusters))

    def __getitem__(self, name: str) -> Column:
        if name not in self._read:
            self._read[name] = Column(name, self._cells(name), self._cluster_count)
        return self._read[name]

    def own_ids(self, names: Sequence[str]) -> list[str]:
        """Splink lets the user name the id column."""
        others = set(names).difference(matching(names, [*headers.CLUSTER, headers.OWN_CLUSTER]))
        found = [n for n in names if n in others and roles.is_record_id(self[n], self.sources)]
        return self._source + found[:1] if found else []

    def missing_clusters(self) -> list[str]:
        marks = {key for key in set(self._clusters) if key.strip().casefold() in NO_CLUSTER}
        marks -= {"None", "nan"}  # how Python prints an empty cell
        return [f"The cluster id {listed(sorted(marks))} means no cluster."] if marks else []

    def _cells(self, name: str) -> list[str]:
        return field_texts(self._table.column(name), Role.NAME)


def _last_resort(left_out: Mapping[str, str]) -> list[str]:
    found = [name for name, why in left_out.items() if why not in ("ours", "the matcher's")]
    return found if len(found) == 1 else []


def _doubts(naming: Naming) -> list[str]:
    if not naming.columns:
        return ["We cannot tell which column holds the name: choose with --name-column."]
    if naming.guessed:
        return ["The name's columns are a guess from the values: correct it with --name-column."]
    return []
