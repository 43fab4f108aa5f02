"""Handing ids on from earlier groups of records to the groups that continue them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping


def lasting_ids(
    now: Mapping[str, str], earlier: Iterable[Mapping[str, str | None]], retired: Collection[object]
) -> dict[str, str]:
    """For each id of `now`, the id that it goes by. Each grouping has records' groups.

    A group takes the id of an earlier one if it has at least half of what is left of it. The first
    of the `earlier` groupings counts most. Other groups keep their own id, unless it is `retired`.
    """
    ids: dict[str, str] = {}
    for before in earlier:
        shared = Counter((now[key], old) for key, old in before.items() if old and key in now)
        left = Counter(old for key, old in before.items() if key in now)
        heirs = [(new, old) for (new, old), count in shared.items() if 2 * count >= left[old]]
        heirs.sort(key=lambda pair: (-shared[pair], pair[0] != pair[1], pair))
        ids = one_each([*ids.items(), *heirs])
    return with_own_ids(ids, now.values(), retired)


def one_each(wishes: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Grants groups' wishes for ids in turn. No group gets two, and no id is given twice."""
    ids, taken = dict[str, str](), set[str]()
    for group, wanted in wishes:
        if group not in ids and wanted not in taken:
            ids[group] = wanted
            taken.add(wanted)
    return ids


def with_own_ids(
    ids: Mapping[str, str], groups: Iterable[str], retired: Collection[object]
) -> dict[str, str]:
    found, used = dict(ids), {*retired, *ids.values()}
    for group in sorted(set(groups) - ids.keys()):
        found[group] = new_id(group, used)
    return found


def new_id(wanted: str, used: set[object]) -> str:
    """`wanted`, or else `wanted~2` and so on. It is added to `used`."""
    found, number = wanted, 1
    while found in used:
        number += 1
        found = f"{wanted}~{number}"
    used.add(found)
    return found
