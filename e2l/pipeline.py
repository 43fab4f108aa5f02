"""One run: each shard takes a step, what they found is pooled, and each takes the next.

The same code runs in one thread, on all cores, and on a Dask cluster.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from e2l import shards, steps, tallies
from e2l.assembly import assemble
from e2l.checks.rivals import Counts, Index
from e2l.checks.splits import Kinship, Pairs
from e2l.classifiers import Classifier
from e2l.classifiers.bayes import Bayes
from e2l.naming import Convention, confirmed
from e2l.naming.selection import Claims
from e2l.options import Options
from e2l.reader import Reader
from e2l.records import Record
from e2l.results import Labelling
from e2l.shards import Plan, Shard
from e2l.steps import Examined, Progress
from e2l.text.lexicon import Lexicon, Words
from e2l.workers import Inline, Promise, Workers, all_cores, each, paused_collector


@dataclass(frozen=True)
class Run:
    workers: Workers
    shards: list[Promise[Shard]]
    labellings: list[Promise[Labelling]]
    """One for each shard."""
    reader: Promise[Reader]

    def labelling(self) -> Labelling:
        return Labelling.joined([each.result() for each in self.labellings])


@contextmanager
def locally(
    records: Sequence[Record], names: Mapping[str, str], options: Options, progress: Progress
) -> Iterator[Run]:
    """The records must be `checked`."""
    options.require()
    progress("Reading", 0.0)
    fast = options == options.fast  # any other classifier learns from all records at once
    with paused_collector() if fast else nullcontext():
        plan = Plan.of([shards.loads(records)], divisible=fast)
        dealt = plan.deal(records)
        with all_cores(len(plan)) if fast else nullcontext(Inline()) as workers:
            arranged = [workers.submit(plan.shard, n, dealt.get(n, ())) for n in range(len(plan))]
            yield start(workers, workers.submit(lambda: plan), arranged, names, options, progress)
    progress("Done", 1.0)


def start(
    workers: Workers,
    plan: Promise[Plan],
    arranged: list[Promise[Shard]],
    names: Mapping[str, str],
    options: Options,
    progress: Progress,
) -> Run:
    submit, fast = workers.submit, options == options.fast

    def part(name: str, states: Sequence[Promise[object]]) -> list[Promise[object]]:
        return each(workers, attrgetter(name), states)

    def reach(promise: Promise[object], stage: str, done: float) -> None:
        workers.wait(promise)
        progress(stage, done if fast else 0.1 if done < 0.5 else 0.9)

    numbered = submit(Plan.numbered, plan, names)
    for promise in numbered, submit(Plan.wanted, plan, options.entities):
        workers.wait(promise)

    words = each(workers, steps.split, arranged)
    lexicon = submit(Lexicon.of, each(workers, Words.frequencies, words), options.language)
    tokens = each(workers, Lexicon.renumber, lexicon, words)
    lexicon = submit(Lexicon.with_joins, lexicon, each(workers, Lexicon.joinable, lexicon, tokens))
    counted = each(workers, steps.count, arranged, tokens, lexicon)
    del words, tokens  # each step's inputs are freed as soon as it is done
    index = submit(_index, part("counts", counted), lexicon)
    totals = submit(tallies.pool, part("tallies", counted))
    reach(index, "Explaining and checking", 0.25)

    inner = steps.quiet if fast else progress
    examined = each(workers, steps.examine, arranged, counted, totals, index, options, inner, plan)
    del counted
    explained = submit(tallies.pool, part("tallies", examined))
    kinship = submit(_kinship, part("pairs", examined), index)
    reader = submit(_reader, lexicon, index, each(workers, _classifiers, examined, options))
    convention = submit(Convention.default, lexicon)
    if names:
        excerpts = each(workers, _excerpt, examined, numbered)
        convention = submit(confirmed.learn, excerpts, numbered, lexicon, totals, explained)
    reach(kinship, "Naming", 0.55)

    drafted = each(workers, steps.draft, examined, explained, index, kinship, convention, options)
    claims = submit(Claims.of, part("names.bids", drafted))
    reach(claims, "Writing", 0.9)
    labellings = each(
        workers, assemble, examined, drafted, claims, kinship, reader, plan, numbered, options
    )
    return Run(workers, arranged, labellings, reader)


def _index(counts: Sequence[Counts], lexicon: Lexicon) -> Index:
    return Index.joined(counts, len(lexicon.terms))


def _kinship(pairs: Sequence[Pairs], index: Index) -> Kinship:
    return Kinship.of(pairs, len(index.sizes))


def _excerpt(examined: Examined, names: Mapping[int, str]) -> confirmed.Excerpt:
    teachers = np.array(list(confirmed.teachers(names)), dtype=np.int64)
    return confirmed.Excerpt.of(
        examined.corpus,
        examined.relevance,
        examined.votes,
        teachers - examined.shard.entities.start,
    )


def _classifiers(examined: Examined, options: Options) -> tuple[Sequence[Classifier], list[str]]:
    """And their terms, if those are noun chunks."""
    found = examined.evidence
    return found.classifiers, found.corpus.terms.text.tolist() if options.tokens == "chunks" else []


def _reader(
    lexicon: Lexicon, index: Index, learnt: Sequence[tuple[Sequence[Classifier], list[str]]]
) -> Reader:
    classifiers, chunk_terms = learnt[0]
    if len(learnt) > 1:  # only the default classifier is trained shard by shard
        weights = [bayes.arrays()["weights"] for (bayes,), _ in learnt]
        classifiers = [Bayes(index.cell_key, np.concatenate(weights))]
    return Reader(lexicon.vocabulary, chunk_terms, index, classifiers)
