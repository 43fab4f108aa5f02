"""Naming clusters. Slow parts, such as DistilBERT, are laid over the default model's result."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import msgspec

from e2l import Memory
from e2l.files.atomic import replacing
from e2l.model import Model
from e2l.options import Options
from e2l.results import Labelling
from ml_backend.storage.state import State, digest_of
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json
from ml_backend.studio.params import parse_params
from ml_backend.views import audit, notes, order
from ml_backend.views.reading import Reading
from ml_backend.views.review import Review

SLOW_TO_LOAD = False
_QUEUED, _MOST_NOTES = 60, 20


def train_fast(store: Store, state: State, readings: Sequence[Reading]) -> Json:
    options, review = parse_params(state.params).options, Review(readings)
    model = review.train(options.fast, _memory(store.folder))
    if slow := _slow_result(store, options):
        model = model.overlaid(slow)
    model.save(_path(store, state.recipe))
    said = [*audit.sentences(review), *(text for text, _ in notes.of(review)[-_MOST_NOTES:])]
    figures = {name: model.labelling.totals[name] for name in ("records", "entities")}
    queue = [each.task_id for each in order.open_tasks(review.readings, model)[:_QUEUED]]
    return figures | {"notes": said, "queue": queue}


def has_slow_part(state: State) -> bool:
    options = parse_params(state.params).options
    return options != options.fast


def train_slow(store: Store, state: State, readings: Sequence[Reading]) -> None:
    options = parse_params(state.params).options
    labelling, path = Review(readings).train(options).labelling, _slow_path(store, options)
    with replacing(path) as file:
        file.write(msgspec.json.encode(labelling))
    for other in set(path.parent.iterdir()) - {path}:
        other.unlink()


def load(store: Store, state: State) -> Model:
    model = Model.load(_path(store, state.trained_on))
    model.home(""), model.entity("")  # builds the look-ups, so that no annotator waits for them
    return model


def _path(store: Store, recipe: str) -> Path:
    return store.folder / "fast" / f"{recipe}.npz"


def _slow_path(store: Store, options: Options) -> Path:
    return store.folder / "slow" / f"labelling-2-{digest_of(options)}.json"


def _slow_result(store: Store, options: Options) -> Labelling | None:
    path = _slow_path(store, options)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Labelling)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError, UnicodeError:
        path.unlink(missing_ok=True)
        store.update(slow_on="")
        return None


@lru_cache(4)
def _memory(project: Path) -> Memory:
    """It lasts as long as the trainer's process, and spares most of the checks' work."""
    return Memory()
