"""A model's file: one NumPy archive with a format number, and no pickle."""

from collections.abc import Iterator, Mapping, Sequence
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
def opening(path: Path, *versions: int) -> Iterator[Mapping[str, Any]]:
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as archive:
                if archive.zip is None or archive.zip.testzip():
                    raise ValueError("its checksum is wrong")
                if archive["format"] not in versions:
                    known = " and ".join(map(str, versions))
                    raise ValueError(
                        f"its format is {archive['format']}, and this version reads {known}"
                    )
                yield archive
        except InputError, MemoryError:
            raise
        except Exception as error:  # zipfile raises nearly any kind, by where the damage is
            raise InputError(
                f"{path} cannot be read as an E2L model: {error}. Train it again."
            ) from error


def as_bytes(value: object) -> NDArray[np.uint8]:
    return np.frombuffer(msgspec.json.encode(value), dtype=np.uint8)


def from_bytes(array: NDArray[np.uint8]) -> Any:
    return msgspec.json.decode(array.data)


class Lines[Item](Sequence[Item]):
    """Values stored as JSON Lines. Each is decoded when it is first asked for."""

    def __init__(self, array: NDArray[np.uint8], kind: type[Item]) -> None:
        self._array, self._decoder = array, msgspec.json.Decoder(kind)
        self._ends = np.flatnonzero(array == ord("\n"))
        self._decoded: dict[int, Item] = {}

    @staticmethod
    def encode(values: Sequence[object]) -> NDArray[np.uint8]:
        return np.frombuffer(msgspec.json.Encoder().encode_lines(values), dtype=np.uint8)

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, number: int) -> Item:  # type: ignore[override]
        if number not in self._decoded:
            start, end = self._ends[number - 1] if number else 0, self._ends[number]
            self._decoded[number] = self._decoder.decode(self._array[start:end].data)
        return self._decoded[number]
