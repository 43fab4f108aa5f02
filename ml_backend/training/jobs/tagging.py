"""Tagging spans. Rules answer until a trained tagger beats them on held-back annotations."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from e2l import ner
from e2l.errors import InputError
from e2l.ner import Example, Rules, Tagger
from e2l.ner.scores import OVERALL
from e2l.ner.taggers import FILE
from ml_backend.storage.state import State, digest_of
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json
from ml_backend.studio.params import parse_params
from ml_backend.views.reading import Reading

logger = logging.getLogger(__name__)

SLOW_TO_LOAD = True
_FEWEST_EXAMPLES = 10
_HELD_BACK_ONE_IN = 4


def train_fast(store: Store, state: State, readings: Sequence[Reading]) -> Json:
    return {
        "records": len(readings),
        "answering": "tagger" if _path(store).exists() else "rules",
    }


def has_slow_part(state: State) -> bool:
    return True


def train_slow(store: Store, state: State, readings: Sequence[Reading]) -> None:
    settings = _settings(state)
    examples = [
        Example(each.records[0].text, each.tags) for each in readings if each.tags is not None
    ]
    # By text, so that a copy of a held-back text is never trained on.
    texts = sorted({each.text for each in examples}, key=digest_of)
    held_texts = set(texts[::_HELD_BACK_ONE_IN])
    held, rest = (
        [each for each in examples if (each.text in held_texts) == side] for side in (True, False)
    )

    def f1(found: Sequence[Example]) -> float:
        return ner.score(found, held)[OVERALL].f1

    asked, given = (
        [each.text for each in held],
        {each.records[0].text: each.given_tags for each in readings if each.given_tags is not None},
    )
    untrained = [
        Example(each.text, given.get(each.text, each.tags)) for each in settings.rules.tag(asked)
    ]
    enough = len(texts) >= _FEWEST_EXAMPLES and any(each.tags for each in rest)
    if enough and f1(ner.train(rest, settings, lambda note: None).tag(asked)) > f1(untrained):
        notes: list[str] = []
        ner.save(ner.train(examples, settings, notes.append), _path(store).parent)
        if notes:
            logger.warning(
                "%s: %d spans were moved to word edges or overlap.", store.folder.name, len(notes)
            )
    else:
        _path(store).unlink(missing_ok=True)


def load(store: Store, state: State) -> Tagger | Rules:
    path = _path(store)
    try:
        return _load(path.parent, path.stat().st_mtime_ns)
    except FileNotFoundError:
        return _settings(state).rules
    except InputError:
        path.unlink(missing_ok=True)
        store.update(slow_on="")
        raise


def _path(store: Store) -> Path:
    return store.folder / "slow" / FILE


@lru_cache(4)
def _load(folder: Path, modified: int) -> Tagger:
    tagger = ner.load(folder)
    tagger.tag(["warm"])  # so that no annotator waits for the encoder
    return tagger


def _settings(state: State) -> ner.Settings:
    return parse_params(state.params).tagging(state.layout.evidence_labels)
