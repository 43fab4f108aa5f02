"""Finding a table's columns by their usual names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from e2l.errors import InputError

TEXT = ("text", "title", "name")
CLUSTER = ("entity_id", "cluster_id", "z_cluster", "cluster", "entity")
RECORD_ID = ("record_id", "unique_id", "id")
# In a linkage of several tables, ids repeat. These are Splink's, dedupe's and Zingg's names.
_SOURCE = ("source_dataset", "source file", "z_source", "z_zsource")
_BOOKKEEPING = re.compile(
    r"z_.*|tf_.*|__.*|source[ _](dataset|file)|(confidence|link)[ _]score"
    r"|match_(key|weight|probability)|id"
)


@dataclass(frozen=True)
class Chosen:
    """In the header's own spelling."""

    text: Sequence[str]
    cluster: str
    record_id: Sequence[str]
    """Its parts."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.text, self.cluster, *self.record_id]))


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are looked for."""

    text: Sequence[str] = ()
    cluster: str | None = None
    record_id: str | None = None

    @classmethod
    def of(cls, text: str | Sequence[str], cluster: str | None, record_id: str | None) -> "Columns":
        return cls([text] if isinstance(text, str) else text, cluster, record_id)

    def resolve(self, header: Sequence[str]) -> Chosen:
        if self.cluster:
            cluster = named(header, self.cluster)
        else:
            found = matching(header, CLUSTER)
            # A matcher's own column beats an input column that it passed through.
            own = matching(found, ["z_cluster", "cluster_id"]) if _is_from_matcher(header) else []
            cluster = only(own or found, header, "cluster id", "cluster-column")
        others = [name for name in header if name != cluster and simplify(name)]
        if self.record_id:
            ids = [named(header, self.record_id)]
        else:
            ids = [found for name in RECORD_ID for found in matching(others, [name])][:1]
            ids = matching(others, _SOURCE)[:1] + ids if ids else []
        text = [named(header, name) for name in self.text] or _text(header, others, ids)
        return Chosen(text, cluster, ids)


def _is_from_matcher(header: Sequence[str]) -> bool:
    return bool(matching(header, ["unique_id", "confidence_score", "link_score", "z_cluster"]))


def _text(header: Sequence[str], others: list[str], ids: list[str]) -> list[str]:
    rest = [
        name for name in others if name not in ids and not _BOOKKEEPING.fullmatch(name.casefold())
    ]
    usual = matching(rest, TEXT)
    if len(rest) == 1 or (rest and not usual and _is_from_matcher(header)):
        # The matcher compared these fields, so together they are the record. Names go first.
        fields = [name for name in rest if not matching([name], CLUSTER)] or rest
        return sorted(fields, key=lambda name: "name" not in name.casefold())
    return [only(usual, header, "text", "text-column")]


def simplify(name: str) -> str:
    """`Cluster ID`, `cluster_id` and `clusterId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def matching(header: Collection[str], names: Collection[str]) -> list[str]:
    wanted = set(map(simplify, names))
    return [name for name in header if simplify(name) in wanted]


def named(header: Collection[str], name: str) -> str:
    found = [column for column in header if column == name] or matching(header, [name])
    if len(found) != 1:
        problem = "More than one column is called" if found else "There is no column"
        raise InputError(f"{problem} {name!r}. The columns are: {_listed(header)}.")
    return found[0]


def only(found: Sequence[str], header: Collection[str], role: str, option: str) -> str:
    if len(found) == 1:
        return found[0]
    problem = (
        f"Any of {_listed(found)} could hold" if found else "No column's name says that it holds"
    )
    raise InputError(
        f"{problem} the {role}. Choose one with --{option} ({option.replace('-', '_')} in Python). "
        f"The columns are: {_listed(header)}."
    )


def _listed(names: Collection[str]) -> str:
    return ", ".join(repr(name[:40]) for name in list(names)[:40])
