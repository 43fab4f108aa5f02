"""Cluster task 1: all of a cluster's records, and one text with a numbered line for some."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import msgspec

from e2l.records import LONGEST_TEXT, Record
from e2l.results import Entity
from ml_backend.studio.api import Json
from ml_backend.views import display
from ml_backend.views.cluster import lines
from ml_backend.views.held import id_of, key_of

FORMAT = 1
_MOST_SHOWN = 40


@dataclass(frozen=True)
class Line:
    """Offsets into the task's text: where the number starts, and the record's own text."""

    number_start: int
    start: int
    end: int


@dataclass(frozen=True)
class MarkedTask:
    e2l_format: int
    cluster_id: str
    text: str
    records: list[tuple[str, str, str]]
    """(id, text, the letter of the part that it was pushed in). Those with a line come first."""

    @classmethod
    def of(cls, data: Json) -> MarkedTask | None:
        try:
            task = msgspec.convert(data, cls)
        except msgspec.ValidationError, UnicodeError:
            return None
        fits = task.text.count("\n") < len(task.records) and all(
            len(text) <= LONGEST_TEXT for _, text, _ in task.records
        )
        return task if task.e2l_format == FORMAT and task.cluster_id and fits else None

    def held(self) -> list[Record]:
        return [Record(text, self.cluster_id, key_of(key, text)) for key, text, _ in self.records]

    def lines(self) -> dict[str, Line]:
        """By their records' keys."""
        texts = self.text.split("\n")
        starts = accumulate((len(text) + 1 for text in texts), initial=0)
        return {
            key_of(*record[:2]): Line(at, at + min(len(_number(row)), len(text)), at + len(text))
            for row, (at, text, record) in enumerate(zip(starts, texts, self.records, strict=False))
        }


def task_data(entity: Entity, records: Mapping[str, Record]) -> Json:
    (keys, shown), letter = lines.in_order(entity, records, _MOST_SHOWN), lines.letters_of(entity)
    texts = [display.line(Record(records[key].text)).text for key in keys[:shown]]
    return {
        "summary": lines.summary(entity, shown),
        "e2l_format": FORMAT,
        "cluster_id": entity.entity_id,
        "text": "\n".join(_number(row) + text for row, text in enumerate(texts)),
        "records": [[id_of(key), records[key].text, letter[key]] for key in keys],
    }


def _number(row: int) -> str:
    return f"{row + 1:02}. "
