"""The baseline: hierarchical clustering of the terms' vectors, with no labels."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from e2l.anea.categories import FEWEST_TERMS, Groups, similarities
from e2l.anea.nouns import Nouns
from e2l.anea.terms import TextNoun

_CUTS = (0.5, 0.6, 0.7, 0.8)


def cluster(terms: Sequence[TextNoun], nouns: Nouns) -> Groups:
    if len(terms) < FEWEST_TERMS:
        return {}
    names = np.array([term.name for term in terms])
    tree = linkage(nouns.vectors(names.tolist()), "average", "cosine").clip(0)

    def cut(distance: float) -> list[list[str]]:
        found = fcluster(tree, distance, "distance")
        return [
            names[found == number].tolist()
            for number in np.flatnonzero(np.bincount(found) >= FEWEST_TERMS)
        ]

    def merit(clusters: list[list[str]]) -> float:
        total = max(sum(map(len, clusters)), 1)
        return (
            sum(len(each) * similarities(each[0], each, nouns)[0] for each in clusters)
            / total
            * np.log2(total)
        )

    best: list[list[str]] = max([cut(distance) for distance in _CUTS], key=merit)
    return {f"Gruppe {number}": frozenset(each) for number, each in enumerate(best, 1)}
