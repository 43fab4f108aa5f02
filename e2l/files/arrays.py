"""A model's file: one NumPy archive with a format number, and no pickle."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from e2l.errors import InputError
from e2l.files.atomic import replacing


def save_arrays(path: Path, version: int, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, format=version, **arrays)


@contextmanager
def opening(path: Path, version: int) -> Iterator[Mapping[str, Any]]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if archive["format"] != version:
                raise ValueError(
                    f"its format is {archive['format']}, and this version reads {version}"
                )
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, KeyError, ValueError, msgspec.DecodeError) as error:
        raise InputError(
            f"{path} cannot be read as an E2L model: {error}. Train it again."
        ) from error


def as_bytes(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(msgspec.json.encode(value), dtype=np.uint8)


def from_bytes(array: NDArray[np.uint8]) -> Any:
    return msgspec.json.decode(array.data)
