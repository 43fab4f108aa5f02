"""JSON and JSON Lines with an object for each record, and Label Studio's exports."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import msgspec

from e2l.errors import InputError
from e2l.files import headers
from e2l.files.decoding import decode
from e2l.files.table import Table


def read(path: Path, landmarks: Collection[str]) -> Table:
    items = values(path)
    if len(items) == 1 and isinstance(items[0], dict):  # perhaps a wrapper: {"records": [...]}
        lists = [
            each
            for each in items[0].values()
            if isinstance(each, list) and each and isinstance(each[0], dict)
        ]
        items = lists[0] if len(lists) == 1 and not headers.matching(items[0], landmarks) else items
    if not all(isinstance(item, dict) for item in items):
        raise InputError(
            f'{path} must hold an object for each record, like {{"text": "...", "cluster_id": 7}}.'
        )
    return Table.of_dicts(
        [
            _task_row(item, landmarks) if isinstance(item.get("data"), dict) else item
            for item in items
        ]
    )


def write(table: Table) -> bytes:
    names = table.distinct_header()
    rows = [dict(zip(names, row, strict=True)) for row in table.rows]
    try:
        return msgspec.json.encode(rows, enc_hook=str) + b"\n"
    except UnicodeEncodeError:  # half an emoji, which only an escape can hold
        return json.dumps(rows, default=str).encode() + b"\n"


def values(path: Path) -> list[Any]:
    """The items of a JSON list, or the values of JSON Lines, whatever the file is called."""
    text, decoder = decode(path), json.JSONDecoder()
    found: list[Any] = []
    place = _next_value(text, 0)
    try:
        while place < len(text):
            value, place = decoder.raw_decode(text, place)
            found.append(value)
            place = _next_value(text, place)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    return found[0] if len(found) == 1 and isinstance(found[0], list) else found


def deciding_annotation(annotations: Iterable[dict[str, Any]]) -> dict[str, Any] | None:
    """Ground truth, else the latest annotation. A skip holds the prediction, and is none."""
    done = [each for each in annotations if not each.get("was_cancelled")]
    done.sort(key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at"))))
    return done[-1] if done else None


def _next_value(text: str, place: int) -> int:
    while place < len(text) and text[place].isspace():
        place += 1
    return place


def _task_row(task: dict[str, Any], landmarks: Collection[str]) -> dict[str, Any]:
    """A task's data. A cluster id in its annotation beats the imported one."""
    row = {"id": task.get("id"), **task["data"]}
    if isinstance(row.get("records"), list):
        raise InputError(
            "This is an export of E2L's cluster view. Use `e2l-studio export` to get its records."
        )
    try:
        last = deciding_annotation(task.get("annotations") or ())
        for result in last["result"] if last is not None else ():
            if headers.matching([result.get("from_name", "")], landmarks):
                value = next(iter(result["value"].values()))
                while isinstance(value, list) and value:
                    value = value[-1]
                row[next(iter(headers.matching(row, landmarks)), result["from_name"])] = (
                    value or (value == 0 and "0") or None
                )
    except (AttributeError, KeyError, TypeError, StopIteration) as error:
        raise InputError(
            f"The annotations of task {task.get('id')} are not as Label Studio exports them."
        ) from error
    return row
