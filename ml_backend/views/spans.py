"""The span view: one task for each text."""

from collections.abc import Sequence

import msgspec

from e2l.files import headers
from e2l.files.json_rows import deciding_annotation
from e2l.ner import Example, Rules, Tag, Tagger
from e2l.records import Record, as_text
from ml_backend.studio.api import Json
from ml_backend.views.answers import Answers
from ml_backend.views.layout import Layout
from ml_backend.views.prediction import Prediction
from ml_backend.views.reading import Reading
from ml_backend.views.review import Ledger

NAME = "spans"
_GIVEN_SCORE = 0.5


def read(task: Json, layout: Layout) -> Reading:
    text = _text(task, layout)
    records, made = (Record(text, None, str(task.get("id"))),), task.get("annotations")
    last = deciding_annotation(
        [e for e in made if isinstance(e, dict)] if isinstance(made, list) else []
    )
    if last is None or (answers := Answers(last, task, layout)).unreviewed:
        return Reading(records)
    marks = answers.marks(lambda tag: len(text))
    labels = _labels(task, layout)
    tags = tuple(sorted({Tag(e.start, e.end, e.label) for e in marks if e.label in labels}))
    untouched = (
        answers.offer
        and len(marks) == len(answers.offer.spans)
        and not any(each.by_hand for each in marks)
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
    ledger: Ledger,
    warning: str,
) -> list[Json | None]:
    predictions: list[Json | None] = []
    for task, tagged in zip(tasks, model.tag([_text(task, layout) for task in tasks]), strict=True):
        given = _given(task, tagged.text) if isinstance(model, Rules) else None
        if not model and given is None:  # no rules, and too few annotations yet
            predictions.append(None)
            continue
        found = tagged if given is None else Example(tagged.text, given, _GIVEN_SCORE)
        prediction = Prediction(layout, task["data"])
        labels = _labels(task, layout)
        for tag in found.tags:
            # A rule's TITLE is the config's Title too.
            for label in (
                [tag.label] if tag.label in labels else headers.matching(labels, [tag.label])[:1]
            ):
                if prediction.mark(label, layout.text.name, tag.start, tag.end, tag.score):
                    prediction.offer.spans.append((layout.text.name, tag.start, tag.end))
        prediction.tell("findings", warning)
        predictions.append(prediction.finish(found.score))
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


def _labels(task: Json, layout: Layout) -> list[str]:
    return [label for tag in layout.labels for label in tag.options(task["data"])]
