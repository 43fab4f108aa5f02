"""What we propose for a cluster's lines: groups, strays, and the other clusters to look at."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from e2l.decisions import Kind
from e2l.model import Model
from e2l.results import Entity, Member
from ml_backend.views import wording
from ml_backend.views.advice import MOST_CANDIDATES, Adviser, Group, name_of_twins, rivals_of
from ml_backend.views.offer import MAIN, OUT, Offer, slot_name
from ml_backend.views.review import Ledger

Homes = dict[str, tuple[Entity, Member]]
_Other = tuple[Group, list[str]]
"""Another cluster, and the lines that go to it."""
_MOST_EXPLAINED = 3


@dataclass
class Proposal:
    entity: Entity
    """The model's view of the main group."""
    homes: Homes
    lines: dict[str, str] = field(default_factory=dict)
    """Each line's place, by its record's key."""
    groups: dict[str, Group] = field(default_factory=dict)
    """By letter."""
    others: dict[str, Group] = field(default_factory=dict)
    """By slot."""

    @property
    def main(self) -> Group:
        return self.groups[MAIN]

    @property
    def strays(self) -> list[str]:
        return [key for key, place in self.lines.items() if place not in self.groups]

    @property
    def twins(self) -> dict[str, Group]:
        return {slot: each for slot, each in self.others.items() if each.joined}

    @property
    def score(self) -> float:
        doubtful = len(self.groups) > 1 or self.strays or self.twins
        return self.main.name.confidence * (0.25 if doubtful else 1)

    def record_in(self, offer: Offer) -> None:
        offer.lines = self.lines
        offer.places = {letter: each.as_place() for letter, each in self.groups.items()}
        offer.places |= {slot: each.as_place(True) for slot, each in self.others.items()}

    def findings(self) -> list[str]:
        found, out, parts = [], [], list(self.groups.items())[1:]
        for letter, group in parts:
            said = "A reviewer parted {} from A." if group.decided else "{} is another entity."
            named = " A reviewer confirmed its name." * group.confirmed
            found.append(said.format(letter) + named + wording.contrast(group.reason, letter, MAIN))
        if parts[_MOST_EXPLAINED:] and not any(group.decided for _, group in parts):
            found = [f"B to {parts[-1][0]} are {len(parts)} other entities."]
        are_few = len(self.strays) <= _MOST_EXPLAINED
        for row, (key, place) in enumerate(self.lines.items(), 1):
            why = wording.contrast(self.homes[key][1].reason, "it", MAIN) * are_few
            if place == OUT:
                out.append((row, why))
            elif place not in self.groups:
                found.append(f"Line {row} belongs to {wording.cluster(self.others[place])}.{why}")
        if len(out) > _MOST_EXPLAINED:
            found.append(f"Lines {wording.numbers([row for row, _ in out])} do not belong.")
        else:
            found += [f"Line {row} does not belong.{why}" for row, why in out]
        return found


def propose(
    model: Model, ledger: Ledger, tasks: Sequence[Sequence[str]], letters: Sequence[str]
) -> tuple[Adviser, list[Proposal | None]]:
    """For each task's lines, given the letters that it has. None if they are yet to be learnt."""
    found = [{key: home for key in keys if (home := model.home(key))} for keys in tasks]
    rivals = [_rivals(homes) for homes in found]
    adviser = Adviser(
        model, ledger, (key for each in found for key in each), (r for own in rivals for r in own)
    )
    known = adviser.resolution.entity_of
    return adviser, [
        _Proposer(adviser, homes, own).propose(usable)
        if keys and all(key in homes and key in known for key in keys)
        else None
        for keys, homes, own, usable in zip(tasks, found, rivals, letters, strict=True)
    ]


def _commonest(homes: Homes, keys: Sequence[str]) -> Entity:
    ((entity_id, _),) = Counter(homes[key][0].entity_id for key in keys).most_common(1)
    return next(homes[key][0] for key in keys if homes[key][0].entity_id == entity_id)


def _rivals(homes: Homes) -> list[str]:
    if not homes:
        return []
    return rivals_of(_commonest(homes, list(homes)), (member for _, member in homes.values()))


