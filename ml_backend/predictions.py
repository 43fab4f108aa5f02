"""A suggestion, overruled by what annotators have decided since, as a Label Studio prediction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from e2l import columns
from e2l.model import Model
from e2l.naming import Name
from e2l.records import Record
from e2l.results import Entity, Member, Part
from ml_backend import controls
from ml_backend.label_config import Tag
from ml_backend.layout import EVIDENCE_LABELS, Layout
from ml_backend.offer import Flag, Offer, digest
from ml_backend.readings import Decision, agreed_name, cluster_name, read_task
from ml_backend.studio import Json

_MOST_LISTED = 4


def predict(
    model: Model,
    tasks: Sequence[Any],
    layout: Layout,
    decisions_in: Callable[[set[str]], dict[str, list[Decision]]],
    warning: str,
) -> list[Json | list[Json]]:
    """One entry for each task. An empty list tells Label Studio to ask again next time."""
    usable = [
        place
        for place, task in enumerate(tasks)
        if isinstance(task, dict) and isinstance(task.get("data"), dict)
    ]
    records = [read_task(tasks[place], layout).record for place in usable]
    members = [suggestion.member for suggestion in model.suggest(records)]
    homes = [
        record.entity_id or member.better_entity
        for record, member in zip(records, members, strict=True)
    ]
    decisions = decisions_in(set(filter(None, homes)))
    advisers = {key: Adviser(model, key, decisions.get(key or "", [])) for key in set(homes)}
    results: list[Json | list[Json]] = [[] for _ in tasks]
    for place, record, member, home in zip(usable, records, members, homes, strict=True):
        if advice := advisers[home].advise(record, member):
            results[place] = _render(advice, record, tasks[place]["data"], layout, warning)
    return results


@dataclass(frozen=True)
class Advice:
    """All that the annotator is told about one record."""

    entity_id: str | None
    name: Name
    member: Member
    findings: dict[Flag, str]
    score: float


class Adviser:
    """Advises on the records of one cluster, given the decisions made in it."""

    def __init__(self, model: Model, entity_id: str | None, decisions: Sequence[Decision]) -> None:
        self._model, self._entity_id, self._entity = model, entity_id, model.entity(entity_id)
        self._confirmed = cluster_name(decisions)
        self._own = {decision.record_id: decision for decision in decisions}
        # The latest word on a finding stands.
        self._rejected: set[Flag] = set()
        for decision in sorted(decisions, key=lambda each: each.moment):
            self._rejected = (self._rejected - set(decision.ticked)) | set(decision.rejected)
        parts = self._entity.parts if self._entity and Flag.MIXED not in self._rejected else ()
        self._parts = [(part, self._part_name(part)) for part in parts]
        self._part_of = {
            key: number for number, part in enumerate(parts) for key in part.record_ids
        }

    def advise(self, record: Record, member: Member) -> Advice | None:
        """None for a new cluster that the model has yet to learn."""
        entity = self._entity
        if self._entity_id and not entity and not self._confirmed:
            return None
        name = Name(entity.name, entity.confidence, entity.alternatives) if entity else Name()
        confirmed, limit = self._confirmed, self._model.options.alternatives
        if member.record_id in self._part_of:
            part, part_confirmed = self._parts[self._part_of[member.record_id]]
            name = Name(part.name, name.confidence, name.overruled(part.name, limit).alternatives)
            confirmed = part_confirmed or confirmed
        if confirmed:
            name = name.overruled(confirmed, limit)

        findings = dict(self._findings(entity, member, record)) if entity else {}
        doubts = {
            Flag.WRONG: member.stray_score,
            Flag.MIXED: entity and entity.merge_score,
            Flag.DUPLICATE: 0.5,
        }
        score = name.confidence * min((1 - (doubts[flag] or 0) for flag in findings), default=1)
        return Advice(
            self._entity_id, name, member, findings, score * (1 if record.entity_id else 0.5)
        )

    def _part_name(self, part: Part) -> str | None:
        decisions = (self._own[key] for key in part.record_ids if key in self._own)
        return agreed_name(each for each in decisions if Flag.MIXED in each.ticked)

    def _findings(
        self, entity: Entity, member: Member, record: Record
    ) -> Iterator[tuple[Flag, str]]:
        own = self._own.get(member.record_id)
        if record.wrong or (member.stray and not (own and Flag.WRONG in own.rejected)):
            better = (
                f" It fits {self._describe(member.better_entity)}." if member.better_entity else ""
            )
            yield Flag.WRONG, f"Wrong record? It is unlike the rest of its cluster.{better}"
        if self._parts:
            here = self._part_of.get(member.record_id)
            parts = [
                f"{confirmed or part.name} ({len(part.record_ids)} "
                f"records{', this one too' * (number == here)})"
                for number, (part, confirmed) in enumerate(self._parts)
            ]
            yield Flag.MIXED, f"Mixed cluster? It seems to hold {_listed(parts)}."
        if entity.same_as and Flag.DUPLICATE not in self._rejected:
            twins = _listed([self._describe(key) for key in entity.same_as])
            yield Flag.DUPLICATE, f"Duplicate cluster? It seems to be the same as {twins}."

    def _describe(self, entity_id: str) -> str:
        entity = self._model.entity(entity_id)
        return (
            f"cluster {entity_id} ({entity.name})"
            if entity and entity.name
            else f"cluster {entity_id}"
        )


def _render(advice: Advice, record: Record, data: Json, layout: Layout, warning: str) -> Json:
    """No model version is set: Label Studio then uses the one that /setup just gave it."""
    shown = layout.flags.options(data) if layout.flags else []
    spans = advice.member.spans if layout.spans else ()
    offer = Offer(
        digest(advice.entity_id),
        digest(" ".join(advice.name.text.split())),
        frozenset(flag for flag in advice.findings if flag.value in shown),
        tuple((span.start, span.end) for span in spans),
    )

    def result(control: Tag, role: str, value: Json, **more: object) -> Json:
        names = {"from_name": control.name, "to_name": control.to_name, "type": control.kind}
        return {"id": offer.result_id(role), **names, "value": value, **more}

    results = []
    if layout.spans:
        labels = layout.spans.options({})
        label = next(
            (found for name in EVIDENCE_LABELS for found in columns.matching(labels, [name])),
            labels[0],
        )
        for number, span in enumerate(spans):
            value = {
                "start": span.start,
                "end": span.end,
                "text": record.text[span.start : span.end],
                "labels": [label],
            }
            results.append(result(layout.spans, f"span{number}", value, score=span.score))
    filled = {
        "name": (layout.name, [advice.name.text]),
        "alternatives": (
            layout.alternatives,
            [f"{n}. {text}" for n, text in enumerate(advice.name.alternatives, 2)],
        ),
        "cluster": (layout.cluster, [advice.entity_id or ""]),
        "findings": (layout.findings, [*advice.findings.values(), warning]),
        "flags": (layout.flags, [flag.value for flag in advice.findings]),
    }
    for role, (control, texts) in filled.items():
        if control and (held := controls.write(control, list(filter(None, texts)), data)):
            results.append(
                result(control, role, held, readonly=role in ("alternatives", "findings"))
            )
    return {"result": results, "score": round(advice.score, 4)}


def _listed(items: list[str]) -> str:
    more = [f"{len(items) - _MOST_LISTED} more"] * (len(items) > _MOST_LISTED)
    return " and ".join(items[:_MOST_LISTED] + more)
