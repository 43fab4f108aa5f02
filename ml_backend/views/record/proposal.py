"""What we propose for a record: its cluster, its name, and what seems wrong with either."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from e2l.decisions import Kind, lone_id, stand_in, stands_for
from e2l.naming import Name
from e2l.records import Record
from e2l.results import Entity, Member, Part, Suggestion
from ml_backend.views import first_format
from ml_backend.views.advice import MOST_CANDIDATES, SAMPLED, Adviser, Group, name_of_twins
from ml_backend.views.held import id_of
from ml_backend.views.offer import Flag, slot_name


@dataclass
class Proposal:
    member: Member
    entity: Entity | None
    """The model's view of the cluster."""
    main: Group
    """It has the id of the cluster that is shown, which a join may have given up."""
    mates: Sequence[str]
    """The records that it is with, and itself."""
    part: Part | None = None
    """Its own, if the cluster seems mixed."""
    others: dict[str, Group] = field(default_factory=dict)
    """By slot."""
    is_stray: bool = False
    fits: str = ""
    """For a stray, the slot of the cluster where it belongs."""

    @property
    def parts(self) -> Sequence[Part]:
        return self.entity.parts if self.entity and self.part else ()

    @property
    def twins(self) -> list[Group]:
        return [each for each in self.others.values() if each.joined]

    @property
    def doubts(self) -> dict[Flag, float]:
        found = {}
        if self.entity and self.part:
            found[Flag.MIXED] = self.entity.merge_score or 0
        if self.twins:
            found[Flag.DUPLICATE] = 0.5
        if self.is_stray:
            found[Flag.WRONG] = self.member.stray_score or 0
        return found

    @property
    def score(self) -> float:
        return self.main.name.confidence * (1 - max(self.doubts.values(), default=0))


class Proposer:
    def __init__(self, adviser: Adviser, record: Record, found: Suggestion) -> None:
        self._adviser, self._review, self._resolution = adviser, adviser.review, adviser.resolution
        self._key, self._member = str(record.record_id), found.member
        self._cluster, self._rests_on = self._cluster_to_show(record, found.entity)
        self._entity_id = self._resolution.entity(stand_in(self._cluster)) or ""
        is_home = found.entity and adviser.entity_now(found.entity.entity_id) == self._entity_id
        self._entity = found.entity if is_home else adviser.model.entity(self._entity_id)

    def propose(self, rivals: Sequence[str]) -> Proposal | None:
        """None for a new cluster that the model has yet to learn."""
        is_known = self._entity or self._entity_id in self._resolution.names
        if not is_known and self._cluster not in ("", lone_id(id_of(self._key))):
            return None
        part = self._own_part()
        mates = part.record_ids if part else self._review.members.get(self._entity_id, [])
        proposal = Proposal(self._member, self._entity, self._main(part), mates, part)
        if self._entity:
            self._add_others(proposal, self._entity, rivals)
        return proposal

    def _cluster_to_show(self, record: Record, likeliest: Entity | None) -> tuple[str, list[str]]:
        """Its own, unless a person has put it elsewhere; and that person's act."""
        own = self._review.records.get(self._key, record).entity_id
        entity_id = self._resolution.entity_of.get(self._key)
        for each in self._review.placings.get(entity_id, ()) if entity_id else ():
            if each.question == self._key and (cluster := stands_for(each.records[-1])):
                is_act = each.deliberate or cluster != own
                return cluster, [*each.rests_on] or ([each.key] if is_act else [])
        if own and entity_id and entity_id != self._resolution.entity(stand_in(own)):
            return entity_id, []
        return own or (likeliest.entity_id if likeliest else ""), []

    def _own_part(self) -> Part | None:
        """If the cluster seems mixed, and nobody has said whether it is."""
        entity, resolution = self._entity, self._resolution
        second = resolution.entity(first_format.part_stand_in(self._cluster, 1))
        is_settled = self._review.is_whole(self._cluster) or second in self._review.members
        if not entity or entity.entity_id != self._cluster or is_settled:
            return None
        own = next((part for part in entity.parts if self._key in part.record_ids), None)
        return None if self._key in resolution.placed else own

    def _main(self, part: Part | None) -> Group:
        main = self._adviser.group([self._key], self._entity_id, self._entity)
        if not part and not main.confirmed:  # the name of the whole, then
            main.name = self._adviser.group([], self._entity_id, self._entity).name
        elif part and main.confirmed and self._resolution.placed.isdisjoint(part.record_ids):
            confidence = self._entity.confidence if self._entity else 0
            main = Group(main.records, "", Name(part.name, confidence), size=main.size)
        main.entity_id, main.rests_on = self._cluster, self._rests_on
        main.name_rests_on = [*main.name_rests_on, *self._rests_on]
        return main

    def _add_others(self, proposal: Proposal, entity: Entity, rivals: Sequence[str]) -> None:
        """The clusters that people joined with this one, then those that we would."""
        member = self._member
        fitting = self._adviser.entity_now(member.better_entity) if member.stray else None
        found = self._adviser.candidates(entity, rivals, stand_in(self._cluster))
        if proposal.part:  # which part would be joined is anybody's guess
            found = [replace(each, joined=False) for each in found if each.entity_id == fitting]
        found = [each for each in found if not each.decided or each.entity_id == fitting]
        name_of_twins(proposal.main, [each for each in found if each.joined])
        distinct: dict[str, Group] = {}
        for each in *self._joined(proposal.main.name), *found:
            distinct.setdefault(each.entity_id, each)
        shown = list(distinct.values())[:MOST_CANDIDATES]
        proposal.others = {slot_name(number): each for number, each in enumerate(shown, 1)}
        proposal.is_stray = member.stray and self._key not in self._resolution.placed
        for slot, each in proposal.others.items():
            if proposal.is_stray and each.entity_id == fitting:
                proposal.fits = slot

    def _joined(self, name: Name) -> Iterator[Group]:
        records, members = self._review.records, self._review.members.get(self._entity_id, ())
        for each in self._review.placings.get(self._entity_id, ()):
            ends = {stands_for(key) for key in (*each.records, *each.others)}
            if each.kind is Kind.JOINED and self._cluster in ends:
                for twin in filter(None, ends - {self._cluster}):
                    if keys := [key for key in members if records[key].entity_id == twin]:
                        found = Group(keys[:SAMPLED], twin, name, size=len(keys))
                        rests_on = [*each.rests_on] or [each.key]
                        yield replace(found, joined=True, decided=True, rests_on=rests_on)
