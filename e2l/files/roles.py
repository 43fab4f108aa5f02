"""Telling, from its header and its values, what a column is good for."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from e2l.files import headers
from e2l.records import is_honorific


def _set(words: str) -> frozenset[str]:
    return frozenset("".join(headers.words_of(word)) for word in words.split())


_GIVEN = _set(
    "firstname firstnames first fname givenname givennames given forename forenames christianname "
    "namefirst vorname vornamen prénom prénoms nombres primernombre primeironome voornaam "
    "voornamen imię imiona fornavn förnamn etunimi keresztnév jméno prenume"
    " ad adı имя όνομα 名 名字 이름"
)
_PARTICLE = _set("tussenvoegsel tussenvoegsels voorvoegsel")
_FAMILY = _set(
    "surname surnames sname lastname last lname familyname namelast nachname familienname zuname "
    "nomdefamille nomfamille apellido apellidos primerapellido segundoapellido apellidopaterno "
    "apellidomaterno cognome sobrenome apelido achternaam nazwisko efternavn etternavn efternamn "
    "sukunimi vezetéknév příjmení soyad soyadı фамилия επώνυμο 姓 姓氏 성"
)
# Beside a given name these are the family name, and beside a family name the given one.
_NAME = _set(
    "name nom nombre nome naam navn namn nimi nume nazwa název название 名称 名前 氏名 姓名"
)
_WHOLE = _NAME | _set(
    "fullname displayname nombrecompleto nomcomplet nomecompleto title titel titre título "
    "titolo bezeichnung"
)
_THING = _set(
    "label company organisation organization org business institution affiliation firma firm "
    "unternehmen entreprise société raisonsociale empresa razónsocial azienda ragionesociale "
    "bedrijf product produkt produit producto artikel item person customer client kunde cliente "
    "supplier vendor"
)
_ASIDE = _set(
    "street road address addr add city town suburb county state country region place birthplace "
    "zip postcode user login file source host domain mail email url brand category job occupation "
    "profession gender sex middle maiden nick mother father parent spouse contact note notes "
    "comment comments status type strasse ort stadt land beruf adresse rue ville pays calle ciudad "
    "dirección país via città straat plaats woonplaats"
)
_ID = _set("id uid uuid guid key pk rowid recid")
_ROW_NUMBER = _set("index idx row rownumber rownum unnamed")
_TRUTH = _set("trueid truecluster groupid")
_SOURCE = _set("source src dataset datasource sourcesystem sourcetable sourcename sourceid")
_SCORE = _set("score probability confidence similarity")
_NOT_WORDS = re.compile(r"\S+@\S+|(https?://|www\.)\S+|[\W\d_]*\w?[\W\d_]*")
# A value with more words than this is a title, in which the name must be found.
_NAME_WORDS = 4
_PROSE_WORDS = 60
# A name column has at least this many distinct values for each cluster.
_LEAST_VARIETY = 0.05


@dataclass(frozen=True)
class Column:
    header: str
    cells: Sequence[str]
    """Of the rows that were sampled."""
    clusters: int
    """How many those rows have."""

    @cached_property
    def words(self) -> list[str]:
        return headers.words_of(self.header)

    @property
    def key(self) -> str:
        return "".join(self.words)

    @cached_property
    def values(self) -> list[str]:
        return sorted(set(self.cells) - {""})

    @cached_property
    def _some(self) -> list[str]:
        return self.values[:: len(self.values) // 500 + 1]

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(value)) for value in self._some) / max(len(self._some), 1)

    @cached_property
    def length(self) -> float:
        """Of a usual value, in words."""
        return median([len(value.split()) for value in self._some] or [0])

    @property
    def variety(self) -> float:
        return min(len(self.values) / max(self.clusters, 1), 1)

    @cached_property
    def could_name(self) -> bool:
        """Honorifics, e-mail addresses, links, numbers, dates and constants cannot."""
        varies = len(self.values) > 1 or self.clusters == len(self.values) == 1
        wordy = self.share(lambda value: not value.isalpha() and _NOT_WORDS.fullmatch(value)) < 0.5
        return varies and wordy and self.share(is_honorific) < 0.5

    @property
    def is_id(self) -> bool:
        """By its header. A person's tax id is one too, but recurs in that person's records."""
        return bool(self.words) and (self.words[-1] in _ID or self.words[0] == "id")


def reason_to_leave_out(column: Column, sources: Sequence[str]) -> str | None:
    """`sources` has each row's source table, within which ids are unique."""
    if column.key in _SOURCE or headers.matching([column.header], headers.SOURCE):
        return "a source"
    if column.key in _TRUTH or headers.matching([column.header], headers.CLUSTER):
        return "an id"
    if column.key in _ROW_NUMBER or _counts_rows(column) or is_record_id(column, sources):
        return "an id"
    if headers.matching([column.header], headers.RECORD_ID):
        return "an id"
    if headers.BOOKKEEPING.fullmatch(column.header.casefold()):
        return "the matcher's"
    if _SCORE.intersection(column.words) and not column.could_name:
        return "a score"
    if column.length > _PROSE_WORDS and column.key not in {*_WHOLE, "text"}:
        return "long prose"
    return None


