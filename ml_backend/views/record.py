"""The record view: one task for each record."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from e2l.model import Model
from e2l.naming import Name
from e2l.records import Record
from e2l.results import Entity, Member
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import cell
from ml_backend.views.answers import Answers
from ml_backend.views.decisions import Decision, Reading, Verdict
from ml_backend.views.layout import Layout
from ml_backend.views.offer import Flag, digest
from ml_backend.views.prediction import Prediction, describe, listed, suggested_name, twins_finding

if TYPE_CHECKING:
    from ml_backend.views import DecisionsIn


def read(task: Json, layout: Layout) -> Reading:
    text, task_id = layout.text.render(task["data"]), str(task.get("id"))
    given = cell(task["data"], layout.cluster_column).strip() if layout.cluster_column else ""
    untouched = Reading((Record(text, given or None, task_id),))
    answers = Answers.last(task, layout)
    if answers is None:
        return untouched

    offer, entity_id = answers.offer, answers.one(layout.cluster) or given
    moved = (
        digest(entity_id) != offer.entity
        if offer
        else answers.typed(layout.cluster) and entity_id != given
    )
    name, corrected = answers.name(moved)
    if answers.unreviewed and not (moved or corrected):
        return untouched
    # Findings and spans were about the cluster that was shown, so they lapse with a move.
    ticked = (
        () if moved else tuple(flag for flag in Flag if flag.value in answers.every(layout.flags))
    )
    shown = offer.flags if offer and not moved else frozenset()
    rejected = tuple(flag for flag in Flag if flag in shown and flag not in ticked)
    wrong, (added, removed) = Flag.WRONG in ticked, answers.evidence(len(text))
    record = Record(text, entity_id or None, task_id, wrong, added, () if moved else removed)
    decision = Decision(
        entity_id, task_id, answers.moment, None if wrong else name, corrected, ticked, rejected
    )
    return Reading((record,), (decision,), not corrected if offer and decision.name else None)


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, decisions_in: "DecisionsIn", warning: str
) -> list[Json | None]:
    records = [read(task, layout).records[0] for task in tasks]
    members = [suggestion.member for suggestion in model.suggest(records)]
    homes = [
        record.entity_id or member.better_entity or ""
        for record, member in zip(records, members, strict=True)
    ]
    decisions = decisions_in(set(homes) - {""})
    advisers = {
        key: _Adviser(model, key, Verdict(decisions.get(key, ())), layout) for key in set(homes)
    }
    return [
        advisers[home].advise(task["data"], record, member, warning)
        for task, record, member, home in zip(tasks, records, members, homes, strict=True)
    ]


class _Adviser:
    """Advises on the records of one cluster."""

    def __init__(self, model: Model, entity_id: str, verdict: Verdict, layout: Layout) -> None:
        self._model, self._entity_id, self._verdict, self._layout = (
            model,
            entity_id,
            verdict,
            layout,
        )
        self._entity, self._confirmed = model.entity(entity_id), verdict.name
        self._vouched = {each.task_id for each in verdict.decisions if Flag.WRONG in each.rejected}
        parts = self._entity.parts if self._entity and Flag.MIXED not in verdict.rejected else ()
        self._parts = [(part, verdict.part_name(part.record_ids)) for part in parts]
        self._part_of = {
            key: number for number, part in enumerate(parts) for key in part.record_ids
        }

    def advise(self, data: Json, record: Record, member: Member, warning: str) -> Json | None:
        """None for a new cluster that the model has yet to learn."""
        entity, layout = self._entity, self._layout
        if self._entity_id and not entity and not self._confirmed:
            return None
        name = self._name(member)
        findings = dict(self._findings(entity, member, record)) if entity else {}
        choices = layout.flags.options(data) if layout.flags else []
        prediction = Prediction(
            layout,
            data,
            self._entity_id,
            name,
            [flag for flag in findings if flag.value in choices],
        )
        for span in member.spans:
            prediction.highlight(span.start, span.end, span.score)
        doubts = {
            Flag.WRONG: member.stray_score,
            Flag.MIXED: entity and entity.merge_score,
            Flag.DUPLICATE: 0.5,
        }
        score = name.confidence * min((1 - (doubts[flag] or 0) for flag in findings), default=1)
        return prediction.finish(
            score if record.entity_id else score / 2,
            cluster=[self._entity_id],
            findings=[*findings.values(), warning],
            flags=[flag.value for flag in findings],
        )

    def _name(self, member: Member) -> Name:
        entity, confirmed, limit = self._entity, self._confirmed, self._model.options.alternatives
        name = suggested_name(entity, confirmed) if entity else Name()
        if member.record_id in self._part_of:
            part, part_confirmed = self._parts[self._part_of[member.record_id]]
            name = Name(part.name, name.confidence, name.overruled(part.name, limit).alternatives)
            confirmed = part_confirmed or confirmed
        return name.overruled(confirmed, limit) if confirmed else name

    def _findings(
        self, entity: Entity, member: Member, record: Record
    ) -> Iterator[tuple[Flag, str]]:
        if record.wrong or (member.stray and member.record_id not in self._vouched):
            better = (
                f" It fits {describe(self._model, member.better_entity)}."
                if member.better_entity
                else ""
            )
            yield Flag.WRONG, f"Wrong record? It is unlike the rest of its cluster.{better}"
        if self._parts:
            here = self._part_of.get(member.record_id)
            parts = [
                f"{confirmed or part.name} ({len(part.record_ids)} "
                f"records{', this one too' * (number == here)})"
                for number, (part, confirmed) in enumerate(self._parts)
            ]
            yield Flag.MIXED, f"Mixed cluster? It seems to hold {listed(parts)}."
        if entity.same_as and Flag.DUPLICATE not in self._verdict.rejected:
            yield Flag.DUPLICATE, twins_finding(self._model, entity.same_as)
