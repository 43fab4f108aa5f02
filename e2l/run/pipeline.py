"""One run: each shard takes a step, what they found is pooled, and each takes the next.

The same code runs in one thread, on all cores, and on a Dask cluster.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from e2l.arrays import tallies
from e2l.arrays.tallies import Tallies
from e2l.checks.checker import Memory
from e2l.corpus import Corpus
from e2l.corpus.index import Index
from e2l.explain import term_usage
from e2l.naming import confirmed, habits, misplaced, values
from e2l.naming.distinct import NameOwners
from e2l.naming.from_fields import learn_pattern
from e2l.options import Options
from e2l.records import Record, Role
from e2l.results import Labelling
from e2l.run import shards, steps
from e2l.run.advice import Advice
from e2l.run.assembly import assemble
from e2l.run.checking import Excerpt, check
from e2l.run.outcome import Outcomes
from e2l.run.reader import Reader
from e2l.run.shards import Plan, Shard
from e2l.run.steps import Explained, Progress
from e2l.run.workers import (
    Inline,
    Promise,
    Ready,
    Workers,
    all_cores,
    paused_collector,
    ready,
    steps_on,
)
from e2l.text.project_terms import ProjectTerms, Words

# In a larger project, checking and explaining at the same time would take too much memory.
_MOST_SHARDS_AT_ONCE = 64


@dataclass(frozen=True)
class Request[Value]:
    """What the caller wants of a run, whatever the records."""

    names: Mapping[str, str]
    options: Options
    progress: Progress
    finish: Callable[[Labelling, Shard], Value]
    """What to make of a shard's labelling, where it is."""
    advice: Advice = field(default_factory=Advice)
    memory: Memory | None = None


@dataclass(frozen=True)
class Run[Value]:
    finished: deque[Promise[Value]]
    reader: Promise[Reader]
    misplaced: Promise[dict[str, str]]
    """The ids of confirmed names that describe another cluster, and that one's."""
    notes: Promise[list[str]]
    """What could not be used of the labels and the pairs."""

    def results(self) -> Iterator[Value]:
        """Shard by shard, and only once, so that each can be freed."""
        while self.finished:
            yield self.finished.popleft().result()


def keep(labelling: Labelling, shard: Shard) -> Labelling:
    return labelling


@contextmanager
def locally[Value](records: Sequence[Record], request: Request[Value]) -> Iterator[Run[Value]]:
    """The records must be `checked`."""
    request.options.require()
    request.progress("Reading", 0.0)
    divisible = request.options.can_shard
    with paused_collector() if divisible else nullcontext():
        plan = Plan.of([shards.loads(records)], divisible)
        with all_cores(len(plan)) if divisible else nullcontext(Inline()) as workers:
            numbers = steps_on(workers).each(ready(range(len(plan))))
            arranged = numbers.given(plan.deal(records)).map(plan.shard)
            others = any(each.fields and each.fields[-1].role is Role.OTHER for each in records)
            yield start(workers, Ready(plan), arranged, request, others)
    request.progress("Done", 1.0)


