"""What we suggest for some records: the model's findings, where people have not decided since."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from e2l.decisions import Kind, Statement, stand_in
from e2l.model import Model
from e2l.naming import Name
from e2l.results import Entity, Member, Part, Reason
from ml_backend.views import display
from ml_backend.views.offer import Place
from ml_backend.views.review import Ledger, Review

MOST_CANDIDATES = 3
SAMPLED = 3
_WITHDRAWN_CONFIDENCE = 0.5


@dataclass
class Group:
    """Records that are, or seem to be, one entity."""

    records: list[str]
    entity_id: str
    name: Name
    confirmed: bool = False
    name_rests_on: list[str] = field(default_factory=list)
    name_of: list[str] = field(default_factory=list)
    size: int = 0
    reason: Reason | None = None
    """Why it differs from the main group, or is like it."""
    joined: bool = False
    """For another cluster: people have joined it with the main group, or we are sure of it."""
    rests_on: list[str] = field(default_factory=list)
    decided: bool = False
    """People made this group, or this join."""

    def as_place(self, with_records: bool = False) -> Place:
        return Place(
            self.entity_id,
            " ".join(self.name.text.split()),
            self.size,
            self.records if with_records else [],
            self.joined,
            self.confirmed,
            self.rests_on,
            self.name_rests_on,
            self.name_of,
        )


def rivals_of(entity: Entity, members: Iterable[Member]) -> list[str]:
    """The clusters that a screen may show beside these records, the most wanted first."""
    fitting = Counter(each.better_entity for each in members if each.stray and each.better_entity)
    wanted = [*entity.same_as, *(str(key) for key, _ in fitting.most_common())]
    return list(dict.fromkeys([*wanted, *(each.entity_id for each in entity.candidates)]))


def origin(said: Statement) -> list[str]:
    """What a suggestion that repeats this statement rests on."""
    return [said.key] if said.deliberate else [*said.rests_on]


def typical(entity: Entity) -> list[str]:
    """The few records that stand for a cluster."""
    main = set(entity.parts[0].record_ids) if entity.parts else None
    members = [e for e in entity.records if not e.stray and (not main or e.record_id in main)]
    return [each.record_id for each in (members or entity.records)[:SAMPLED]]


class Adviser:
    """For the tasks of one request, with one look-up of all that bears on them."""

    def __init__(
        self, model: Model, ledger: Ledger, keys: Iterable[str], rivals: Iterable[str]
    ) -> None:
        self.model = model
        others = filter(None, map(model.entity, set(rivals)))
        wanted = {*keys, *(key for entity in others for key in typical(entity))}
        self.review = Review(ledger.readings_about(wanted))
        self.resolution = self.review.resolution

    def line(self, key: str) -> str:
        return display.line(self.review.records[key]).text

    def group(self, records: Sequence[str], entity_id: str, known: Entity | None) -> Group:
        """A decided entity, named by people or else as the model named `known`."""
        said = self.resolution.names.get(entity_id)
        name = _suggested(known, bool(said)) if known else Name()
        if known and (part := _part_with(known, records)):
            name = Name(part.name, name.confidence)  # the whole's alternatives name other parts
        group = Group(list(records), entity_id, name)
        group.size = len(self.review.members.get(entity_id, records))
        if said:
            group.name = name.overruled(said.value, self.model.options.alternatives)
            group.confirmed, group.name_rests_on = True, origin(said)
            if self._clusters(said.records).isdisjoint(self._clusters(records)):
                group.name_of = [*said.records[:SAMPLED]]
        return group

    def _clusters(self, keys: Iterable[str]) -> set[str | None]:
        return {record.entity_id for key in keys if (record := self.review.records.get(key))}

    def part(self, records: Sequence[str], whole: Group, part: Part) -> Group:
        """It has the id of the whole until somebody accepts it."""
        name, size = Name(part.name, whole.name.confidence), len(part.record_ids)
        return Group(list(records), whole.entity_id, name, size=size, reason=part.reason)

    def acts(self, entity_id: str | None, kinds: Collection[Kind]) -> list[str]:
        """The deliberate statements that shaped an entity."""
        said = self.review.placings.get(entity_id, ())
        return sorted({each.key for each in said if each.deliberate and each.kind in kinds})

    def beyond(self, whole: Group, own: Collection[str]) -> Group | None:
        """The records that people have joined with these, one from each cluster first."""
        by_cluster = defaultdict(list)
        for key in self.review.members.get(whole.entity_id, ()):
            if key not in own:
                by_cluster[self.review.records[key].entity_id].append(key)
        if not by_cluster:
            return None
        ranked = sorted((n, key) for keys in by_cluster.values() for n, key in enumerate(keys))
        found = self.group([key for _, key in ranked[:SAMPLED]], whole.entity_id, None)
        found.name, found.size = whole.name, len(ranked)
        found.joined = found.decided = True
        found.rests_on = self.acts(whole.entity_id, [Kind.JOINED])
        return found

    def candidates(self, entity: Entity, rivals: Iterable[str], anchor: str) -> list[Group]:
        """The rivals that people have neither joined with `anchor` nor parted from it."""
        resolution, found = self.resolution, dict[str, Group]()
        reasons = {each.entity_id: each.reason for each in entity.candidates}
        for rival in filter(None, map(self.model.entity, rivals)):
            keys = [key for key in typical(rival) if key in resolution.entity_of]
            now = keys and resolution.entity_of[keys[0]]
            if not now or now == resolution.entity(anchor) or now in found:
                continue
            group = self.group([k for k in keys if resolution.entity_of[k] == now], now, rival)
            group.decided = resolution.are_apart(anchor, keys[0])
            group.joined = rival.entity_id in entity.same_as and not group.decided
            group.reason, found[now] = reasons.get(rival.entity_id), group
        return list(found.values())

    def entity_now(self, entity_id: str | None) -> str | None:
        """What has become of one of the model's entities."""
        entity = self.model.entity(entity_id)
        return self.resolution.entity(typical(entity)[0] if entity else stand_in(entity_id or ""))


def name_of_twins(main: Group, twins: Iterable[Group]) -> None:
    """Twins take a confirmed name if one has it, else the larger one's."""
    best = max([main, *twins], key=lambda each: (each.confirmed, each.size))
    if best is not main and best.name.text:
        if best.name.text != main.name.text:
            main.name_of = best.name_of or best.records
        alternatives = main.name.overruled(best.name.text, len(main.name.alternatives)).alternatives
        main.name = Name(best.name.text, best.name.confidence, alternatives)
        main.name_rests_on = best.name_rests_on


def _suggested(entity: Entity, is_confirmed: bool) -> Name:
    """The model's name, unless that is a confirmed one which has been withdrawn since."""
    if entity.confirmed and not is_confirmed:
        first, *rest = entity.alternatives or [""]
        return Name(first, _WITHDRAWN_CONFIDENCE, tuple(rest))
    return Name(entity.name, entity.confidence, entity.alternatives)


def _part_with(entity: Entity, records: Sequence[str]) -> Part | None:
    """The part that these records are, if they are just one."""
    found = [part for part in entity.parts if not set(records).isdisjoint(part.record_ids)]
    return found[0] if len(found) == 1 else None
