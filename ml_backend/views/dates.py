"""When each correction was made.

Label Studio dates only a whole annotation, so an Update would make every correction in it new
again. The backend therefore notes each one's date in the task's `meta`, where `export` finds it
too. A correction that is not noted there is as new as its annotation's last edit.
"""

import msgspec

from ml_backend.studio.api import Json

KEY = "e2l_dates"
_FORMAT = 1


def kept(task: Json, annotation: Json) -> dict[str, tuple[str, str]]:
    """The time and the person of each act, by its key."""
    try:
        found = task["meta"][KEY]["annotations"][str(annotation.get("id"))]
        return msgspec.convert(found, dict[str, tuple[str, str]])
    except (KeyError, TypeError, msgspec.ValidationError):
        return {}


def meta_to_keep(task: Json, dates: Json) -> Json | None:
    """The task's `meta` with these dates, or None if it has them already."""
    meta = task["meta"] if isinstance(task.get("meta"), dict) else {}
    wanted = {"format": _FORMAT, "annotations": dates}
    return None if meta.get(KEY, wanted | {"annotations": {}}) == wanted else meta | {KEY: wanted}
