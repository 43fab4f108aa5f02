"""Filling in a prediction, so that it is valid for whichever controls the config has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from e2l.model import Model
from e2l.naming import Name
from e2l.results import Entity
from ml_backend.studio import controls
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.views.layout import Layout
from ml_backend.views.offer import Flag, Offer, digest

_MOST_LISTED = 4
_WITHDRAWN_CONFIDENCE = 0.5
_READ_ONLY = ("alternatives", "findings")


@dataclass
class Prediction:
    layout: Layout
    data: Json
    entity_id: str | None
    name: Name
    flags: Iterable[Flag]
    """The findings that the annotator can reject."""
    _marks: list[tuple[str, int, int, float | None]] = field(default_factory=list)

    def mark(self, label: str, start: int, end: int, score: float | None = None) -> None:
        if self.layout.spans and label in self.layout.spans.options(self.data):
            self._marks.append((label, start, end, score))

    def highlight(self, start: int, end: int, score: float) -> None:
        for label in self.layout.evidence_labels[:1]:
            self.mark(label, start, end, score)

    def finish(self, score: float, **texts: Sequence[str]) -> Json:
        """`texts` fills controls by their role.

        No model version is set: Label Studio then uses the one that /setup just gave it.
        """
        layout, text = self.layout, self.layout.text.render(self.data)
        evidence = tuple(
            (start, end) for label, start, end, _ in self._marks if label in layout.evidence_labels
        )
        offer = Offer(
            digest(self.entity_id),
            digest(" ".join(self.name.text.split())),
            frozenset(self.flags),
            evidence,
        )
        results = []
        for number, (label, start, end, weight) in enumerate(self._marks):
            value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
            # One span carries the offer, for a config that has nothing but spans.
            key = f"e2l_span{number}" if number else offer.result_id("span")
            results.append(
                _result(layout.spans, key, value)
                | ({"score": weight} if weight is not None else {})
            )
        alternatives = [
            f"{number}. {name}" for number, name in enumerate(self.name.alternatives, 2)
        ]
        for role, wanted in {
            "name": [self.name.text],
            "alternatives": alternatives,
            **texts,
        }.items():
            control = getattr(layout, role)
            if control and (held := controls.write(control, list(filter(None, wanted)), self.data)):
                results.append(
                    _result(control, offer.result_id(role), held) | {"readonly": role in _READ_ONLY}
                )
        return {"result": results, "score": round(score, 4)}


def _result(control: ConfigTag | None, key: str, value: Json) -> Json:
    assert control
    return {
        "id": key,
        "from_name": control.name,
        "to_name": control.to_name,
        "type": control.kind,
        "value": value,
    }


def suggested_name(entity: Entity, confirmed: str | None) -> Name:
    """The model's name, unless that is a confirmed one which has been withdrawn since."""
    if entity.confirmed and not confirmed and entity.alternatives:
        return Name(entity.alternatives[0], _WITHDRAWN_CONFIDENCE, entity.alternatives[1:])
    return Name(entity.name, entity.confidence, entity.alternatives)


def describe(model: Model, entity_id: str) -> str:
    entity = model.entity(entity_id)
    return (
        f"cluster {entity_id} ({entity.name})" if entity and entity.name else f"cluster {entity_id}"
    )


def listed(items: Sequence[str]) -> str:
    more = [f"{len(items) - _MOST_LISTED} more"] * (len(items) > _MOST_LISTED)
    return " and ".join([*items[:_MOST_LISTED], *more])


def twins_finding(model: Model, entity_ids: Sequence[str]) -> str:
    twins = listed([describe(model, key) for key in entity_ids])
    return f"Duplicate cluster? It seems to be the same as {twins}."
