"""When each correction was made.

Label Studio dates only a whole annotation, so an Update would make every correction in it new
again. The backend therefore notes each one's date in the task's `meta`, where `export` finds it
too. A correction that is not noted there is as new as its annotation's last edit.
"""

import msgspec

from ml_backend.studio.api import Json
from ml_backend.views.reading import Dates, Reading

KEY = "e2l_dates"
_FORMAT = 1


def kept(task: Json, annotation: Json) -> dict[str, tuple[str, str]]:
    """The time and the person of each act, by its key."""
    try:
        found = task["meta"][KEY]["annotations"][str(annotation.get("id"))]
        return msgspec.convert(found, dict[str, tuple[str, str]])
    except KeyError, TypeError, msgspec.ValidationError:
        return {}


def lacks_dates(task: Json) -> bool:
    return bool(task.get("annotations")) and KEY not in _meta(task)


def with_dates(task: Json, dates: Dates) -> Json:
    return task | {"meta": _meta(task) | {KEY: {"format": _FORMAT, "annotations": dates}}}


def meta_to_keep(task: Json, reading: Reading) -> Json | None:
    """The task's `meta` with the reading's dates, or None if nothing needs to be written.

    Annotations that answer no suggestion come by the thousand, with an import. Their dates stay
    in the store until one of them is edited.
    """
    meta, wanted = _meta(task), with_dates(task, reading.dates)["meta"]
    is_needed = KEY in meta or reading.accepted is False or _outdates(task, reading.dates)
    return wanted if is_needed and wanted != meta else None


def _outdates(task: Json, dates: Dates) -> bool:
    """Whether an annotation was edited after one of its acts."""
    annotations = (each for each in task["annotations"] if isinstance(each, dict)) if dates else ()
    return any(
        when != each.get("updated_at")
        for each in annotations
        for when, _ in dates.get(str(each.get("id")), {}).values()
    )


def _meta(task: Json) -> Json:
    return task["meta"] if isinstance(task.get("meta"), dict) else {}
