"""Finding the few groups that resemble each one, without trying all pairs."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from e2l.arrays import groups, threads
from e2l.arrays.groups import Floats, Ints, compact
from e2l.checks.forms import Sort, Traits, ranks
from e2l.checks.profiles import Profiles, worth_of

# A term leads only to the groups that it says most about, which keeps the search linear.
_GROUPS_PER_TERM = 60
_SEARCHED_TERMS = 10
_LEAST_COSINE = 0.12
_BATCH = 16_384


@dataclass(frozen=True)
class Search:
    """Groups as vectors with a column for each term, and past those for each stem."""

    worth: Floats
    stem: Ints
    stem_weight: Floats
    """0 for a term that is alone with its stem."""

    @classmethod
    def of(cls, traits: Traits) -> Search:
        worth = worth_of(traits) ** 2 * np.where(traits.sort == Sort.CODE, 1.5, 1)
        stem = ranks(traits.spellings.stem)
        share = traits.forms / groups.total(stem, traits.forms, len(stem))[stem]
        weight = 0.7 * np.sqrt(share) * ((traits.spellings.length > 4) & (share < 1))
        return cls(worth.astype(np.float32), compact(stem + len(stem)), weight.astype(np.float32))

    def nearest(self, askers: Profiles, among: Profiles, count: int, least: float = 0) -> Ints:
        """The keys of each asker with the `count` groups that share most of its rare terms or
        their stems, if they share at least the `least` part of what the best one does."""
        vectors = self._vectors(askers)
        postings = _postings(vectors if among is askers else self._vectors(among))

        def search(number: int) -> Ints:
            near = sp_matmul_topn(vectors[number], postings, count, _LEAST_COSINE).tocoo()
            close = near.data >= least * groups.maximum(near.row, near.data, _BATCH)[near.row]
            return groups.pair(near.row[close] + number * _BATCH, near.col[close])

        return np.concatenate(threads.each(search, range(len(vectors))))

    def _vectors(self, profiles: Profiles) -> list[sparse.csr_matrix]:
        def block(rows: slice) -> sparse.csr_matrix:
            term = profiles.term[rows, :_SEARCHED_TERMS]
            weight = profiles.support[rows, :_SEARCHED_TERMS] * self.worth[term]
            weight /= np.linalg.norm(weight, axis=1, keepdims=True) + 1e-9
            weight = np.hstack([weight, weight * self.stem_weight[term]])
            column, kept = np.hstack([term, self.stem[term]]), weight > 0
            edges = compact(np.append(0, np.cumsum(kept.sum(axis=1))))
            shape = len(term), 2 * len(self.stem)
            found = sparse.csr_matrix((weight[kept], column[kept], edges), shape)
            found.sum_duplicates()
            return found

        return threads.each(block, threads.slices(max(len(profiles), 1), _BATCH))


def _postings(vectors: list[sparse.csr_matrix]) -> sparse.csr_matrix:
    found = sparse.vstack(vectors, format="csr").T.tocsr()
    crowded = np.flatnonzero(np.diff(found.indptr) > _GROUPS_PER_TERM)
    for columns in np.array_split(crowded, len(vectors)):
        column, at = groups.expand(found.indptr[columns], found.indptr[columns + 1])
        found.data[np.delete(at, groups.top(column, found.data[at], _GROUPS_PER_TERM))] = 0
    found.eliminate_zeros()
    return found
