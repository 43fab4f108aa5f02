"""What people did to a phrase, remembered so that it is right in the next text without training."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from e2l.ner.alignment import Words, disjoint, word_range, words_of
from e2l.ner.examples import Example, Tag

_SURE = 0.95
_MOST_WORDS = 30


@dataclass(frozen=True)
class Correction:
    words: tuple[str, ...]
    label: str | None
    """None if the phrase is no span."""

    @property
    def phrase(self) -> str:
        """The same for all corrections that overrule each other."""
        return " ".join(self.words).casefold()

    @property
    def key(self) -> str:
        """One of `keys_of` any text that holds the phrase. A long word is a rare one."""
        return max(map(str.casefold, self.words), key=len)


def keys_of(text: str) -> set[str]:
    return {text[start:end].casefold() for start, end in words_of(text)}


def corrections_in(text: str, offered: Iterable[Tag], kept: Iterable[Tag]) -> list[Correction]:
    """A suggestion that was left as it stood says nothing, since people overlook things."""
    words = words_of(text)
    before, after = (
        {(word_range(words, tag), tag.label): None for tag in tags} for tags in (offered, kept)
    )
    # A span that grew into a longer one was not wrong in itself.
    covered = {place: span for span, _ in after for place in span}
    removed = [
        (span, None) for span, _ in before if span and span[-1] not in covered.get(span[0], ())
    ]
    marked = [each for each in reversed(after) if each not in before]
    found = (
        Correction(_spelt(text, words, span), label)
        for span, label in [*removed, *marked]
        if 0 < len(span) <= _MOST_WORDS
    )
    return list({each.phrase: each for each in found}.values())


def corrected(found: Example, corrections: Sequence[Correction]) -> Example:
    """`corrections` are in the order that they were made, and a phrase's last one stands."""
    if not corrections:
        return found
    last = {tuple(map(str.casefold, each.words)): each for each in corrections}
    text, words = found.text, words_of(found.text)
    spelt = _spelt(text, words, range(len(words)))
    folded = tuple(map(str.casefold, spelt))
    kept, changed = [], []
    for tag in found.tags:
        span = word_range(words, tag)
        if not (known := last.get(folded[span.start : span.stop])):
            kept.append(tag)
        elif known.label:
            changed.append(Tag(tag.start, tag.end, known.label, max(tag.score, _SURE)))
    # A marked phrase is a span wherever it stands, except inside a longer one.
    covering = {place: span for tag in kept for span in [word_range(words, tag)] for place in span}
    lengths = defaultdict(set)
    for phrase in last:
        lengths[phrase[0]].add(len(phrase))
    for first, word in enumerate(folded):
        for end in (first + length for length in lengths.get(word, ())):
            known = last.get(folded[first:end]) if end <= len(words) else None
            free = end - 1 not in covering.get(first, ())
            if known and known.label and free and _is_same_word(spelt[first], known):
                changed.append(Tag(words[first][0], words[end - 1][1], known.label, _SURE))
    return Example(text, disjoint(kept, preferred=changed), found.score)


def _is_same_word(first: str, known: Correction) -> bool:
    """The noun `Essen` does not teach the verb `essen`."""
    return len(known.words) > 1 or first == known.words[0] or not first.islower()


def _spelt(text: str, words: Words, span: range) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in words[span.start : span.stop])
