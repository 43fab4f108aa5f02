"""The six rules, as checks of an export against what people saw and did. No resolver is used."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, pairwise

from scipy.cluster.hierarchy import DisjointSet

from ml_backend.views.held import id_of


@dataclass(frozen=True)
class Act:
    """Two sides were put `together` or `apart`, or one side was given a name."""

    kind: str
    sides: tuple[frozenset, ...]


@dataclass
class Work:
    """One annotation, in terms of the records on its screen."""

    shown: set
    acts: dict = field(default_factory=dict)
    """Each deliberate act, and when it was first made."""
    accepted: set = field(default_factory=set)
    """The suggestions that were left as they stood, without those that only repeated an act."""


def linked(keys, groups):
    found = DisjointSet(keys)
    for group in groups:
        for first, second in pairwise(group):
            found.merge(first, second)
    return found


def holds(act, rows, members):
    sides = [{rows[key]["entity_id"] for key in members(side)} for side in act.sides]
    if act.kind == "together":
        return bool(sides[0] & sides[1])
    if act.kind == "apart":
        return len(sides[0] | sides[1]) > 1
    return any(rows[key]["decided_name"] == act.kind for key in members(act.sides[0]))


def check(rows, clusters, works, members):
    """`rows` is the export by record. `members` turns a side into the records that it has today."""

    def entities(*sides):
        return {rows[key]["entity_id"] for side in sides for key in members(side)}

    # Rules 1 to 3: only a later deliberate act overrules one, and then the export says so.
    acts = [(when, act) for work in works for act, when in work.acts.items()]
    for when, act in acts:
        if all(map(members, act.sides)) and not holds(act, rows, members):
            near = entities(*act.sides)
            later = [e for at, e in acts if at >= when and e != act and near & entities(*e.sides)]
            # In the record view a name is for a record and its cluster, while they are together.
            is_name = act.kind.startswith("Typed") and len(act.sides) > 1
            is_void = is_name and (len(near) > 1 or act.sides[0] == act.sides[1])
            homes = {each[1] for each in act.sides[-1] if each[0] == "cluster"}
            is_void |= is_name and bool(homes - {*clusters, *near})  # that entity is no more
            assert later or is_void, f"lost: {act}"
            assert any(row["note"] for row in rows.values()), f"not listed: {act}"

    # Rule 2: nothing holds without a ground, so a withdrawn act takes its echoes along.
    said = [act for _, act in acts] + [each for work in works for each in work.accepted]
    joins = [
        set().union(*(members(s, True) for s in e.sides)) for e in said if e.kind == "together"
    ]
    grounds = linked(rows, [*clusters.values(), *joins])
    parted = {key for e in said if e.kind == "apart" for s in e.sides for key in members(s, True)}
    for a, b in combinations(rows, 2):
        assert rows[a]["entity_id"] != rows[b]["entity_id"] or grounds[a] == grounds[b], (a, b)
    for cluster in clusters.values():
        touched = {key for key in rows if grounds[key] == grounds[min(cluster)]}
        if len(entities(cluster)) > 1 and touched == cluster:
            named = {rows[key]["decided_name"] for key in cluster}
            assert cluster & parted or (named - {None} and len(named) > 1), f"split: {cluster}"
    for key, row in rows.items():
        if name := row["decided_name"]:
            namers = [each.sides[0] for each in said if each.kind == name]
            assert row["entity_id"] in entities(*namers), f"{key} is called {name} by nobody"
            if name.startswith("Typed"):
                assert any(act.kind == name for _, act in acts), f"{name} was withdrawn"
                assert (
                    len({e["entity_id"] for e in rows.values() if e["decided_name"] == name}) == 1
                )

    # Rules 4 and 5: a record is reviewed if somebody saw it as it is today.
    seen = {key for work in works for key in work.shown}
    assert {key for key in rows if rows[key]["reviewed"]} == seen & rows.keys()


def check_ids(before, after):
    """Rule 6: the id goes with most of its records, unless they joined as many of another's."""
    was, now = ({id_of(k): row["entity_id"] for k, row in e.items()} for e in (before, after))
    moves = Counter((was[key], now[key]) for key in was.keys() & now.keys())
    for (old, new), count in moves.items():
        if 2 * count > sum(each for (origin, _), each in moves.items() if origin == old):
            assert moves[new, new] >= count, f"{old} became {new}"
    for each in {*was.values()} & {*now.values()}:
        assert moves[each, each], f"{each} now means another entity"
