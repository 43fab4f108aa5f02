"""What we suggest for a record: its cluster, its name, and what seems wrong with either."""

from collections.abc import Sequence
from dataclasses import replace

from e2l.decisions import Kind, lone_id, stand_in, stands_for
from e2l.model import Model
from e2l.naming import Name
from e2l.results import Entity, Member, Suggestion
from ml_backend.studio import controls
from ml_backend.studio.api import Json
from ml_backend.views import first_format, wording
from ml_backend.views.advice import MOST_CANDIDATES, Adviser, Group, name_of_twins, rivals_of
from ml_backend.views.held import id_of
from ml_backend.views.layout import Layout
from ml_backend.views.offer import MAIN, Flag, Place, slot_name
from ml_backend.views.prediction import Prediction
from ml_backend.views.record.changes import ONLY_THIS, SAME_ENTITY
from ml_backend.views.record.parts import PART
from ml_backend.views.record.task import RecordTask
from ml_backend.views.review import Ledger

_MATES = 4
# Of a larger part, the other records are not listed in the offer and move only once they are seen.
_MOST_FOLLOWERS = 300


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
) -> list[Json | None]:
    shown = [RecordTask.of(task, layout) for task in tasks]
    homes = [model.home(each.key) for each in shown]
    new = iter(model.suggest([e.record for e, home in zip(shown, homes, strict=True) if not home]))
    found = [Suggestion(*home) if home else next(new) for home in homes]
    rivals = [rivals_of(each.entity, [each.member]) if each.entity else [] for each in found]
    clusters = {each.record.entity_id for each in shown} | {
        e.entity.entity_id for e in found if e.entity
    }
    keys = [*(each.key for each in shown), *map(stand_in, filter(None, clusters))]
    adviser = Adviser(model, ledger, keys, (key for own in rivals for key in own))
    notices = wording.notices(ledger, warning)
    return [
        _Screen(adviser, own, suggestion, layout, task["data"]).fill(others, notices)
        for task, own, suggestion, others in zip(tasks, shown, found, rivals, strict=True)
    ]


