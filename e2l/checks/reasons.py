"""Why two groups are one entity, or two: LIME on the pair model.

The most telling terms of a pair are removed in many combinations, the network judges each
variant, and a ridge fit gives each term's share in the verdict.
"""

from functools import cache

import numpy as np
from scipy.linalg import block_diag

from e2l.arrays import threads
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.checks import comparison
from e2l.checks.forms import Forms
from e2l.checks.learning import Judge
from e2l.checks.profiles import Profiles
from e2l.explain.explainers.masks import design

# Of the terms that both sides have, of the first side's own, and of the second's.
TERMS_EACH = 3
# A term is named only if it has this share of the strongest term's weight.
_LEAST_SHARE = 0.04
_PLACES = 12


def weightiest(forms: Forms, profiles: Profiles, first: Ints, second: Ints, judge: Judge) -> Ints:
    """Terms, as pairs x (joining, parting the first, parting the second) x TERMS_EACH.

    The weightiest come first, and -1 fills the rest.
    """
    shape = len(first), 3, TERMS_EACH
    term, weight = np.full(shape, -1, dtype=np.int32), np.zeros(shape, np.float32)
    swap = comparison.is_larger(profiles, first, second)
    small, large = np.where(swap, second, first), np.where(swap, first, second)

    def fill(batch: Ints) -> None:
        sides = profiles[small[batch]], profiles[large[batch]]
        term[batch], weight[batch] = _lime(forms, *sides, judge)

    size = 2 * comparison.BATCH // len(_plan()[0])  # about half of the masks are judged
    threads.each(fill, comparison.batches(profiles, small, large, size))
    for each in term, weight:
        each[swap] = each[swap][:, [0, 2, 1]]
    strength = weight * np.array([1, -1, -1])[:, None] * (term >= 0)
    named = strength > _LEAST_SHARE * strength.max(axis=(1, 2), keepdims=True, initial=1e-3)
    # Where nothing is shared, no word can be removed that would bring the two any closer.
    named |= (term[:, :1, :1] < 0) & (term >= 0)
    # Rounded, so that equally weighty terms keep their order whatever the batch's last digits.
    order = np.argsort(-strength.round(3), axis=2, kind="stable")
    return np.take_along_axis(np.where(named, term, -1), order, 2)


def _lime(forms: Forms, small: Profiles, large: Profiles, judge: Judge) -> tuple[Ints, Floats]:
    terms, (kept, solver) = _telling(small, large), _plan()
    # Few pairs have all these terms, and masks that differ only in missing ones are judged once.
    removed = ((terms >= 0) << np.arange(terms.shape[1])) @ ~kept[:, :-1].T
    variants = Distinct.of(np.arange(removed.size) // len(kept), removed.ravel())
    pair, mask = np.divmod(variants.example, len(kept))
    sides = []
    for side in small, large:
        found = side.term[:, :, None] == np.where(terms < 0, -2, terms)[:, None, :]
        which = np.where(found.any(axis=2), found.argmax(axis=2), terms.shape[1])
        sides.append(side[pair].keeping(kept[:, which][mask, pair]))
    odds = judge.log_odds(comparison.packed(comparison.features(forms, *sides)))
    weights = odds[variants.number].reshape(-1, len(kept)) @ solver
    return terms.reshape(-1, 3, TERMS_EACH), weights.reshape(-1, 3, TERMS_EACH)


@cache
def _plan() -> tuple[Bools, Floats]:
    """The masks, with a last column for the terms that always stay, and the solver.

    The three kinds of terms take turns, each with all the masks that LIME gives any weight.
    """
    plan = design(TERMS_EACH)
    used = plan.shares > 1e-3
    removed = block_diag(*3 * [1 - plan.masks[used]])
    masks, which = np.unique(removed, axis=0, return_inverse=True)
    solver = np.eye(len(masks))[which].T @ block_diag(*3 * [plan.solver[used]])
    return np.pad(masks, ((0, 0), (0, 1))) == 0, solver


def _telling(one: Profiles, other: Profiles) -> Ints:
    """The first terms that both mostly have, and those that only one of them mostly has."""
    found = []
    for own, far in (one, other), (other, one):
        term, support = own.term[:, :_PLACES], own.support[:, :_PLACES]
        theirs = ((term[:, :, None] == far.term[:, None, :]) * far.support[:, None, :]).max(axis=2)
        is_own = theirs < support / 4 + 0.1
        for wanted in (~is_own, is_own) if own is one else (is_own,):
            first = np.argsort(~wanted, axis=1, kind="stable")[:, :TERMS_EACH]
            found.append(np.take_along_axis(np.where(wanted, term, -1), first, 1))
    return np.concatenate(found, axis=1)
