"""Which entity to review next: what an answer would mend and teach, for the lines that it takes."""

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.checks.findings import Findings
from e2l.checks.settled import UNKNOWN, Settled

# A likely mistake is worth confirming, but an open question also teaches the model.
_MENDING = 0.2


def priorities(findings: Findings, settled: Settled) -> Floats:
    """From 0 to 1, for each entity."""
    pieces, offered = findings.pieces, findings.candidates
    size, main = pieces.entity_size, pieces.size[pieces.main]
    stakes = _stake(main[offered.entity], main[offered.other])
    value = groups.total(offered.entity, _worth(offered.score) * stakes, len(size))
    entity = pieces.entity[pieces.of_form]
    value += groups.total(entity, _worth(np.nan_to_num(findings.stray_score)), len(size))
    value /= size + np.bincount(offered.entity, minlength=len(size))
    is_reviewed = (groups.mean(entity, settled.tag != UNKNOWN, len(size)) == 1) & (size > 1)
    return np.where(is_reviewed, 0, (value + 1e-6) / (value + 1))


def _worth(wrong: Floats) -> Floats:
    return _MENDING * wrong + 4 * wrong * (1 - wrong)


def _stake(one: Ints, other: Ints) -> Floats:
    """How many records' worth of B-cubed error it makes to join or cut two groups wrongly."""
    return 2 * one * other / (one + other)
