"""What a run does to one shard. Between two steps, `pipeline.py` pools what all have found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from e2l import registry
from e2l.arrays.groups import Floats
from e2l.arrays.tallies import Tallies
from e2l.checks import merges, strays
from e2l.checks.splits import Kinship, Pairs
from e2l.corpus import Corpus
from e2l.corpus.index import Counts, Index
from e2l.explain import evidence, feedback
from e2l.explain.evidence import Evidence
from e2l.naming import Brief, Convention, Draft, habits, merged
from e2l.options import Options
from e2l.results import Part
from e2l.run.shards import Plan, Shard
from e2l.text.lexicon import Lexicon, Words
from e2l.text.tokens import Tokens

Progress = Callable[[str, float], None]
"""Called with the stage that is running and the share of the whole run that is done."""


def quiet(stage: str, done: float) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Examined:
    """It refers to nothing of the whole project's, so that a cluster can move or spill it alone."""

    shard: Shard
    corpus: Corpus
    votes: Floats
    evidence: Evidence
    relevance: Floats
    """Of the corpus's own cells, whichever tokens were explained."""
    placement: strays.Placement
    merge_score: Floats
    pairs: Pairs
    tallies: Tallies

    def within(self, totals: Tallies) -> "Examined":
        corpus, found = self.corpus.within(totals), self.evidence
        shares_corpus = found.corpus is self.corpus
        return replace(
            self, corpus=corpus, evidence=replace(found, corpus=corpus) if shares_corpus else found
        )


@dataclass(frozen=True)
class Drafted:
    names: Draft
    parts: Mapping[int, tuple[Part, ...]]


def split(shard: Shard) -> Words:
    return Words.of(shard.texts)


def build(shard: Shard, words: Tokens, lexicon: Lexicon) -> Corpus:
    tokens = lexicon.vocabulary.join(words)
    # A classifier that is kept as it was trained must number the terms as the project does.
    make = Corpus.whole if shard.is_only else Corpus.part
    return make(shard.texts, tokens, lexicon.terms, shard.entity, len(shard.entities))


def count(shard: Shard, corpus: Corpus) -> Counts:
    return Counts.of(corpus, shard.entities.start)


def examine(
    shard: Shard,
    alone: Corpus,
    totals: Tallies,
    index: Index,
    options: Options,
    progress: Progress,
    plan: Plan,
) -> Examined:
    """Explain and check."""
    corpus = alone.within(totals)
    votes = feedback.votes(corpus, shard.records)
    found = evidence.gather(corpus, shard.records, options.fast)
    of_words = found.of_cell
    if options != options.fast:
        # Slow parts explain only the wanted entities, but naming looks at the relevance in all.
        shown = plan.wanted(options.entities)
        found = evidence.gather(
            corpus,
            shard.records,
            options,
            shown,
            lambda stage, done: progress(stage, 0.1 + 0.8 * done),
        )
        of_words = np.where(shown[corpus.cells.entity], found.of_words(corpus), of_words)
    bags = replace(corpus.bags, term=corpus.terms.number[corpus.bags.term])
    return Examined(
        shard,
        alone,
        votes,
        replace(found, corpus=alone) if found.corpus is corpus else found,
        of_words,
        strays.place(index, bags, shard.in_project(corpus.entity), shard.in_project(shard.given)),
        merges.scores(corpus, index.background),
        Pairs.of(index, np.arange(shard.entities.start, shard.entities.stop)),
        habits.tally_explained(corpus, of_words),
    )


def draft(
    examined: Examined,
    totals: Tallies,
    index: Index,
    kinship: Kinship,
    convention: Convention,
    options: Options,
) -> Drafted:
    examined, entities = examined.within(totals), examined.shard.entities
    brief = Brief(
        examined.corpus,
        examined.relevance,
        examined.votes,
        partial(examined.evidence.terms, options),
        convention,
        kinship.family[entities.start : entities.stop],
        options,
    )
    flagged = np.flatnonzero(examined.merge_score > merges.FLAG_ABOVE)
    return Drafted(
        registry.load(registry.COMPOSERS, options.composer)(brief),
        merged.name_parts(brief, examined.shard.records, flagged, index.background),
    )
