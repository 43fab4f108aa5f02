"""The bodies of Label Studio's requests, decoded within limits that bound time and memory."""

import re
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from itertools import count
from typing import Annotated, Any, ClassVar, TypedDict

import msgspec
from werkzeug.exceptions import RequestEntityTooLarge

from e2l.errors import InputError
from ml_backend.settings import MOST_TASKS
from ml_backend.storage.sync import Submit
from ml_backend.studio.api import Json

MB = 2**20
LARGEST_TASK = 16 * MB
DEEPEST = 100
_TASKS_A_BATCH = 1000
_TOO_DEEP = f"The request nests JSON more than {DEEPEST} deep. Flatten the data."
# Half an emoji, cut off by another program; and the escapes that must be passed over to find it.
_HALF_EMOJI = re.compile(
    rb"\\(?:\\|u[dD](?:[89abAB]\w\w\\u[dD][c-fC-F]\w\w|([89a-fA-F][0-9a-fA-F]{2})))"
)
_NULL = msgspec.Raw(b"null")
_task_numbers: ContextVar[count[int]] = ContextVar("task_numbers")


class Setup(msgspec.Struct):
    LARGEST: ClassVar[int] = 8 * MB
    project: str | int
    schema: str
    extra_params: msgspec.Raw = _NULL


class _Task(msgspec.Struct, gc=False):
    """Its parts stay undecoded until its turn, and its stored predictions for ever."""

    id: int | str | None = None
    data: msgspec.Raw = _NULL
    annotations: msgspec.Raw = _NULL

    def __post_init__(self) -> None:
        if next(_task_numbers.get()) > MOST_TASKS:
            raise RequestEntityTooLarge(
                f"A request may hold {MOST_TASKS:,} tasks. Use `e2l-studio push --project ID`."
            )
        if self.size > LARGEST_TASK:
            raise RequestEntityTooLarge(
                f"Task {self.id!s:.20} is larger than {LARGEST_TASK // MB} MB. Split or shorten it."
            )

    @property
    def size(self) -> int:
        return len(self.data) + len(self.annotations)


class Predict(msgspec.Struct):
    LARGEST: ClassVar[int] = 256 * MB
    project: str | int
    tasks: list[_Task]
    label_config: str | None = None

    def batches(self) -> Iterator[list[Json]]:
        """The tasks, a few at a time: decoded, JSON can take forty times its size."""
        batch, size = [], 0
        for task in self.tasks:
            batch.append(
                {"id": task.id, "data": value(task.data), "annotations": value(task.annotations)}
            )
            size += task.size
            if size > MB or len(batch) == _TASKS_A_BATCH:
                yield batch
                batch, size = [], 0
        if batch or not self.tasks:
            yield batch


class _Project(TypedDict, total=False):
    id: int
    created_at: str


class _Known(msgspec.Struct):
    id: Annotated[int, msgspec.Meta(gt=0, lt=2**62)]


class Webhook(msgspec.Struct):
    LARGEST: ClassVar[int] = 64 * MB
    action: str
    project: _Project | str | int | None = None
    task: msgspec.Raw = _NULL
    annotation: msgspec.Raw = _NULL
    tasks: msgspec.Raw = _NULL

    def submit(self, trusted: bool) -> Submit:
        """As far as the event is about one annotation or a deletion, and can be believed."""
        if self.action == "TASKS_DELETED" and len(self.tasks) < MB:
            with suppress(InputError):
                return Submit(deleted=tuple(each.id for each in _decode(self.tasks, list[_Known])))
        task_id = annotation = None
        with suppress(InputError):
            task_id = _decode(self.task, _Known).id
            annotation = value(self.annotation) if trusted and len(self.annotation) < MB else None
        stamped = isinstance(annotation, dict) and isinstance(annotation.get("updated_at"), str)
        return Submit(task_id, annotation if stamped else None)


def decode[Body: (Setup, Predict, Webhook)](content: bytes, shape: type[Body]) -> Body:
    _task_numbers.set(count(1))
    try:
        return _decode(content, shape)
    except InputError:
        if (mended := _without_half_emoji(content)) is None:
            raise
    _task_numbers.set(count(1))
    return _decode(mended, shape)


def value(raw: msgspec.Raw) -> Any:
    found = _decode(raw, Any)
    level = [found]
    for _ in range(DEEPEST + 1):
        if not (level := [each for each in level if isinstance(each, dict | list)]):
            return found
        level = [
            item for each in level for item in (each.values() if isinstance(each, dict) else each)
        ]
    raise InputError(_TOO_DEEP)


def _decode(content: bytes | bytearray | msgspec.Raw, shape: Any) -> Any:
    try:
        return msgspec.json.decode(content, type=shape)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"The request is not one that Label Studio sends: {error}") from None


def _without_half_emoji(content: bytes) -> bytearray | None:
    """Each becomes a question mark, as in `as_text`. None if there is none."""
    mended = None
    for found in _HALF_EMOJI.finditer(content):
        if found[1]:
            mended = mended or bytearray(content)
            mended[found.start() : found.end()] = rb"\u003f"
    return mended
