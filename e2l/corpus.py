"""Tokenised records, their clusters, and the counts that every later stage reads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from e2l import groups
from e2l.groups import Bools, Floats, Ints
from e2l.text.stop_words import are_stop_words
from e2l.text.tokens import Tokens, Vocabulary, learn_tokens

NO_ENTITY = -1


@dataclass(frozen=True)
class Bags:
    """One entry for each distinct term of each record, by record and then by term."""

    record: Ints
    term: Ints
    of_token: Ints
    first_token: Ints

    @classmethod
    def of(cls, tokens: Tokens) -> "Bags":
        keys, of_token = np.unique(groups.pair(tokens.record, tokens.term), return_inverse=True)
        first_token = np.zeros(len(keys), dtype=np.int64)
        first_token[of_token[::-1]] = np.arange(len(of_token))[::-1]
        return cls(*groups.unpair(keys), of_token, first_token)


@dataclass(frozen=True)
class Cells:
    """One cell for each term of each entity, by entity and then by term."""

    key: Ints
    entity: Ints
    term: Ints
    count: Ints
    support: Floats
    """The share of the entity's records that hold the term."""
    of_entry: Ints
    """The cell of each bag entry; -1 for a record outside the clusters."""


@dataclass(frozen=True)
class Corpus:
    texts: Sequence[str]
    tokens: Tokens
    bags: Bags
    vocabulary: Vocabulary
    is_stop: Bools
    entity: Ints
    """The number of each record's entity, or NO_ENTITY."""
    entity_count: int

    @classmethod
    def build(
        cls, texts: Sequence[str], entity: Ints, entity_count: int, language: str
    ) -> "Corpus":
        tokens, vocabulary = learn_tokens(texts)
        is_stop = are_stop_words(vocabulary.terms, language)
        return cls(texts, tokens, Bags.of(tokens), vocabulary, is_stop, entity, entity_count)

    def regrouped(self, entity: Ints, entity_count: int) -> "Corpus":
        return replace(self, entity=entity, entity_count=entity_count)

    @property
    def term_count(self) -> int:
        return len(self.vocabulary.terms)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.entity[self.entity != NO_ENTITY], minlength=self.entity_count)

    @cached_property
    def copies(self) -> Ints:
        """How many records of the same entity have the same terms, this one included."""
        noise = np.random.default_rng(0).integers(2**31, size=self.term_count)
        digest = groups.total(self.bags.record, noise[self.bags.term], len(self.texts))
        keys = groups.pair(self.entity + 1, digest.astype(np.int64) % 2**32)
        _, same, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return counts[same]

    @cached_property
    def distinct_sizes(self) -> Floats:
        clustered = self.entity != NO_ENTITY
        shares = 1 / self.copies[clustered]
        return np.round(groups.total(self.entity[clustered], shares, self.entity_count))

    @cached_property
    def cells(self) -> Cells:
        entity = self.entity[self.bags.record]
        clustered = entity != NO_ENTITY
        key, inverse, count = np.unique(
            groups.pair(entity, self.bags.term)[clustered], return_inverse=True, return_counts=True
        )
        of_entry = np.full(len(entity), -1)
        of_entry[clustered] = inverse
        cell_entity, term = groups.unpair(key)
        return Cells(key, cell_entity, term, count, count / self.sizes[cell_entity], of_entry)

    @cached_property
    def cell_of_token(self) -> Ints:
        return self.cells.of_entry[self.bags.of_token]

    @cached_property
    def entry_support(self) -> Floats:
        return np.append(self.cells.support, 0)[self.cells.of_entry]

    @cached_property
    def spellings(self) -> list[str]:
        """Each term as it is most often written; nothing for a word that was always joined."""
        spelling = self.tokens.spelling
        token = groups.best(self.tokens.term, np.bincount(spelling)[spelling], self.term_count)
        quoted = iter(self.quote(token[token >= 0], token[token >= 0]))
        return [next(quoted) if found else "" for found in token >= 0]

    @cached_property
    def records_with_term(self) -> Floats:
        return groups.total(self.cells.term, self.cells.count, self.term_count)

    @cached_property
    def entities_with_term(self) -> Ints:
        return np.bincount(self.cells.term, minlength=self.term_count)

    @cached_property
    def familiarity(self) -> Floats:
        """How well attested each token's spelling is: in its entity, then in the corpus."""
        spelling = self.tokens.spelling
        keys = groups.pair(self.cell_of_token + 1, spelling)
        _, same, counts = np.unique(keys, return_inverse=True, return_counts=True)
        # Sites that strip punctuation turn E-M5 into E M5, so a spaced spelling loses a near tie.
        return (
            np.log(counts[same]) + np.log(np.bincount(spelling)[spelling]) / 10 - spelling % 2 / 4
        )

    @cached_property
    def best_token(self) -> Ints:
        """The best-spelt token of each cell."""
        return groups.best(self.cell_of_token + 1, self.familiarity, len(self.cells.key) + 1)[1:]

    def quote(self, first: Ints, last: Ints) -> list[str]:
        """The raw text from each first token to its last."""
        tokens = self.tokens
        places = (
            tokens.record[first].tolist(),
            tokens.start[first].tolist(),
            tokens.end[last].tolist(),
        )
        return [self.texts[record][start:end] for record, start, end in zip(*places, strict=True)]
