"""One annotation's results. Label Studio stores whatever it is sent, so none is trusted."""

import re

from e2l.files.json_rows import deciding_annotation
from ml_backend.studio import controls
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.views.layout import Layout
from ml_backend.views.offer import Offer, digest

_NUMBERED = re.compile(r"(\d+)\. (.+)", re.DOTALL)
Spans = tuple[tuple[int, int], ...]


class Answers:
    def __init__(self, annotation: Json, layout: Layout) -> None:
        self._layout = layout
        self._results = [
            each for each in _dicts(annotation.get("result")) if isinstance(each.get("value"), dict)
        ]
        self.moment = str(annotation.get("updated_at"))
        self.offer = next(
            filter(None, (Offer.from_id(each.get("id")) for each in self._results)), None
        )
        # "Create annotations from predictions" leaves none of the editor's traces.
        self.unreviewed = bool(
            annotation.get("parent_prediction")
            and not annotation.get("lead_time")
            and not any("origin" in each for each in self._results)
        )

    @classmethod
    def last(cls, task: Json, layout: Layout) -> "Answers | None":
        annotation = deciding_annotation(_dicts(task.get("annotations")))
        return None if annotation is None else cls(annotation, layout)

    def every(self, control: ConfigTag | None) -> list[str]:
        return [
            text for each in self._of(control) if control for text in controls.read(control, each)
        ]

    def one(self, control: ConfigTag | None) -> str:
        """The last, since a TextArea without a limit appends a correction to the suggestion."""
        return "".join(self.every(control)[-1:])

    def typed(self, control: ConfigTag | None) -> bool:
        return not self.unreviewed and any(
            each.get("origin") != "prediction" for each in self._of(control)
        )

    def name(self, moved: bool = False) -> tuple[str | None, bool]:
        """The name, and whether it is a correction. Typing beats picking."""
        layout = self._layout
        name = " ".join(self.one(layout.name).split())
        if name and (digest(name) != self.offer.name if self.offer else self.typed(layout.name)):
            return name, True
        if moved:  # what was suggested names the cluster that the record left
            return None, False
        if pick := re.search(r"\d+", self.one(layout.pick)):
            numbered = filter(None, map(_NUMBERED.fullmatch, self.every(layout.alternatives)))
            picked = next((found[2] for found in numbered if found[1] == pick[0]), None)
            return picked, picked is not None
        return name or None, False

    def marks(self, length: int) -> list[tuple[bool, str, int, int]]:
        """Each span within the text as (by a person, label, start, end), people's last."""
        control = self._layout.spans
        found = [
            (result.get("origin") != "prediction", label, start, end)
            for result in self._of(control)
            if control
            and type(start := result["value"].get("start")) is int
            and type(end := result["value"].get("end")) is int
            and 0 <= start < end <= length
            for label in controls.read(control, result)
        ]
        return sorted(found, key=lambda mark: mark[0])

    def evidence(self, length: int) -> tuple[Spans, Spans]:
        """The spans that were added, and the suggested ones that were removed."""
        offered, labels = self.offer.spans if self.offer else (), self._layout.evidence_labels
        by_hand = {
            (start, end): own for own, label, start, end in self.marks(length) if label in labels
        }
        added = (span for span, own in by_hand.items() if own and span not in offered)
        return tuple(added), tuple(span for span in offered if span not in by_hand)

    def _of(self, control: ConfigTag | None) -> list[Json]:
        return [each for each in self._results if control and each.get("from_name") == control.name]


def _dicts(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
