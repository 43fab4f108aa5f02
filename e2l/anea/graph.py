"""The domain graph: from terms up to their heads, and on to hypernyms of the domain's senses."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from e2l.anea.nouns import Nouns
from e2l.anea.sources import Sense
from e2l.anea.terms import TextNoun

_NOUN = re.compile(r"\b[A-ZÄÖÜ][\w-]{3,}")
_REMARK = re.compile(r"\([^()]*\)")
_CLUSTER_COUNTS = (6, 8, 10, 12)
_COMMONEST_AREAS = 5
_FARTHEST = 4
_LEAST_FIT = 0.4
# For the hypernyms of a head's first sense, which is mostly the one that is meant.
_LEAST_DIRECT_FIT = 0.3


def labels_above(terms: Sequence[TextNoun], nouns: Nouns) -> dict[str, dict[str, int]]:
    """For each possible label, the terms below it and their distances."""
    above: dict[str, set[str]] = defaultdict(set)
    for term in terms:
        above[term.name].add(term.head)
    nodes = {word for term in terms for word in (term.name, term.head)}
    for word in list(nodes):
        while found := nouns.head(word):
            above[word].add(found[1])
            nodes.add(word := found[1])
    areas = domain_areas(nodes, nouns)
    grown = nodes | {
        hypernym
        for word in nodes
        for sense in nouns.lexicon.senses(word)
        if not sense.areas or areas.intersection(sense.areas)
        for hypernym in _hypernyms(word, sense, nouns)
    }
    for word in grown:
        senses = nouns.lexicon.senses(word)
        above[word] |= {each for sense in senses for each in _hypernyms(word, sense, nouns)} & grown

    below: dict[str, dict[str, int]] = defaultdict(dict)
    for term in terms:
        seen, front = {term.name}, {term.name}
        direct = {
            each
            for sense in nouns.lexicon.senses(term.head)[:1]
            for each in _hypernyms(term.head, sense, nouns)
        }
        for distance in range(1, _FARTHEST + 1):
            front = {label for word in front for label in above[word]} - seen
            seen |= front
            labels = sorted(front)
            # Through other senses a path can lead anywhere, so the label must still fit the term.
            for label, fit in zip(
                labels, nouns.vectors(labels) @ nouns.vectors([term.name])[0], strict=True
            ):
                if fit >= (_LEAST_DIRECT_FIT if label in direct else _LEAST_FIT):
                    below[label][term.name] = distance
    return dict(sorted(below.items()))


def domain_areas(words: Collection[str], nouns: Nouns) -> set[str]:
    """The subject areas, among those of the words' senses, that are frequent and hang together."""
    counts = Counter(
        area
        for word in sorted(words)
        for sense in nouns.lexicon.senses(word)
        for area in sense.areas
    )
    areas = [area for area, _ in counts.most_common() if nouns.vectors([area]).any()]
    # An area without a vector, such as a topic left in English, counts by its frequency alone.
    unplaced = {area for area, _ in counts.most_common(_COMMONEST_AREAS)}.difference(areas)
    if len(areas) <= _CLUSTER_COUNTS[0]:
        return unplaced.union(areas[:_COMMONEST_AREAS])
    # Rows are areas, the commonest first. A cluster or a union is a mask over them.
    vectors, frequency = nouns.vectors(areas), np.array([counts[area] for area in areas])
    tree, unions = linkage(vectors, "ward"), []

    def tightness(members: np.ndarray) -> float:
        return float((vectors[members] @ vectors[members].T).mean()) if members.sum() > 1 else 0.0

    for count in _CLUSTER_COUNTS:
        cluster = fcluster(tree, count, "maxclust")
        clusters = [cluster == number for number in np.unique(cluster)]
        commonest = np.arange(len(areas)) < _COMMONEST_AREAS
        unions.append(
            max(clusters, key=tightness)
            | max(clusters, key=lambda each: frequency[each].sum())
            | commonest
        )
    best = max(unions, key=lambda each: tightness(each) * frequency[each].sum())
    return unplaced | {area for area, chosen in zip(areas, best, strict=True) if chosen}


def _hypernyms(word: str, sense: Sense, nouns: Nouns) -> Iterator[str]:
    """The listed ones, and the definition's first known noun, which is mostly its genus."""
    defining = (nouns.known(noun) for noun in _NOUN.findall(_REMARK.sub("", sense.gloss)))
    genus = next((noun for noun in defining if noun and noun != word), None)
    return (each for each in (*map(nouns.known, sense.hypernyms), genus) if each and each != word)
