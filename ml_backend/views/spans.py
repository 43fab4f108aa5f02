"""The span view: one task for each text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from e2l import columns
from e2l.naming import Name
from e2l.ner import Rules, Tag, Tagger
from e2l.records import LONGEST_TEXT, Record
from ml_backend.answers import Answers
from ml_backend.decisions import Reading
from ml_backend.layout import Layout
from ml_backend.studio import Json
from ml_backend.views.sheet import Sheet

if TYPE_CHECKING:
    from ml_backend.views import DecisionsIn


def read(task: Json, layout: Layout) -> Reading:
    text = _text(task, layout)
    records, answers = (Record(text, None, str(task.get("id"))),), Answers.last(task, layout)
    if answers is None or answers.unreviewed:
        return Reading(records)
    marks = answers.marks(len(text))
    labels = layout.spans.options(task["data"]) if layout.spans else []
    tags = tuple(
        sorted({Tag(start, end, label) for _, label, start, end in marks if label in labels})
    )
    untouched = (
        answers.offer
        and len(marks) == len(answers.offer.spans)
        and not any(by_hand for by_hand, *_ in marks)
    )
    return Reading(records, accepted=bool(untouched) if answers.offer else None, tags=tags)


def predict(
    model: Tagger | Rules,
    tasks: Sequence[Json],
    layout: Layout,
    decisions_in: "DecisionsIn",
    warning: str,
) -> list[Json | None]:
    if not model:  # no rules, and too few annotations yet
        return [None] * len(tasks)
    predictions: list[Json | None] = []
    for task, found in zip(tasks, model.tag([_text(task, layout) for task in tasks]), strict=True):
        sheet = Sheet(layout, task["data"], None, Name(), [])
        labels = layout.spans.options(task["data"]) if layout.spans else []
        for tag in found.tags:
            # A rule's TITLE is the config's Title too.
            for label in (
                [tag.label] if tag.label in labels else columns.matching(labels, [tag.label])[:1]
            ):
                sheet.mark(label, tag.start, tag.end, tag.score)
        predictions.append(sheet.finish(found.score, findings=[warning]))
    return predictions


def _text(task: Json, layout: Layout) -> str:
    return layout.text.render(task["data"])[:LONGEST_TEXT]
