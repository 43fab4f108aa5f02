"""The span view: one task for each text."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from e2l.files import headers
from e2l.naming import Name
from e2l.ner import Example, Rules, Tag, Tagger
from e2l.records import Record, as_text
from ml_backend.studio.api import Json
from ml_backend.views.answers import Answers
from ml_backend.views.decisions import Reading
from ml_backend.views.layout import Layout
from ml_backend.views.prediction import Prediction

if TYPE_CHECKING:
    from ml_backend.views import DecisionsIn


_GIVEN_SCORE = 0.5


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
    return Reading(
        records,
        accepted=bool(untouched) if answers.offer else None,
        tags=tags,
        given_tags=_given(task, text),
    )


def predict(
    model: Tagger | Rules,
    tasks: Sequence[Json],
    layout: Layout,
    decisions_in: "DecisionsIn",
    warning: str,
) -> list[Json | None]:
    predictions: list[Json | None] = []
    for task, tagged in zip(tasks, model.tag([_text(task, layout) for task in tasks]), strict=True):
        given = _given(task, tagged.text) if isinstance(model, Rules) else None
        if not model and given is None:  # no rules, and too few annotations yet
            predictions.append(None)
            continue
        found = tagged if given is None else Example(tagged.text, given, _GIVEN_SCORE)
        prediction = Prediction(layout, task["data"], None, Name(), [])
        labels = layout.spans.options(task["data"]) if layout.spans else []
        for tag in found.tags:
            # A rule's TITLE is the config's Title too.
            for label in (
                [tag.label] if tag.label in labels else headers.matching(labels, [tag.label])[:1]
            ):
                prediction.mark(label, tag.start, tag.end, tag.score)
        predictions.append(prediction.finish(found.score, findings=[warning]))
    return predictions


def _given(task: Json, text: str) -> tuple[Tag, ...] | None:
    try:
        spans = msgspec.convert(task["data"].get("spans"), list[tuple[int, int, str]])
    except msgspec.ValidationError:
        return None
    return tuple(
        Tag(start, end, as_text(label), _GIVEN_SCORE)
        for start, end, label in spans
        if 0 <= start < end <= len(text)
    )


def _text(task: Json, layout: Layout) -> str:
    return layout.text.render(task["data"])
