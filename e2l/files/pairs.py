"""Pairs of records in Splink's columns: those that the matcher scored, or people labelled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from e2l.arrays.groups import Floats
from e2l.errors import InputError
from e2l.files import headers
from e2l.files.read import read_columns
from e2l.files.rows import from_frame, is_frame, record_ids
from e2l.files.table import Choice, Table
from e2l.records import as_text

# The weight first: a probability rounds to 1 for all strong pairs, which hides their order.
_SCORES = "match_weight", "match_probability", "score", "similarity"
_SIDES = ("l", "r"), ("left", "right"), ("1", "2")
_IDS = "unique_id", "record_id", "id"
LANDMARKS = [f"{name}_{left}" for name in _IDS for left, _ in _SIDES]


@dataclass(frozen=True)
class ScoredPairs:
    """Records by their ids. A higher score means more alike, on any scale."""

    left: Sequence[str]
    right: Sequence[str]
    score: Floats


def read_pairs(path: Path) -> ScoredPairs:
    needed = partial(_needed, str(path))
    return _scored(read_columns(path, [*LANDMARKS, *_SCORES], needed), str(path))


def pairs_from(given: Any) -> ScoredPairs | None:
    """From a data frame or dicts with Splink's columns, or from (id, id, score) triples."""
    if given is None or isinstance(given, ScoredPairs):
        return given
    where = "The table of pairs"
    return _scored(as_table(given, "match_probability", "pairs", partial(_needed, where)), where)


def as_table(given: Any, third: str, argument: str, choice: Choice | None = None) -> Table:
    """`third` names the last column of triples."""
    if is_frame(given):
        return from_frame(given, choice)
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        items = list(given)
        if all(isinstance(item, tuple | list) and len(item) == 3 for item in items):
            return Table(["unique_id_l", "unique_id_r", third], items)
        if all(isinstance(item, Mapping) for item in items):
            return Table.of_dicts(items)
    raise InputError(
        f"Give `{argument}` as a data frame with the columns unique_id_l, unique_id_r and {third}, "
        "or as a list of such triples."
    )


def pair_ids(table: Table, where: str) -> tuple[list[str], list[str]]:
    """The ids of each row's two records, as the records have them."""
    found = []
    for side in _sides(table.header, where):
        ids = record_ids(table, side)
        if None in ids:
            raise InputError(
                f"{where} has no {side[-1]} in pair {ids.index(None) + 1}. "
                "Fill it in, or remove the row."
            )
        found.append(list(map(str, ids)))
    return found[0], found[1]


def _needed(where: str, header: Sequence[str]) -> list[str]:
    """Splink's predictions also repeat every field of both records, in dozens of columns."""
    left, right = _sides(header, where)
    return [*left, *right, _score_column(header, where)]


def _sides(header: Sequence[str], where: str) -> list[list[str]]:
    """For each record of a pair, the column of its source table if both have one, and its id's."""
    sources = [headers.matching(header, [f"source_dataset_{side}"]) for side in "lr"]
    ends = zip(sources, _id_columns(header, where), strict=True)
    return [[source[0], end] if all(sources) else [end] for source, end in ends]


def _id_columns(header: Sequence[str], where: str) -> list[str]:
    """Splink names them after the records' id column, and lists them before the fields."""
    own = [
        name[:-2]
        for name in header
        if name.casefold().endswith("_l")
        and not headers.BOOKKEEPING.fullmatch(name[:-2].casefold())
    ]
    for name in *_IDS, *own:
        for sides in _SIDES:
            found = [
                headers.matching(header, [f"{name}_{side}", f"{side}_{name}"]) for side in sides
            ]
            if all(len(each) == 1 for each in found):
                return [each[0] for each in found]
    raise InputError(
        f"{where} needs the columns unique_id_l and unique_id_r, with the ids of two records. "
        f"It has: {headers.listed(header)}."
    )


def _score_column(header: Sequence[str], where: str) -> str:
    found = [name for usual in _SCORES for name in headers.matching(header, [usual])]
    if not found:
        raise InputError(
            f"{where} needs the column match_probability, or match_weight or score. "
            f"It has: {headers.listed(header)}."
        )
    return found[0]


def _scored(table: Table, where: str) -> ScoredPairs:
    left, right = pair_ids(table, where)
    cells = table.column(column := _score_column(table.header, where))
    try:
        score = np.array(cells, dtype=float)
    except TypeError, ValueError:
        score = np.array(list(map(_number, cells)))
    if np.isnan(score).any():
        row = int(np.isnan(score).argmax())
        raise InputError(
            f"{where} has {as_text(cells[row])!r} as the {column} of pair {row + 1}, which is "
            "not a number. Correct it, or remove the row."
        )
    return ScoredPairs(left, right, np.nan_to_num(score, posinf=1e30, neginf=-1e30))


def _number(cell: object) -> float:
    """Also with a decimal comma."""
    try:
        return float(as_text(cell).replace(",", "."))
    except ValueError:
        return np.nan
