from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from e2l.errors import InputError


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    missing_from: Mapping[str, str] = field(default_factory=dict)
    """For a column that only some of a folder's files have, one that lacks it."""

    @classmethod
    def of_dicts(cls, rows: Sequence[Mapping[Any, Any]]) -> "Table":
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return cls(list(map(str, keys)), [[row.get(key) for key in keys] for row in rows])

    def column(self, name: str) -> list[Any]:
        if name in self.missing_from:
            raise InputError(
                f"{self.missing_from[name]} has no column {name!r}, unlike other files in its "
                "folder. Give them the same columns."
            )
        place = self.header.index(name)
        return [row[place] for row in self.rows]
