"""One run: each shard takes a step, what they found is pooled, and each takes the next.

The same code runs in one thread, on all cores, and on a Dask cluster.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from operator import attrgetter, or_
from typing import Any, Generic

import numpy as np

from e2l.arrays import tallies
from e2l.checks.splits import Kinship, Pairs
from e2l.corpus.index import Counts, Index
from e2l.explain.classifiers import Classifier
from e2l.explain.classifiers.bayes import Bayes
from e2l.naming import Convention, confirmed, habits
from e2l.naming.selection import Claims
from e2l.options import Options
from e2l.records import Record
from e2l.results import Labelling
from e2l.run import shards, steps
from e2l.run.assembly import assemble
from e2l.run.reader import Reader
from e2l.run.shards import Plan, Shard
from e2l.run.steps import Examined, Progress
from e2l.run.workers import Inline, Promise, Value, Workers, all_cores, each, paused_collector
from e2l.text.lexicon import Lexicon, Words


@dataclass(frozen=True)
class Job(Generic[Value]):
    names: Mapping[str, str]
    options: Options
    progress: Progress
    finish: Callable[[Labelling, Shard], Value]
    """What to make of a shard's labelling, where it is."""

    @property
    def is_divisible(self) -> bool:
        """Any part but the default ones learns from all records at once."""
        return self.options == self.options.fast


@dataclass(frozen=True)
class Run(Generic[Value]):
    finished: deque[Promise[Value]]
    reader: Promise[Reader]

    def results(self) -> Iterator[Value]:
        """Shard by shard, and only once, so that each can be freed."""
        while self.finished:
            yield self.finished.popleft().result()


def keep(labelling: Labelling, shard: Shard) -> Labelling:
    return labelling


@contextmanager
def locally(records: Sequence[Record], job: Job[Value]) -> Iterator[Run[Value]]:
    """The records must be `checked`."""
    job.options.require()
    job.progress("Reading", 0.0)
    with paused_collector() if job.is_divisible else nullcontext():
        plan = Plan.of([shards.loads(records)], job.is_divisible)
        with all_cores(len(plan)) if job.is_divisible else nullcontext(Inline()) as workers:
            arranged = each(workers, plan.shard, list(range(len(plan))), plan.deal(records))
            yield start(workers, workers.submit(lambda: plan), arranged, job)
    job.progress("Done", 1.0)


def start(
    workers: Workers, plan: Promise[Plan], arranged: list[Promise[Shard]], job: Job[Value]
) -> Run[Value]:
    submit, options, fast = workers.submit, job.options, job.is_divisible

    def part(name: str, states: Sequence[Promise[object]]) -> list[Promise[object]]:
        return each(workers, attrgetter(name), states)

    def reach(promise: Promise[object], stage: str, done: float) -> None:
        workers.wait(promise)
        job.progress(stage, done if fast else 0.1 if done < 0.5 else 0.9)

    numbered = submit(Plan.numbered, plan, job.names)
    for promise in numbered, submit(Plan.wanted, plan, options.entities):
        workers.wait(promise)

    words = each(workers, steps.split, arranged)
    lexicon = submit(Lexicon.of, each(workers, Words.frequencies, words), options.language)
    tokens = each(workers, Lexicon.renumber, lexicon, list(range(len(words))), words)
    lexicon = submit(Lexicon.with_joins, lexicon, each(workers, Lexicon.joinable, lexicon, tokens))
    corpora = each(workers, steps.build, arranged, tokens, lexicon)
    del words, tokens  # each step's inputs are freed as soon as it is done
    index = submit(_index, each(workers, steps.count, arranged, corpora), lexicon)
    totals = submit(tallies.pool, each(workers, habits.tally, corpora))
    reach(index, "Explaining and checking", 0.25)

    inner = steps.quiet if fast else job.progress
    examined = each(workers, steps.examine, arranged, corpora, totals, index, options, inner, plan)
    del corpora
    totals = submit(or_, totals, submit(tallies.pool, part("tallies", examined)))
    kinship = submit(_kinship, part("pairs", examined), index)
    reader = submit(_reader, lexicon, index, each(workers, _classifiers, examined, options))
    convention = submit(Convention.default, lexicon)
    if job.names:
        excerpts = each(workers, _excerpt, examined, numbered)
        convention = submit(confirmed.learn, excerpts, numbered, lexicon, totals)
    reach(kinship, "Naming", 0.55)

    drafted = each(workers, steps.draft, examined, totals, index, kinship, convention, options)
    claims = submit(Claims.of, part("names.bids", drafted))
    reach(claims, "Writing", 0.9)
    inputs = examined, drafted, totals, claims, kinship, reader, plan, numbered, options
    return Run(deque(each(workers, _finish, job.finish, *inputs)), reader)


def _finish(finish: Callable[[Labelling, Shard], Value], examined: Examined, *rest: Any) -> Value:
    return finish(assemble(examined, *rest), examined.shard)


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
