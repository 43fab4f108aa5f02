"""Words that stand in the same places, so that what names teach about `white` holds for `red`."""

import numpy as np
from scipy import sparse

from e2l.arrays import groups
from e2l.arrays.tallies import Tallies
from e2l.text.terms import Terms

_MOST_KINDS = 2000
_FEWEST_PAIRS = 6
_NEIGHBOURS = 20


def similar_kinds(terms: Terms, totals: Tallies) -> sparse.csr_array:
    """kinds x kinds: for each common kind of word, the cosines of those with like neighbours."""
    count, pairs = int(terms.kind.max(initial=0)) + 1, totals["pairs"]
    repeated = pairs["entities"] > 1
    left, right = (terms.kind[side] for side in groups.unpair(pairs.keys[repeated]))
    follows = sparse.csr_array((pairs["entities"][repeated], (left, right)), (count, count))
    around = sparse.hstack([follows, follows.T], format="csr")
    seen = around.sum(axis=1)
    common = np.argsort(-seen, kind="stable")[: min(_MOST_KINDS, (seen >= _FEWEST_PAIRS).sum())]
    # A neighbour that stands beside everything says little.
    places = around[common].sqrt() @ sparse.diags_array((around.sum(axis=0) + 1) ** -0.25)
    places = sparse.diags_array(places.power(2).sum(axis=1) ** -0.5) @ places
    cosine = (places @ places.T).tocoo()
    row, column, value = (each[cosine.row != cosine.col] for each in (*cosine.coords, cosine.data))
    kept = groups.top(row, value, _NEIGHBOURS)
    return sparse.csr_array(
        (value[kept], (common[row[kept]], common[column[kept]])), (count, count)
    )
