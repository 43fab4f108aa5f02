"""Naming clusters. Slow parts, such as DistilBERT, are laid over the default model's result."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from e2l.api import train
from e2l.files.atomic import replacing
from e2l.model import Model
from e2l.options import Options
from e2l.results import Labelling
from ml_backend.storage.state import State, digest_of
from ml_backend.storage.store import Store
from ml_backend.studio.api import Json
from ml_backend.studio.params import parse_params
from ml_backend.views.decisions import Reading, settle

SLOW_TO_LOAD = False


def train_fast(store: Store, state: State, readings: Sequence[Reading]) -> Json:
    options = parse_params(state.params).options
    model = _train(readings, options.fast)
    if slow := _slow_result(store, options):
        model = model.overlaid(slow)
    model.save(_path(store, state.recipe))
    return {name: model.labelling.totals[name] for name in ("records", "entities")}


def has_slow_part(state: State) -> bool:
    options = parse_params(state.params).options
    return options != options.fast


def train_slow(store: Store, state: State, readings: Sequence[Reading]) -> None:
    options = parse_params(state.params).options
    labelling, path = _train(readings, options).labelling, _slow_path(store, options)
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
    return store.folder / "slow" / f"labelling-1-{digest_of(options)}.json"


def _slow_result(store: Store, options: Options) -> Labelling | None:
    path = _slow_path(store, options)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Labelling)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError):
        path.unlink(missing_ok=True)
        store.update(slow_on="")
        return None


def _train(readings: Sequence[Reading], options: Options) -> Model:
    settled = settle(readings)
    return train(settled.records, options, names=settled.names)
