from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @classmethod
    def of_dicts(cls, rows: Sequence[Mapping[Any, Any]]) -> "Table":
        keys = list(dict.fromkeys(key for row in rows for key in row))
        return cls(list(map(str, keys)), [[row.get(key) for key in keys] for row in rows])

    def column(self, name: str) -> list[Any]:
        place = self.header.index(name)
        return [row[place] for row in self.rows]
