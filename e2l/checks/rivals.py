"""Finding the few entities that resemble a record or another entity, without trying all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from e2l import groups
from e2l.checks.weights import Features
from e2l.corpus import Corpus
from e2l.groups import Distinct, Floats, Ints

# A term leads only to the entities that it says most about, which keeps the search linear.
_ENTITIES_PER_TERM = 12
_BATCH = 2048


@dataclass(frozen=True)
class Counts:
    """A shard's cells, in the project's numbers of entities and terms."""

    cell_key: Ints
    cell_count: Ints
    sizes: Ints

    @classmethod
    def of(cls, corpus: Corpus, first_entity: int = 0) -> "Counts":
        cells = corpus.cells
        key = groups.pair(cells.entity + first_entity, corpus.terms.number[cells.term])
        return cls(key, cells.count, corpus.sizes)


@dataclass(frozen=True)
class Background:
    """What the whole project says about some terms."""

    records_with_term: Floats
    rarity: Floats
    agreement: float
    """The chance that a record's rare word recurs in another record of its cluster."""

    def __getitem__(self, terms: Ints) -> "Background":
        return Background(self.records_with_term[terms], self.rarity[terms], self.agreement)

    def by_agreement(self, features: Features, *names: str) -> Features:
        """A difference says more in a project whose clusters' records usually agree."""
        return {f"agreed_{name}": features[name] * 4 * (self.agreement - 0.5) for name in names}


@dataclass(frozen=True)
class Profiles:
    """For each entity, the sums that a record's match with it is measured against."""

    first_cell: Ints
    """And, last, the number of cells."""
    squares: Floats
    best_key: Floats
    keys: Floats


@dataclass(frozen=True)
class Index:
    """The counts that records are compared with; unlike the corpus, it is kept with a model."""

    cell_key: Ints
    cell_count: Ints
    sizes: Ints
    records_with_term: Floats
    rarity: Floats
    """Each term's inverse frequency among the entities, from 0 to 1."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Index":
        """For a corpus that is the whole project."""
        return cls.joined([Counts.of(corpus)], corpus.term_count)

    @classmethod
    def joined(cls, shards: Sequence[Counts], term_count: int) -> "Index":
        counts = groups.concatenate(shards)
        (entity, term), most = groups.unpair(counts.cell_key), len(counts.sizes) + 2
        spread = groups.total(term, np.sqrt(counts.cell_count / counts.sizes[entity]), term_count)
        return cls(
            counts.cell_key,
            counts.cell_count,
            counts.sizes,
            groups.total(term, counts.cell_count, term_count),
            np.log(most / (spread + 1)) / np.log(most),
        )

    def cells(self, which: slice | Ints = slice(None)) -> tuple[Ints, Ints, Floats]:
        """Their entities, terms and supports."""
        entity, term = groups.unpair(self.cell_key[which])
        return entity, term, self.cell_count[which] / self.sizes[entity]

    def cells_of(self, entities: Ints) -> tuple[Ints, Ints]:
        """As (index into `entities`, cell)."""
        first = self.profiles.first_cell
        return groups.expand(first[entities], first[entities + 1])

    @cached_property
    def background(self) -> Background:
        entity, term, support = self.cells()
        others = self.sizes[entity] - 1
        weight = support * self.rarity[term] ** 2 * (others > 0)
        agreed = (weight * (self.cell_count - 1) / np.maximum(others, 1)).sum()
        return Background(self.records_with_term, self.rarity, (agreed + 1) / (weight.sum() + 2))

    @cached_property
    def profiles(self) -> Profiles:
        (entity, term, support), count = self.cells(), len(self.sizes)
        key = self.cell_count / self.records_with_term[term] * support
        return Profiles(
            groups.bounds(entity, count),
            groups.total(entity, (self.rarity[term] * self.cell_count) ** 2, count),
            groups.maximum(entity, key, count),
            groups.total(entity, key * support**2, count),
        )

    @cached_property
    def _postings(self) -> sparse.csr_array:
        entity, term, support = self.cells()
        weight = support * self.rarity[term] ** 2
        length = groups.total(entity, weight * support, len(self.sizes))
        weight = weight / np.sqrt(length)[entity] * np.sqrt(self.cell_count / (self.cell_count + 1))
        kept = groups.top(term, weight, _ENTITIES_PER_TERM)
        places = term[kept], entity[kept]
        return sparse.csr_array((weight[kept], places), (len(self.rarity), len(self.sizes)))

    def nearest(
        self, row: Ints, term: Ints, weight: Floats, own: Ints, count: int
    ) -> tuple[Ints, Ints]:
        """For rows of weighted terms, the `count` closest entities but `own`, as (row, entity)."""
        # A product costs as much as it has columns, so leave out all that these terms cannot reach.
        terms = Distinct.of(term)
        reached = self._postings[term[terms.example]]
        columns = Distinct.of(reached.indices.astype(np.int64))
        entity_of_column = reached.indices[columns.example].astype(np.int64)
        postings = sparse.csr_array(
            (reached.data, columns.number, reached.indptr), (len(terms), len(columns))
        )
        queries = sparse.csr_array((weight, (row, terms.number)), (len(own), len(terms)))
        rows, entities = [row[:0]], [row[:0]]
        for start in range(0, len(own), _BATCH):
            found = (queries[start : start + _BATCH] @ postings).tocoo()
            asker, entity = found.row.astype(np.int64), entity_of_column[found.col]
            score = found.data * (entity != own[start:][asker])
            close = np.flatnonzero(score > groups.maximum(asker, score, _BATCH)[asker] / 3)
            best = close[groups.top(asker[close], score[close], count)]
            rows.append(asker[best] + start)
            entities.append(entity[best])
        return np.concatenate(rows), np.concatenate(entities)
