"""Finding confirmed names that were given for one cluster, but describe another."""

from collections.abc import Mapping, Sequence

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.corpus import Bags
from e2l.corpus.index import Index
from e2l.text.project_terms import ProjectTerms

_RIVALS = 3
# Its own cluster has at most this share of the name's words, the rare ones counting for more.
_MOST_SHARED = 0.5


def find(
    names: Mapping[int, str], ids: Sequence[str], terms: ProjectTerms, index: Index
) -> dict[str, str]:
    """By the id of each such name's cluster, the id of one whose records have all its words."""
    bags = Bags.of(terms.vocabulary.tokenise(list(names.values())))
    own, known = np.array(list(names), dtype=np.int64), bags.term < len(index.rarity)
    weight = groups.take(index.rarity, np.where(known, bags.term, -1), 1.0) + 1e-3

    def share(name: Ints, entity: Ints) -> Floats:
        row, entry = groups.members(bags.record, name)
        has = groups.find(index.cell_key, groups.pair(entity[row], bags.term[entry])) >= 0
        whole = groups.total(row, weight[entry], len(name))
        return groups.total(row, np.where(has, weight[entry], 0), len(name)) / whole

    name, other = index.nearest(bags.record[known], bags.term[known], weight[known], own, _RIVALS)
    wrong = (share(name, other) > 0.999) & (share(name, own[name]) <= _MOST_SHARED)
    found: dict[str, str] = {}
    for entity, rival in zip(own[name[wrong]].tolist(), other[wrong].tolist(), strict=True):
        found.setdefault(ids[entity], ids[rival])
    return found
