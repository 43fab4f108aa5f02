"""The last word on each record and entity: is it a stray, is it merged?

The rounds judge pairs. Here all that they found about one record or one entity is weighed
together, and the grouping is corrected where the whole says otherwise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Features, Floats, Ints
from e2l.checks import links
from e2l.checks.comparison import packed
from e2l.checks.cuts import Cuts
from e2l.checks.forms import Forms
from e2l.checks.grouping import Regrouping
from e2l.checks.learning import Judge
from e2l.checks.membership import NO_RIVAL
from e2l.checks.network import Networks
from e2l.checks.pieces import NOBODY, Pieces
from e2l.checks.settled import UNKNOWN, Settled

_STAYS_AWAY = 0.45
_LEAVES = 0.5
_CUT = 0.35
_ALIEN = 0.9


@dataclass(frozen=True)
class Verdicts:
    group: Ints
    """Of each form, corrected."""
    stray: Floats
    """For each form, the chance that it is not the entity of its main piece."""
    merged: Floats
    """For each entity, the chance that it holds a second one of several records."""

    @classmethod
    def of(
        cls, forms: Forms, found: Regrouping, pieces: Pieces, settled: Settled, networks: Networks
    ) -> Verdicts:
        piece, entity = pieces.of_form, pieces.entity[pieces.of_form]
        is_away, is_said = pieces.is_away[piece], settled.tag != UNKNOWN
        stray = expit(Judge(networks.strays).log_odds(packed(stray_features(forms, found, pieces))))
        stray[found.fit.aliens] = stray[found.fit.aliens].clip(_ALIEN)
        stray[np.diff(forms.entry_starts) == 0] = 0
        stray = np.where(_is_settled(pieces, settled), is_away, stray)
        cuts = Cuts.of(forms, pieces, found.words)
        features = merge_features(forms, found, pieces, stray) | cuts.features
        merged = expit(Judge(networks.merges).log_odds(packed(features)))

        # A piece that is probably not a stray returns, unless people have had their say on it.
        is_free = groups.maximum(piece, is_said, len(pieces)) == 0
        returns = is_free & (groups.mean(piece, stray, len(pieces)) < _STAYS_AWAY)
        group = np.where(returns[piece], pieces.main_group[piece], found.group)

        # An entity that is probably merged, although the rounds left it whole, is cut.
        is_part = pieces.is_away & ~returns & (pieces.size > 1)
        is_whole = groups.maximum(pieces.entity, is_part, len(merged)) == 0
        parted = cuts.side & (is_whole & is_free[pieces.main] & (merged > _CUT))[entity]
        group = np.where(parted, len(pieces.owner) + entity, group)
        stray = np.where(parted, np.maximum(stray, merged[entity]), stray)

        # A probable stray leaves its main piece, unless it fits the rest of the same group.
        rival = main_of_rival(forms, found, found.group)
        fits = found.fit.rival_odds > 0
        leaves = ~(is_away | is_said | parted | fits & (rival == group)) & (stray > _LEAVES)
        leaving = groups.total(piece, (leaves | parted) * forms.copies, len(pieces))
        leaves &= (2 * leaving < pieces.size)[piece]
        alone = len(pieces.owner) + len(merged) + np.cumsum(leaves) - 1
        return cls(np.where(leaves, np.where(fits, rival, alone), group), stray, merged)


def stray_features(forms: Forms, found: Regrouping, pieces: Pieces) -> Features:
    piece, fit, is_away = pieces.of_form, found.fit, pieces.is_away
    size = pieces.entity_size[pieces.entity]
    odds = np.where(is_away, found.odds(pieces.group, pieces.main_group), 0)
    company = np.bincount(pieces.group, pieces.size)[pieces.group]
    of_piece = {
        "away": is_away.astype(float),
        "apart": is_away * expit(-odds),
        "apart_odds": is_away * (0.5 - odds / 16),
        "share": pieces.size / size,
        "main_share": pieces.size[pieces.main[pieces.entity]] / size,
        "smallness": 1 / np.sqrt(pieces.size),
        "entity_smallness": 1 / np.sqrt(size),
        "company": 1 - pieces.size / company,
        "has_home": is_away * (pieces.owner[pieces.group] != NOBODY),
        "piece_misfit": groups.mean(piece, fit.misfit, len(pieces)),
        "piece_usual_misfit": groups.mean(piece, found.usual.misfit, len(pieces)),
        "piece_fit": groups.mean(piece, fit.own, len(pieces)),
    }
    return (
        found.trust.features(len(forms))
        | {name: values.astype(np.float32)[piece] for name, values in of_piece.items()}
        | {name: np.sqrt(values) for name, values in vars(found.seams).items()}
        | {
            "judged": fit.is_judged.astype(np.float32),
            "fit": fit.own,
            "rival": expit(fit.rival_odds / 2),
            "misfit": fit.misfit,
            "misfit_root": fit.misfit**0.25,
            "rival_joined": (main_of_rival(forms, found, found.group) == found.group).astype(
                np.float32
            ),
            "usual_fit": found.usual.own,
            "usual_rival": expit(found.usual.rival_odds / 2),
            "usual_misfit": found.usual.misfit,
            "copies": 1 / forms.copies,
            "soundness": found.trust.soundness[forms.cluster],
        }
    )


def merge_features(forms: Forms, found: Regrouping, pieces: Pieces, stray: Floats) -> Features:
    count, entity = len(pieces.main), pieces.entity[pieces.of_form]
    doubt = groups.mean(pieces.of_form, stray, len(pieces)) * pieces.is_away
    second = groups.best(pieces.entity, doubt * pieces.size, count)
    is_cut, size = pieces.is_away[second], pieces.entity_size
    odds = found.odds(pieces.group[second], pieces.main_group[second])
    inner = found.seams.wide * ~pieces.is_away[pieces.of_form]
    return found.trust.features(count) | {
        "smallness": 1 / np.sqrt(size),
        "variety": np.bincount(entity) / size,
        "main_share": pieces.size[pieces.main] / size,
        "cut": is_cut.astype(float),
        "second_doubt": doubt[second],
        "second_odds": is_cut * (0.5 - odds / 16),
        "second_share": is_cut * np.sqrt(pieces.size[second] / size),
        "second_bulk": is_cut * (1 - 1 / pieces.size[second]),
        "second_has_home": is_cut * (pieces.owner[pieces.group[second]] != NOBODY),
        "seam": np.sqrt(groups.maximum(entity, inner, count)),
        "seam_share": np.sqrt(groups.mean(entity, inner, count)),
        "strays": np.sqrt(groups.mean(entity, stray, count)),
        "usual_fit": groups.mean(entity, found.usual.own, count),
        "fit": groups.mean(entity, found.fit.own, count),
        "misfit": np.sqrt(groups.mean(entity, found.fit.misfit, count)),
        "soundness": groups.mean(entity, found.trust.soundness[forms.cluster], count),
    }


def _is_settled(pieces: Pieces, settled: Settled) -> Bools:
    """The forms of which people have said whether they belong with their main piece."""
    piece, is_said = pieces.of_form, settled.tag != UNKNOWN
    tags = groups.Distinct.of(piece[is_said], settled.tag[is_said])
    forms = np.flatnonzero(is_said)[tags.example]
    spokesman = groups.take(forms, groups.best(piece[forms], tags.count, len(pieces)), -1)
    spokesman = spokesman[pieces.main[pieces.entity]][piece]
    same, different = settled.verdicts(links.keys(np.arange(len(piece)), spokesman.clip(0)))
    return (spokesman >= 0) & (same | different)


def main_of_rival(forms: Forms, found: Regrouping, partition: Ints) -> Ints:
    """For each form, the number that most of its rival cluster has in a partition; or NOBODY."""
    by_cluster, rival = Pieces.of(forms.cluster, partition, forms.copies, 0), found.fit.rival
    return np.where(rival == NO_RIVAL, NOBODY, by_cluster.group[by_cluster.main[rival]])
