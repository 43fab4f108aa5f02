"""The forms that spans take in JSON: ours, Label Studio's tasks, and spaCy's."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from e2l.errors import InputError
from e2l.files import json_rows
from e2l.files.table import Table
from e2l.ner.examples import Example, Tag, as_row
from e2l.ner.files import categories, conll
from e2l.ner.files.marks import GivenSpan, marks_of
from e2l.ner.files.span_table import RowMarks, SpanTable

Row = dict[str, Any]
_WRONG_SHAPE = (AttributeError, IndexError, KeyError, TypeError, ValueError, OverflowError)


def read(path: Path, report: Callable[[str], None]) -> SpanTable:
    items = json_rows.values(path)
    whole = items[0] if len(items) == 1 and isinstance(items[0], dict) else {}
    if "categories" in whole and "examples" in whole:
        return SpanTable.of_examples(categories.examples_of(whole, path, report), path)
    if "classes" in whole and isinstance(whole.get("annotations"), list):  # spaCy's pairs, wrapped
        items = [item for item in whole["annotations"] if item]
    are_tasks = any(isinstance(item, dict) and isinstance(item.get("data"), dict) for item in items)
    rows, marks = [], []
    for number, item in enumerate(items, 1):
        try:
            if are_tasks:
                rows.append({"id": item.get("id"), **item["data"]})
                marks.append(_task_marks(item))
            else:
                rows += _rows(item)
        except _WRONG_SHAPE as error:
            raise InputError(
                f"Item {number} of {path} is not like "
                '{"text": "...", "spans": [[0, 4, "LABEL"]]}, '
                "nor a Label Studio task with Labels on a Text, nor one of spaCy's forms."
            ) from error
    return (
        SpanTable(Table.of_dicts(rows), marks, path)
        if are_tasks
        else SpanTable.of_dicts(rows, path)
    )


def read_doc_bin(path: Path) -> SpanTable:
    import spacy  # slow to import

    try:
        documents = list(spacy.tokens.DocBin().from_disk(path).get_docs(spacy.vocab.Vocab()))
    except (KeyError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is not a whole DocBin. Save it again with spaCy.") from error
    examples = [
        Example(
            each.text,
            tuple(
                Tag(span.start_char, span.end_char, span.label_)
                for span in each.ents or [span for group in each.spans.values() for span in group]
            ),
        )
        for each in documents
    ]
    return SpanTable.of_examples(examples, path)


def _task_marks(task: Row) -> RowMarks:
    last = json_rows.deciding_annotation(task.get("annotations") or ())
    if last is None:
        return None
    marks: dict[str, list[GivenSpan]] = defaultdict(list)
    for result in last["result"]:
        if result.get("type") == "labels":
            marks[result.get("to_name", "")] += marks_of([result["value"]])
    return marks


def _rows(item: Any) -> Iterator[Row]:
    if isinstance(item, str):
        yield {"text": item}
    elif isinstance(item, list):  # spaCy's training pair
        text, annotation = item
        yield {"text": text, "spans": annotation["entities"]}
    elif "paragraphs" in item:  # spaCy 2's training file
        for paragraph in item["paragraphs"]:
            tokens = [token for each in paragraph["sentences"] for token in each["tokens"]]
            yield as_row(conll.sentence([(token["orth"], token["ner"]) for token in tokens]))
    elif "tokens" in item and "text" not in item:
        tags = item["ner_tags" if "ner_tags" in item else "tags"]
        yield as_row(conll.sentence(list(zip(item["tokens"], tags, strict=True))))
    elif item.get("answer") in ("reject", "ignore"):  # Prodigy's, whose spans are then not right
        yield {key: value for key, value in item.items() if key != "spans"}
    elif isinstance(item.get("spans"), dict):  # spaCy's `Doc.to_json`, with groups of spans
        grouped = [span for group in item["spans"].values() for span in group]
        yield item | {"spans": item.get("ents") or grouped}
    else:
        yield item
