"""Keeping what several runs agree on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

from e2l.anea.categories import FEWEST_TERMS, Groups

_AGREEING_RUNS = 2


def vote(runs: Sequence[Groups]) -> Groups:
    shared = Counter(
        pair for run in runs for terms in run.values() for pair in permutations(terms, 2)
    )
    linked: dict[str, set[str]] = defaultdict(set)
    weight: Counter[str] = Counter()
    for (term, other), count in shared.items():
        if count >= _AGREEING_RUNS:
            linked[term].add(other)
            weight[term] += count

    groups: Groups = {}
    unused = set(linked)
    for term in sorted(linked, key=lambda each: (-weight[each], each)):
        near = linked[term] & unused
        group = near.union([term], *(linked[each] & unused for each in near if len(near) > 1))
        if term in unused and len(group) >= FEWEST_TERMS:
            unused -= group
            # The label that most members carried in most runs.
            carried = Counter(
                label for run in runs for label, terms in run.items() for _ in terms & group
            )
            label = min(carried, key=lambda each: (-carried[each], each))
            groups[label] = groups.get(label, frozenset()) | group
    return groups
