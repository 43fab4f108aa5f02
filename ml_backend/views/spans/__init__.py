"""The span view: one task for each text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from e2l.files.json_rows import deciding_annotation
from e2l.ner import Example, Tag
from e2l.ner.corrections import corrected, corrections_in, keys_of
from e2l.ner.examples import Imported
from e2l.ner.files.marks import marks_of
from e2l.ner.starts import spellings
from e2l.records import Record, as_text
from ml_backend.studio.api import Json
from ml_backend.views.answers import Answers
from ml_backend.views.layout import Layout
from ml_backend.views.prediction import Prediction
from ml_backend.views.reading import DatedCorrection, Reading
from ml_backend.views.review import Ledger
from ml_backend.views.spans import offered

NAME = "spans"
_IMPORTED_SCORE = 0.5


class SpanModel(Protocol):
    def __bool__(self) -> bool:
        """False while it has neither rules nor a tagger."""

    def tag(self, texts: Sequence[str], imported: Imported) -> list[Example]: ...


@dataclass(frozen=True)
class _Annotation:
    given: Json
    tags: tuple[Tag, ...]
    shown: tuple[Tag, ...] | None
    """The suggestion that it started from, if that is known."""


def read(task: Json, layout: Layout) -> Reading:
    text = layout.text.render(task["data"])
    records, imported = (Record(text, None, str(task.get("id"))),), imported_spans(task, layout)
    made = list(_annotations(task, layout, text))
    made = [each for each in made if each.given.get("ground_truth")] or made
    corrections, edited = [], []
    for each in made:
        start = imported or () if each.shown is None else each.shown
        when = as_text(each.given.get("updated_at"))
        corrections += [
            DatedCorrection(correction.key, correction.phrase, when, correction)
            for correction in corrections_in(text, start, each.tags)
        ]
        edited += [each] if offered.differ(start, each.tags) else []
    # Somebody's edit beats another's untouched suggestion, whoever came later.
    last = deciding_annotation(each.given for each in edited or made)
    reviews = [not offered.differ(each.shown, each.tags) for each in made if each.shown is not None]
    return Reading(
        records,
        accepted=all(reviews) if reviews else None,
        tags=next((each.tags for each in made if each.given is last), None),
        given_tags=imported,
        corrections=tuple(corrections),
    )


def predict(
    model: SpanModel, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
) -> list[Json | None]:
    texts = [layout.text.render(task["data"]) for task in tasks]
    imported = {
        text: tags
        for task, text in zip(tasks, texts, strict=True)
        if (tags := imported_spans(task, layout)) is not None
    }
    keys = list(map(keys_of, texts))
    remembered = defaultdict(list)
    for each in ledger.corrections(set().union(*keys)):
        remembered[each.key].append(each.correction)
    predictions: list[Json | None] = []
    for task, own, found in zip(tasks, keys, model.tag(texts, imported), strict=True):
        found = corrected(found, [each for key in own for each in remembered.get(key, ())])
        has_opinion = model or found.tags or found.text in imported
        predictions.append(_prediction(found, task, layout, warning) if has_opinion else None)
    return predictions


def _prediction(found: Example, task: Json, layout: Layout, warning: str) -> Json:
    prediction, shown = Prediction(layout, task["data"]), []
    spelling = spellings({tag.label for tag in found.tags}, _labels(task, layout))
    for tag in found.tags:
        label = spelling.get(tag.label)
        if label and prediction.mark(label, layout.text.name, tag.start, tag.end, tag.score):
            shown.append(Tag(tag.start, tag.end, label))
    prediction.tell("findings", warning)
    finished = prediction.finish(found.score)
    offered.note(shown, finished["result"])
    return finished


def _annotations(task: Json, layout: Layout, text: str) -> Iterator[_Annotation]:
    """Those that somebody reviewed."""
    labels, made = _labels(task, layout), task.get("annotations")
    for given in made if isinstance(made, list) else ():
        if not isinstance(given, dict) or given.get("was_cancelled"):
            continue
        answers = Answers(given, task, layout)
        marks = [
            mark
            for mark in answers.marks(lambda tag: len(text))
            if mark.label in labels and mark.tag == layout.text.name
        ]
        tags = tuple(sorted({Tag(mark.start, mark.end, mark.label) for mark in marks}))
        if not answers.unreviewed:
            yield _Annotation(given, tags, offered.before(given, task, answers.offer, marks))


def imported_spans(task: Json, layout: Layout) -> tuple[Tag, ...] | None:
    text = layout.text.render(task["data"])
    try:
        marks = marks_of(task["data"].get("spans"))
    except KeyError, TypeError, ValueError, OverflowError:
        return None
    return tuple(
        Tag(mark.start, min(mark.end, len(text)), mark.label, _IMPORTED_SCORE)
        for mark in marks
        if 0 <= mark.start < min(mark.end, len(text))
    )


def _labels(task: Json, layout: Layout) -> list[str]:
    return [label for tag in layout.labels for label in tag.options(task["data"])]
