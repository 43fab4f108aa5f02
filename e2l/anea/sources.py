"""The three kinds of lexicon file, each read as a stream of a noun's senses."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from e2l.anea.topics import in_german
from e2l.errors import InputError

WHERE_TO_GET = (
    "Get the German Wiktionary as JSON Lines from https://kaikki.org/dewiktionary/, or "
    "OpenThesaurus with "
    "`apt-get install mythes-de` (/usr/share/mythes/th_de_DE_v2.dat)."
)
_AREAS = re.compile(r"([^:;()]{1,80}): ")
_REMARK = re.compile(r"\s*\([^()]*\)")


@dataclass(frozen=True)
class Sense:
    gloss: str = ""
    areas: tuple[str, ...] = ()
    hypernyms: tuple[str, ...] = ()
    base: str = ""
    """For an inflected form, the word that it is a form of."""


def read_senses(path: Path) -> Iterator[tuple[str, Sense]]:
    try:
        with _open(path) as file:
            first = _first_line(file)
            if first.startswith(b"{"):
                yield from _wiktextract(chain([first], file))
            elif b"\t" in first:
                yield from _definitions(
                    line.decode() for lines in chain([first], file) for line in lines.splitlines()
                )
            else:  # a thesaurus starts with the name of its encoding
                yield from _thesaurus(line.decode(first.decode().strip()) for line in file)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        EOFError,
        gzip.BadGzipFile,
    ) as error:
        raise InputError(
            f"{path} is not a whole lexicon of a kind that E2L reads ({error}). {WHERE_TO_GET}"
        ) from error


def is_wiktextract(path: Path) -> bool:
    with suppress(EOFError, OSError), _open(path) as file:
        return _first_line(file).startswith(b"{")
    return False


def _first_line(file: Iterable[bytes]) -> bytes:
    return next(filter(bytes.strip, file), b"").removeprefix(b"\xef\xbb\xbf")


def _open(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _glossed(gloss: str, areas: Iterable[str] = (), hypernyms: Iterable[str] = ()) -> Sense:
    """`Informatik, Technik: ein Programm` has two subject areas."""
    tags = list(areas)
    while found := _AREAS.match(gloss):
        tags += re.split(r"\s*[,/]\s*", found[1].strip())
        gloss = gloss[found.end() :]
    return Sense(
        gloss.strip(),
        tuple(tag for tag in tags if tag.istitle() and tag.isalpha()),
        tuple(hypernyms),
    )


def _definitions(lines: Iterable[str]) -> Iterator[tuple[str, Sense]]:
    for line in lines:
        word, glosses, *_ = (
            cell.strip('" ') for cell in f"{normalize('NFKC', line)}\t".split("\t")
        )
        if word[:1].isupper() and glosses:
            yield from ((word, _glossed(gloss)) for gloss in glosses.split(" | "))


def _wiktextract(lines: Iterable[bytes]) -> Iterator[tuple[str, Sense]]:
    for entry in map(json.loads, filter(bytes.strip, lines)):
        if entry.get("lang_code") != "de" or entry.get("pos") not in ("noun", "name"):
            continue
        for number, sense in enumerate(entry.get("senses", ()), 1):
            if "form_of" in sense:
                yield entry["word"], Sense(base=sense["form_of"][0]["word"])
                continue
            index = str(sense.get("sense_index", sense.get("sense_id", number)))
            above = [
                each["word"]
                for each in [*entry.get("hypernyms", ()), *sense.get("hypernyms", ())]
                if _applies(each, index)
            ]
            areas = [*sense.get("raw_tags", ()), *map(in_german, sense.get("topics", ()))]
            yield entry["word"], _glossed(" ".join(sense.get("glosses", ())), areas, above)


def _applies(hypernym: dict[str, Any], index: str) -> bool:
    """Its senses are given like `1, 3-5`, or not at all."""
    given = str(hypernym.get("sense_index", hypernym.get("sense_id", "")))
    own = int(re.sub(r"\D.*", "", index) or 0)
    ranges = re.findall(r"(\d+)(?:\s*[-–]\s*(\d+))?", given)
    return not ranges or any(int(low) <= own <= int(high or low) for low, high in ranges)


def _thesaurus(lines: Iterable[str]) -> Iterator[tuple[str, Sense]]:
    """A line `word|2` in lower case, then a line `-|synonym|other (Oberbegriff)` for each sense."""
    headword = ""
    for line in lines:
        kind, *words = line.strip().split("|")
        if len(words) == 1 and words[0].isdigit():
            headword = kind
        elif word := next(
            (
                each
                for each in (_REMARK.sub("", each) for each in words)
                if each.lower() == headword.lower()
            ),
            headword.capitalize(),
        ):
            above = tuple(_REMARK.sub("", each) for each in words if "(Oberbegriff)" in each)
            if word[0].isupper() and " " not in word and any(each[:1].isupper() for each in words):
                yield word, Sense(hypernyms=above)
