"""Numbering the stretches of text between spaces, which is half of the tokeniser's work."""

from collections.abc import Callable, Sequence

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Ints

Numbering = Callable[[Sequence[str]], tuple[Ints, list[str]]]
"""As `groups.number`, on the stretches of all the given texts."""

# In characters. A small project, or a single record, is done before Arrow would be imported.
_LEAST_FOR_ARROW = 400_000


def for_length(characters: int) -> Numbering:
    return by_arrow if characters >= _LEAST_FOR_ARROW else by_python


def by_python(texts: Sequence[str]) -> tuple[Ints, list[str]]:
    return groups.number(" ".join(texts).split(" ") if texts else [])


def by_arrow(texts: Sequence[str]) -> tuple[Ints, list[str]]:
    """Three times as fast, and other threads can run meanwhile."""
    import pyarrow as pa
    from pyarrow import compute

    if not texts:
        return by_python(texts)
    # From buffers and through DLPack, because `pa.array` and `to_numpy` would import pandas.
    data = " ".join(texts).encode()
    edges = pa.py_buffer(np.array([0, len(data)], dtype=np.int64))
    whole = pa.LargeStringArray.from_buffers(1, edges, pa.py_buffer(data))
    found = compute.split_pattern(whole, " ").flatten().dictionary_encode()
    return np.from_dlpack(found.indices).astype(np.int64), found.dictionary.to_pylist()
