"""What counts as a word, and when two spellings are the same word."""

import re
import unicodedata
from enum import IntEnum

import regex

# Scripts written without spaces give one word per character: runs of them make the names.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_KATAKANA = r"[\p{Katakana}ーｰﾞﾟ]"
_PLAIN = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
_PART = rf"{_PLAIN}++(?:\p{{M}}++{_PLAIN}*+)*+"
PIECE = rf"{_PART}|{_KATAKANA}+"
_UNSEEN = r"\u00ad\u200b-\u200d\u2060\ufeff"
_GLUE = r"""(?=[-‐‑'’&./:,_UNSEEN])(?:
      [UNSEEN]+                                   # soft hyphens and zero-width characters
    | (?<!LONG)[-‐‑_] | [-‐‑_](?!LONG)            # DSC-RX100 and OM-D, but not Rhine-Westphalia
    | ['’&]                                       # Children's, AT&T
    | (?<=\d)[:,](?=\d)                           # 16:9, 2,5
    | (?<!LONG)[./](?=\p{L}{0,3}\d)               # f/3.5, UM.BV6AA.002
    | (?<=\d\p{L}{0,4})/(?=\p{L}{1,2}\b)          # MD785LL/A
    | (?<=\b\p{L})\.(?=\p{L}\b)                   # U.S.A
)""".replace("LONG", r"(?:\p{L}\p{M}*){4}")  # macOS saves an accent apart from its letter
_GLUE = _GLUE.replace("UNSEEN", _UNSEEN)
_EMOJI = r"(?=\p{Emoji_Presentation}|\p{Extended_Pictographic}\uFE0F)\X"

WORD = regex.compile(
    rf"""(?| ([A-Za-z0-9]++)(?=\ )                          # most words, in half the time
           | ([A-Za-z0-9][A-Za-z0-9.\-]{{2,40}}+)(?=/(?i:\1)(?!\w))   # X200/X200 is one code, twice
           | ( {_PART} (?:{_GLUE}{_PART})*+ (?:\++(?!\w) | (?<=\b\p{{L}})\#(?!\w))?
         | {_KATAKANA}+ | {_UNSPACED}\p{{M}}* | {_EMOJI} | (?<!\S)&(?!\S) ) )""",
    regex.VERBOSE | regex.V1,
)

_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_IGNORED = re.compile(rf"[{_UNSEEN}\u0300-\u036f\ufe0f\s\-‐‑_'’&/:,]+|(?<!\d)\.|\.(?!\d)")
_AND = re.compile(r"(?<!\S)&(?!\S)")
# Unicode does not take these apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans("łøıđðħŧ", "loiddht") | str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th"}
)
_CONNECTOR = re.compile(rf"[\s{_UNSEEN}]*[&+®™'’\"”]?[\s{_UNSEEN}]*")
_LINK = re.compile(r"[-‐‑–_./'’·・]")
_UNSPACED_WORD = regex.compile(_UNSPACED)


class Gap(IntEnum):
    """What separates a word from the one before it."""

    LINK = 0
    SPACE = 1
    PUNCTUATION = 2
    EDGE = 3


def gap_kind(gap: str) -> Gap:
    if _LINK.fullmatch(gap):
        return Gap.LINK
    if _CONNECTOR.fullmatch(gap) and "\n" not in gap and "\t" not in gap:
        return Gap.SPACE
    return Gap.PUNCTUATION


def may_abbreviate(word: str) -> bool:
    """Whether a full stop after the word is likelier to be its own (`St.`) than a sentence's."""
    return 2 <= len(word) <= 4 and word.istitle() and word.isalpha()


def fold(spelling: str) -> str:
    """The form that all spellings of a word share: `E-M5` and `em5`, `Zürich` and `ZURICH`."""
    if spelling.isascii() and spelling.isalnum():
        return spelling.lower()
    decomposed = _AND.sub("and", spelling) if "&" in spelling else spelling
    if not decomposed.isascii():
        decomposed = plain_letters(unicodedata.normalize("NFKD", decomposed).casefold())
    return _IGNORED.sub("", _DECIMAL_COMMA.sub(".", decomposed.lower()))


def plain_letters(lower_case: str) -> str:
    return lower_case if lower_case.isascii() else lower_case.translate(_PLAIN_LETTERS)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED_WORD.match(word, concurrent=False) is not None
