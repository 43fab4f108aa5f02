"""Tokenised records, their clusters, and the counts that every later stage reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints, compact
from e2l.arrays.tallies import Tallies, Tally
from e2l.text.project_terms import learn_tokens
from e2l.text.terms import Terms
from e2l.text.tokens import Tokens

NO_ENTITY = -1


@dataclass(frozen=True)
class Bags:
    """One entry for each distinct term of each record, by record and then by term."""

    record: Ints
    term: Ints
    of_token: Ints
    """For each token, its entry."""
    first_token: Ints
    """For each entry, the first token that has its term."""

    @classmethod
    def of(cls, tokens: Tokens) -> Bags:
        same = Distinct.of(tokens.record, tokens.term)
        first = same.example
        return cls(tokens.record[first], tokens.term[first], compact(same.number), compact(first))


@dataclass(frozen=True)
class Cells:
    """One cell for each term of each entity, by entity and then by term."""

    entity: Ints
    term: Ints
    count: Ints
    """How many of the entity's records hold the term: at least 1."""
    support: Floats
    """The share of the entity's records that hold the term."""
    of_entry: Ints
    """The cell of each bag entry; -1 for a record outside the clusters."""

    def __len__(self) -> int:
        return len(self.term)

    @property
    def key(self) -> Ints:
        return groups.pair(self.entity, self.term)


