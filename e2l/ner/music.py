"""Rules for TITLE, PERSON and VERSION in video titles, after ORFIUM's article on them (2022)."""

import regex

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
_SURE, _LIKELY, _GUESSED = 0.8, 0.6, 0.3
Range = tuple[int, int]


def tag(text: str) -> list[Tag]:
    tags, brackets = [], list(_BRACKETS.finditer(text))
    for bracket in brackets:
        before, guests = _cut_guests(text, bracket.span(1))
        tags += guests + (
            _span(text, before, "VERSION", _SURE) if _VERSION.search(text, *before) else []
        )
    # Separators inside brackets do not count.
    outside = _BRACKETS.sub(lambda found: "\0" * len(found[0]), text)
    segments = _split(outside, _BARS, (0, len(text)))
    dashed = _split(outside, _DASHES, segments[0]) if segments else []
    if len(dashed) > 1:  # in the first segment, as in "Artist - Title | Channel"
        labelled = zip(dashed, ("PERSON", "TITLE"), strict=False)
    else:
        labelled = zip(segments, ("TITLE", "PERSON"), strict=False)
    certainty = _LIKELY if len(segments) + len(dashed) > 2 else _GUESSED
    for segment, label in labelled:
        before, guests = _cut_guests(text, _split(outside, regex.compile("\0+"), segment)[0])
        tags += guests + _span(text, before, label, certainty)
    return tags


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
