"""What the small words of a text tell: their kind, and whether the text is English."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import regex

from e2l.text.stop_words import stop_words
from e2l.text.words import fold

# Languages in other scripts show in their letters.
_OTHERS = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "fi")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# Names such as De Vries look foreign in any language.
_BY_CHANCE = 0.1
_TEXTS_READ, _CHARACTERS_READ = 1000, 1000


def is_english(texts: Sequence[str]) -> bool:
    """Also if nothing tells, as in a list of names."""
    sample = sorted(texts)[:: len(texts) // _TEXTS_READ + 1]
    words = Counter(word for text in sample for word in _WORD.findall(text[:_CHARACTERS_READ]))
    folded: Counter[str] = Counter()
    for word, count in words.items():
        folded[fold(word)] += count

    def among(listed: frozenset[str]) -> int:
        return sum(count for word, count in folded.items() if word in listed)

    english = stop_words("en")
    foreign_letters = sum(count for word, count in words.items() if not word.isascii())
    return all(
        among(stop_words(other) - english) + foreign_letters
        <= max(among(english - stop_words(other)), _BY_CHANCE * words.total())
        for other in _OTHERS
    )


def stop_word_kind(word: str) -> str | None:
    return _kinds().get(fold(word))


@cache
def _kinds() -> dict[str, str]:
    others = dict.fromkeys(stop_words(",".join(_OTHERS)), "small")
    return others | dict.fromkeys(stop_words("en"), "english")
