"""Finding the few entities that resemble a record or another entity, without trying all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Floats, Ints
from e2l.corpus import Corpus

# A term leads only to the entities that it says most about, which keeps the search linear.
_ENTITIES_PER_TERM = 12
_BATCH = 2048
_CELLS = 1_000_000


@dataclass(frozen=True)
class Counts:
    """A shard's cells, in the project's numbers of entities and terms."""

    cell_key: Ints
    cell_count: Ints
    sizes: Ints

    @classmethod
    def of(cls, corpus: Corpus, first_entity: int = 0) -> Counts:
        cells = corpus.cells
        key = groups.pair(cells.entity + first_entity, corpus.terms.number[cells.term])
        return cls(key, cells.count, corpus.sizes)


@dataclass(frozen=True)
class Profiles:
    """For each entity, the sums that a record's match with it is measured against."""

    length: Floats
    """The squared length of its vector of supports."""
    best_key: Floats
    keys: Floats


@dataclass(frozen=True)
class Index:
    """The counts that records are compared with; unlike the corpus, it is kept with a model."""

    cell_key: Ints
    """For each cell, `groups.pair(entity, term)`. Sorted and distinct."""
    cell_count: Ints
    sizes: Ints
    """For each entity, its number of records."""
    records_with_term: Floats
    rarity: Floats
    """Each term's inverse frequency among the entities, from 0 to 1."""

    @classmethod
    def of(cls, corpus: Corpus) -> Index:
        """For a corpus that is the whole project."""
        return cls.joined([Counts.of(corpus)], corpus.term_count)

    @classmethod
    def joined(cls, shards: Sequence[Counts], term_count: int) -> Index:
        counts = groups.concatenate(shards)
        most = len(counts.sizes) + 2
        spread, records = np.zeros((2, term_count))
        for shard in shards:
            entity, term = groups.unpair(shard.cell_key)
            np.add.at(spread, term, np.sqrt(shard.cell_count / counts.sizes[entity]))
            np.add.at(records, term, shard.cell_count.astype(float))
        return cls(
            counts.cell_key,
            counts.cell_count,
            counts.sizes,
            records,
            np.log(most / (spread + 1)) / np.log(most),
        )

    def cells(self, which: slice | Ints = slice(None)) -> tuple[Ints, Ints, Floats]:
        """Their entities, terms and supports."""
        entity, term = groups.unpair(self.cell_key[which])
        return entity, term, self.cell_count[which] / self.sizes[entity]

    @cached_property
    def agreement(self) -> float:
        """The chance that a record's rare word recurs in another record of its cluster."""
        agreed, weights = 1.0, 2.0
        for count, entity, term, support in self._batches():
            others = self.sizes[entity] - 1
            weight = support * self.rarity[term] ** 2 * (others > 0)
            agreed += (weight * (count - 1) / np.maximum(others, 1)).sum()
            weights += float(weight.sum())
        return agreed / weights

    @cached_property
    def profiles(self) -> Profiles:
        found = Profiles(*np.zeros((3, len(self.sizes))))
        for count, entity, term, support in self._batches():
            key = count / self.records_with_term[term] * support
            np.add.at(found.length, entity, (self.rarity[term] * support) ** 2)
            np.maximum.at(found.best_key, entity, key)
            np.add.at(found.keys, entity, key * support**2)
        return found

    @cached_property
    def _postings(self) -> sparse.csr_array:
        length, found = np.sqrt(self.profiles.length), []
        for count, entity, term, support in self._batches():
            weight = (
                support * self.rarity[term] ** 2 / length[entity] * np.sqrt(count / (count + 1))
            )
            kept = groups.top(term, weight, _ENTITIES_PER_TERM)
            found.append((*map(groups.compact, (term[kept], entity[kept])), weight[kept]))
        term, entity, weight = map(np.concatenate, zip(*found, strict=True))
        del found
        kept = groups.top(term, weight, _ENTITIES_PER_TERM)
        places = term[kept], entity[kept]
        return sparse.csr_array((weight[kept], places), (len(self.rarity), len(self.sizes)))

    def _batches(self) -> Iterator[tuple[Ints, Ints, Ints, Floats]]:
        """The cells' counts, entities, terms and supports, in a bounded memory."""
        for start in range(0, len(self.cell_key) + 1, _CELLS):
            which = slice(start, start + _CELLS)
            yield self.cell_count[which], *self.cells(which)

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
            score = np.where(entity == own[start:][asker], 0, found.data)
            close = np.flatnonzero(score > groups.maximum(asker, score, _BATCH)[asker] / 3)
            best = close[groups.top(asker[close], score[close], count)]
            rows.append(asker[best] + start)
            entities.append(entity[best])
        return np.concatenate(rows), np.concatenate(entities)
