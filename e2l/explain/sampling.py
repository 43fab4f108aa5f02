"""The paper's sampling of records and of tokens, which bounds the work of a slow classifier."""

import numpy as np
from scipy import sparse

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Ints
from e2l.corpus import NO_ENTITY, Corpus

# The paper's authors' settings: (kept whole up to, at most).
RECORDS = (50, 100)
TOKENS = (15, 30)
_LEAST_SHARE = 0.5


def sample_size(size: Ints, limits: tuple[int, int]) -> Ints:
    """The kept share falls linearly from all to a half, which it reaches at the upper limit."""
    whole, most = limits
    share = np.interp(size, [whole, most / _LEAST_SHARE], [1, _LEAST_SHARE])
    return np.minimum(np.round(size * share), most).astype(np.int64)


def sample_records(corpus: Corpus, wanted: Bools) -> Bools:
    """Which records to explain: in a large entity, the one nearest to each k-means centroid."""
    from sklearn.cluster import KMeans  # slow to import, and only this option needs it
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.metrics import pairwise_distances_argmin

    kept = corpus.entity != NO_ENTITY
    large = np.flatnonzero(wanted & (corpus.sizes > RECORDS[0]) & (corpus.distinct_sizes > 1))
    if not len(large):
        return kept
    bags = corpus.bags
    places = bags.record.astype(np.int32), bags.term.astype(np.int32)
    counts = sparse.csr_matrix(
        (np.ones(len(bags.term)), places), (len(corpus.texts), corpus.term_count)
    )
    vectors = TfidfTransformer().fit_transform(counts)
    order = np.argsort(corpus.entity, kind="stable")
    edges = groups.bounds(corpus.entity[order], corpus.entity_count)
    sizes = np.minimum(sample_size(corpus.sizes, RECORDS), corpus.distinct_sizes.astype(np.int64))
    for entity in large:
        members = order[edges[entity] : edges[entity + 1]]
        own = vectors[members]
        own = own[:, np.unique(own.indices)]
        centroids = KMeans(sizes[entity], n_init=1, random_state=0).fit(own).cluster_centers_
        kept[members] = False
        kept[members[pairwise_distances_argmin(centroids, own)]] = True
    return kept
