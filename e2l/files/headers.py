"""What a column's header says about it."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from e2l.errors import InputError

TEXT = ("text", "title", "name")
OWN_PREFIX = "e2l_"
OWN_CLUSTER = "e2l_entity_id"
CLUSTER = ("entity_id", "cluster_id", "z_cluster", "cluster", "entity")
RECORD_ID = ("record_id", "unique_id", "id")
# In a linkage of several tables, ids repeat. These are Splink's, dedupe's and Zingg's names.
SOURCE = ("source_dataset", "source file", "z_source", "z_zsource")
BOOKKEEPING = re.compile(
    r"z_.*|tf_.*|__.*|source[ _](dataset|file)|(confidence|link)[ _]score"
    r"|match_(key|weight|probability)|id"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_A-Za-z]+")


def simplify(name: str) -> str:
    """`Cluster ID`, `cluster_id` and `clusterId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def words_of(name: str) -> list[str]:
    """`recId` has rec and id, and `Prénom 2` has prenom."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return [word.casefold() for word in _WORD.findall(unicodedata.normalize("NFC", bare))]


def is_from_matcher(header: Sequence[str]) -> bool:
    return bool(matching(header, ["unique_id", "confidence_score", "link_score", "z_cluster"]))


def matching(header: Collection[str], names: Collection[str]) -> list[str]:
    wanted = set(map(simplify, names))
    return [name for name in header if simplify(name) in wanted]


def named(header: Collection[str], name: str) -> str:
    found = [column for column in header if column == name] or matching(header, [name])
    if len(found) != 1:
        problem = "More than one column is called" if found else "There is no column"
        raise InputError(f"{problem} {name!r}. The columns are: {listed(header)}.")
    return found[0]


def only(found: Sequence[str], header: Collection[str], role: str, option: str) -> str:
    if len(found) == 1:
        return found[0]
    raise undecided(found, header, role, option)


def undecided(found: Sequence[str], header: Collection[str], role: str, option: str) -> InputError:
    problem = (
        f"Any of {listed(found)} could hold" if found else "No column's name says that it holds"
    )
    return InputError(
        f"{problem} the {role}. Choose one with --{option} ({option.replace('-', '_')} in Python). "
        f"The columns are: {listed(header)}."
    )


def listed(names: Collection[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in list(names)[:40])
    return shown if len(names) <= 40 else f"{shown} and {len(names) - 40} more"
