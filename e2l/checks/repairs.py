"""Which findings are sure enough to act on without asking.

On data unlike any that the networks were fitted on, they cut too readily, so a cut needs a reason
that holds in any domain. A good matcher knows such data better than they do, so until people have
taught us, we do not overrule what it does consistently.
"""

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Ints
from e2l.checks import comparison
from e2l.checks.comparison import Bytes
from e2l.checks.findings import Findings
from e2l.checks.forms import Forms
from e2l.checks.grouping import Regrouping
from e2l.checks.pieces import NOBODY, Pieces
from e2l.checks.profiles import FULL
from e2l.checks.settled import UNKNOWN, Settled

# The least chance that a piece is not its entity, and the highest log-odds by the words alone that
# it is. Once people have told some records apart, the model knows this project's standards.
_UNTAUGHT, _TAUGHT = (0.75, -1.5), (0.55, 0.5)
_LESSONS = 15
_CONFLICTS = "code_lesser_peak", "number_lesser_peak", "fields_most_against"
_LEAST_CONFLICT = 0.3
# Where the main piece is smaller, the cluster has crumbled, perhaps into bits of a few entities.
_LEAST_MAIN = 0.3
# A matcher is good if its precision and its recall both seem to be above this.
_GOOD_MATCHER = 0.8
# The least log-odds by its standards to join a piece of one record, and one of ten or more. The
# bar rises because it had more chances to link a larger piece.
_JOIN_SIZES, _JOIN_BARS = (1, 10), (-2.5, 1.0)


def repaired(forms: Forms, findings: Findings, settled: Settled, found: Regrouping) -> Ints:
    """Each form's group. A piece that is not surely away goes with its main piece."""
    pieces, piece = findings.pieces, findings.pieces.of_form
    is_open = groups.maximum(piece, settled.tag != UNKNOWN, len(pieces)) == 0
    owner = pieces.owner[pieces.group]
    cuts = np.flatnonzero(is_open & pieces.is_away & (owner == NOBODY))
    features = _compared(forms, pieces, cuts, pieces.main[pieces.entity[cuts]])
    is_sure = np.ones(len(pieces), dtype=bool)
    is_sure[cuts] = _has_reason(forms, findings, settled, found, cuts, features)
    is_good = min(found.trust.sound, found.trust.kept_together) > _GOOD_MATCHER
    if is_good and _answers(forms, settled) < _LESSONS:
        is_sure[cuts] &= found.imitator.log_odds(features) < 0
        joins = np.flatnonzero(is_open & (owner != NOBODY) & (owner != pieces.entity))
        partners = pieces.main[owner[joins]]
        smaller = np.minimum(pieces.size[joins], pieces.size[partners])
        bar = np.interp(np.log(smaller), np.log(_JOIN_SIZES), _JOIN_BARS)
        is_sure[joins] = found.imitator.log_odds(_compared(forms, pieces, joins, partners)) > bar
    # A main piece that is not joined to its twin needs a group of its own.
    group = np.where(is_sure, pieces.group, len(pieces.owner) + pieces.entity)
    return np.where(is_sure, group, group[pieces.main[pieces.entity]])[piece]


def _has_reason(
    forms: Forms,
    findings: Findings,
    settled: Settled,
    found: Regrouping,
    cuts: Ints,
    features: Bytes,
) -> Bools:
    """For each piece to cut off. `features` compare it with its main piece."""
    pieces, names = findings.pieces, comparison.names(forms)
    conflict = features[:, list(map(names.index, _CONFLICTS))].max(axis=1) / FULL
    main_share = (pieces.size[pieces.main] / pieces.entity_size)[pieces.entity[cuts]]
    doubt = groups.mean(pieces.of_form, np.nan_to_num(findings.stray_score), len(pieces))[cuts]
    least_doubt, most_odds = _TAUGHT if len(settled.different) >= _LESSONS else _UNTAUGHT
    return (
        ((conflict > _LEAST_CONFLICT) | (main_share > _LEAST_MAIN))
        & (doubt > least_doubt)
        & (found.words.log_odds(features) < most_odds)
    )


def _answers(forms: Forms, settled: Settled) -> int:
    """How often people told two entities apart, or joined two clusters."""
    said = settled.tag != UNKNOWN
    tag = settled.tag[said]
    joins = len(Distinct.of(tag, forms.cluster[said])) - len(Distinct.of(tag))
    return len(settled.different) + joins


def _compared(forms: Forms, pieces: Pieces, one: Ints, other: Ints) -> Bytes:
    profiles, ends = pieces.profiles(forms, one, other)
    return comparison.compare(forms, profiles, *ends)