def start[Value](
    workers: Workers,
    plan: Promise[Plan],
    arranged: list[Promise[Shard]],
    request: Request[Value],
    has_other_fields: bool,
) -> Run[Value]:
    on, options = steps_on(workers), request.options

    def reach(promise: Promise[object], stage: str, done: float) -> None:
        workers.wait(promise)
        # Explaining takes nearly all the time of a part that cannot be sharded.
        request.progress(stage, done if options.can_shard else 0.1 if done < 0.5 else 0.9)

    names = on.shared(plan).given(request.names).once(Plan.numbered)
    workers.wait(names)
    workers.wait(on.shared(plan).given(options.entities).once(Plan.wanted))

    shard = on.each(arranged)
    terms, corpora = _tokenise(workers, arranged, options.language)
    # The checks are one long step, so they start first, and the shards are explained meanwhile.
    to_check = on.gathered(shard.each(corpora).map(Excerpt.of)).shared(terms).shared(plan)
    checked = to_check.given(request.advice).given(request.memory).once(check)
    del to_check
    if len(arranged) > _MOST_SHARDS_AT_ONCE:
        reach(checked, "Explaining and checking", 0.25)
    counts = shard.each(corpora).map(steps.count)
    index = on.gathered(counts).shared(terms).once(lambda c, t: Index.joined(c, len(t.terms)))
    del counts  # each step's inputs are freed as soon as it is done
    reach(index, "Explaining and checking", 0.25)

    def explain(
        corpora: list[Promise[Corpus]], tally: Callable[[Corpus], Tallies]
    ) -> tuple[list[Promise[Explained]], Promise[Tallies]]:
        totals = on.gathered(on.each(corpora).map(tally)).once(tallies.pool)
        inputs = shard.each(corpora).shared(totals).shared(index).shared(plan).given(options)
        progress = steps.quiet if options.can_shard else request.progress
        return inputs.given(progress).map(steps.explain), totals

    # Names and terms come from the name fields; spans and checks from the whole records.
    if has_other_fields:
        whole, _ = explain(corpora, Corpus.tally)
        named, totals = explain(shard.each(corpora).map(steps.name_fields), term_usage.tally)
    else:
        whole, totals = explain(corpora, term_usage.tally)
        named = whole
    del corpora
    more = on.gathered(on.each(named).shared(totals).map(steps.tally_explained)).once(tallies.pool)
    totals = on.shared(totals).shared(more).once(lambda old, new: {**old, **new})
    learnt = on.each(whole).given(options).map(steps.learnt)
    reader = on.shared(terms).shared(index).gathered(learnt).once(Reader.of)
    fields = _rank_values(workers, arranged)
    sample = on.gathered(on.each(named).each(fields).map(steps.sample)).once(habits.teachers)
    excerpts = on.gathered(on.each(named).shared(sample).map(steps.excerpt))
    convention = excerpts.shared(sample).shared(terms).shared(totals).once(habits.learn)
    strange: Promise[dict[str, str]] = Ready({})
    if request.names:
        ids = on.shared(plan).once(lambda own: own.ids)
        strange = on.shared(names).shared(ids).shared(terms).shared(index).once(misplaced.find)
        patterns = on.gathered(shard.each(fields).shared(names).map(steps.patterns))
        teachers = on.shared(names).once(confirmed.teachers)
        excerpts = on.gathered(on.each(named).shared(teachers).map(steps.excerpt))
        inputs = excerpts.shared(patterns.once(learn_pattern)).shared(teachers).shared(convention)
        convention = inputs.shared(terms).shared(totals).once(confirmed.learn)
    known = on.each(named).shared(totals).each(fields).shared(convention).given(options)
    drafted = known.map(steps.draft)
    reach(checked, "Naming", 0.55)
    outcomes = on.shared(checked).each(ready(range(len(arranged)))).map(Outcomes.of_shard)
    notes = on.shared(checked).once(lambda own: own.notes)
    del checked

    drafted = known.each(drafted).each(outcomes).map(steps.add_findings)
    favourites = on.each(drafted).map(lambda own: own.names.favourites)
    owners = on.gathered(favourites).once(NameOwners.of)
    reach(owners, "Writing", 0.9)

    found = on.each(whole).each(named).shared(totals).each(outcomes).each(drafted)
    last = found.shared(owners).shared(reader).shared(plan).shared(names).given(options)
    # One step, so that a shard's results are encoded, and freed, before the next shard's are made.
    finish = request.finish
    return Run(
        deque(last.map(lambda *taken: finish(assemble(*taken), taken[0].shard))),
        reader,
        strange,
        notes,
    )


def _rank_values(
    workers: Workers, arranged: list[Promise[Shard]]
) -> list[Promise[dict[str, values.Ranked]]]:
    on = steps_on(workers)
    votes = on.each(arranged).map(steps.count_votes)
    totals = on.gathered(on.each(votes).map(values.tally)).once(tallies.pool)
    return on.each(arranged).each(votes).shared(totals).map(steps.rank_values)


def _tokenise(
    workers: Workers, arranged: list[Promise[Shard]], language: str
) -> tuple[Promise[ProjectTerms], list[Promise[Corpus]]]:
    on = steps_on(workers)
    words = on.each(arranged).map(steps.split)
    frequencies = on.each(words).map(Words.frequencies)
    single = on.gathered(frequencies).given(language).once(ProjectTerms.of)
    numbers = ready(range(len(words)))
    tokens = on.shared(single).each(numbers).each(words).map(ProjectTerms.renumber)
    joinable = on.shared(single).each(tokens).map(ProjectTerms.joinable)
    terms = on.shared(single).gathered(joinable).once(ProjectTerms.with_joins)
    return terms, on.each(arranged).each(tokens).shared(terms).map(steps.build)
