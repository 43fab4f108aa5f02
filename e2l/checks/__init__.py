"""Checks find stray records, wrong merges and wrong splits."""

from dataclasses import dataclass

import numpy as np

from e2l.checks import merges, splits, strays
from e2l.checks.rivals import Index
from e2l.corpus import NO_ENTITY, Corpus
from e2l.groups import Bools, Floats, Ints


@dataclass(frozen=True)
class Findings:
    index: Index
    stray: Bools
    stray_score: Floats
    better_entity: Ints
    partition: merges.Partition
    twins: tuple[Ints, Ints]
    family: Ints
    """Entities with the same number seem to be one."""


def check(corpus: Corpus, given: Ints) -> Findings:
    """`given` differs from the corpus's entity for a record that a person marked wrong."""
    index = Index.of(corpus)
    twins = splits.same_entities(index)
    family = np.arange(corpus.entity_count)
    np.minimum.at(family, twins[1], twins[0])

    placement, wrong = (
        strays.place(index, corpus.bags, corpus.entity, given),
        corpus.entity != given,
    )
    score, better = np.where(wrong, 1, placement.stray_score), placement.better_entity
    # Fitting the other half of a wrong split better does not make a record a stray.
    kin = np.append(family, NO_ENTITY)
    stray = wrong | (score > strays.FLAG_ABOVE) & (kin[better] != kin[given])
    return Findings(index, stray, score, better, merges.partition(corpus, index), twins, family)
