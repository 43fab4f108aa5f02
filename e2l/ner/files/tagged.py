"""A tagger's output beside the rows that it read."""

import json
from collections.abc import Sequence

from e2l.files import headers
from e2l.files.table import Table
from e2l.ner.examples import Example, as_row
from e2l.ner.files.span_table import OWN_COLUMN


def as_json_lines(table: Table, text_column: str, found: Sequence[Example]) -> bytes:
    """Each row with `text`, `spans` and `scores`, as `read_examples` takes them."""
    names = table.distinct_header()
    if text_column != "text":
        names = ["source_text" if name == "text" else name for name in names]
    lines = []
    for row, example in zip(table.rows, found, strict=True):
        own = {name: cell for name, cell in zip(names, row, strict=True) if name != OWN_COLUMN}
        lines.append(_json(own | as_row(example)) + "\n")
    return "".join(lines).encode(errors="replace")


def as_columns(found: Sequence[Example]) -> dict[str, list[str]]:
    """One for each label with its phrases, to read; and one with the spans, to train on."""
    labels = sorted({tag.label for example in found for tag in example.tags})
    columns = {f"{headers.OWN_PREFIX}{label}": [""] * len(found) for label in labels}
    spans = []
    for row, example in enumerate(found):
        own = [vars(tag) | {"text": example.text[tag.start : tag.end]} for tag in example.tags]
        spans.append(_json(own))
        for span in own:
            cells = columns[f"{headers.OWN_PREFIX}{span['label']}"]
            cells[row] += f"; {span['text']}" if cells[row] else span["text"]
    return columns | {OWN_COLUMN: spans}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)
