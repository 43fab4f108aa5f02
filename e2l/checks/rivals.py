"""Finding the few entities that resemble a record or another entity, without trying all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from e2l import groups
from e2l.checks.weights import Features
from e2l.corpus import Corpus
from e2l.groups import Floats, Ints

# A term leads only to the entities that it says most about, which keeps the search linear.
_ENTITIES_PER_TERM = 12
_BATCH = 4096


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
        cells = corpus.cells
        spread = groups.total(cells.term, np.sqrt(cells.support), corpus.term_count)
        rarity = np.log((corpus.entity_count + 2) / (spread + 1)) / np.log(corpus.entity_count + 2)
        return cls(cells.key, cells.count, corpus.sizes, corpus.records_with_term, rarity)

    @cached_property
    def cell_entity(self) -> Ints:
        return groups.unpair(self.cell_key)[0]

    @cached_property
    def cell_term(self) -> Ints:
        return groups.unpair(self.cell_key)[1]

    @cached_property
    def support(self) -> Floats:
        return self.cell_count / self.sizes[self.cell_entity]

    @cached_property
    def precision(self) -> Floats:
        """For each cell, the share of its term's records that are in its entity."""
        return self.cell_count / self.records_with_term[self.cell_term]

    @cached_property
    def agreement(self) -> float:
        """The chance that a record's rare word recurs in another record of its cluster."""
        others = self.sizes[self.cell_entity] - 1
        weight = self.support * self.rarity[self.cell_term] ** 2 * (others > 0)
        return float(
            (weight @ ((self.cell_count - 1) / np.maximum(others, 1)) + 1) / (weight.sum() + 2)
        )

    def by_agreement(self, features: Features, *names: str) -> Features:
        """A difference says more in a project whose clusters' records usually agree."""
        return {f"agreed_{name}": features[name] * 4 * (self.agreement - 0.5) for name in names}

    @cached_property
    def _postings(self) -> sparse.csr_array:
        weight = self.support * self.rarity[self.cell_term] ** 2
        length = groups.total(self.cell_entity, weight * self.support, len(self.sizes))
        weight = (
            weight
            / np.sqrt(length)[self.cell_entity]
            * np.sqrt(self.cell_count / (self.cell_count + 1))
        )
        kept = groups.top(self.cell_term, weight, _ENTITIES_PER_TERM)
        places = self.cell_term[kept], self.cell_entity[kept]
        return sparse.csr_array((weight[kept], places), (len(self.rarity), len(self.sizes)))

    def nearest(
        self, row: Ints, term: Ints, weight: Floats, own: Ints, count: int
    ) -> tuple[Ints, Ints]:
        """For rows of weighted terms, the `count` closest entities but `own`, as (row, entity)."""
        queries = sparse.csr_array((weight, (row, term)), (len(own), len(self.rarity)))
        rows, entities = [row[:0]], [row[:0]]
        for start in range(0, len(own), _BATCH):
            found = (queries[start : start + _BATCH] @ self._postings).tocoo()
            asker, entity = found.row.astype(np.int64) + start, found.col.astype(np.int64)
            score = found.data * (entity != own[asker])
            close = np.flatnonzero(
                score > groups.maximum(asker - start, score, _BATCH)[asker - start] / 3
            )
            best = close[groups.top(asker[close], score[close], count)]
            rows.append(asker[best])
            entities.append(entity[best])
        return np.concatenate(rows), np.concatenate(entities)
