"""Filling in a prediction, so that it is valid for whichever controls the config has."""

from collections.abc import Iterable, Sequence

from e2l.results import Span
from ml_backend.studio import controls
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.views.advice import Group
from ml_backend.views.display import Piece, on_screen
from ml_backend.views.layout import Layout
from ml_backend.views.offer import FORMAT, Offer


class Prediction:
    def __init__(self, layout: Layout, data: Json) -> None:
        self._layout, self._data = layout, data
        self._results: list[Json] = []
        self.offer = Offer(FORMAT)

    def mark(self, label: str, tag: str, start: int, end: int, score: float | None = None) -> bool:
        """False if the config has no such label for that text."""
        control = self._layout.labels_for(tag, label, self._data)
        if control:
            text = self._layout.text_named(tag).render(self._data)[start:end]
            value = {"start": start, "end": end, "text": text, "labels": [label]}
            more = {"to_name": tag} | ({} if score is None else {"score": score})
            self._add(control, value, **more)
        return bool(control)

    def highlight(self, pieces: Sequence[Piece], spans: Iterable[Span]) -> None:
        for label in self._layout.evidence_labels[:1]:
            for span in spans:
                for shown in on_screen(pieces, span.start, span.end):
                    if self.mark(label, *shown, span.score):
                        self.offer.spans.append(shown)

    def fill(self, control: ConfigTag | None, *texts: str) -> None:
        if control and (value := controls.write(control, [*filter(None, texts)], self._data)):
            self._add(control, value)

    def tell(self, name: str, *texts: str) -> None:
        """In a box that the annotator cannot change, if the config has it."""
        control = self._layout.control(name)
        if control and (value := controls.write(control, [*filter(None, texts)], self._data)):
            self._add(control, value, readonly=True)

    def name(self, group: Group) -> None:
        self.fill(self._layout.name, group.name.text)
        numbered = enumerate(group.name.alternatives, 2)
        self.tell("alternatives", *(f"{number}. {name}" for number, name in numbered))

    def finish(self, score: float) -> Json:
        """No model version is set: Label Studio then uses the one that /setup just gave it."""
        # A result that the annotator empties is not submitted, so the offer needs a safe one.
        safe = [each for each in self._results if each.get("readonly")][:1]
        one_for_each_control = {each["from_name"]: each for each in self._results}.values()
        for each in safe or one_for_each_control:
            each["meta"] = self.offer.as_meta()
        return {"result": self._results, "score": round(score, 4)}

    def _add(self, control: ConfigTag, value: Json, **more: object) -> None:
        self._results.append(
            {
                "id": f"e2l{FORMAT}_{len(self._results)}",
                "from_name": control.name,
                "to_name": control.to_name,
                "type": control.kind,
                "value": value,
                **more,
            }
        )
