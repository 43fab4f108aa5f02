"""The weights that score a candidate name."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from scipy import sparse

from e2l.arrays.groups import Bools, Floats

# A word's features count where it stands: anywhere, first or last. A run's count by its role:
# the head that a name is built on, or an addition from elsewhere in the records.
WORD_SLOTS = ("any", "first", "last")
RUN_SLOTS = ("head", "addition")
# A project can also learn a weight for each kind of word: in those slots, and as the context that
# decides whether a name stops at its key, such as a model number.
KIND_SLOTS = (*WORD_SLOTS, "context")
ARRANGEMENT = ("addition_first", "against_records", "most_relevant", "rare_before_common", "shared")


@dataclass(frozen=True)
class Weights:
    """One vector, cut into blocks so that scoring needs no matrix of all candidates' features."""

    vector: Floats
    blocks: dict[str, slice]

    def __getitem__(self, block: str) -> Floats:
        return self.vector[self.blocks[block]]

    def spread(self, blocks: Mapping[str, Any]) -> sparse.csr_array:
        """Rows as wide as the vector, from their columns in some of its blocks."""
        parts = {self.blocks[name].start: sparse.coo_array(block) for name, block in blocks.items()}
        entries = [(part.data, part.row, part.col + start) for start, part in parts.items()]
        values, row, column = map(np.concatenate, zip(*entries, strict=True))
        shape = next(iter(parts.values())).shape[0], len(self.vector)
        return sparse.csr_array((values, (row, column)), shape)

    @property
    def kind_count(self) -> int:
        return len(self["any_kind"])

    @classmethod
    def of(cls, named: dict[str, dict[str, float]], kinds: int) -> Weights:
        """A block's weights are in the order of their names, as the columns of `table` are."""
        values = {
            block: np.array([named[block][name] for name in sorted(named[block])])
            for block in (*WORD_SLOTS, *RUN_SLOTS, "arrangement")
        }
        values |= {f"{slot}_kind": np.zeros(kinds) for slot in KIND_SLOTS}
        edges = np.cumsum([0, *map(len, values.values())])
        blocks = dict(zip(values, map(slice, edges[:-1], edges[1:]), strict=True))
        return cls(np.concatenate(list(values.values())), blocks)


def table(features: Mapping[str, Floats | Bools]) -> tuple[list[str], Floats]:
    """The features' names, sorted, and a column for each."""
    names = sorted(features)
    return names, np.array([features[name] for name in names], dtype=np.float32).T


@cache
def default_weights() -> dict[str, dict[str, float]]:
    """Fitted across domains by benchmarks/fit_names.py; no word has a weight of its own."""
    weights: dict[str, dict[str, float]]
    weights = json.loads((files("e2l.naming") / "weights.json").read_text())
    return weights
