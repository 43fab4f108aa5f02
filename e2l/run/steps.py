"""What a run does to one shard. Between two steps, `pipeline.py` pools what all have found."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from e2l import registry
from e2l.arrays.groups import Floats
from e2l.arrays.tallies import Tallies
from e2l.checks import merges, strays
from e2l.checks.splits import Pairs, Twins
from e2l.corpus import Corpus
from e2l.corpus.index import Counts, Index
from e2l.explain import evidence, feedback
from e2l.explain.evidence import Evidence
from e2l.naming import ComposerInput, Convention, Draft, confirmed, merged, term_usage
from e2l.options import Options
from e2l.results import Part
from e2l.run.reader import Learnt
from e2l.run.shards import Plan, Shard
from e2l.text.project_terms import ProjectTerms, Words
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


def build(shard: Shard, words: Tokens, project_terms: ProjectTerms) -> Corpus:
    tokens = project_terms.vocabulary.join(words)
    # A classifier that is kept as it was trained must number the terms as the project does.
    make = Corpus.whole if shard.is_only else Corpus.part
    return make(shard.texts, tokens, project_terms.terms, shard.entity, len(shard.entities))


def count(shard: Shard, corpus: Corpus) -> Counts:
    return Counts.of(corpus, shard.entities.start)


def examine(
    shard: Shard,
    alone: Corpus,
    totals: Tallies,
    index: Index,
    plan: Plan,
    options: Options,
    progress: Progress,
) -> Examined:
    """Explain and check."""
    corpus = alone.within(totals)
    votes = feedback.votes(corpus, shard.records)
    found = evidence.gather(corpus, shard.records, options.fast)
    of_words = found.of_cell
    if not options.can_shard:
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
        term_usage.tally_explained(corpus, of_words),
    )


def learnt(examined: Examined, options: Options) -> Learnt:
    found = examined.evidence
    chunk_terms = found.corpus.terms.text.tolist() if options.tokens == "chunks" else []
    return Learnt(found.classifiers, chunk_terms)


def excerpt(examined: Examined, names: Mapping[int, str]) -> confirmed.Excerpt:
    teachers = np.array(list(confirmed.teachers(names)), dtype=np.int64)
    own = teachers - examined.shard.entities.start
    return confirmed.Excerpt.of(examined.corpus, examined.relevance, examined.votes, own)


def draft(
    examined: Examined,
    totals: Tallies,
    twins: Twins,
    options: Options,
    index: Index,
    convention: Convention,
) -> Drafted:
    examined, entities = examined.within(totals), examined.shard.entities
    given = ComposerInput(
        examined.corpus,
        examined.relevance,
        examined.votes,
        partial(examined.evidence.terms, options),
        convention,
        twins.twin_group[entities.start : entities.stop],
        options,
    )
    flagged = np.flatnonzero(examined.merge_score > merges.FLAG_ABOVE)
    return Drafted(
        registry.load(registry.COMPOSERS, options.composer)(given),
        merged.name_parts(given, examined.shard.records, flagged, index.background),
    )
