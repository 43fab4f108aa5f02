"""Tagging spans. Taggers learn on top of the rules and imported spans, which answer until then."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import msgspec

from e2l import ner
from e2l.errors import InputError
from e2l.ner import Example, Rules, Tagger
from e2l.ner.examples import Imported
from e2l.ner.taggers import FILE
from ml_backend.storage.state import State
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json
from ml_backend.studio.params import parse_params
from ml_backend.training.jobs.tagging import rounds
from ml_backend.training.jobs.tagging.ahead import TaggedAhead, key_of
from ml_backend.training.jobs.tagging.rounds import AHEAD, Lesson, Progress
from ml_backend.views.reading import Reading

SLOW_TO_LOAD = True
# An encoder does about as well as the light tagger does with this many times its examples.
_ENCODER_LEAD = 5


@dataclass(frozen=True)
class Answering:
    """What the server suggests from. It never runs an encoder."""

    at_once: Tagger | Rules
    """The light tagger, or the rules until there is one."""
    trained_texts: int
    ahead: TaggedAhead

    def __bool__(self) -> bool:
        return bool(self.at_once)

    def tag(self, texts: Sequence[str], imported: Imported) -> list[Example]:
        found = {}
        for text in texts:
            entry = self.ahead.get(key_of(text, imported.get(text)))
            if entry and entry.trained_texts * _ENCODER_LEAD >= self.trained_texts:
                found[text] = entry.on(text)
        if rest := [text for text in texts if text not in found]:
            found |= {each.text: each for each in self.at_once.tag(rest, imported)}
        return [found[text] for text in texts]


def train_fast(store: Store, state: State, readings: Sequence[Reading]) -> Json:
    progress, notes = Progress.read(_folder(store)), []
    if progress.untagged:
        notes.append(
            f"{progress.untagged:,} open tasks have yet to be tagged by the newest tagger."
        )
    if progress.left_out:
        notes.append(
            f"{progress.left_out:,} spans overlap another or mark no word, and are not learnt."
        )
    answering = _answering(progress, _settings(state).rules, readings)
    return {"records": len(readings), "answering": answering, "notes": notes}


def has_slow_part(state: State) -> bool:
    return True


def train_slow(store: Store, state: State, readings: Sequence[Reading]) -> str | None:
    in_order = sorted((each for each in readings if each.records), key=lambda each: each.task_id)
    more = rounds.next_round(Lesson(in_order, _settings(state)), _folder(store))
    return f"+{time.time_ns()}" if more else None


def load(store: Store, state: State) -> Answering:
    folder = _folder(store)
    try:
        tagger, ahead = _tagger(*_stamped(folder / FILE)), _ahead(*_stamped(folder / AHEAD))
    except InputError:
        rounds.forget(folder)
        store.update(slow_on="")
        raise
    return Answering(tagger or _settings(state).rules, Progress.read(folder).light.texts, ahead)


def _answering(progress: Progress, rules: Rules, readings: Sequence[Reading]) -> str:
    if (trained := progress.chosen if progress.chosen.texts else progress.light).texts:
        texts = f"{trained.texts:,} annotated text{'' if trained.texts == 1 else 's'}"
        return f"the tagger {trained.name}, trained on {texts}"
    sources = {
        "the imported spans": any(each.given_tags is not None for each in readings),
        f"the {rules.name} rules": rules.name,
        "your patterns and word lists": rules.patterns or rules.word_lists,
    }
    return " and ".join(name for name, used in sources.items() if used) or "marked phrases alone"


def _folder(store: Store) -> Path:
    return store.folder / "slow"


def _stamped(path: Path) -> tuple[Path, int]:
    """With the time of its last change, or 0 if it is missing."""
    try:
        return path, path.stat().st_mtime_ns
    except FileNotFoundError:
        return path, 0


@lru_cache(4)
def _tagger(path: Path, modified: int) -> Tagger | None:
    if not modified:
        return None
    tagger = ner.load(path.parent)
    tagger.tag(["warm"])  # so that no annotator waits for its tables
    return tagger


@lru_cache(4)
def _ahead(path: Path, modified: int) -> TaggedAhead:
    return TaggedAhead.read(path) if modified else TaggedAhead()


def _settings(state: State) -> ner.Settings:
    return _checked_settings(msgspec.json.encode(state.params), *state.layout.evidence_labels)


@lru_cache(4)
def _checked_settings(params: bytes, *labels: str) -> ner.Settings:
    settings = parse_params(params.decode()).tagging(labels)
    settings.rules.tag(["warm"])  # a faulty pattern fails here, and not in a request
    return settings
