"""Composers turn each entity's relevant terms into a name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from e2l import groups
from e2l.corpus import Corpus
from e2l.groups import Floats, Ints
from e2l.naming import candidates, convention, selection, spelling
from e2l.naming.clues import gather
from e2l.naming.weights import Weights, default_weights
from e2l.results import Term
from e2l.text.words import fold


@dataclass(frozen=True)
class Name:
    text: str = ""
    confidence: float = 0.0
    alternatives: tuple[str, ...] = ()

    def overruled(self, confirmed: str, alternatives: int) -> "Name":
        """A person's name first; ours become its alternatives."""
        others = (
            text
            for text in (self.text, *self.alternatives)
            if text and fold(text) != fold(confirmed)
        )
        return Name(confirmed, 1.0, tuple(others)[:alternatives])


@dataclass(frozen=True)
class Brief:
    """What a composer works from. `relevance` and `votes` have a value for each cell."""

    corpus: Corpus
    relevance: Floats
    votes: Floats
    terms: Sequence[Sequence[Term]]
    confirmed: Mapping[int, str]
    wanted: Ints
    family: Ints
    """Entities with the same number may be one entity, so they may share a name."""
    k: int
    alternatives: int


def compose_from_runs(brief: Brief) -> dict[int, Name]:
    """Runs of words from the records, in the convention of the confirmed names."""
    corpus = brief.corpus
    clues = gather(corpus, brief.relevance, brief.votes)
    defaults = Weights.of(default_weights(), len(clues.kinds))
    weights = convention.learn(clues, brief.confirmed, defaults)
    words = candidates.word_scores(clues, weights)
    lists = [
        selection.shortlist(clues, candidates.propose(clues, runs, weights, words))
        for runs in candidates.find_runs(clues, brief.wanted)
    ]
    if not lists:
        return {}
    shortlist = selection.Shortlist.concatenate(lists)
    chosen, chance = selection.choose(shortlist, brief.family, brief.alternatives)

    style = spelling.learn_style(corpus, brief.confirmed)
    texts = spelling.write(corpus, chosen.leading, style)
    added = np.flatnonzero(chosen.trailing[:, 0] >= 0)
    for row, text in zip(added, spelling.write(corpus, chosen.trailing[added], style), strict=True):
        texts[row] = spelling.join(texts[row], text)
    by_entity = groups.split(texts, chosen.entity, corpus.entity_count)
    first = groups.rank(chosen.entity) == 0
    return {
        entity: Name(by_entity[entity][0], confidence, by_entity[entity][1:])
        for entity, confidence in zip(
            chosen.entity[first].tolist(), chance[first].tolist(), strict=True
        )
    }


def compose_top_k(brief: Brief) -> dict[int, Name]:
    """The paper's label: the k most relevant terms. Its confidence is their share of all listed."""
    k, names = brief.k, {}
    for entity in brief.wanted.tolist():
        if terms := brief.terms[entity]:
            lengths = (
                k,
                *(
                    n
                    for step in range(1, brief.alternatives + 1)
                    for n in (k - step, k + step)
                    if n > 0
                ),
            )
            labels = list(dict.fromkeys(" ".join(term.text for term in terms[:n]) for n in lengths))
            share = sum(term.score for term in terms[:k]) / sum(term.score for term in terms)
            names[entity] = Name(labels[0], float(share), tuple(labels[1 : brief.alternatives + 1]))
    return names
