"""The files that hold texts and their spans. Each kind is first read as a `SpanTable`."""

import logging
import os
import re
from collections.abc import Callable
from pathlib import Path

from e2l.errors import InputError
from e2l.files import headers
from e2l.files.decoding import decode, suffix_of
from e2l.ner.examples import Example
from e2l.ner.files import conll, json_forms
from e2l.ner.files.span_table import SpanTable
from e2l.records import LONGEST_TEXT

logger = logging.getLogger(__name__)

_JSON = (".json", ".jsonl", ".ndjson")
_CONLL = (".conll", ".conllu", ".iob", ".iob2", ".bio")
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq")


def read_examples(
    path: str | os.PathLike[str],
    labelled: bool = True,
    text_column: str | None = None,
    report: Callable[[str], None] = logger.warning,
) -> list[Example]:
    """JSON, a Label Studio export, spaCy's forms, CoNLL or a table; if not `labelled`, also lines.

    With `labelled`, texts that nobody has annotated are left out: they are not known to be empty.
    `report` is told of whatever is changed or left out.
    """
    found = read_span_table(Path(path), labelled, text_column, report)
    examples = found.examples(text_column, labelled, report)
    if not examples:
        raise InputError(
            f'{path} holds no examples like {{"text": "...", "spans": [[0, 4, "LABEL"]]}}.'
        )
    require_short([example.text for example in examples], Path(path))
    return examples


def read_span_table(
    path: Path, labelled: bool, text_column: str | None, report: Callable[[str], None]
) -> SpanTable:
    suffix = suffix_of(path)
    if suffix in _JSON:
        return json_forms.read(path, report)
    if suffix == ".spacy":
        return json_forms.read_doc_bin(path)
    if path.is_dir() or (suffix in _TABLES and not (suffix == ".tsv" and conll.fits(decode(path)))):
        from e2l.files.read import read_any

        return SpanTable.of(read_any(path, [text_column] if text_column else headers.TEXT), path)
    if labelled or suffix in (*_CONLL, ".tsv"):
        return SpanTable.of_examples(conll.read(decode(path), path, report), path)
    lines = [{"text": line} for line in re.split(r"\r\n?|\n", decode(path)) if line.strip()]
    return SpanTable.of_dicts(lines, path)


def require_short(texts: list[str], path: Path) -> None:
    if any(len(text) > LONGEST_TEXT for text in texts):
        raise InputError(f"A text in {path} is longer than {LONGEST_TEXT:,} characters. Split it.")
