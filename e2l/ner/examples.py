"""Texts with labelled spans, and the files that hold them."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import msgspec

from e2l.errors import InputError
from e2l.files import decoding, json_rows
from e2l.records import LONGEST_TEXT, as_text

_CONLL_TAG = re.compile(r"O|([BIESLU])-(.+)")


@dataclass(frozen=True, order=True)
class Tag:
    """`text[start:end]` is a `label`."""

    start: int
    end: int
    label: str
    score: float = 1.0


@dataclass(frozen=True)
class Example:
    text: str
    tags: tuple[Tag, ...] = ()
    score: float = 1.0
    """For a tagger's output: its certainty about the least certain word."""


def read_examples(path: str | os.PathLike[str], labelled: bool = True) -> list[Example]:
    """JSON Lines, a Label Studio export or CoNLL; or, if not `labelled`, a text a line.

    With `labelled`, tasks that nobody has annotated are left out: they are not known to be empty.
    """
    path = Path(path)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        items = json_rows.values(path)
        if len(items) == 1 and isinstance(items[0], dict) and "categories" in items[0]:
            items = items[0].get("examples", [])  # as `e2l categories` writes them
        found = [_from_json(item, number, path) for number, item in enumerate(items, 1)]
        examples = [example for example, annotated in found if annotated or not labelled]
    elif labelled or path.suffix.lower() in (".conll", ".conllu", ".iob", ".bio"):
        examples = list(_from_conll(decoding.decode(path), path))
    else:
        examples = [
            Example(line) for line in re.split(r"\r\n?|\n", decoding.decode(path)) if line.strip()
        ]
    if not examples:
        raise InputError(
            f'{path} holds no examples like {{"text": "...", "spans": [[0, 4, "LABEL"]]}}.'
        )
    if any(len(example.text) > LONGEST_TEXT for example in examples):
        raise InputError(f"A text in {path} is longer than {LONGEST_TEXT:,} characters. Split it.")
    return examples


def as_row(example: Example) -> dict[str, Any]:
    spans = [[tag.start, tag.end, tag.label] for tag in example.tags]
    return {"text": example.text, "spans": spans, "scores": [tag.score for tag in example.tags]}


def as_json_lines(examples: Iterable[Example]) -> bytes:
    return msgspec.json.Encoder().encode_lines(map(as_row, examples))


def _from_json(item: Any, number: int, path: Path) -> tuple[Example, bool]:
    try:
        if isinstance(item, str):
            return Example(as_text(item)), False
        text, spans = _from_task(item) if "data" in item else (item["text"], _spans(item))
        tags = tuple(map(_tag, spans or ()))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"Item {number} of {path} is not like "
            f'{{"text": "...", "spans": [[0, 4, "LABEL"]]}}, nor a Label Studio task.'
        ) from error
    return Example(as_text(text), tags), spans is not None


def _spans(item: dict[str, Any]) -> Any:
    """Ours and Prodigy's, spaCy's, and doccano's or Label Studio's short export."""
    return next(
        (item[key] for key in ("spans", "entities", "label", "labels") if key in item), None
    )


def _from_task(task: dict[str, Any]) -> tuple[Any, list[Any] | None]:
    texts = [value for value in task["data"].values() if isinstance(value, str)]
    (text,) = [task["data"]["text"]] if "text" in task["data"] else texts
    last = json_rows.deciding_annotation(task.get("annotations") or ())
    if last is None:
        return text, None
    return text, [each["value"] for each in last["result"] if each.get("type") == "labels"]


def _tag(span: Any) -> Tag:
    if isinstance(span, dict):
        span = span["start"], span["end"], span.get("label") or span["labels"][0]
    return Tag(int(span[0]), int(span[1]), as_text(span[2]))


def _from_conll(content: str, path: Path) -> Iterator[Example]:
    """The first column is the word and the last its tag, in IOB1, IOB2 or BILOU."""
    rows: list[tuple[str, str | None, str | None]] = []
    for number, line in enumerate([*content.splitlines(), ""], 1):
        cells = line.split()
        tag = _CONLL_TAG.fullmatch(cells[-1]) if len(cells) > 1 else None
        if cells and cells[0] != "-DOCSTART-" and (tag or not line.startswith("#")):
            if not tag:
                raise InputError(
                    f"Line {number} of {path} is not a word and a tag such as O or B-PERSON."
                )
            rows.append((cells[0], tag[1], tag[2]))
        elif rows:
            yield _sentence(rows)
            rows = []


def _sentence(rows: list[tuple[str, str | None, str | None]]) -> Example:
    tags: list[Tag] = []
    starts, open_label = accumulate((len(word) + 1 for word, _, _ in rows), initial=0), None
    for start, (word, prefix, label) in zip(starts, rows, strict=False):
        if label:
            continues = label == open_label and prefix in ("I", "E", "L")
            tags.append(Tag(tags.pop().start if continues else start, start + len(word), label))
        open_label = label if prefix in ("B", "I") else None
    return Example(" ".join(word for word, _, _ in rows), tuple(tags))
