"""Bringing some entities together from all shards, to learn from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.arrays.tallies import Tallies
from e2l.corpus import Corpus
from e2l.naming.word_facts import WordFacts, gather
from e2l.text.project_terms import ProjectTerms
from e2l.text.tokens import Tokens


@dataclass(frozen=True)
class Excerpt:
    """The records and cells of a shard's entities that teach."""

    texts: list[str]
    entity: Ints
    """Its place among all that teach."""
    lengths: Ints
    """Of each record, in tokens."""
    tokens: Tokens
    """With the project's numbers of terms."""
    relevance: Floats
    votes: Floats

    @classmethod
    def of(cls, corpus: Corpus, relevance: Floats, votes: Floats, teachers: Ints) -> Excerpt:
        """`teachers` is counted from the corpus's first entity, so those before are negative."""
        place = np.where(corpus.entity >= 0, groups.find(teachers, corpus.entity), -1)
        kept, cells = np.flatnonzero(place >= 0), np.isin(corpus.cells.entity, teachers)
        tokens = corpus.tokens[place[corpus.tokens.record] >= 0]
        return cls(
            [corpus.texts[record] for record in kept.tolist()],
            place[kept],
            np.bincount(tokens.record, minlength=len(place))[kept],
            replace(tokens, term=corpus.terms.number[tokens.term]),
            relevance[cells],
            votes[cells],
        )


def facts_of(
    excerpts: Sequence[Excerpt], entity_count: int, project_terms: ProjectTerms, totals: Tallies
) -> WordFacts:
    texts = [text for each in excerpts for text in each.texts]
    columns = [(each.entity, each.lengths, each.relevance, each.votes) for each in excerpts]
    entity, lengths, relevance, votes = map(np.concatenate, zip(*columns, strict=True))
    tokens = groups.concatenate([each.tokens for each in excerpts])
    tokens = replace(tokens, record=np.repeat(np.arange(len(texts)), lengths))
    corpus = Corpus.part(texts, tokens, project_terms.terms, entity, entity_count)
    return gather(corpus.within(totals), relevance, votes)
