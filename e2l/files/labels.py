"""People's decisions about pairs of records, as the matchers train on them."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from e2l.decisions import Label
from e2l.errors import InputError
from e2l.files import dedupe_training, headers, json_rows
from e2l.files.columns import Chosen
from e2l.files.decoding import suffix_of
from e2l.files.formulas import guarded
from e2l.files.ids import as_ids
from e2l.files.pairs import LANDMARKS, as_table, pair_ids
from e2l.files.read import read_any
from e2l.files.rows import record_ids as ids_in
from e2l.files.table import Origin, Table
from e2l.files.write import TABLE_KINDS, save, write_table
from e2l.records import as_text

LABEL_KINDS = tuple(TABLE_KINDS)
SCORE = "clerical_match_score"
_VERDICTS = SCORE, "label", "match", "same"
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0, "unsure": 0.5}
_EMPTY = "", "na", "n/a", "nan", "null"

logger = logging.getLogger(__name__)


def read_labels(path: Path, table: Table | None, record_ids: Sequence[str] = ()) -> list[Label]:
    """`record_ids` are those of the `table`, row for row. Only dedupe's file needs them.

    Splink's labels come back whether or not the records have their ids: the run counts those.
    """
    if path.is_file() and suffix_of(path) == ".json":
        found = json_rows.values(path)
        if len(found) == 1 and dedupe_training.is_training(found[0]):
            if table is None:
                raise InputError(
                    f"{path} is dedupe's training file, whose records are found by their values. "
                    "That needs all rows on one machine: run without Dask, or give Splink's "
                    f"labelled pairs (unique_id_l, unique_id_r, {SCORE})."
                )
            return dedupe_training.read(found[0], table, record_ids, str(path))
    if table is not None and _are_row_numbers(record_ids, table):
        logger.warning(
            "The records have no id column, so the ids in %s are taken for row numbers, starting "
            "at 1. If they are ids from a column, choose it with --id-column.",
            path,
        )
    return _labels_in(read_any(path, [*LANDMARKS, *_VERDICTS]), str(path))


def labels_from(given: Any) -> list[Label]:
    """From a data frame or dicts with Splink's columns, or from (id, id, same) triples."""
    if given is None:
        return []
    return _labels_in(as_table(given, SCORE, "labels"), "the table of labels")


def _labels_in(table: Table, where: str) -> list[Label]:
    left, right = pair_ids(table, where)
    scores = [
        _score(cell, f"pair {row} of {where}")
        for row, cell in enumerate(table.column(_score_column(table.header, where)), 1)
    ]
    rows = zip(left, right, scores, strict=True)
    labels = [(one, other, score == 1) for one, other, score in rows if score in (0, 1)]
    if scores and not labels:
        raise InputError(
            f"No pair of {where} has 1 (the same) or 0 (different) as its {SCORE}. "
            "Fill them in, or give a matcher's scores with --pairs."
        )
    if len(labels) < len(scores):
        logger.warning(
            "%s of the %s pairs of %s are not used, since their %s is empty or between 0 and 1. "
            "Set it to 1 or 0 where you are sure.",
            *(f"{len(scores) - len(labels):,}", f"{len(scores):,}", where, SCORE),
        )
    return labels


def check_labels_output(path: Path, chosen: Chosen) -> None:
    if path.suffix.lower() != ".json" and not chosen.record_id:
        raise InputError(
            f"{path} would name records by their ids, as Splink does, but the records have no id "
            "column. Choose one with --id-column, or write dedupe's training file (.json), which "
            "holds whole records."
        )


def write_labels(
    labels: Sequence[Label], table: Table, record_ids: Sequence[str], chosen: Chosen, path: Path
) -> int:
    """Returns how many were written: those about two rows of the `table`."""
    check_labels_output(path, chosen)
    row_of = {key: row for row, key in enumerate(record_ids)}
    pairs = [
        (row_of[one], row_of[other], same)
        for one, other, same in labels
        if one in row_of and other in row_of
    ]
    if path.suffix.lower() == ".json":
        save(dedupe_training.encode(pairs, table, chosen), path)
    else:
        _require_own_ids(pairs, table, chosen)
        found = _splink_table(pairs, table, chosen)
        if path.suffix.lower() == ".csv" and not found.origin:
            _require_no_formulas(found)
        write_table(found, path)
    return len(pairs)


def _are_row_numbers(ids: Sequence[str], table: Table) -> bool:
    if any(key != str(number) for number, key in enumerate(ids, 1)):
        return False
    return all(as_ids(cells) != list(ids) for cells in zip(*table.rows, strict=True))


def _require_own_ids(pairs: Sequence[tuple[int, int, bool]], table: Table, chosen: Chosen) -> None:
    ids = ids_in(table, chosen.record_id)
    counts = Counter(ids)
    for row in (row for *rows, _ in pairs for row in rows):
        if ids[row] is None or counts[ids[row]] > 1:
            problem = (
                "has no id" if ids[row] is None else f"shares its id {ids[row]!r} with another"
            )
            raise InputError(
                f"Record {row + 1:,} {problem}, so Splink could not tell which is meant. Give each "
                "record its own id, or write dedupe's training file (.json)."
            )


def _require_no_formulas(table: Table) -> None:
    for cell in (cell for row in table.rows for cell in row):
        if isinstance(cell, str) and guarded(cell) != cell:
            raise InputError(
                f"A spreadsheet would run the id {cell!r} as a formula, and Splink would not find "
                "it with an apostrophe in front. Write the labels as .parquet."
            )


def _splink_table(pairs: Sequence[tuple[int, int, bool]], table: Table, chosen: Chosen) -> Table:
    """Splink joins on the records' own id columns, so their names and types are kept."""
    columns = [table.column(name) for name in chosen.record_id]
    header = [f"{name}_{side}" for side in "lr" for name in chosen.record_id]
    rows = [
        [*(cells[row] for row in (one, other) for cells in columns), int(same)]
        for one, other, same in pairs
    ]
    # Ids that came from a CSV file go back as they were, or Splink would not find `@ada`.
    as_they_were = table.origin is not None and table.origin.suffix == ".csv"
    return Table([*header, SCORE], rows, origin=Origin(".csv") if as_they_were else None)


def _score_column(header: Sequence[str], where: str) -> str:
    if found := [name for usual in _VERDICTS for name in headers.matching(header, [usual])]:
        return found[0]
    if headers.matching(header, ["match_probability", "match_weight", "score", "similarity"]):
        raise InputError(
            f"{where} holds a matcher's scores, not people's decisions. Give it with --pairs "
            f"(pairs in Python), or add the column {SCORE} with 1 or 0 for each checked pair."
        )
    raise InputError(
        f"{where} needs the column {SCORE}, with 1 for the same entity and 0 for different ones. "
        f"It has: {headers.listed(header)}."
    )


def _score(cell: object, where: str) -> float | None:
    if (text := as_text(cell).strip().casefold()) in _EMPTY:
        return None
    with suppress(ValueError):
        if 0 <= (score := _WORDS[text] if text in _WORDS else float(text.replace(",", "."))) <= 1:
            return score
    raise InputError(
        f"The {SCORE} of {where} is {as_text(cell)[:40]!r}. Make it 1 for the same entity or 0 "
        "for different ones."
    )
