"""What the words of two groups say about their being one entity, as numbers from 0 to 1.

Arrays here have a row for each place in a profile and a column for each pair, so that NumPy's
inner loops run along the pairs.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from e2l.arrays import threads
from e2l.arrays.groups import Bools, Features, Floats, Ints
from e2l.checks.forms import Forms, Sort
from e2l.checks.profiles import FULL, Profiles

Bytes = NDArray[np.uint8]
# No power of two: rows that far apart would crowd each other out of the processor's cache.
BATCH = 4000
# Near spellings are looked for among each side's most telling terms only.
_NEAR_WIDTH = 12
_NAMES: dict[int, list[str]] = {}
_ONE = np.float32(1)


def compare(forms: Forms, profiles: Profiles, first: Ints, second: Ints) -> Bytes:
    """A row of features for each pair, scaled to FULL. The order of a pair does not matter."""
    swap = is_larger(profiles, first, second)
    small, large = np.where(swap, second, first), np.where(swap, first, second)
    found = np.empty((len(first), len(names(forms))), dtype=np.uint8)

    def fill(batch: Ints) -> None:
        found[batch] = packed(features(forms, profiles[small[batch]], profiles[large[batch]]))

    threads.each(fill, batches(profiles, small, large, BATCH))
    return found


def is_larger(profiles: Profiles, first: Ints, second: Ints) -> Bools:
    bulk = profiles.size.astype(np.int64) * 64 + profiles.width
    return bulk[first] > bulk[second]


def batches(profiles: Profiles, small: Ints, large: Ints, size: int) -> list[Ints]:
    """Pairs of a like width go together, since a batch costs as much as its widest."""
    widths = (profiles.width[large] // 4).astype(np.int16) * 32 + profiles.width[small]
    order = np.argsort(widths, kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]


def names(forms: Forms) -> list[str]:
    """Those of single fields come last."""
    if (fields := len(forms.steadiness)) not in _NAMES:
        _NAMES[fields] = list(features(forms, Profiles.empty(), Profiles.empty()))
    return _NAMES[fields]


def packed(found: Features) -> Bytes:
    rows = np.empty((len(next(iter(found.values()))), len(found)), dtype=np.uint8)
    for start in range(0, len(rows), BATCH):
        block = np.array([each[start : start + BATCH] for each in found.values()], np.float32)
        block *= FULL
        block += 0.5
        rows[start : start + BATCH] = block.clip(0, FULL, out=block).astype(np.uint8).T
    return rows


@dataclass
class _Side:
    term: Ints
    support: Floats
    count: Floats
    forms: Floats
    """How many have the term, anywhere."""
    field: Ints
    size: Ints
    weights: dict[str, Floats]

    @classmethod
    def of(cls, forms: Forms, profiles: Profiles) -> _Side:
        width, traits = int(profiles.width.max(initial=1)), forms.traits
        term = np.ascontiguousarray(profiles.term[:, :width].T)
        support, count = (
            each[:, :width].T.astype(np.float32, order="C")
            for each in (profiles.support, profiles.count)
        )
        at = term.astype(np.intp)
        rare, sort = traits.rarity.take(at) ** 2, traits.sort.take(at)
        weights = {
            "rare": rare,
            "code": rare * (sort == Sort.CODE.value),
            "number": rare * (sort == Sort.NUMBER.value),
            "key": traits.key.take(at) ** 2,
        }
        shares = support * np.float32(1 / FULL)
        everywhere, field = traits.forms.take(at), traits.field.take(at)
        return cls(term, shares, count, everywhere, field, profiles.size, weights)


def features(forms: Forms, small: Profiles, large: Profiles) -> Features:
    sides = _Side.of(forms, small), _Side.of(forms, large)
    a, b = sides
    partners = _same_terms(a, b)
    across = [_of_partner(sides[1 - n].support, partners[n]) for n in (0, 1)]
    near = _near_terms(forms, a, b, across)
    both = a.support * across[0]
    found: Features = {
        "small_size": 1 / np.sqrt(a.size.clip(1)),
        "large_size": 1 / np.sqrt(b.size.clip(1)),
        "any_shared": np.sqrt((a.weights["rare"] ** 0.5 * both).max(axis=0)),
        "share_shared": both.sum(axis=0) / ((a.support**2).sum(axis=0) + 0.01),
        "small_width": small.width / np.float32(24),
        "large_width": large.width / np.float32(24),
    }
    # What a side says firmly and the other, although it fills that field, does not.
    firm = [side.support**2 for side in sides]
    lacked: list[Floats] = []
    for side, other, own, theirs in zip(sides, (large, small), firm, across, strict=True):
        absent = 1 - theirs
        lacked.append(own * absent * absent * absent)
        if len(forms.steadiness) > 1:
            lacked[-1] *= (other.fields >> side.field & 1).astype(np.float32)
    for name in a.weights:
        weights = [side.weights[name] for side in sides]
        shared = weights[0] * both
        total = shared.sum(axis=0)
        masses = [_dot(weights[n], firm[n]) + 0.02 for n in (0, 1)]
        marks = [weights[n] * lacked[n] for n in (0, 1)]
        peaks = [each.max(axis=0) for each in marks]
        found |= {
            f"{name}_shared": _squashed(total),
            f"{name}_shared_peak": np.sqrt(shared.max(axis=0)),
            f"{name}_cosine": total / np.sqrt(masses[0] * masses[1]),
            f"{name}_contained": total / np.minimum(*masses) / 1.2,
            f"{name}_small_lacked": _squashed(marks[0].sum(axis=0)),
            f"{name}_large_lacked": _squashed(marks[1].sum(axis=0)),
            f"{name}_small_peak": np.sqrt(peaks[0]),
            f"{name}_large_peak": np.sqrt(peaks[1]),
            f"{name}_lesser_peak": np.sqrt(np.minimum(*peaks)),
        }
    found |= _ownership(sides, _of_partner(b.count, partners[0]), both, lacked)
    found |= _divide(sides, across)
    found |= _spelling(sides, near, lacked)
    return found | _fields(forms, sides, across, near, small.fields, large.fields)


def _same_terms(a: _Side, b: _Side) -> tuple[Bytes, Bytes]:
    """For each term of each side, its place in the other, from 1; or 0."""
    in_b, in_a = np.zeros(a.term.shape, np.uint8), np.zeros(b.term.shape, np.uint8)
    places = np.arange(1, len(b.term) + 1, dtype=np.uint8)[:, None]
    theirs = b.term + (b.term >> 31)  # no term is -2 here, so that it matches nothing
    for place, term in enumerate(a.term):
        same = (theirs == term).view(np.uint8)
        in_a += same * np.uint8(place + 1)
        in_b[place] = (same * places).max(axis=0)
    return in_b, in_a


def _of_partner(values: Floats, place: Bytes) -> Floats:
    pairs = values.shape[1]
    padded = np.concatenate([np.zeros((1, pairs), values.dtype), values])
    return padded.take(place * np.intp(pairs) + np.arange(pairs))


@dataclass(frozen=True)
class _Near:
    """How each of a side's first terms relates to the likest term that only the other has."""

    likeness: Floats
    slip: Floats
    continues: Floats
    clash: Floats
    """The same but for its digits."""


