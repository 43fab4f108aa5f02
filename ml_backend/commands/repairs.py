"""The engine's sure repairs, laid over what people decided."""

from collections import Counter
from collections.abc import Mapping

from e2l.decisions import Resolution
from e2l.decisions.succession import one_each, with_own_ids


def with_repairs(
    decided: Mapping[str, str], repaired: Mapping[str, str], resolution: Resolution
) -> dict[str, str]:
    """Each record's entity, given the one that people decided and the one that the engine gives.

    A repair adds to an entity that people know, or takes from it, and that one keeps its id.
    """
    named = {key for key, said in resolution.names.items() if said.deliberate}
    corrected = named | resolution.fields.keys()
    typed = {decided[key] for key, own in resolution.entity_of.items() if own in corrected}
    shared = Counter((new, decided[key]) for key, new in repaired.items())
    seen = {(repaired[key], decided[key]) for key in resolution.seen}
    wishes = sorted(shared, key=lambda e: (e not in seen, e[1] not in typed, -shared[e], e))
    ids = with_own_ids(one_each(wishes), repaired.values(), set(decided.values()))
    # The engine has only pairs of records. It does not know what people typed, nor that they
    # parted a record from a whole cluster.
    sizes, member = Counter(decided.values()), {old: key for key, old in decided.items()}
    kept = {(new, old): old for new, old in seen if old in typed}
    for (new, old), count in shared.items():
        is_core = (new, old) in seen or 2 * count > sizes[old]
        if is_core and ids[new] in member and resolution.are_apart(member[old], member[ids[new]]):
            kept[new, old] = old
    return {key: kept.get((new, decided[key]), ids[new]) for key, new in repaired.items()}