@dataclass
class Corpus:
    """Whole entities: a project's, or some of them.

    Its arrays are indexed by one of six things, each numbered from 0: records (`texts`), tokens,
    bag entries, cells, terms and entities. A name such as `cell_of_token` holds, for each token,
    the number of its cell. -1 stands for none, so `np.append(by_cell, 0)[cell_of_token]` gives 0
    to the tokens outside the clusters. Tokens and bag entries are sorted by record.
    """

    texts: Sequence[str]
    tokens: Tokens
    bags: Bags
    terms: Terms
    entity: Ints
    """The number of each record's entity, or NO_ENTITY."""
    entity_count: int
    identifying: Floats | None = field(default=None, init=False)
    """If it was judged: for each cell, the chance that its term identifies the entity."""

    @classmethod
    def build(cls, texts: Sequence[str], entity: Ints, entity_count: int, language: str) -> Corpus:
        tokens, project_terms = learn_tokens(texts, language)
        return cls.whole(texts, tokens, project_terms.terms, entity, entity_count)

    @classmethod
    def whole(
        cls, texts: Sequence[str], tokens: Tokens, terms: Terms, entity: Ints, entity_count: int
    ) -> Corpus:
        return cls(texts, tokens, Bags.of(tokens), terms, entity, entity_count)

    @classmethod
    def part(
        cls, texts: Sequence[str], tokens: Tokens, terms: Terms, entity: Ints, entity_count: int
    ) -> Corpus:
        """Keeps only the project's `terms` that it uses, so its cost follows its own size."""
        used = Distinct.of(tokens.term)
        own, tokens = terms[tokens.term[used.example]], replace(tokens, term=compact(used.number))
        return cls.whole(texts, tokens, own, entity, entity_count)

    def only(self, entities: Ints) -> tuple[Corpus, Ints]:
        """The corpus of some entities, given in order; and its records' numbers in this one."""
        entity = groups.find(entities, self.entity)
        kept = np.flatnonzero(entity >= 0)
        record, token = groups.members(self.tokens.record, kept)
        texts, tokens = [self.texts[n] for n in kept.tolist()], self.tokens[token]
        tokens = replace(tokens, record=record)
        return Corpus.part(texts, tokens, self.terms, entity[kept], len(entities)), kept

    def cut_at(self, ends: Sequence[int]) -> Corpus:
        """The corpus of each text's beginning."""
        tokens = self.tokens[self.tokens.end <= np.array(ends, dtype=np.int64)[self.tokens.record]]
        texts = [text[:end] for text, end in zip(self.texts, ends, strict=True)]
        return Corpus.part(texts, tokens, self.terms, self.entity, self.entity_count)

    def regrouped(self, entity: Ints, entity_count: int) -> Corpus:
        return replace(self, entity=entity, entity_count=entity_count)

    def within(self, totals: Tallies) -> Corpus:
        """The same corpus, as a part of the project that has these totals.

        It shares the counts that no other shard can change, and works out the others anew.
        """
        placed = replace(self)
        placed.totals = totals
        placed.sizes, placed.distinct_sizes = self.sizes, self.distinct_sizes
        placed.copies, placed._spelling = self.copies, self._spelling
        placed.cells, placed.cell_of_token = self.cells, self.cell_of_token
        return placed

    @cached_property
    def totals(self) -> Tallies:
        """Its own tallies, unless it is `within` a project."""
        return self.tally()

    def tally(self) -> Tallies:
        cells, count = self.cells, self.term_count
        sizes = {"entities": self.entity_count, "records": self.sizes.sum()}
        by_term = {
            "records": groups.total(cells.term, cells.count, count),
            "entities": np.bincount(cells.term, minlength=count).astype(float),
        }
        spelt = {"tokens": np.bincount(self._spelling).astype(float)}
        return {
            "sizes": Tally(np.arange(1), {k: np.full(1, n, float) for k, n in sizes.items()}),
            "terms": Tally(self.terms.number, by_term),
            "spellings": Tally(self._spelling_keys(), spelt, usual=1),
        }

    def term_totals(self, name: str) -> Tally:
        return self.totals[name].at(self.terms.number)

    @property
    def project_entities(self) -> float:
        return self.totals["sizes"].overall["entities"]

    @property
    def project_records(self) -> float:
        """Those in a cluster."""
        return self.totals["sizes"].overall["records"]

    @cached_property
    def records_with_term(self) -> Floats:
        return self.term_totals("terms")["records"]

    @cached_property
    def entities_with_term(self) -> Floats:
        return self.term_totals("terms")["entities"]

    @property
    def term_count(self) -> int:
        return len(self.terms)

    @property
    def is_stop(self) -> Bools:
        return self.terms.is_stop

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.entity[self.entity != NO_ENTITY], minlength=self.entity_count)

    @cached_property
    def copies(self) -> Ints:
        """How many records of the same entity have the same terms, this one included."""
        noise = (self.terms.hash + 2**29) ** 2 % 4_294_967_291  # plain hashes would add up alike
        digest = groups.total(self.bags.record, noise[self.bags.term], len(self.texts))
        same = Distinct.of(self.entity, digest.astype(np.int64) % 2**32)
        return same.count[same.number]

    @cached_property
    def distinct_sizes(self) -> Floats:
        clustered = self.entity != NO_ENTITY
        shares = 1 / self.copies[clustered]
        return np.round(groups.total(self.entity[clustered], shares, self.entity_count))

    @cached_property
    def cells(self) -> Cells:
        entity = self.entity.take(self.bags.record)
        clustered = np.flatnonzero(entity != NO_ENTITY)
        same = Distinct.of(entity[clustered], self.bags.term[clustered])
        of_entry = np.full(len(entity), -1)
        of_entry[clustered] = same.number
        entity, term = entity[clustered[same.example]], self.bags.term[clustered[same.example]]
        support = same.count / self.sizes[entity]
        return Cells(compact(entity), term, compact(same.count), support, compact(of_entry))

    @cached_property
    def cell_of_token(self) -> Ints:
        return self.cells.of_entry.take(self.bags.of_token)

    @cached_property
    def tokens_in_cell(self) -> Ints:
        return compact(np.bincount(self.cell_of_token + 1, minlength=len(self.cells) + 1)[1:])

    @property
    def entry_support(self) -> Floats:
        return np.append(self.cells.support, 0).take(self.cells.of_entry)

    @cached_property
    def spellings(self) -> list[str]:
        """Each term as it is most often written; nothing for a word that was always joined."""
        spelling = self._spelling
        token = groups.best(self.tokens.term, np.bincount(spelling)[spelling], self.term_count)
        quoted = iter(self.quote(token[token >= 0], token[token >= 0]))
        return [next(quoted) if found else "" for found in token >= 0]

    @cached_property
    def familiarity(self) -> Floats:
        """How well attested each token's spelling is: in its entity, then in the project."""
        spelling = self._spelling
        own = Distinct.of(self.cell_of_token, spelling)
        anywhere = np.log(self.totals["spellings"].at(self._spelling_keys())["tokens"])[spelling]
        # Sites that strip punctuation turn E-M5 into E M5, so a spaced spelling loses a near tie.
        return np.log(own.count)[own.number] + anywhere / 10 - (self.tokens.spelling & 1) / 4

    @cached_property
    def best_token(self) -> Ints:
        """The best-spelt token of each cell."""
        return compact(
            groups.best(self.cell_of_token + 1, self.familiarity, len(self.cells) + 1)[1:]
        )

    def quote(self, first: Ints, last: Ints) -> list[str]:
        """The raw text from each first token to its last."""
        tokens, texts = self.tokens, self.texts
        places = (
            tokens.record[first].tolist(),
            tokens.start[first].tolist(),
            tokens.end[last].tolist(),
        )
        return [texts[record][start:end] for record, start, end in zip(*places, strict=True)]

    def _spelling_keys(self) -> Ints:
        keys = np.zeros(self._spelling.max(initial=-1) + 1, dtype=np.int64)
        keys[self._spelling] = groups.pair(
            self.terms.number[self.tokens.term], self.tokens.spelling
        )
        return keys

    @cached_property
    def _spelling(self) -> Ints:
        """Numbers the tokens' spellings from 0."""
        return compact(Distinct.of(self.tokens.term, self.tokens.spelling).number)
