"""Which spans an annotator was shown. The annotation itself holds only those that were kept."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import msgspec

from e2l.ner import Tag
from e2l.records import as_text
from ml_backend.studio.api import Json
from ml_backend.views.answers import Mark
from ml_backend.views.offer import Offer

_KEY, _FORMAT = "e2l_spans", 1
# Any span can be deleted, so several carry the list. Not all, or it would grow with their square.
_MOST_CARRIERS = 8
_Offset = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class _Noted(msgspec.Struct):
    format: int
    spans: list[tuple[_Offset, _Offset, str]]


def note(shown: Sequence[Tag], results: list[Json]) -> None:
    """In the results' `meta`, which survives submission."""
    noted = {"format": _FORMAT, "spans": [[tag.start, tag.end, tag.label] for tag in shown]}
    for result in results:
        result.pop("meta", None)
    for result in results[:: len(results) // _MOST_CARRIERS + 1]:
        result["meta"] = {_KEY: noted}


def before(
    annotation: Json, task: Json, first_format: Offer | None, marks: Sequence[Mark]
) -> tuple[Tag, ...] | None:
    """None if the annotation is not known to have started from a prediction."""
    for result in _objects(annotation.get("result")):
        try:
            noted = msgspec.convert(result["meta"][_KEY], _Noted)
        except KeyError, TypeError, msgspec.ValidationError, UnicodeError:
            continue
        if noted.format == _FORMAT:
            return tuple(Tag(start, end, as_text(label)) for start, end, label in noted.spans)
    if first_format:
        # Version 0.1 listed spans in an id, without labels. An untouched span has its own.
        untouched = {(each.start, each.end): each.label for each in marks if not each.by_hand}
        listed = [(start, end) for _, start, end in first_format.spans]
        return tuple(Tag(*span, untouched.get(span, "")) for span in sorted({*listed, *untouched}))
    return _predicted(annotation, task)


def differ(shown: Iterable[Tag], kept: Iterable[Tag]) -> bool:
    one, other = ({(tag.start, tag.end, tag.label) for tag in tags} for tags in (shown, kept))
    return one != other


def _predicted(annotation: Json, task: Json) -> tuple[Tag, ...] | None:
    """For an annotation without any of the suggested spans. A resumed draft names no parent."""
    made, parent = as_text(annotation.get("created_at")), annotation.get("parent_prediction")
    earlier = [
        each
        for each in _objects(task.get("predictions"))
        if (each.get("id") == parent if parent else as_text(each.get("created_at")) <= made)
    ]
    if not earlier:
        return None
    newest = max(earlier, key=lambda each: as_text(each.get("created_at")))
    values = _objects([result.get("value") for result in _objects(newest.get("result"))])
    return tuple(
        Tag(value["start"], value["end"], as_text(label))
        for value in values
        if type(value.get("start")) is type(value.get("end")) is int
        and isinstance(value.get("labels"), list)
        for label in value["labels"]
    )


def _objects(items: Any) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
