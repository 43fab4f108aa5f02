"""Learning a project's terms, and which neighbouring words spell one, from its shards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from msgspec import msgpack

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tally
from e2l.text.terms import Terms
from e2l.text.tokens import Tokens, Vocabulary, split

# `64 gb` is read as `64gb` if the joined spelling is at least this common beside the spaced one.
_LEAST_JOINED_SHARE = 0.1


@dataclass(frozen=True)
class Words:
    """One shard's single words, in a numbering of its own."""

    tokens: Tokens
    terms: bytes
    """Packed: millions of waiting strings would scatter the heap and slow every later shard."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Words:
        tokens, terms = split(texts)
        return cls(tokens, msgpack.encode(terms))

    def frequencies(self) -> tuple[bytes, Ints]:
        return self.terms, np.bincount(self.tokens.term)


@dataclass(frozen=True)
class ProjectTerms:
    vocabulary: Vocabulary
    terms: Terms
    frequency: Floats
    sorted_hashes: Ints
    numbers: list[Ints]
    """Of each shard's terms, until the joins are learnt."""

    @classmethod
    def of(cls, shards: Sequence[tuple[bytes, Ints]], language: str) -> ProjectTerms:
        """From each shard's frequencies. It joins no words yet."""
        packed, counts = zip(*shards, strict=True)
        number, texts = groups.number(chain.from_iterable(map(msgpack.decode, packed)))
        frequency = groups.total(number, np.concatenate(counts), len(texts))
        numbers = np.split(groups.compact(number), np.cumsum(list(map(len, counts)))[:-1])
        terms = Terms.of(texts, language)
        return cls(Vocabulary(texts), terms, frequency, np.sort(terms.hash), numbers)

    def renumber(self, shard: int, words: Words) -> Tokens:
        return replace(words.tokens, term=self.numbers[shard][words.tokens.term])

    def joinable(self, tokens: Tokens) -> Tally:
        """Counts the neighbours that, going by the hash, spell a term together."""
        first = tokens.neighbours()
        left, right = tokens.term[first], tokens.term[first + 1]
        pairs = groups.Distinct.of(left, right)
        left, right = left[pairs.example], right[pairs.example]
        kept = groups.find_rare(self.sorted_hashes, self.terms.hash_of_both(left, right)) >= 0
        return Tally(groups.pair(left, right)[kept], {"count": pairs.count[kept].astype(float)})

    def with_joins(self, shards: Sequence[Tally]) -> ProjectTerms:
        pairs = Tally.pooled(shards)
        left, right = (self.terms.text[side] for side in groups.unpair(pairs.keys))
        joined = self.vocabulary.numbers(left + right)
        keep = (joined < len(self.terms)) & np.array(
            # `1 2` is not `12`
            [not (a[-1:].isdigit() and b[:1].isdigit()) for a, b in zip(left, right, strict=True)],
            dtype=bool,
        )
        keep[keep] = self.frequency[joined[keep]] >= _LEAST_JOINED_SHARE * pairs["count"][keep]
        joins = Vocabulary(self.vocabulary.terms, pairs.keys[keep], joined[keep])
        return replace(self, vocabulary=joins, numbers=[])


def learn_tokens(texts: Sequence[str], language: str = "en") -> tuple[Tokens, ProjectTerms]:
    """The same steps, for texts that are not in shards."""
    words = Words.of(texts)
    project_terms = ProjectTerms.of([words.frequencies()], language)
    project_terms = project_terms.with_joins([project_terms.joinable(words.tokens)])
    return project_terms.vocabulary.join(words.tokens), project_terms
