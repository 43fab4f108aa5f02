"""CoNLL: a line for each word, with a tag in IOB1, IOB2, IOBES or BILOU."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from e2l.errors import InputError
from e2l.files import headers
from e2l.ner.examples import Example, Tag
from e2l.records import as_text

_TAG = re.compile(r"O|([BIESLU])-(.+)")
# CoNLL-U has ten columns, and the tag among others in the last.
_UNIVERSAL_COLUMNS, _UNIVERSAL_TAG = 10, re.compile(r"(?:^|\|)(?:name|ner?)=([^|]+)", re.IGNORECASE)
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")
Line = tuple[int, list[str]]
"""Its number, and its cells."""


def fits(content: str) -> bool:
    """Whether a .tsv file is CoNLL, and not a table of texts."""
    lines = [cells for sentence in _sentences(content[:20_000]) for _, cells in sentence]
    return 2 * sum(any(map(_TAG.fullmatch, cells[1:])) for cells in lines) > len(lines)


def read(content: str, path: Path, report: Callable[[str], None]) -> list[Example]:
    sentences = _aligned(_sentences(content))
    if not (lines := [line for each in sentences for line in each]):
        return []
    tags = _tag_column(lines, path, report)
    words = 1 if tags > 1 and all(map(_is_numbered, sentences)) else 0
    return [sentence([(cells[words], cells[tags]) for _, cells in each]) for each in sentences]


def sentence(tagged: Sequence[tuple[str, str]]) -> Example:
    """From words and their tags. The text is the words joined by spaces."""
    tags: list[Tag] = []
    starts, open_label = accumulate((len(word) + 1 for word, _ in tagged), initial=0), None
    for start, (word, tag) in zip(starts, tagged, strict=False):
        if not (found := _TAG.fullmatch(tag)):
            raise ValueError(tag)
        prefix, label = found.groups()
        if label:
            continues = label == open_label and prefix in ("I", "E", "L")
            tags.append(Tag(tags.pop().start if continues else start, start + len(word), label))
        open_label = label if prefix in ("B", "I") else None
    return Example(as_text(" ".join(word for word, _ in tagged)), tuple(tags))


def _sentences(content: str) -> list[list[Line]]:
    sentences: list[list[Line]] = [[]]
    for number, line in enumerate(re.split(r"\r\n?|\n", content), 1):
        cells = (
            [cell.strip() for cell in line.strip().split("\t")]
            if "\t" in line.strip()
            else line.split()
        )
        is_tagged = any(map(_TAG.fullmatch, cells[1:]))
        is_comment = line.startswith("#") and (not is_tagged or bool(re.match(r"# *\w+ +=", line)))
        is_header = number == 1 and not is_tagged and headers.matching(cells, ["word", "token"])
        if not any(cells) or cells[0] == "-DOCSTART-" or is_comment or is_header:
            sentences.append([])
        elif len(cells) == _UNIVERSAL_COLUMNS and cells[0][:1].isdigit() and not is_tagged:
            if not _NOT_A_WORD.fullmatch(cells[0]):
                found = _UNIVERSAL_TAG.search(cells[-1])
                sentences[-1].append((number, [*cells[:2], found[1] if found else "O"]))
        else:
            sentences[-1].append((number, cells))
    return list(filter(None, sentences))


def _aligned(sentences: list[list[Line]]) -> list[list[Line]]:
    """Where spaces part the columns, a line with more cells has a space in its label or word."""
    width = max(min((len(cells) for each in sentences for _, cells in each), default=0), 2)

    def joined(cells: list[str]) -> list[str]:
        starts = (place for place in range(width - 1, len(cells)) if _TAG.fullmatch(cells[place]))
        if len(cells) <= width or (tag := next(starts, None)) is None:
            return cells
        word = tag - width + 2
        return [" ".join(cells[:word]), *cells[word:tag], " ".join(cells[tag:])]

    return [[(number, joined(cells)) for number, cells in each] for each in sentences]


def _tag_column(lines: list[Line], path: Path, report: Callable[[str], None]) -> int:
    """Of several, the one with the most spans that is not about noun phrases (NP)."""
    misfits = {
        place: [n for n, cells in lines if not _TAG.fullmatch("".join(cells[place : place + 1]))]
        for place in range(1, max(len(lines[0][1]), 2))
    }
    columns = {
        place: [cells[place][2:] for _, cells in lines if cells[place] != "O"]
        for place, numbers in misfits.items()
        if not numbers
    }
    named = [place for place, labels in columns.items() if "NP" not in labels] or [*columns]
    # A column that is nearly all tags is the one that was meant, and has a fault.
    faulty = [numbers for numbers in misfits.values() if 0 < len(numbers) < len(lines) / 2]
    if faulty or not columns:
        raise InputError(
            f"Line {min(faulty or misfits.values(), key=len)[0]} of {path} is not a word and a "
            "tag such as O or B-PERSON."
        )
    chosen = max(named, key=lambda place: (len(columns[place]), place))
    if others := [str(place + 1) for place in named if place != chosen and columns[place]]:
        report(
            f"The tags of {path.name} are taken from column {chosen + 1}, not {', '.join(others)}."
        )
    return chosen


def _is_numbered(lines: list[Line]) -> bool:
    numbers = [cells[0] for _, cells in lines]
    return all(map(str.isdecimal, numbers)) and all(
        int(after) == int(before) + 1 for before, after in pairwise(numbers)
    )
