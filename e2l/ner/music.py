"""Rules for TITLE, PERSON and VERSION in video titles, after ORFIUM's article on them (2022)."""

from collections.abc import Iterator

import regex

from e2l.ner.alignment import disjoint
from e2l.ner.examples import Tag

_BRACKETS = regex.compile(r"[(\[{（【]([^()\[\]{}（）【】]*+)(?:[)\]}）】]|$)")
_VERSION = regex.compile(
    r"""\b(?:live|acoustic|unplugged|(?:re)?mix|edit|version|cover|instrumental|karaoke|demo|mono|stereo
        |remaster(?:ed)?|extended|official|video|audio|lyrics?|visuali[sz]er|hd|hq|4k|session|reprise)\b""",
    regex.IGNORECASE | regex.VERBOSE,
)
_FEATURING = regex.compile(r"\b(?:featuring|feat|ft)\b\s*\.?", regex.IGNORECASE)
# A slash or a hyphen between two letters is part of a name: AC/DC, Jay-Z. A long dash never is.
_BARS = regex.compile(r"[|｜]+|(?<=\s)/+|/+(?=\s)|//+")
_DASHES = regex.compile(r"(?<=\s)[\p{Pd}−]+|[\p{Pd}−]+(?=\s)|[–—―－]+|--+")
_CORE = regex.compile(r"""[^\s"“”«»„.,:;~*|/\p{Pd}](?:.*[^\s"“”«»„,:;~*|/\p{Pd}])?""", regex.DOTALL)
_BRACKETED = regex.compile("\0+")
_AFTER_BRACKET = regex.compile(rf"\0[\s,\p{{Pd}}]*+{_FEATURING.pattern}", regex.IGNORECASE)
_NAME_END = regex.compile(rf"\0|{_BARS.pattern}|{_DASHES.pattern}")
_BARE_VERSION = regex.compile(
    r"""\s*(?:(?:\d{4}\s+)?(?:digital(?:ly)?\s+)?remaster(?:ed)?(?:\s+\d{4})?(?:\s+version)?
        | (?:radio|single|album|mono|stereo|acoustic|live|extended)\s+(?:edit|version|mix))\s*""",
    regex.IGNORECASE | regex.VERBOSE,
)
_KINDS = {
    kind: regex.compile(pattern, regex.IGNORECASE | regex.VERBOSE)
    for kind, pattern in {
        "recording": rf"""{_VERSION.pattern}
            |avi|wmv|mp[34g]|mpeg|flv|mov|m4v|wav|\d{{3,4}}p|rpm|vinyl|lp|ep|single|album|original
            |full|music|clip|tv|concert|tour|festival|performance|tribute|tutorial|lesson|piano
            |guitar|bass|drums?|solo|subtitles|soundtrack|ost|theme|song|remake|rare""",
        "performers": r"""band|orchestra|trio|quartet|quintet|sextet|choir|ensemble|brothers
            |sisters|singers|group|boys|dj|mc|jr""",
        "link": r"by|feat|ft|featuring|vs|sings?|plays?|performs?|performed|sung|covers|covered",
    }.items()
}
_SURE, _LIKELY, _GUESSED = 0.8, 0.6, 0.3
Range = tuple[int, int]


def tag(text: str) -> list[Tag]:
    outside = _outside_brackets(text)
    more = [*_guests_after_brackets(text, outside), *_after_dashes(text, outside)]
    return list(disjoint(article_tags(text), preferred=more))


def word_kind(word: str) -> str | None:
    """For a tagger, which so learns from one word of a kind what holds for the others."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(word)), None)


def article_tags(text: str) -> list[Tag]:
    """The article's rules. Taggers of format 1 were trained on exactly this output."""
    tags, brackets = [], list(_BRACKETS.finditer(text))
    for bracket in brackets:
        before, guests = _cut_guests(text, bracket.span(1))
        tags += guests + (
            _span(text, before, "VERSION", _SURE) if _VERSION.search(text, *before) else []
        )
    outside = _outside_brackets(text)
    segments = _split(outside, _BARS, (0, len(text)))
    dashed = _split(outside, _DASHES, segments[0]) if segments else []
    if len(dashed) > 1:  # in the first segment, as in "Artist - Title | Channel"
        labelled = zip(dashed, ("PERSON", "TITLE"), strict=False)
    else:
        labelled = zip(segments, ("TITLE", "PERSON"), strict=False)
    certainty = _LIKELY if len(segments) + len(dashed) > 2 else _GUESSED
    for segment, label in labelled:
        before, guests = _cut_guests(text, _split(outside, _BRACKETED, segment)[0])
        tags += guests + _span(text, before, label, certainty)
    return tags


def _guests_after_brackets(text: str, outside: str) -> Iterator[Tag]:
    for found in _AFTER_BRACKET.finditer(outside):
        end = _NAME_END.search(outside, found.end())
        yield from _span(text, (found.end(), end.start() if end else len(text)), "PERSON", _SURE)


def _after_dashes(text: str, outside: str) -> Iterator[Tag]:
    """Versions as streaming services write them: "Artist - Title - Remastered 2011"."""
    for number, segment in enumerate(_split(outside, _BARS, (0, len(text)))):
        pieces = [
            _cut_guests(text, _split(outside, _BRACKETED, piece)[0])
            for piece in _split(outside, _DASHES, segment)
        ]
        for before, guests in pieces[2:]:
            yield from guests
            if _VERSION.search(text, *before):
                yield from _span(text, before, "VERSION", _SURE)
        # A second piece with a version word is mostly a title, such as "Live Forever".
        if len(pieces) > 1 and _BARE_VERSION.fullmatch(text, *pieces[1][0]):
            yield from _span(text, pieces[1][0], "VERSION", _LIKELY)
            if number < 2:
                yield from _span(text, pieces[0][0], ("TITLE", "PERSON")[number], _LIKELY)


def _outside_brackets(text: str) -> str:
    """Separators inside brackets do not count, so each bracket is blanked out."""
    return _BRACKETS.sub(lambda found: "\0" * len(found[0]), text)


def _split(text: str, separator: regex.Pattern[str], within: Range) -> list[Range]:
    """The pieces that hold a letter or a digit."""
    edges = [
        within[0],
        *(edge for found in separator.finditer(text, *within) for edge in found.span()),
        within[1],
    ]
    pieces = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in pieces if any(map(str.isalnum, text[start:end]))]


def _cut_guests(text: str, within: Range) -> tuple[Range, list[Tag]]:
    found = _FEATURING.search(text, *within)
    if not found:
        return within, []
    return (within[0], found.start()), _span(text, (found.end(), within[1]), "PERSON", _SURE)


def _span(text: str, within: Range, label: str, score: float) -> list[Tag]:
    found = _CORE.search(text, *within)
    return [Tag(*found.span(), label, score)] if found else []
