"""Naming clusters. Slow parts, such as DistilBERT, are laid over the default model's result."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from e2l.api import train
from e2l.files.atomic import replacing
from e2l.model import Model
from e2l.options import Options
from e2l.results import Labelling
from ml_backend.decisions import Reading, settle
from ml_backend.params import parse_params
from ml_backend.store import State, Store, digest_of
from ml_backend.studio import Json

_FILE = "model.npz"


def train_fast(store: Store, state: State, readings: Sequence[Reading]) -> Json:
    options = parse_params(state.params).options
    model = _train(readings, options.fast)
    with suppress(FileNotFoundError, msgspec.DecodeError):
        model = model.overlaid(
            msgspec.json.decode(_slow_path(store, options).read_bytes(), type=Labelling)
        )
    for draft in store.folder.glob(f".{_FILE}.*.tmp"):  # left by a training that was killed
        draft.unlink()
    model.save(store.folder / _FILE)
    return {name: model.labelling.totals[name] for name in ("records", "entities")}


def has_slow_part(state: State) -> bool:
    options = parse_params(state.params).options
    return options != options.fast


def train_slow(store: Store, state: State, readings: Sequence[Reading]) -> None:
    options = parse_params(state.params).options
    labelling, path = _train(readings, options).labelling, _slow_path(store, options)
    with replacing(path) as file:
        file.write(msgspec.json.encode(labelling))
    for other in set(store.folder.glob("slow-*.json")) - {path}:
        other.unlink()


def load(store: Store, state: State) -> Model:
    return Model.load(store.folder / _FILE)


def _slow_path(store: Store, options: Options) -> Path:
    return store.folder / f"slow-1-{digest_of(options)}.json"


def _train(readings: Sequence[Reading], options: Options) -> Model:
    settled = settle(readings)
    return train(settled.records, options, names=settled.names)