class _Proposer:
    def __init__(self, adviser: Adviser, homes: Homes, rivals: Sequence[str]) -> None:
        self._adviser, self._homes, self._rivals = adviser, homes, rivals
        self._seen = adviser.resolution.placed

    def propose(self, letters: str) -> Proposal:
        whole, *parted = self._entities()
        entity = _commonest(self._homes, whole.records)
        groups, strays = self._with_findings(whole, entity)
        others: list[_Other] = [(twin, [])] if (twin := self._beyond(whole)) else []
        for each in parted:
            each.decided = self._adviser.resolution.are_apart(whole.records[0], each.records[0])
            if found := self._beyond(each):
                others.append((replace(found, joined=False), each.records))
            elif each.size > 1 or each.confirmed:
                groups.append(each)
        here = {each.entity_id for each in (whole, *parted)}
        for found in self._adviser.candidates(entity, self._rivals, groups[0].records[0]):
            fitting = [key for key in strays if self._fits(key, found)]
            if found.entity_id not in here and (fitting or not found.decided):
                others.append((found, fitting))
        proposal = Proposal(entity, self._homes, dict.fromkeys(self._homes, OUT))
        self._place(proposal, dict(zip(letters, groups, strict=False)), others)
        return proposal

    def _entities(self) -> list[Group]:
        """The lines as people have grouped them so far, the main group first."""
        decided: dict[str, list[str]] = defaultdict(list)
        for key in self._homes:
            decided[str(self._adviser.resolution.entity_of[key])].append(key)
        return [
            self._adviser.group(keys, entity_id, _commonest(self._homes, keys))
            for entity_id, keys in sorted(decided.items(), key=self._main_first)
        ]

    def _main_first(self, item: tuple[str, list[str]]) -> tuple[bool, int]:
        """The entity that has the cluster's id, else the largest."""
        entity_id, keys = item
        return entity_id != self._adviser.review.records[keys[0]].entity_id, -len(keys)

    def _with_findings(self, whole: Group, entity: Entity) -> tuple[list[Group], list[str]]:
        """Its parts and its strays. A finding never moves a record that a person has placed."""
        unseen = [key for key in whole.records if key not in self._seen]
        strays = [key for key in unseen if self._homes[key][1].stray]
        kept = [key for key in whole.records if key not in strays]
        parts = [
            self._adviser.part(keys, whole, part)
            for part in entity.parts
            if (keys := [key for key in kept if key in set(part.record_ids)])
        ]
        if not kept:
            return [whole], []
        # The part that people have seen, if any, is the entity that they know.
        parts.sort(key=lambda part: set(part.records).isdisjoint(self._seen))
        moved = [part for part in parts[1:] if set(part.records).isdisjoint(self._seen)]
        gone = {key for part in moved for key in part.records}
        rest = [key for key in kept if key not in gone]
        return [self._adviser.group(rest, whole.entity_id, entity), *moved], strays

    def _beyond(self, group: Group) -> Group | None:
        records = self._adviser.review.records
        clusters = {records[key].entity_id for key in group.records}
        members = self._adviser.review.members[group.entity_id]
        return self._adviser.beyond(group, {k for k in members if records[k].entity_id in clusters})

    def _fits(self, key: str, other: Group) -> bool:
        better = self._homes[key][1].better_entity
        return bool(better) and self._adviser.entity_now(better) == other.entity_id

    def _place(self, proposal: Proposal, groups: dict[str, Group], others: list[_Other]) -> None:
        proposal.groups = groups
        for number, (other, keys) in enumerate(others[:MOST_CANDIDATES], 1):
            proposal.others[slot_name(number)] = other
            proposal.lines |= dict.fromkeys(keys, slot_name(number))
            other.joined &= not keys
        shaped = self._acts_among_lines()
        for letter, group in groups.items():
            proposal.lines |= dict.fromkeys(group.records, letter)
            group.rests_on = shaped
            if letter != MAIN:
                group.name_rests_on = [*group.name_rests_on, *shaped]
        joined_id = proposal.main.entity_id
        name_of_twins(proposal.main, [each for each in proposal.twins.values() if not each.decided])
        if any(each.decided for each in proposal.twins.values()):
            for group in groups.values():  # the id is the join's, and must go if that is withdrawn
                group.entity_id = "" if group.entity_id == joined_id else group.entity_id

    def _acts_among_lines(self) -> list[str]:
        resolution, lines = self._adviser.resolution, self._homes.keys()
        placings = self._adviser.review.placings
        return sorted(
            {
                each.key
                for entity_id in {resolution.entity_of[key] for key in lines}
                for each in placings.get(entity_id, ())
                if each.deliberate
                and each.kind is not Kind.SAME
                and not (lines.isdisjoint(each.records) or lines.isdisjoint(each.others))
            }
        )
