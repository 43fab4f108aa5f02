"""The slow part, in rounds, after each of which the server takes up what there is.

First the light tagger is trained, which is quick and which the server can run itself. Then the
chosen one is trained, and tags the open tasks ahead for as many rounds as that takes.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from e2l import ner
from e2l.errors import InputError
from e2l.files.write import save
from e2l.ner import Example, Tagger
from e2l.ner.examples import Imported
from e2l.ner.taggers import FILE
from ml_backend.storage.state import digest_of
from ml_backend.training.jobs.tagging import ahead
from ml_backend.training.jobs.tagging.ahead import Tagged, TaggedAhead, key_of
from ml_backend.views.reading import Reading

AHEAD, _PROGRESS, _CHOSEN = "ahead.npz", "progress-1.json", "chosen"
# Label Studio hands out tasks in order, so these are tagged anew by every tagger.
_NEXT_TASKS = 100
_SECONDS_A_ROUND, _CHARACTERS_AT_ONCE = 10.0, 4000


@dataclass(frozen=True)
class Trained:
    lesson: str = ""
    texts: int = 0
    name: str = ""


@dataclass(frozen=True)
class Progress:
    settings: str = ""
    """The digest of those that the chosen tagger was trained with."""
    light: Trained = Trained()
    chosen: Trained = Trained()
    chosen_is_next: bool = False
    """So that constant submits, each of which outdates the light tagger, do not starve it."""
    untagged: int = 0
    """Open tasks that the chosen tagger has yet to tag."""
    left_out: int = 0
    """Spans that could not be learnt as they were."""

    @classmethod
    def read(cls, folder: Path) -> Progress:
        try:
            return msgspec.json.decode((folder / _PROGRESS).read_bytes(), type=cls)
        except OSError, msgspec.DecodeError:
            return cls()

    def write(self, folder: Path) -> Progress:
        save(msgspec.json.encode(self), folder / _PROGRESS)
        return self


@dataclass(frozen=True)
class Lesson:
    """All that a tagger is trained from."""

    readings: Sequence[Reading]
    """In the order of their tasks."""
    settings: ner.Settings

    @cached_property
    def examples(self) -> list[Example]:
        return [Example(_text(each), each.tags) for each in self.readings if each.tags is not None]

    @cached_property
    def imported(self) -> Imported:
        return _imported([each for each in self.readings if each.tags is not None])

    @cached_property
    def digest(self) -> str:
        return digest_of([self.examples, self.imported, self.settings])

    def train(self, settings: ner.Settings, notes: list[str]) -> tuple[Tagger, Trained]:
        tagger = ner.train(self.examples, settings, notes.append, self.imported)
        encoders = " and ".join(tagger.settings.encoders)
        name = f"{tagger.settings.tagger}{f' ({encoders})' if encoders else ''}"
        return tagger, Trained(self.digest, len(self.examples), name)


def next_round(lesson: Lesson, folder: Path) -> bool:
    """Returns whether another is needed."""
    progress, settings = Progress.read(folder), lesson.settings
    marked = [*(each.tags for each in lesson.examples), *lesson.imported.values()]
    if not any(marked):
        forget(folder)
        return False
    if progress.settings != digest_of(settings):
        (folder / AHEAD).unlink(missing_ok=True)
        progress = Progress(digest_of(settings))
    if progress.light.lesson != lesson.digest and not progress.chosen_is_next:
        notes: list[str] = []
        tagger, trained = lesson.train(replace(settings, tagger="light", encoders=()), notes)
        ner.save(tagger, folder)
        left_out, more = sum("left out" in note for note in notes), settings.tagger != "light"
        replace(progress, light=trained, chosen_is_next=more, left_out=left_out).write(folder)
        return more
    if settings.tagger == "light":
        return False
    progress = replace(progress, chosen_is_next=False).write(folder)  # also if it then fails
    tagger, trained = _chosen(lesson, progress.chosen, folder / _CHOSEN)
    untagged = _tag_ahead(tagger, trained, lesson.readings, folder / AHEAD)
    replace(progress, chosen=trained, untagged=untagged).write(folder)
    return bool(untagged) or progress.light.lesson != lesson.digest


def forget(folder: Path) -> None:
    for name in _PROGRESS, AHEAD, FILE, f"{_CHOSEN}/{FILE}":
        (folder / name).unlink(missing_ok=True)


def _chosen(lesson: Lesson, last: Trained, folder: Path) -> tuple[Tagger, Trained]:
    if last.lesson == lesson.digest:
        with suppress(InputError):
            return ner.load(folder), last
    # The first few annotated texts may not show the project's language.
    settings = lesson.settings.for_texts([_text(each) for each in lesson.readings])
    tagger, trained = lesson.train(settings, [])
    ner.save(tagger, folder)
    return tagger, trained


def _tag_ahead(tagger: Tagger, trained: Trained, readings: Sequence[Reading], path: Path) -> int:
    """For one round. Returns how many open tasks are left."""
    earlier, end = TaggedAhead(), time.monotonic() + _SECONDS_A_ROUND
    with suppress(InputError, FileNotFoundError):
        earlier = TaggedAhead.read(path)
    keyed = {key_of(_text(each), each.given_tags): each for each in readings}
    entries = {key: entry for key in keyed if (entry := earlier.get(key))}
    wanted = [*dict.fromkeys(key_of(_text(e), e.given_tags) for e in readings if e.tags is None)]
    # After the next tasks come those with no spans yet, then those from the least trained tagger.
    wanted[_NEXT_TASKS:] = sorted(
        wanted[_NEXT_TASKS:], key=lambda key: entries[key].trained_texts if key in entries else 0
    )
    due = [key for key in wanted if key not in entries or entries[key].lesson != trained.lesson]
    due.reverse()
    while due:
        batch, size = dict[str, int](), 0
        while due and size < _CHARACTERS_AT_ONCE and (text := _text(keyed[due[-1]])) not in batch:
            batch[text], size = due.pop(), size + len(text)
        imported = _imported([keyed[key] for key in batch.values()])
        for key, found in zip(batch.values(), tagger.tag([*batch], imported), strict=True):
            entries[key] = Tagged.of(found, trained.lesson, trained.texts)
        if time.monotonic() > end:
            break
    ahead.save(entries, path)
    return len(due)


def _text(reading: Reading) -> str:
    return reading.records[0].text


def _imported(readings: Sequence[Reading]) -> Imported:
    return {_text(each): each.given_tags for each in readings if each.given_tags is not None}
