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
from ml_backend.decisions import Reading
from ml_backend.params import parse_params
from ml_backend.store import State, Store, digest_of
from ml_backend.studio import Json
from ml_backend.sync import layout_of

logger = logging.getLogger(__name__)

_FEWEST_EXAMPLES = 10
_HELD_BACK_ONE_IN = 4


def train_fast(store: Store, state: State, readings: Sequence[Reading]) -> Json:
    return {
        "records": len(readings),
        "answering": "tagger" if (store.folder / FILE).exists() else "rules",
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
        ner.save(ner.train(examples, settings, notes.append), store.folder)
        if notes:
            logger.warning(
                "%s: %d spans were moved to word edges or overlap.", store.folder.name, len(notes)
            )
    else:
        (store.folder / FILE).unlink(missing_ok=True)


def load(store: Store, state: State) -> Tagger | Rules:
    path = store.folder / FILE
    try:
        return _load(store.folder, path.stat().st_mtime_ns)
    except FileNotFoundError:
        return _settings(state).rules
    except InputError:
        path.unlink(missing_ok=True)
        store.update(slow_on="")
        raise


@lru_cache(4)
def _load(folder: Path, modified: int) -> Tagger:
    tagger = ner.load(folder)
    tagger.tag(["warm"])  # so that no annotator waits for the encoder
    return tagger


def _settings(state: State) -> ner.Settings:
    spans = layout_of(state).spans
    return parse_params(state.params).tagging(spans.options({}) if spans else [])
