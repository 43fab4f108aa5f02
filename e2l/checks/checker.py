"""The checks from end to end, on a whole project in flat arrays."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.checks.findings import Findings
from e2l.checks.forms import Entries, Forms
from e2l.checks.grouping import Regrouping, Start, regroup
from e2l.checks.links import Links
from e2l.checks.network import Networks
from e2l.checks.pieces import Pieces
from e2l.checks.priority import priorities
from e2l.checks.repairs import repaired
from e2l.checks.settled import Settled
from e2l.checks.verdicts import Verdicts
from e2l.text.terms import Terms


@dataclass(frozen=True)
class Project:
    """Three partitions of the records, each numbered from 0 without gaps.

    In each, a record that is in no cluster has a number of its own.
    """

    entries: Entries
    words: Terms
    cluster: Ints
    """As the matcher left them."""
    home: Ints
    """After people's decisions."""
    entity: Ints
    """As the findings are wanted."""
    listed: int
    """The entities below this number are clusters."""
    labels: tuple[Ints, Ints, Bools]
    """Pairs of records, and whether people found them the same. They agree with `home`."""
    scores: tuple[Ints, Ints, Floats] | None = None
    """The matcher's scored pairs of records."""


class Memory:
    """Pass the same one to each training, and only what people's decisions change is redone."""

    def __init__(self) -> None:
        self._basis: list[Ints | Floats] = []
        self._start: Start | None = None

    def start(self, forms: Forms, scored: Links | None) -> Start:
        basis = [
            forms.cluster,
            forms.digest,
            forms.copies,
            *(vars(scored).values() if scored else ()),
        ]
        is_same = len(basis) == len(self._basis) and all(map(np.array_equal, basis, self._basis))
        if self._start is None or not is_same:
            self._basis, self._start = basis, Start.of(forms, scored)
        return self._start


@dataclass(frozen=True)
class Prepared:
    """The project in forms."""

    forms: Forms
    scored: Links | None
    settled: Settled
    home: Ints
    entity: Ints

    @classmethod
    def of(cls, project: Project) -> Prepared:
        apart = Distinct.of(project.home, project.entity).number
        forms = Forms.of(project.entries, project.words, project.cluster, apart)
        form, scored = forms.of_record, None
        if project.scores and len(project.scores[0]):
            one, other, score = project.scores
            scored = Links.scored(form[one], form[other], score, forms.cluster)
        one, other, same = project.labels
        home, entity = np.zeros((2, len(forms)), dtype=np.int64)
        home[form], entity[form] = project.home, project.entity
        return cls(
            forms, scored, Settled.of(form[one], form[other], same, len(forms)), home, entity
        )


@dataclass(frozen=True)
class Checked:
    prepared: Prepared
    regrouping: Regrouping
    findings: Findings
    priority: Floats
    repaired: Ints
    """For each form, the number of its entity after the repairs."""


def check(project: Project, networks: Networks, memory: Memory | None = None) -> Checked:
    ready = Prepared.of(project)
    forms, settled, listed = ready.forms, ready.settled, project.listed
    start = memory.start if memory else Start.of
    # No name holds the start, so that the first round can free it.
    found = regroup(forms, start(forms, ready.scored), ready.scored, settled, ready.home, networks)
    pieces = Pieces.of(ready.entity, found.group, forms.copies, listed)
    verdicts = Verdicts.of(forms, found, pieces, settled, networks)
    pieces = Pieces.of(ready.entity, verdicts.group, forms.copies, listed)
    findings = Findings.of(forms, found, verdicts, pieces, settled, listed)
    return Checked(
        ready,
        found,
        findings,
        priorities(findings, settled),
        repaired(forms, findings, settled, found),
    )