def _near_terms(forms: Forms, a: _Side, b: _Side, across: list[Floats]) -> list[_Near]:
    spellings, pairs = forms.traits.spellings, a.term.shape[1]
    terms = [side.term[:_NEAR_WIDTH].astype(np.intp) for side in (a, b)]
    free = [
        (side.support * (1 - theirs))[:_NEAR_WIDTH] * (side.support > 2 * theirs)[:_NEAR_WIDTH]
        for side, theirs in zip((a, b), across, strict=True)
    ]
    bits = [spellings.letter_pairs.take(terms[n]) * (free[n] > 0) for n in (0, 1)]
    # The count of shared bits and the place share a byte, so one maximum finds the best place.
    best = [np.zeros(each.shape, np.uint8) for each in terms]
    places = np.arange(len(terms[1]), dtype=np.uint8)[::-1, None]
    most = np.full(pairs, 15, np.uint8)  # NumPy is slow to compare with a single number
    for place, own in enumerate(bits[0]):
        shared = np.minimum(np.bitwise_count(bits[1] & own), most) * np.uint8(16)
        best[0][place] = (shared + places).max(axis=0)
        np.maximum(best[1], shared + np.uint8(len(terms[0]) - 1 - place), out=best[1])
    found = []
    for n in 0, 1:
        at = np.flatnonzero(best[n] >= 2 * 16)
        there = (len(terms[1 - n]) - 1 - (best[n].take(at) & 15)) * np.intp(pairs) + at % pairs
        own, other = terms[n].take(at), terms[1 - n].take(there)
        likeness, slip, continues = spellings.relate(own, other)
        clash = (spellings.pattern.take(own) == spellings.pattern.take(other)) & (likeness < 1)
        related, weight = np.zeros((4, terms[n].size), np.float32), np.sqrt(free[1 - n].take(there))
        for row, values in zip(related, (likeness**2, slip, continues, clash), strict=True):
            row[at] = values * weight
        found.append(_Near(*related.reshape(4, *terms[n].shape)))
    return found


