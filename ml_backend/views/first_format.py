"""Offers of format 1 list no records or clusters, so these are read from the findings' text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from e2l.decisions import Statement, part_id, stand_in, stands_for
from e2l.records import Record

LISTED_PARTS = "listed parts"
"""The `question` of a statement whose `value` is a finding, from which its records are told."""
_PART = re.compile(r"(?:hold| and) (.*?) \((\d+) records(, this one too)?\)")
_STRAY = re.compile(r"Wrong record\? Line (\d{1,4}) ")
_TWIN = re.compile(r"(?:same as| and) cluster (.+?)(?= \(| and |\.$)")


def twins_in(findings: Sequence[str]) -> list[str]:
    return [key for each in findings if each.startswith("Duplicate") for key in _TWIN.findall(each)]


def parts_in(finding: str) -> list[tuple[str, int, bool]]:
    """Each part's name and size, and whether the task's record is in it."""
    return [(name, int(size), bool(here)) for name, size, here in _PART.findall(finding)]


def part_stand_in(cluster_id: str, number: int) -> str:
    letter = chr(ord("A") + number)
    return stand_in(part_id(cluster_id, letter) if number else cluster_id)


def strays_in(findings: Sequence[str]) -> set[int]:
    """The rows of a cluster's suspected strays."""
    return {int(found[1]) - 1 for each in findings if (found := _STRAY.match(each))}


def completed(statements: list[Statement], records: Mapping[str, Record]) -> list[Statement]:
    waiting = [each for each in statements if each.question == LISTED_PARTS]
    if not waiting:
        return statements
    members = defaultdict(list)
    for record in records.values():
        members[stand_in(record.entity_id or "")].append(record)
    found = [each for each in statements if each.question != LISTED_PARTS]
    for each in {(said.others, said.value): said for said in waiting}.values():
        found += _followers(each, str(stands_for(each.others[0])), members[each.others[0]])
    return found


def _followers(said: Statement, cluster_id: str, members: Sequence[Record]) -> list[Statement]:
    """The records of the parts that a finding listed, if their names and sizes tell them."""
    parts = parts_in(said.value)
    names = [_words(name) for name, _, _ in parts]
    groups: list[list[str]] = [[] for _ in parts]
    for record in members:
        shared = [len(name & _words(record.text)) / max(len(name), 1) for name in names]
        groups[shared.index(max(shared))].append(str(record.record_id))
    if [len(group) for group in groups] != [size for _, size, _ in parts]:
        return []
    return [
        replace(said, records=(*group,), others=(part_stand_in(cluster_id, number),), question="")
        for number, group in enumerate(groups)
    ]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+|\d+", text.casefold()))