class _Screen:
    def __init__(
        self, adviser: Adviser, task: RecordTask, found: Suggestion, layout: Layout, data: Json
    ) -> None:
        self._adviser, self._task, self._layout, self._data = adviser, task, layout, data
        self._resolution, self._key = adviser.resolution, task.key
        self._member: Member = found.member
        self._prediction = Prediction(layout, data)
        self._findings: dict[Flag, str] = {}
        self._cluster, self._rests_on = self._cluster_to_show(found.entity)
        self._entity_id = self._resolution.entity(stand_in(self._cluster)) or ""
        is_home = found.entity and adviser.entity_now(found.entity.entity_id) == self._entity_id
        self._entity: Entity | None = (
            found.entity if is_home else adviser.model.entity(self._entity_id)
        )

    def _cluster_to_show(self, likeliest: Entity | None) -> tuple[str, list[str]]:
        """Its own, unless a person has put it elsewhere; and that person's act."""
        resolution, key = self._resolution, self._key
        own = self._adviser.review.records.get(key, self._task.record).entity_id
        if key in resolution.entity_of:
            for each in self._adviser.review.placings.get(resolution.entity_of[key], ()):
                if each.question == key and (cluster := stands_for(each.records[-1])):
                    return cluster, [*each.rests_on] or [each.key] * (
                        each.deliberate or cluster != own
                    )
            if own and resolution.entity_of[key] != resolution.entity(stand_in(own)):
                return str(resolution.entity_of[key]), []
        return own or (likeliest.entity_id if likeliest else ""), []

    def fill(self, rivals: Sequence[str], notices: Sequence[str]) -> Json | None:
        """None for a new cluster that the model has yet to learn."""
        adviser, prediction, layout = self._adviser, self._prediction, self._layout
        is_alone = self._cluster == lone_id(id_of(self._key))
        known = self._entity or self._entity_id in self._resolution.names or is_alone
        if self._cluster and not known:
            return None
        main = adviser.group([self._key], self._entity_id, self._entity)
        main.entity_id, main.rests_on = self._cluster, self._rests_on
        main.name_rests_on = [*main.name_rests_on, *self._rests_on]
        members = adviser.review.members.get(self._entity_id, [])
        mates = self._note_parts(main) or members
        others = self._others(main, rivals) if self._entity else {}
        sent_to = self._note_stray(others)

        offer = prediction.offer
        offer.places |= {MAIN: main.as_place()} | {k: v.as_place(True) for k, v in others.items()}
        can_show = layout.cluster and controls.write(layout.cluster, [self._cluster], self._data)
        offer.lines = {self._key: sent_to or MAIN} if sent_to or can_show else {}
        choices = flags.options(self._data) if (flags := layout.control("flags")) else []
        ticks = [
            f for f in self._findings if f.value in choices and not (f is Flag.WRONG and sent_to)
        ]
        offer.flags = [
            *ticks,
            *[Flag.MIXED] * (Flag.MIXED in self._findings and bool(layout.control("whole"))),
        ]

        prediction.highlight(self._task.pieces, self._member.spans)
        prediction.tell("headline", wording.task(1))
        prediction.name(main)
        prediction.tell("confirmed", wording.confirmation(main))
        prediction.tell("terms", wording.top_terms(adviser, self._entity, mates))
        prediction.fill(layout.cluster, self._cluster)
        prediction.fill(flags, *(flag.value for flag in ticks))
        self._tell_findings(notices)
        self._tell_mates([key for key in mates if key != self._key])
        for number, (slot, other) in enumerate(others.items(), 1):
            prediction.tell(f"candidate{number}", *wording.candidate(adviser, slot, other, "this"))
            answer = ONLY_THIS if slot == sent_to else SAME_ENTITY * other.joined
            prediction.fill(layout.control(f"same{number}"), answer)
        return prediction.finish(self._score(main.name))

    def _note_parts(self, main: Group) -> Sequence[str]:
        """The records of its own part, if the cluster seems mixed and nobody has said."""
        entity, resolution = self._entity, self._resolution
        second = resolution.entity(first_format.part_stand_in(self._cluster, 1))
        is_settled = second == self._entity_id or second in self._adviser.review.members
        parts = (
            entity.parts if entity and entity.entity_id == self._cluster and not is_settled else ()
        )
        own = next((part for part in parts if self._key in part.record_ids), None)
        if not own or self._key in resolution.seen:
            if self._entity and not main.confirmed:  # the name of the whole, then
                main.name = self._adviser.group([], self._entity_id, self._entity).name
            return []
        for number, part in enumerate(parts):
            listed = dict.fromkeys(
                [self._key] * (part is own) + [*part.record_ids[:_MOST_FOLLOWERS]]
            )
            self._prediction.offer.places[f"{PART}{number}"] = Place(records=list(listed))
        if main.confirmed and set(own.record_ids).isdisjoint(resolution.seen):
            main.name, main.confirmed, main.name_rests_on = (
                Name(own.name, entity.confidence if entity else 0),
                False,
                [],
            )
        sizes = [f"{part.name} ({wording.counted(len(part.record_ids))})" for part in parts]
        why = wording.contrast(own.reason, "this one", "the largest")
        self._findings[Flag.MIXED] = f"The cluster holds {wording.listed(sizes)}.{why}"
        return own.record_ids

    def _others(self, main: Group, rivals: Sequence[str]) -> dict[str, Group]:
        """By slot: a cluster that people joined with this one, and those that we would."""
        assert self._entity
        adviser, records = self._adviser, self._adviser.review.records
        found = adviser.candidates(self._entity, rivals, stand_in(self._cluster))
        fitting = self._member.stray and adviser.entity_now(self._member.better_entity)
        found = [each for each in found if not each.decided or each.entity_id == fitting]
        if Flag.MIXED in self._findings:  # which part would be joined is anybody's guess
            found = [replace(each, joined=False) for each in found if each.entity_id == fitting]
        name_of_twins(main, [each for each in found if each.joined])
        for each in adviser.review.placings.get(self._entity_id, ()):
            ends = [stands_for(side[0]) for side in (each.records, each.others) if side]
            if each.kind is Kind.JOINED and self._cluster in ends and all(ends):
                twin = next((end for end in ends if end != self._cluster), None)
                keys = [
                    k
                    for k in adviser.review.members[self._entity_id]
                    if records[k].entity_id == twin
                ]
                if twin and keys and all(twin != other.entity_id for other in found):
                    joined = Group(
                        keys[:3], twin, main.name, size=len(keys), joined=True, decided=True
                    )
                    found.insert(0, replace(joined, rests_on=[*each.rests_on] or [each.key]))
        others = {slot_name(n): each for n, each in enumerate(found[:MOST_CANDIDATES], 1)}
        if twins := [wording.cluster(each) for each in others.values() if each.joined]:
            self._findings[Flag.DUPLICATE] = (
                f"The cluster is the same entity as {wording.listed(twins)}."
            )
        return others

    def _note_stray(self, others: dict[str, Group]) -> str:
        """The slot of the cluster that it fits, if the screen can send it there."""
        member = self._member
        if not (member.stray and self._entity) or self._key in self._resolution.seen:
            return ""
        fitting = member.better_entity and self._adviser.entity_now(member.better_entity)
        slot = next((slot for slot, each in others.items() if each.entity_id == fitting), "")
        fits = f" It fits {wording.cluster(others[slot])}." if slot else ""
        why = wording.contrast(member.reason, "it", "the cluster")
        slot *= bool(self._layout.control("same1"))
        box = f"the box under {slot}" if slot else "the box below"
        self._findings[Flag.WRONG] = (
            f"This record does not belong to its cluster.{why}{fits} To say no, untick {box}."
        )
        return slot

    def _tell_findings(self, notices: Sequence[str]) -> None:
        findings = dict(self._findings)
        if self._layout.control("split"):
            self._prediction.tell("split", findings.pop(Flag.MIXED, ""))
        if self._layout.control("same1"):
            findings.pop(Flag.DUPLICATE, None)
        self._prediction.tell("findings", *notices, *findings.values())

    def _tell_mates(self, keys: Sequence[str]) -> None:
        if keys and self._layout.control("mates"):
            known = (key for key in keys if key in self._adviser.review.records)
            lines = dict.fromkeys(
                self._adviser.line(key) for key, _ in zip(known, range(10 * _MATES), strict=False)
            )
            title = f"It is with {wording.counted(len(keys), 'other record')}"
            self._prediction.tell("mates", title, *list(lines)[:_MATES])

    def _score(self, name: Name) -> float:
        doubts = {
            Flag.WRONG: self._member.stray_score,
            Flag.MIXED: self._entity.merge_score if self._entity else None,
            Flag.DUPLICATE: 0.5,
        }
        score = name.confidence * min((1 - (doubts[f] or 0) for f in self._findings), default=1)
        return score if self._task.record.entity_id else score / 2
