"""Finding a table's columns by their usual names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from e2l.errors import InputError

TEXT = ("text", "title", "name")
CLUSTER = ("entity_id", "cluster_id", "z_cluster", "cluster", "entity")
RECORD_ID = ("record_id", "unique_id", "id")


@dataclass(frozen=True)
class Columns:
    """The columns that the user named. The others are looked for."""

    text: Sequence[str] = ()
    cluster: str | None = None
    record_id: str | None = None

    @classmethod
    def of(cls, text: str | Sequence[str], cluster: str | None, record_id: str | None) -> "Columns":
        return cls([text] if isinstance(text, str) else text, cluster, record_id)

    def resolve(self, header: Sequence[str]) -> tuple[list[str], str, str | None]:
        """The header's own names for the text columns, the cluster and the record id."""
        text = [named(header, name) for name in self.text]
        if self.record_id:
            record_id: str | None = named(header, self.record_id)
        else:
            record_id = next(
                (found for name in RECORD_ID for found in matching(header, [name])), None
            )
        if self.cluster:
            cluster = named(header, self.cluster)
        else:
            cluster = only(matching(header, CLUSTER), header, "cluster id", "cluster-column")
        if not text:
            rest = [name for name in header if simplify(name) and name not in (cluster, record_id)]
            found = rest if len(rest) == 1 else matching(rest, TEXT)
            text = [only(found, header, "text", "text-column")]
        return text, cluster, None if record_id == cluster else record_id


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
