"""What is wrong with each given entity, and which other entities to show beside it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.checks import links
from e2l.checks.forms import Forms
from e2l.checks.grouping import Regrouping
from e2l.checks.pieces import NOBODY, Pieces
from e2l.checks.settled import UNKNOWN, Settled
from e2l.checks.verdicts import Verdicts, main_of_rival

# A smaller piece is a handful of strays, not a second entity.
_LEAST_PART = 0.05
# A piece that has a home elsewhere is a part only if it is a large share of this entity.
_LEAST_PART_WITH_HOME = 0.3
_MERGED = 0.3
# With a part of this share, an entity is merged even if the network for merges doubts it.
_LARGE_PART, _CUT_COUNTS = 0.25, 0.6
# In a larger family of twins, each is listed with the largest only.
_LARGEST_FAMILY = 8
_CANDIDATES = 3
_LEAST_CANDIDATE = 0.1
# Below this a record fits its own cluster far better than any other.
_LEAST_MISFIT = 0.2
_LEAST_RIVAL = -1


@dataclass(frozen=True)
class Candidates:
    """By entity, and then best first."""

    entity: Ints
    other: Ints
    score: Floats


@dataclass(frozen=True)
class Findings:
    pieces: Pieces
    is_part: Bools
    """For each piece. Other pieces that are away are strays."""
    stray_score: Floats
    """For each form; NaN if its entity is a single record."""
    better_entity: Ints
    merge_score: Floats
    twins: Ints
    """The sorted keys of pairs of entities, each both ways round."""
    candidates: Candidates

    @classmethod
    def of(
        cls,
        forms: Forms,
        found: Regrouping,
        verdicts: Verdicts,
        pieces: Pieces,
        settled: Settled,
        listed: int,
    ) -> Findings:
        """`pieces` are those of the corrected groups."""
        piece, size = pieces.of_form, pieces.entity_size
        entity = pieces.entity[piece]
        is_part, merged = _parts(verdicts, pieces, settled)
        is_loose = pieces.is_away[piece] | (entity >= listed)
        better = np.where(is_loose, pieces.owner[verdicts.group], NOBODY)
        rival, fit = main_of_rival(forms, found, entity), found.fit
        is_drawn = (fit.misfit > _LEAST_MISFIT) & (fit.rival_odds > _LEAST_RIVAL)
        is_drawn &= (better == NOBODY) & (settled.tag == UNKNOWN)
        is_drawn &= (rival != entity) & (rival < listed)
        twins = _twins(pieces, listed)
        return cls(
            pieces,
            is_part,
            np.where(size[entity] > 1, verdicts.stray, np.nan),
            np.where(is_drawn, rival, better),
            np.where(size > 1, merged, np.nan),
            twins,
            _candidates(found, pieces, twins, settled, listed),
        )

    @property
    def is_stray(self) -> Bools:
        """For each form."""
        return (self.pieces.is_away & ~self.is_part)[self.pieces.of_form]


def _parts(verdicts: Verdicts, pieces: Pieces, settled: Settled) -> tuple[Bools, Floats]:
    """Which pieces are parts, and each entity's chance of being merged."""
    size, entity = pieces.entity_size, pieces.entity[pieces.of_form]
    has_home = pieces.owner[pieces.group] != NOBODY
    least = np.where(has_home, _LEAST_PART_WITH_HOME, _LEAST_PART) * size[pieces.entity]
    is_part = pieces.is_away & (pieces.size >= least.clip(2)) & ~(pieces.is_visiting & has_home)

    doubt = groups.maximum(entity, verdicts.stray, len(size))
    # Two records that differ are a merge as much as they are a stray.
    merged = np.where(size < 4, doubt, np.minimum(verdicts.merged, doubt))
    is_large = is_part & (pieces.size >= _LARGE_PART * size[pieces.entity])
    cut = groups.mean(pieces.of_form, verdicts.stray, len(pieces)) * is_large
    merged = np.maximum(merged, groups.maximum(pieces.entity, cut, len(size)) * _CUT_COUNTS)
    is_settled = groups.mean(entity, settled.tag != UNKNOWN, len(size)) == 1
    is_settled &= np.isin(doubt, (0, 1)) & (size > 3)
    merged = np.where(is_settled, groups.maximum(pieces.entity, is_part, len(size)), merged)
    return is_part & (merged[pieces.entity] > _MERGED), merged


def _twins(pieces: Pieces, listed: int) -> Ints:
    group = pieces.group[pieces.main[:listed]]
    order = np.argsort(group, kind="stable")
    few = np.flatnonzero(np.bincount(group)[group] <= _LARGEST_FAMILY)
    one, other = groups.members(group[order], group[few])
    one, other = (
        np.append(few[one], np.arange(listed)),
        np.append(order[other], pieces.owner[group]),
    )
    return links.distinct_pairs(np.append(groups.pair(one, other), groups.pair(other, one)))


def _candidates(
    found: Regrouping, pieces: Pieces, twins: Ints, settled: Settled, listed: int
) -> Candidates:
    """Its twins, and the owners of the groups that its main piece came close to joining."""
    likely = np.flatnonzero(expit(found.log_odds) > _LEAST_CANDIDATE)
    first, second = groups.unpair(found.pairs[likely])
    near, chance = np.append(first, second), np.tile(expit(found.log_odds[likely]), 2)
    owner = pieces.owner_of(np.append(second, first))
    owned = np.flatnonzero(owner != NOBODY)
    owned = owned[np.argsort(near[owned], kind="stable")]
    asker, at = groups.members(near[owned], pieces.group[pieces.main[:listed]])

    one, other = groups.unpair(twins)
    unsure = groups.maximum(pieces.of_form, found.seams.across, len(pieces))[pieces.main]
    sure = (1 - np.minimum(unsure[one], unsure[other])).clip(0.5)
    score = np.append(sure, np.minimum(chance[owned[at]], 0.5))
    one, other = np.append(one, asker), np.append(other, owner[owned[at]])

    tag = groups.maximum(pieces.of_form, settled.tag, len(pieces), UNKNOWN).astype(np.int64)
    said = Settled(tag[pieces.main], settled.different).verdicts(groups.pair(one, other))
    unsaid = np.flatnonzero(~said[0] & ~said[1])
    rank = score + 1e-4 * np.log(pieces.entity_size[other])
    best = unsaid[groups.top(one[unsaid], rank[unsaid], _CANDIDATES)]
    return Candidates(one[best], other[best], score[best])
