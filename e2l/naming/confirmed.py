"""Bringing the entities with confirmed names together from all shards, to learn from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tallies
from e2l.corpus import Corpus
from e2l.naming import Convention
from e2l.naming.from_fields import Pattern
from e2l.naming.word_facts import gather
from e2l.text.project_terms import ProjectTerms

# More would teach nothing new, and one process holds all their records.
_MOST_NAMES = 2000


@dataclass(frozen=True)
class Excerpt:
    """The records and cells of a shard's entities that teach."""

    texts: NDArray[np.object_]
    entity: Ints
    """Its place among all that teach."""
    relevance: Floats
    votes: Floats

    @classmethod
    def of(cls, corpus: Corpus, relevance: Floats, votes: Floats, teachers: Ints) -> "Excerpt":
        """`teachers` is counted from the corpus's first entity, so those before are negative."""
        place = np.where(corpus.entity >= 0, groups.find(teachers, corpus.entity), -1)
        cells = groups.find(teachers, corpus.cells.entity) >= 0
        texts = np.array(corpus.texts, dtype=object)[place >= 0]
        return cls(texts, place[place >= 0], relevance[cells], votes[cells])


def teachers(names: Mapping[int, str]) -> dict[int, str]:
    return dict(sorted(names.items())[:: len(names) // (_MOST_NAMES + 1) + 1])


def learn(
    excerpts: Sequence[Excerpt],
    pattern: Pattern | None,
    names: Mapping[int, str],
    project_terms: ProjectTerms,
    totals: Tallies,
) -> Convention:
    if pattern:
        return replace(Convention.default(project_terms), pattern=pattern)
    found, names = groups.concatenate(excerpts), dict(enumerate(teachers(names).values()))
    texts = found.texts.tolist()
    tokens = project_terms.vocabulary.tokenise(texts)
    corpus = Corpus.part(texts, tokens, project_terms.terms, found.entity, len(names)).within(
        totals
    )
    return Convention.learn(gather(corpus, found.relevance, found.votes), names, project_terms)
