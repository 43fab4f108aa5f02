"""The data of a cluster view's task: all of a cluster's records, and a numbered line for some."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import msgspec

from e2l.records import LONGEST_TEXT, as_text
from e2l.results import Entity, Member
from ml_backend.studio.api import Json

FORMAT = 1
LETTERS = "ABCDE"
_MOST_SHOWN, _MOST_DOUBTFUL, _FEWEST_OF_A_PART = 40, 15, 4
_DOUBTFUL_ABOVE = 0.1
_LONGEST_LINE = 300


@dataclass(frozen=True)
class Line:
    """Offsets into the task's text: where the number starts, and the record's own text."""

    number_start: int
    start: int
    end: int


@dataclass(frozen=True)
class ClusterTask:
    e2l_format: int
    cluster_id: str
    text: str
    records: list[tuple[str, str, str]]
    """(id, text, the letter of the part that it was imported in). Those with a line come first."""

    @classmethod
    def of(cls, data: Json) -> "ClusterTask | None":
        try:
            task = msgspec.convert(data, cls)
        except (msgspec.ValidationError, UnicodeError):
            return None
        fits = task.text.count("\n") < len(task.records) and all(
            len(text) <= LONGEST_TEXT for _, text, _ in task.records
        )
        return task if task.e2l_format == FORMAT and task.cluster_id and fits else None

    @property
    def lines(self) -> list[Line]:
        texts = self.text.split("\n")
        starts = accumulate((len(text) + 1 for text in texts), initial=0)
        return [
            Line(start, start + min(len(_number(row)), len(text)), start + len(text))
            for row, (start, text) in enumerate(zip(starts, texts, strict=False))
        ]


def task_data(entity: Entity, texts: Mapping[str, str]) -> Json:
    letter = letters_of([part.record_ids for part in entity.parts])
    shown = sorted(
        _choose(entity.records, letter, texts),
        key=lambda each: (not each.stray, letter.get(each.record_id, "A")),
    )
    keys = list(dict.fromkeys(each.record_id for each in [*shown, *entity.records]))
    summary = f"Cluster {entity.entity_id}: {entity.size:,} record{'s' * (entity.size > 1)}"
    if left_out := Counter(letter.get(key, "A") for key in keys[len(shown) :]):
        by_part = ", ".join(f"{count:,} in part {part}" for part, count in sorted(left_out.items()))
        summary += f", {left_out.total():,} not shown" + f" ({by_part})" * bool(letter)
    lines = (_number(row) + _one_line(texts[each.record_id]) for row, each in enumerate(shown))
    records = [(key, texts[key], letter.get(key, "A")) for key in keys]
    return {"summary": summary} | msgspec.json.decode(
        msgspec.json.encode(ClusterTask(FORMAT, entity.entity_id, "\n".join(lines), records))
    )


def letters_of(parts: Sequence[Sequence[str]]) -> dict[str, str]:
    """Each record's part. The config has five, so the smallest of more share the last."""
    return {
        key: LETTERS[min(number, len(LETTERS) - 1)]
        for number, keys in enumerate(parts)
        for key in keys
    }


def _choose(
    members: Sequence[Member], letter: Mapping[str, str], texts: Mapping[str, str]
) -> list[Member]:
    """The most doubtful records, and from each part an even spread of its distinct texts."""
    if len(members) <= _MOST_SHOWN:
        return list(members)
    by_doubt = sorted(members, key=lambda each: -(each.stray_score or 0))[:_MOST_DOUBTFUL]
    chosen = [each for each in by_doubt if (each.stray_score or 0) > _DOUBTFUL_ABOVE]
    room, rest = (
        _MOST_SHOWN - len(chosen),
        [each for each in members if not each.stray and each not in chosen],
    )
    for part in LETTERS:
        own = [each for each in rest if letter.get(each.record_id, "A") == part]
        distinct = list({texts[each.record_id]: each for each in own}.values())
        count = min(len(distinct), max(_FEWEST_OF_A_PART, room * len(own) // len(members)))
        chosen += [distinct[step * len(distinct) // count] for step in range(count)]
    return chosen


def _number(row: int) -> str:
    return f"{row + 1:02}. "


def _one_line(text: str) -> str:
    """Character for character, so that offsets into the record hold in the line."""
    line = as_text(text)[:_LONGEST_LINE].replace("\n", " ").replace("\r", " ")
    return line + "…" * (len(text) > _LONGEST_LINE)