def is_record_id(column: Column, sources: Sequence[str]) -> bool:
    rows = len(column.cells)
    return (
        column.is_id
        and all(column.cells)
        and len(set(zip(sources, column.cells, strict=True))) == rows
    )


def _counts_rows(column: Column) -> bool:
    rows = len(column.cells)
    if rows < 10 or len(column.values) < rows:
        return False
    return any(set(column.values) == set(map(str, range(first, first + rows))) for first in (0, 1))


@dataclass(frozen=True)
class Naming:
    columns: Sequence[str]
    """In the order in which they make a name. None, if we cannot tell."""
    rivals: Sequence[str] = ()
    """Those that we could not choose between."""
    guessed: bool = False
    """No header says so."""


def find_name(columns: Sequence[Column]) -> Naming:
    able = [column for column in columns if column.could_name]
    if text := [column.header for column in columns if column.key == "text"]:
        return Naming(text)
    if parts := _person(columns, lambda column, names: column.key in names):
        return Naming(parts)
    plain = [column for column in able if not _ASIDE.intersection(column.words)]
    if whole := [column for column in able if column.key in _WHOLE]:
        return _most_varied(whole, first_wins=False)
    if parts := _person(plain, _ends_in):
        return Naming(parts)
    for found in (
        [each for each in plain if _WHOLE.intersection(each.words) or each.key.endswith("name")],
        [each for each in plain if each.key in _THING],
    ):
        if found:
            return _most_varied(found, first_wins=True)
    return _by_content(columns, [each for each in plain if each.variety >= _LEAST_VARIETY])


def holds_whole_names(columns: Collection[Column]) -> bool:
    """Whether the values are names as they stand, and not titles with a name inside."""
    return all(column.length <= _NAME_WORDS for column in columns)


def _ends_in(column: Column, names: Collection[str]) -> bool:
    """`customer_first_name`, but not `seen_first`."""
    endings = ("".join(column.words[-count:]) for count in (1, 2))
    return any(each in names and each not in ("first", "last") for each in endings)


def _person(columns: Sequence[Column], fits: Callable[[Column, frozenset[str]], bool]) -> list[str]:
    def called(names: frozenset[str]) -> list[Column]:
        # Everyone in a small file may share a surname, so only what is not words is ruled out.
        return [c for c in columns if fits(c, names) and c.share(lambda v: v[:1].isalpha()) > 0.5]

    given, family, either = called(_GIVEN)[:1], called(_FAMILY)[:2], called(_NAME)
    if given and not family:
        family = [each for each in either if not _repeats(each, given[0])][:1]
    elif family and not given:
        given = [each for each in either if not _repeats(each, family[0])][:1]
    if not (given and family):
        return [] if either else [column.header for column in family]
    if len(family) > 1 and "apellido" not in family[1].key:
        family = family[:1]
    parts = [*given, *called(_PARTICLE), *family]
    return [column.header for column in (parts[::-1] if family[0].key[0] in "姓성" else parts)]


def _repeats(whole: Column, part: Column) -> bool:
    rows = [(own, other) for own, other in zip(whole.cells, part.cells, strict=True) if other]
    return sum(other.casefold() in own.casefold() for own, other in rows) > len(rows) / 2


def _most_varied(columns: Sequence[Column], first_wins: bool) -> Naming:
    """A job title or a shop's name is shared by many entities."""
    most = max(column.variety for column in columns)
    close = [column.header for column in columns if column.variety > 0.7 * most]
    return Naming(close[:1]) if first_wins or len(close) == 1 else Naming((), close)


def _by_content(columns: Sequence[Column], able: Sequence[Column]) -> Naming:
    """In any language, a table starts with the name: in one column, or in two of one word each."""
    able = [each for each in able if each.share(lambda value: value[:1].isdigit()) < 0.5]
    if not able:
        return Naming(())
    place: Mapping[str, int] = {column.header: number for number, column in enumerate(columns)}
    first, *others = able
    if first.length > 1 or not others:
        sure = all(first.variety >= 0.7 * other.variety for other in others)
        names = [first.header]
    else:
        sure = others[0].length == 1 and place[others[0].header] == place[first.header] + 1
        names = [first.header, others[0].header]
    return Naming(names, guessed=True) if sure else Naming((), [each.header for each in able])
