"""A look from above: the best way to cut each entity's main piece in two.

The rounds cannot undo an early join, as of two models that one shop lists in the same words. Such
a piece still shows a term that only some of its forms have, and that goes with others.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Features, Floats, Ints
from e2l.checks import comparison
from e2l.checks.forms import Forms
from e2l.checks.learning import Judge
from e2l.checks.pieces import Pieces
from e2l.checks.profiles import FULL, Profiles

_SEEDS = 3
_SMALLEST_SIDE = 2
_NO_CUT = 8.0
_TOLD = (
    "evidence",
    "gap_lesser",
    "number_gap_lesser",
    "sure_lesser",
    "code_lesser_peak",
    "code_clash",
    "code_shared_peak",
    "key_lesser_peak",
    "own_peak",
    "own_small_peak",
    "own_large_peak",
    "rare_cosine",
    "small_cohesion",
    "large_cohesion",
    "fields_most_against",
)


@dataclass(frozen=True)
class Cuts:
    side: Bools
    """For each form, whether it is on the smaller side of its entity's cut."""
    features: Features
    """For each entity; 0 if it has no cut."""

    @classmethod
    def of(cls, forms: Forms, pieces: Pieces, words: Judge) -> Cuts:
        entity, count = pieces.entity[pieces.of_form], len(pieces.main)
        is_main = ~pieces.is_away[pieces.of_form]
        size = groups.total(entity, is_main, count)
        member = is_main & (size[entity] >= 2 * _SMALLEST_SIDE)
        names = comparison.names(forms)
        least, side = np.full(count, _NO_CUT), np.zeros(len(forms), dtype=bool)
        told = np.zeros((count, len(_TOLD) + 1))
        for has_seed in _sides(forms, np.where(member, entity, -1), count):
            share = groups.total(entity, has_seed, count) / size.clip(1)
            smaller = member & (has_seed != (share > 0.5)[entity])
            few = groups.total(entity, smaller, count)
            tried = np.flatnonzero(few >= np.maximum(_SMALLEST_SIDE, 0.05 * size))
            number = np.where(member, groups.find(tried, entity), -1)
            halves = np.where(number < 0, -1, 2 * number + smaller)
            pair = 2 * np.arange(len(tried))
            found = comparison.compare(
                forms, Profiles.of(forms, halves, 2 * len(tried)), pair, pair + 1
            )
            odds = words.log_odds(found)
            is_best = np.zeros(count, dtype=bool)
            is_best[tried] = better = odds < least[tried]
            least[is_best], side = odds[better], np.where(is_best[entity], smaller, side)
            told[is_best, :-1] = found[better][:, list(map(names.index, _TOLD))] / FULL
            told[is_best, -1] = 2 * few[is_best] / size[is_best]
        features = dict(zip((f"cut_{name}" for name in (*_TOLD, "balance")), told.T, strict=True))
        return cls(side, features | {"cut_odds": 0.5 - least / 16, "cut_chance": expit(-least)})


def _sides(forms: Forms, owner: Ints, count: int) -> Bools:
    """Ways to divide each owner's forms. Each starts from those that have one term, which is
    mostly the owner's own, and then lets every form choose the side that it is more like."""
    found = np.zeros((_SEEDS, len(forms)), dtype=bool)

    def fill(form: Ints, term: Ints) -> None:
        found[np.array(_sides_of_batch(forms, owner, count, form, term))] = True

    forms.by_owner(owner, fill)
    return found


def _sides_of_batch(forms: Forms, owner: Ints, count: int, form: Ints, term: Ints) -> list[Bools]:
    cells = Distinct.of(owner[form], term)
    cell, of_cell, term = cells.number, owner[form[cells.example]], term[cells.example]
    size = np.bincount(owner[owner >= 0], minlength=count)
    support = cells.count / size[of_cell]
    weight = cells.count / forms.traits.forms[term] * forms.traits.key[term] * (cells.count > 1)
    promise, found = weight * support * (1 - support), []

    def shares(side: Bools) -> tuple[Floats, Floats]:
        inside = groups.total(cell, side[form], len(cells))
        total = np.bincount(owner[side], minlength=count)[of_cell]
        return inside / total.clip(1), (cells.count - inside) / (size[of_cell] - total).clip(1)

    for _ in range(_SEEDS):
        seed = groups.best(of_cell, promise, count)
        one, other = shares(groups.total(form, seed[of_cell[cell]] == cell, len(forms)) > 0)
        promise = promise * (1 - (one - other) ** 2)
        lean = groups.total(form, (weight * (one - other))[cell], len(forms))
        middle = groups.total(of_cell, weight * (one**2 - other**2) / 2, count)
        found.append((lean > middle[owner]) & (owner >= 0))
    return found
