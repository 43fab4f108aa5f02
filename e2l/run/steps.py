"""What a run does to one shard. Between two steps, `pipeline.py` pools what all have found."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from e2l import registry
from e2l.arrays.groups import Floats
from e2l.arrays.tallies import Tallies
from e2l.corpus import Corpus
from e2l.corpus.index import Counts, Index
from e2l.explain import evidence, feedback, identifying, term_usage
from e2l.explain.evidence import Evidence
from e2l.explain.term_facts import TermFacts
from e2l.naming import ComposerInput, Convention, Draft, confirmed, habits, merged, values
from e2l.naming.excerpt import Excerpt
from e2l.naming.from_fields import Pattern
from e2l.naming.values import Ranked
from e2l.options import Options
from e2l.results import Part, Term
from e2l.run.outcome import Outcome
from e2l.run.reader import Learnt
from e2l.run.shards import Plan, Shard
from e2l.text.project_terms import ProjectTerms, Words
from e2l.text.tokens import Tokens

Progress = Callable[[str, float], None]
"""Called with the stage that is running and the share of the whole run that is done."""


def quiet(stage: str, done: float) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class Explained:
    """It refers to nothing of the whole project's, so that a cluster can move or spill it alone."""

    shard: Shard
    corpus: Corpus
    """Of the whole records, or of their name fields."""
    votes: Floats
    evidence: Evidence
    relevance: Floats
    """Of the corpus's own cells, whichever tokens were explained."""

    def within(self, totals: Tallies) -> Explained:
        corpus, found = self.corpus.within(totals), self.evidence
        shares_corpus = found.corpus is self.corpus
        return replace(
            self, corpus=corpus, evidence=replace(found, corpus=corpus) if shares_corpus else found
        )


@dataclass(frozen=True)
class Drafted:
    names: Draft
    fields: list[dict[str, str]]
    terms: list[tuple[Term, ...]]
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


def name_fields(shard: Shard, corpus: Corpus) -> Corpus:
    return corpus.cut_at([record.name_end for record in shard.records])


def explain(
    shard: Shard,
    alone: Corpus,
    totals: Tallies,
    index: Index,
    plan: Plan,
    options: Options,
    progress: Progress,
) -> Explained:
    corpus = alone.within(totals)
    if "usage" in totals:  # so the texts hold names; beside name fields, every field is evidence
        rivals = identifying.in_rivals(corpus, index, shard.entities.start)
        corpus.identifying = identifying.chances(TermFacts.of(corpus), rivals)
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
    found = replace(found, corpus=alone) if found.corpus is corpus else found
    return Explained(shard, alone, feedback.votes(corpus, shard.records), found, of_words)


def tally_explained(named: Explained, totals: Tallies) -> Tallies:
    return term_usage.tally_explained(named.corpus.within(totals), named.relevance)


def learnt(whole: Explained, options: Options) -> Learnt:
    found = whole.evidence
    chunk_terms = found.corpus.terms.text.tolist() if options.tokens == "chunks" else []
    return Learnt(found.classifiers, chunk_terms)


def count_votes(shard: Shard) -> list[values.Votes]:
    return values.count_votes(shard.records, shard.entity)


def rank_values(shard: Shard, votes: list[values.Votes], totals: Tallies) -> dict[str, Ranked]:
    return values.rank(votes, totals, len(shard.records))


def patterns(
    shard: Shard, fields: Mapping[str, Ranked], names: Mapping[int, str]
) -> list[list[Pattern]]:
    """Those that fit each of the shard's confirmed names."""
    best, teachers = values.golden(fields, len(shard.entities)), confirmed.teachers(names)
    return [
        Pattern.all_of(name, best[number - shard.entities.start])
        for number, name in teachers.items()
        if number in shard.entities
    ]


def sample(named: Explained, fields: Mapping[str, Ranked]) -> habits.Sample:
    return habits.Sample.of(named.corpus, fields, named.shard.entities.start)


def excerpt(named: Explained, teachers: Iterable[int]) -> Excerpt:
    own = np.fromiter(teachers, dtype=np.int64) - named.shard.entities.start
    return Excerpt.of(named.corpus, named.relevance, named.votes, own)


def draft(
    named: Explained,
    totals: Tallies,
    fields: Mapping[str, Ranked],
    convention: Convention,
    options: Options,
) -> Drafted:
    """It needs nothing of the checks, so it can run beside them."""
    named = named.within(totals)
    terms = named.evidence.terms(options)
    given = _composer_input(named, terms, fields, convention, options)
    names = registry.load(registry.COMPOSERS, options.composer)(given)
    return Drafted(names, values.golden(fields, len(named.shard.entities)), terms, {})


def add_findings(
    named: Explained,
    totals: Tallies,
    fields: Mapping[str, Ranked],
    convention: Convention,
    options: Options,
    drafted: Drafted,
    outcome: Outcome,
) -> Drafted:
    given = _composer_input(named.within(totals), drafted.terms, fields, convention, options)
    return replace(
        drafted,
        names=drafted.names.with_twins(outcome.twin_group),
        parts=merged.name_parts(given, named.shard.records, outcome.part),
    )


def _composer_input(
    named: Explained,
    terms: list[tuple[Term, ...]],
    fields: Mapping[str, Ranked],
    convention: Convention,
    options: Options,
) -> ComposerInput:
    return ComposerInput(
        named.corpus, named.relevance, named.votes, lambda: terms, convention, options, fields
    )
