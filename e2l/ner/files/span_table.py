"""Rows with texts and spans, and which column the spans belong to."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from e2l.errors import InputError
from e2l.files import headers
from e2l.files.table import Table
from e2l.ner.examples import Example, as_row
from e2l.ner.files.marks import GivenSpan, marks_of, tags_in
from e2l.records import as_text

OWN_COLUMN = "e2l_spans"
_SPAN_COLUMNS = ("spans", "entities", "ents", "label", "labels")
_BOOKKEEPING = (
    *("id", "annotation_id", "annotator", "created_at", "updated_at", "lead_time"),
    *("agreement", "scores"),
)
_ADDRESS = re.compile(r"(/data/(upload|local-files)/|(https?|s3|gs|azure-blob)://)\S*")
RowMarks = Mapping[str, Sequence[GivenSpan]] | None
"""By the column or tag that holds them. None for a row that nobody has annotated."""


@dataclass(frozen=True)
class SpanTable:
    table: Table
    marks: Sequence[RowMarks]
    path: Path

    @classmethod
    def of(cls, table: Table, path: Path) -> SpanTable:
        """From a table that has its spans in columns, as lists or as JSON."""
        names, columns = _span_columns(table), {}
        for name in names:
            cells = enumerate(table.column(name), 1)
            columns[name] = [_marks_in(cell, name, number, path) for number, cell in cells]
        marks: list[RowMarks] = [
            {name: own for name in names if (own := columns[name][row]) is not None} or None
            for row in range(len(table.rows))
        ]
        if "annotation_id" in table.header:
            marks = _of_last_annotations(table, marks)
        return cls(table, marks, path)

    @classmethod
    def of_dicts(cls, rows: Sequence[Mapping[str, Any]], path: Path) -> SpanTable:
        return cls.of(Table.of_dicts(rows), path)

    @classmethod
    def of_examples(cls, examples: Sequence[Example], path: Path) -> SpanTable:
        return cls.of_dicts([as_row(example) for example in examples], path)

    def examples(
        self, text_column: str | None, labelled: bool, report: Callable[[str], None]
    ) -> list[Example]:
        if not self.table.rows or (labelled and all(own is None for own in self.marks)):
            return []
        groups, examples = self._groups_by_column(text_column), []
        for column, names in groups.items():
            for number, (text, own) in enumerate(
                zip(self.texts(column), self.marks, strict=True), 1
            ):
                if own is None and labelled:
                    continue
                marks = [mark for name in names for mark in (own or {}).get(name, ())]
                notes: list[str] = []
                tags = tags_in(text, marks, notes.append)
                for note in notes:
                    report(f"Item {number} of {self.path.name}: {note}")
                if tags is not None and (text or tags or not self.table.origin):
                    examples.append(Example(text, tuple(tags)))
        if labelled and (unannotated := sum(own is None for own in self.marks)):
            report(f"{unannotated:,} items of {self.path.name} have no annotation that counts.")
        return examples

    def text_column(self, chosen: str | None) -> str:
        """The one to tag."""
        if chosen:
            return headers.named(self.table.header, chosen)
        return headers.only(
            [*self._groups_by_column(None)], self.table.header, "text", "text-column"
        )

    def texts(self, column: str) -> list[str]:
        texts = list(map(as_text, self.table.column(column)))
        if any(texts) and all(_ADDRESS.fullmatch(text) for text in texts if text):
            raise InputError(
                f"The column {column!r} of {self.path} holds the paths of files, such as "
                f"{next(filter(None, texts))!r}, and not their texts. Put each file's content in "
                "place of its path."
            )
        return texts

    def _groups_by_column(self, chosen: str | None) -> dict[str, list[str]]:
        """Each group of spans goes with the column that holds the most of its phrases."""
        chosen = chosen and headers.named(self.table.header, chosen)
        found: dict[str, list[str]] = defaultdict(list)
        groups = dict.fromkeys(
            name for own in self.marks for name in own or () if own and own[name]
        )
        fitting = {name: self._column_of(name, chosen) for name in groups}
        for name, column in fitting.items():
            found[column or chosen or self._likely_column(name)].append(name)
        if chosen and found and chosen not in found:
            raise InputError(
                f"The spans of {self.path} are not in the column {chosen!r}, but in "
                f"{headers.listed(found)}. Leave out --text-column, or name that one."
            )
        return {chosen: found[chosen]} if chosen else found or {self._likely_column(""): []}

    def _column_of(self, group: str, chosen: str | None) -> str | None:
        """None if the spans do not say what they hold."""
        told = [
            (row, mark)
            for row, own in enumerate(self.marks)
            for mark in (own or {}).get(group, ())
            if mark.phrase
        ]
        if not told:
            return None
        told, merits = told[:: len(told) // 1000 + 1], {}
        for column in self._candidates():
            cells = self.table.column(column)
            places = [(mark.place_in(as_text(cells[row])), mark) for row, mark in told]
            if 2 * sum(place is not None for place, _ in places) >= len(told):
                exact = sum(place == (mark.start, mark.end) for place, mark in places)
                merits[column] = column == chosen, exact, column == group, column == "text"
        if not merits:
            for column in self._candidates():
                self.texts(column)  # says so, if it holds paths
            row, mark = told[0]
            raise InputError(
                f"The spans of {self.path} fit none of its columns: item {row + 1} should have "
                f"{mark.phrase!r} at {mark.start}-{mark.end}. Export it again, with the texts as "
                f"they were annotated. The columns are: {headers.listed(self.table.header)}."
            )
        return max(merits, key=merits.__getitem__)

    def _likely_column(self, group: str) -> str:
        candidates = self._candidates()
        unnumbered = [
            name
            for name in candidates
            if not headers.matching([name], headers.RECORD_ID)
            and any(any(map(str.isalpha, as_text(cell))) for cell in self.table.column(name))
        ]
        found = (
            headers.matching(candidates, [group])
            or headers.matching(candidates, ["text"])
            or unnumbered
            or candidates
        )
        return headers.only(found, self.table.header, "text", "text-column")

    def _candidates(self) -> list[str]:
        spans = _span_columns(self.table)
        return [
            name
            for name in dict.fromkeys(self.table.header)
            if name not in (*spans, *_BOOKKEEPING)
            and not name.startswith(headers.OWN_PREFIX)
            and (name == "text" or any(isinstance(cell, str) for cell in self.table.column(name)))
        ]


def _span_columns(table: Table) -> list[str]:
    """Label Studio names them after the project's tags, so they are told by their content."""
    if own := headers.matching(table.header, [OWN_COLUMN]):
        return own[:1]
    found, exported = [], "annotation_id" in table.header
    for name in dict.fromkeys(table.header):
        lists = [each for each in map(_as_list, table.column(name)) if each is not None]
        first = next((each[0] for each in lists if each), None)
        labelled = isinstance(first, dict) and {"start", "labels"} <= first.keys()
        known = headers.matching([name], _SPAN_COLUMNS) and lists and not isinstance(first, str)
        # In an export, a task's imported spans are not what people marked.
        if labelled or (known and not exported):
            found.append(name)
    return ["spans"] if "spans" in found and any(table.column("spans")) else found


def _as_list(cell: Any) -> list[Any] | None:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        try:
            cell = json.loads(cell)
        except ValueError, RecursionError:
            return None
    return cell if isinstance(cell, list) else None


def _marks_in(cell: Any, column: str, number: int, path: Path) -> list[GivenSpan] | None:
    if not as_text(cell).strip():
        return None
    try:
        return marks_of(_as_list(cell))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"In item {number} of {path}, {column!r} is not a list of spans like "
            '[[0, 4, "LABEL"]], with offsets in characters.'
        ) from error


def _of_last_annotations(table: Table, marks: list[RowMarks]) -> list[RowMarks]:
    """Label Studio's flat exports have a row for each annotation, and one for a task without."""
    rows = [dict(zip(table.header, map(as_text, row), strict=True)) for row in table.rows]
    last = {
        rows[number].get("id") or number: number
        for number in sorted(range(len(rows)), key=lambda each: rows[each].get("updated_at", ""))
        if rows[number]["annotation_id"]
    }
    deciding = set(last.values())
    return [own or {} if number in deciding else None for number, own in enumerate(marks)]
