"""The engine's sure repairs, laid over what people decided."""

from collections import Counter
from collections.abc import Mapping

from e2l.decisions import Resolution


def with_repairs(
    decided: Mapping[str, str], repaired: Mapping[str, str], resolution: Resolution
) -> dict[str, str]:
    """Each record's entity, given the one that people decided and the one that the engine gives.

    A repair adds to an entity that people know, or takes from it, and that one keeps its id.
    """
    typed = {key for key, said in resolution.names.items() if said.deliberate}
    typed |= resolution.fields.keys()
    shared = Counter((new, decided[key]) for key, new in repaired.items())
    seen = {(repaired[key], decided[key]) for key in resolution.seen}
    ids, taken = dict[str, str](), set[str]()
    for new, old in sorted(
        shared, key=lambda pair: (pair not in seen, pair[1] not in typed, -shared[pair], pair)
    ):
        if new not in ids and old not in taken:
            ids[new] = old
            taken.add(old)
    taken.update(decided.values())
    for new in sorted(set(repaired.values()) - ids.keys()):
        ids[new] = new
        while ids[new] in taken:
            ids[new] += "+"
        taken.add(ids[new])
    # The engine has only pairs of records. It does not know what people typed, nor that they
    # parted a record from a whole cluster.
    sizes, member = Counter(decided.values()), {old: key for key, old in decided.items()}
    kept = {(new, old): old for new, old in seen if old in typed}
    for (new, old), count in shared.items():
        is_core = (new, old) in seen or 2 * count > sizes[old]
        if is_core and ids[new] in member and resolution.are_apart(member[old], member[ids[new]]):
            kept[new, old] = old
    return {key: kept.get((new, decided[key]), ids[new]) for key, new in repaired.items()}
