"""What a task and its annotations say: the record, and the annotator's decision."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from e2l import columns
from e2l.records import LONGEST_TEXT, Record
from ml_backend import controls
from ml_backend.label_config import Tag, cell
from ml_backend.layout import EVIDENCE_LABELS, Layout
from ml_backend.offer import Flag, Offer, digest
from ml_backend.studio import Json

_NUMBERED = re.compile(r"(\d+)\. (.+)", re.DOTALL)


@dataclass(frozen=True)
class Decision:
    """What one annotation says about its record's cluster."""

    record_id: str
    name: str | None
    corrected: bool
    """The name was typed or picked, not merely left as it was suggested."""
    moment: str
    ticked: tuple[Flag, ...]
    rejected: tuple[Flag, ...]


@dataclass(frozen=True)
class Reading:
    record: Record
    decision: Decision | None = None


def agreed_name(decisions: Iterable[Decision]) -> str | None:
    """The latest correction, else the latest acceptance: a stale suggestion undoes nothing."""
    named = [decision for decision in decisions if decision.name]
    return (
        max(named, key=lambda each: (each.corrected, each.moment, each.record_id)).name
        if named
        else None
    )


def cluster_name(decisions: Iterable[Decision]) -> str | None:
    """A name given to a record of a mixed cluster names its part only."""
    return agreed_name(each for each in decisions if Flag.MIXED not in each.ticked)


def read_task(task: Json, layout: Layout) -> Reading:
    data = task["data"] if isinstance(task.get("data"), dict) else {}
    text, record_id = layout.text.render(data)[:LONGEST_TEXT], str(task.get("id"))
    given = cell(data, layout.cluster_column).strip() if layout.cluster_column else ""
    annotation = _last_word(task)
    if annotation is None:
        return Reading(Record(text, given or None, record_id))

    answers = _Answers(annotation, layout)
    offer = answers.offer
    entity_id = answers.one(layout.cluster) or given
    moved = (
        digest(entity_id) != offer.entity
        if offer
        else answers.typed(layout.cluster) and entity_id != given
    )
    name, corrected = answers.name(moved)
    if answers.unreviewed and not (moved or corrected):
        return Reading(Record(text, given or None, record_id))

    # Findings were about the cluster that was shown, so they lapse when the record is moved.
    ticked = (
        () if moved else tuple(flag for flag in Flag if flag.value in answers.every(layout.flags))
    )
    shown = offer.flags if offer and not moved else frozenset()
    rejected = tuple(flag for flag in Flag if flag in shown and flag not in ticked)
    wrong = Flag.WRONG in ticked
    record = Record(text, entity_id or None, record_id, wrong, *answers.evidence(len(text), moved))
    moment = str(annotation.get("updated_at"))
    return Reading(
        record, Decision(record_id, None if wrong else name, corrected, moment, ticked, rejected)
    )


def _last_word(task: Json) -> Json | None:
    """Ground truth, else the latest annotation. A skip still holds the prediction, and is none."""
    annotations = [
        each for each in _dicts(task.get("annotations")) if not each.get("was_cancelled")
    ]
    return max(
        annotations,
        key=lambda each: (bool(each.get("ground_truth")), str(each.get("updated_at"))),
        default=None,
    )


def _dicts(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


class _Answers:
    """One annotation's results. Label Studio stores whatever it is sent, so none is trusted."""

    def __init__(self, annotation: Json, layout: Layout) -> None:
        self._layout = layout
        self._results = [
            each for each in _dicts(annotation.get("result")) if isinstance(each.get("value"), dict)
        ]
        self.offer = next(
            filter(None, (Offer.from_id(each.get("id")) for each in self._results)), None
        )
        # "Create annotations from predictions" leaves none of the editor's traces.
        self.unreviewed = bool(
            annotation.get("parent_prediction")
            and not annotation.get("lead_time")
            and not any("origin" in each for each in self._results)
        )

    def of(self, control: Tag | None) -> list[Json]:
        return [each for each in self._results if control and each.get("from_name") == control.name]

    def every(self, control: Tag | None) -> list[str]:
        return [
            text for each in self.of(control) if control for text in controls.read(control, each)
        ]

    def one(self, control: Tag | None) -> str:
        """The last, since a TextArea without a limit appends a correction to the suggestion."""
        return "".join(self.every(control)[-1:])

    def typed(self, control: Tag | None) -> bool:
        return not self.unreviewed and any(
            each.get("origin") != "prediction" for each in self.of(control)
        )

    def name(self, moved: bool) -> tuple[str | None, bool]:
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

    def evidence(self, length: int, moved: bool) -> tuple[tuple[tuple[int, int], ...], ...]:
        """The spans that were added, and the suggested ones that were removed."""
        spans = self._layout.spans
        if spans is None:
            return (), ()
        labels = [path[-1] for path in spans.paths]
        evidence = columns.matching(labels, EVIDENCE_LABELS) or labels[:1]
        offered = self.offer.spans if self.offer else ()
        origins = {
            (start, end): result.get("origin")
            for result in self.of(spans)
            if type(start := result["value"].get("start")) is int
            and type(end := result["value"].get("end")) is int
            and 0 <= start < end <= length
            and set(controls.read(spans, result)) & set(evidence)
        }
        added = (
            span
            for span, origin in origins.items()
            if origin != "prediction" and span not in offered
        )
        return tuple(added), tuple(span for span in offered if span not in origins and not moved)