def _ownership(
    sides: tuple[_Side, _Side], theirs: Floats, both: Floats, lacked: list[Floats]
) -> Features:
    """Terms that few forms outside these two groups have, and how well each group agrees."""
    everywhere = [side.forms for side in sides]
    owned = ((sides[0].count + theirs) / (everywhere[0] + 0.5)) ** 2 * both
    found = {"own_shared": _squashed(owned.sum(axis=0)), "own_peak": np.sqrt(owned.max(axis=0))}
    sure = []
    for name, side, lack, total in zip(("small", "large"), sides, lacked, everywhere, strict=True):
        repeated = (side.count - 1).clip(0, np.inf) / (side.count + 1)
        rare = side.weights["rare"]
        found[f"own_{name}_peak"] = np.sqrt((lack * repeated * side.count / total).max(axis=0))
        # A term that recurs elsewhere is no slip of the pen.
        attested = lack * rare * (total > side.count)
        found[f"attested_{name}_peak"] = np.sqrt(attested.max(axis=0))
        weight = rare * side.support
        found[f"{name}_cohesion"] = _dot(weight, side.support) / (weight.sum(axis=0) + 0.02)
        sure.append(_dot(lack * repeated, rare))
    return found | {
        "sure_lesser": _squashed(np.minimum(*sure)),
        "sure_greater": _squashed(np.maximum(*sure)),
    }


def _divide(sides: tuple[_Side, _Side], across: list[Floats]) -> Features:
    """The cleanest divide by any term, however common: in large groups it cannot be chance."""
    sizes = [side.size.astype(np.float32) for side in sides]
    gaps = [(side.support - theirs).clip(0, 1) for side, theirs in zip(sides, across, strict=True)]
    numbers = [gap * (side.weights["number"] > 0) for side, gap in zip(sides, gaps, strict=True)]
    found: Features = {"evidence": np.log(1 + sizes[0] * sizes[1] / (sizes[0] + sizes[1])) / 4}
    for name, each in ("gap", gaps), ("number_gap", numbers):
        peaks = [gap.max(axis=0) for gap in each]
        found[f"{name}_lesser"], found[f"{name}_greater"] = np.minimum(*peaks), np.maximum(*peaks)
        found[f"{name}_sure"] = found[f"{name}_lesser"] ** 2 * found["evidence"] * 2
    return found


def _spelling(sides: tuple[_Side, _Side], near: list[_Near], lacked: list[Floats]) -> Features:
    found = {}
    for name in "rare", "code", "number":
        marks = [
            side.weights[name][:_NEAR_WIDTH] * lack[:_NEAR_WIDTH]
            for side, lack in zip(sides, lacked, strict=True)
        ]
        for relation in "likeness", "slip", "continues", "clash":
            totals = [_dot(marks[n], getattr(near[n], relation)) for n in (0, 1)]
            found[f"{name}_{relation}"] = _squashed(totals[0] + totals[1])
        unexplained = [
            (marks[n] * (1 - np.maximum(near[n].continues, near[n].slip * (name == "rare")))).max(
                axis=0
            )
            for n in (0, 1)
        ]
        found[f"{name}_lesser_unexplained"] = np.sqrt(np.minimum(*unexplained))
        found[f"{name}_greater_unexplained"] = np.sqrt(np.maximum(*unexplained))
    return found


def _fields(
    forms: Forms,
    sides: tuple[_Side, _Side],
    across: list[Floats],
    near: list[_Near],
    small: Ints,
    large: Ints,
) -> Features:
    """Agreement field by field: first summed up, as any project has it, and then each field's."""
    count, pairs = len(forms.steadiness), len(small)
    agreed, gained, filled = np.zeros((3, count, pairs), np.float32)
    if count > 1:
        for side, theirs, alike in zip(sides, across, near, strict=True):
            met = np.sqrt(theirs)
            met[:_NEAR_WIDTH] += 0.7 * np.maximum(alike.slip, alike.continues)
            weight = np.sqrt(side.weights["rare"]) * side.support
            met = np.minimum(met, 1) * weight
            for field in range(count):
                inside = (side.field == field).astype(np.float32)
                total = _dot(met, inside)
                agreed[field] += total / (_dot(weight, inside) + 1e-6) / 2
                gained[field] += (met * inside).max(axis=0) / 2
        filled[:] = (small & large) >> np.arange(count)[:, None] & 1
    steadiness = forms.steadiness[:, None]
    clash = filled * (1 - agreed) ** 2
    against = clash * -np.log(1 - steadiness.clip(0, 0.95)) / 3
    found = {
        "has_fields": np.full(pairs, count > 1),
        "fields_compared": filled.mean(axis=0),
        "fields_agreeing": agreed.sum(axis=0) / (filled.sum(axis=0) + 1e-6),
        "fields_for": _squashed(gained.sum(axis=0) / 2),
        "fields_second_for": np.sort(gained, axis=0)[max(count - 2, 0)],
        "fields_against": _squashed(against.sum(axis=0)),
        "fields_most_against": against.max(axis=0),
        "fields_clashing": _squashed(clash.sum(axis=0) / 2),
    }
    for field in range(count if count > 1 else 0):
        found |= {f"field_{field}_for": gained[field], f"field_{field}_against": clash[field]}
    return found


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("ij,ij->j", one, other)


def _squashed(total: Floats) -> Floats:
    root = np.sqrt(total)
    return root / (root + _ONE) * np.float32(1.4)
