"""Which findings are sure enough to act on without asking.

On data unlike any that the networks were fitted on, their joins stay mostly right, but they cut
too readily. So a cut needs a reason that holds in any domain.
"""

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Ints
from e2l.checks import comparison
from e2l.checks.findings import Findings
from e2l.checks.forms import Forms
from e2l.checks.learning import Judge
from e2l.checks.pieces import NOBODY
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


def repaired(forms: Forms, findings: Findings, settled: Settled, words: Judge) -> Ints:
    """Each form's group. A piece that is not surely away goes with its main piece."""
    pieces, piece = findings.pieces, findings.pieces.of_form
    is_sure = pieces.owner[pieces.group] != NOBODY
    is_sure |= groups.maximum(piece, settled.tag != UNKNOWN, len(pieces)) > 0
    unsure = np.flatnonzero(~is_sure & pieces.is_away)
    main = pieces.main[pieces.entity[unsure]]
    profiles, ends = pieces.profiles(forms, unsure, main)
    features, names = comparison.compare(forms, profiles, *ends), comparison.names(forms)
    conflict = features[:, list(map(names.index, _CONFLICTS))].max(axis=1) / FULL
    main_share = pieces.size[main] / pieces.entity_size[pieces.entity[unsure]]
    doubt = groups.mean(piece, np.nan_to_num(findings.stray_score), len(pieces))[unsure]
    least_doubt, most_odds = _TAUGHT if len(settled.different) >= _LESSONS else _UNTAUGHT
    is_sure[unsure] = (
        ((conflict > _LEAST_CONFLICT) | (main_share > _LEAST_MAIN))
        & (doubt > least_doubt)
        & (words.log_odds(features) < most_odds)
    )
    return np.where(is_sure, pieces.group, pieces.main_group)[piece]
