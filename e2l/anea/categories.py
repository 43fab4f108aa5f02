"""From the domain graph to disjoint categories: quality, filters and resolution."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import log2
from statistics import fmean

import numpy as np

from e2l.anea.graph import labels_above
from e2l.anea.nouns import Nouns
from e2l.anea.terms import TextNoun

FEWEST_TERMS = 5
_LEAST_TERM_SIMILARITY = 0.2
_LEAST_LABEL_SIMILARITY = 0.3
_LARGEST_SHARE = 0.15
_ALWAYS_SMALL_ENOUGH = 15
_ADOPT_ABOVE = 0.5
# Below this, categories read as grab bags.
_LEAST_QUALITY = 1.0
Groups = dict[str, frozenset[str]]
"""The names of each label's terms."""


@dataclass(frozen=True)
class _Candidate:
    label: str
    terms: frozenset[str]
    quality: float


def similarities(label: str, terms: Collection[str], nouns: Nouns) -> tuple[float, float]:
    """The terms' mean cosine to each other (T), and the label's to their centre (L)."""
    centre = nouns.vectors(sorted(terms)).mean(axis=0)
    together, towards = float(centre @ centre), float(nouns.vectors([label])[0] @ centre)
    return together, towards / max(together, 1e-9) ** 0.5


def quality(label: str, terms: Collection[str], nouns: Nouns) -> float:
    together, named = similarities(label, terms, nouns)
    return together * named * (together + named) * max(log2(len(terms)), 1)


def categorise(terms: Sequence[TextNoun], nouns: Nouns) -> Groups:
    found, most = [], max(_LARGEST_SHARE * len(terms), _ALWAYS_SMALL_ENOUGH)
    for label, distances in labels_above(terms, nouns).items():
        if FEWEST_TERMS <= len(distances) <= most:
            together, named = similarities(label, distances, nouns)
            if together >= _LEAST_TERM_SIMILARITY and named >= _LEAST_LABEL_SIMILARITY:
                merit = quality(label, distances, nouns) * fmean(distances.values())
                found.append(_Candidate(label, frozenset(distances), merit))
    found.sort(key=lambda each: (-each.quality, each.label))
    distinct = list({each.terms: each for each in reversed(found)}.values())
    distinct.sort(key=lambda each: (-each.quality, each.label))
    groups = _without_conflicts(
        _without_large_overlaps(distinct), {term.name for term in terms}, nouns
    )
    return _relabelled(_widened(groups, terms, nouns), terms, nouns)


def _widened(groups: Groups, terms: Sequence[TextNoun], nouns: Nouns) -> Groups:
    """Definitions miss most links, so a term that is very close to a category joins it."""
    if not groups:
        return groups
    groups, labels = dict(groups), sorted(groups)
    # `centres` is [label, dimension], and each term's `fits` are its cosines by label.
    centres = np.array([nouns.vectors(sorted(groups[label])).mean(axis=0) for label in labels])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    left = sorted({term.name for term in terms}.difference(*groups.values()))
    for term, fits in zip(left, nouns.vectors(left) @ centres.T, strict=True):
        if fits.max() >= _ADOPT_ABOVE:
            groups[labels[fits.argmax()]] |= {term}
    return groups


def _relabelled(groups: Groups, terms: Sequence[TextNoun], nouns: Nouns) -> Groups:
    """Resolution can leave a label with one branch of its terms, which their head names better."""
    head, result = {term.name: term.head for term in terms}, dict[str, frozenset[str]]()
    for label, members in groups.items():
        heads = Counter(head[name] for name in members)
        options = [
            label,
            *sorted(each for each, count in heads.items() if count >= len(members) / 2),
        ]
        best = max(options, key=lambda each: similarities(each, members, nouns)[1])
        result[best] = result.get(best, frozenset()) | members
    return {
        label: members
        for label, members in result.items()
        if quality(label, members, nouns) >= _LEAST_QUALITY
    }


def _without_large_overlaps(ranked: Sequence[_Candidate]) -> list[_Candidate]:
    """A category gives way to a better one that holds half of it, unless that gives way too."""
    best = {
        each: next(
            other for other in ranked if 2 * len(each.terms & other.terms) >= len(each.terms)
        )
        for each in ranked
    }
    return [each for each in ranked if best[each] is each or best[best[each]] is not best[each]]


def _without_conflicts(found: Sequence[_Candidate], selected: set[str], nouns: Nouns) -> Groups:
    """A shared term goes where it fits best. A term that is a label goes under that label."""
    labels, claims = (
        {each.label for each in found},
        Counter(term for each in found for term in each.terms),
    )
    cores = {
        each.label: sorted(term for term in each.terms if claims[term] == 1 and term not in labels)
        for each in found
    }
    fits: dict[str, list[tuple[float, str]]] = defaultdict(list)
    for each in found:
        core, terms = nouns.vectors(cores[each.label]), sorted(each.terms - labels)
        target = core.sum(axis=0) / max(len(core), 1) + nouns.vectors([each.label])[0]
        for term, fit in zip(terms, nouns.vectors(terms) @ target, strict=True):
            fits[term].append((float(fit), each.label))
    groups = {label: {label} & selected for label in labels}
    for term, (fit, label) in ((term, max(options)) for term, options in fits.items()):
        if fit > 0:
            groups[label].add(term)
    return {
        label: frozenset(groups[label])
        for label in sorted(labels)
        if len(groups[label]) >= FEWEST_TERMS
    }
