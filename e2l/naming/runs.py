"""Runs of words in the records: the material that names are made of."""

from dataclasses import dataclass

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.corpus import Corpus
from e2l.naming.weights import table
from e2l.naming.word_facts import WordFacts
from e2l.text.terms import HASH_PRIME
from e2l.text.words import Gap

LONGEST = 24
# A run longer than this must start after punctuation, or where the records start to agree.
_LONGEST_LOOSE = 7
_MOST_PUNCTUATION = 3
# Two words that are neighbours in fewer of an entity's records than this end a run.
_LEAST_SUPPORT = 0.1


@dataclass(frozen=True)
class Runs:
    """Distinct runs, sorted by entity and then by hash.

    `first` and `last` are the corpus's tokens at the ends of the best-spelt occurrence.
    """

    entity: Ints
    first: Ints
    last: Ints
    hash: Ints
    hash_shift: Ints
    signature: Ints
    """A bit for each term but stop words: runs that share a term share a bit."""
    feature_names: list[str]
    features: Floats
    """runs x feature_names."""

    def feature(self, name: str) -> Floats:
        return self.features[:, self.feature_names.index(name)]


@dataclass(frozen=True)
class _Words:
    """The sampled tokens. Every array is indexed by place in the sample."""

    token: Ints
    """Its number in the corpus."""
    entity: Ints
    cell: Ints
    term: Ints
    gap: Ints
    gap_after: Ints
    punctuation: Ints
    """How many marks the sample has up to here, so a difference counts those inside a run."""
    bit: Ints
    """The term's part in a run's signature."""

    @classmethod
    def of(cls, corpus: Corpus, sample: Ints) -> _Words:
        tokens, cell = corpus.tokens[sample], corpus.cell_of_token[sample]
        cells = Distinct.of(cell)
        used = cell[cells.example]
        by_support = groups.descending(corpus.cells.entity[used], corpus.cells.support[used])
        rank = np.empty_like(by_support)
        rank[by_support] = groups.rank(corpus.cells.entity[used])
        return cls(
            sample,
            corpus.entity[tokens.record],
            cell,
            tokens.term,
            tokens.gap,
            np.roll(tokens.gap, -1),
            np.cumsum(tokens.gap == Gap.PUNCTUATION),
            np.where(corpus.is_stop[tokens.term], 0, (1 << rank % 63)[cells.number]),
        )

    @property
    def sizes(self) -> Ints:
        """For each entity, how many of its records are in the sample."""
        return np.bincount(self.entity[self.gap == Gap.EDGE])


@dataclass(frozen=True)
class _Occurrences:
    """Runs where they stand. `start` and `end` are places in the sample, in one record."""

    start: Ints
    end: Ints
    """Its last word."""
    hash: Ints
    hash_shift: Ints
    signature: Ints
    repeats: Bools
    spread: Floats
    """At most this many entities have the run."""
    top_relevance: Floats
    top_recurrence: Floats
    least_recurrence: Floats
    boilerplate: Floats

    def __getitem__(self, index: Ints | Bools) -> _Occurrences:
        return _Occurrences(*(column[index] for column in vars(self).values()))


def find(facts: WordFacts, sample: Ints) -> Runs:
    """The runs among `sample`, which holds the leading tokens of some records."""
    words = _Words.of(facts.corpus, sample)
    found = _occurrences(facts, words)
    same = Distinct.of(words.entity[found.start], found.hash)

    familiar = np.append(0, np.cumsum(facts.corpus.familiarity[sample]))
    start, end = found.start, found.end
    look = (familiar[end + 1] - familiar[start]) / (end - start + 1)
    look -= (words.punctuation[end] - words.punctuation[start]) / 4
    best = found[groups.best(same.number, np.round(look, 6), len(same))]

    features = _features(facts, words, found, same, best)
    return Runs(
        words.entity[best.start],
        sample[best.start],
        sample[best.end],
        best.hash,
        best.hash_shift,
        best.signature,
        *table(features),
    )


def _occurrences(facts: WordFacts, words: _Words) -> _Occurrences:
    """Every occurrence, grown one word at a time."""
    corpus, cell, term, gap = facts.corpus, words.cell, words.term, words.gap
    pairs = Distinct.of(np.roll(cell, 1), cell)
    together = pairs.count[pairs.number]
    follows = (gap < Gap.EDGE) & (together >= _LEAST_SUPPORT * words.sizes[words.entity])
    loose = follows & (gap <= Gap.SPACE) & (np.roll(together, -1) <= 1.5 * together)
    follows, pair_spread = np.append(follows, False), facts.pair_spread[words.token]
    places = np.arange(len(term))
    single = _Occurrences(
        places,
        places,
        corpus.terms.hash[term],
        corpus.terms.hash_shift[term],
        words.bit,
        np.zeros(len(term), dtype=bool),
        corpus.entities_with_term[term],
        facts.relevance[cell],
        facts.recurrence[cell],
        facts.recurrence[cell],
        np.where(corpus.is_stop[term], 0, facts.word("boilerplate")[cell]),
    )
    by_length = [single]
    for length in range(2, LONGEST + 1):
        run = by_length[-1]
        marks = words.punctuation[np.minimum(run.end + 1, len(gap) - 1)]
        grows = follows[run.end + 1] & (marks - words.punctuation[run.start] <= _MOST_PUNCTUATION)
        if length > _LONGEST_LOOSE:
            grows &= ~loose[run.start]
        run = run[grows]
        end = run.end + 1
        shift, bit = single.hash_shift[end], words.bit[end]
        longer = _Occurrences(
            run.start,
            end,
            (run.hash * shift + single.hash[end]) % HASH_PRIME,
            run.hash_shift * shift % HASH_PRIME,
            run.signature | bit,
            run.repeats | ((run.signature & bit != 0) & (facts.bulk[term[end]] == 1)),
            np.minimum(run.spread, pair_spread[end]),
            np.maximum(run.top_relevance, single.top_relevance[end]),
            np.maximum(run.top_recurrence, single.top_recurrence[end]),
            np.minimum(run.least_recurrence, single.least_recurrence[end]),
            np.maximum(run.boilerplate, single.boilerplate[end]),
        )
        by_length.append(longer)
    return groups.concatenate(by_length)


def _goes_on(words: _Words, found: _Occurrences, same: Distinct) -> tuple[Floats, Floats]:
    """For each occurrence, how often its run goes on as it does here: leftwards, rightwards."""
    start, end, count = found.start, found.end, same.count[same.number]
    # By start and by length less one. The spare last row stands for the place before the first.
    counts = np.zeros((len(words.term) + 1, LONGEST + 1), dtype=np.int32)
    counts[start, end - start] = count
    left, right = (
        np.clip((counts[first, end - start + 1] - 1) / np.maximum(count - 1, 1), 0, 1)
        for first in (start - 1, start)
    )
    return (
        np.where(words.gap[start] <= Gap.SPACE, left, 0),
        np.where(words.gap_after[end] <= Gap.SPACE, right, 0),
    )


def _features(
    facts: WordFacts, words: _Words, found: _Occurrences, same: Distinct, best: _Occurrences
) -> dict[str, Floats | Bools]:
    """A value for each run. `same` groups the occurrences into runs, and `best` has one of each."""

    def share(of_occurrence: Floats | Ints | Bools) -> Floats:
        return groups.total(same.number, of_occurrence, len(same)) / same.count

    start, end, entity = found.start, found.end, words.entity[best.start]
    before, after = words.gap[start], words.gap_after[end]
    trust, bond = facts.trust[entity], facts.bond[words.token]
    support = np.minimum(same.count / words.sizes[entity], 1)
    opens, closes = before >= Gap.PUNCTUATION, after >= Gap.PUNCTUATION
    opens_record, stands_apart = share(before == Gap.EDGE), share(opens & closes)
    whole = share((before == Gap.EDGE) & (after == Gap.EDGE))
    bulk = np.append(0, np.cumsum(facts.bulk[words.term]))
    length = bulk[best.end + 1] - bulk[best.start]
    goes_left, goes_right = _goes_on(words, found, same)
    relevance = facts.relevance[words.cell]
    summed = np.append(0, np.cumsum(relevance))
    inside = summed[best.end + 1] - summed[best.start]
    cells = facts.corpus.cells
    everything = groups.total(cells.entity, facts.relevance, facts.corpus.entity_count)[entity]
    shortness = np.clip((11 - length) / 5, 0, 1)
    return {
        "run": np.ones(len(same)),
        "support": support,
        "log_support": np.log(support),
        "log_length": np.log(length),
        "one_word": length <= 1,
        "opens_record": opens_record,
        "opens": share(opens),
        "closes_record": share(after == Gap.EDGE),
        "closes": share(closes),
        "stands_apart": stands_apart,
        "ever_apart": stands_apart > 0,
        "whole_record": whole,
        "ever_whole": np.where(whole > 0, trust, 0),
        "cuts_link": share(before == Gap.LINK) + share(after == Gap.LINK),
        "goes_on_left": share(goes_left) * trust,
        "goes_on_right": share(goes_right) * trust,
        "cuts_phrase_left": share(bond[start]),
        "cuts_phrase_right": share(np.roll(bond, -1)[end]),
        "punctuation": share(words.punctuation[end] - words.punctuation[start]),
        "repeats": best.repeats,
        "shared": np.log(best.spread) / np.log(facts.corpus.project_entities + 1),
        "relevance_share": np.minimum(inside / np.maximum(everything, 1), 1),
        "mean_relevance": inside / (best.end - best.start + 1),
        "relevant_before": share(np.where(before <= Gap.SPACE, np.roll(relevance, 1)[start], 0)),
        "relevant_after": share(np.where(after <= Gap.SPACE, np.roll(relevance, -1)[end], 0)),
        "top_relevance": best.top_relevance,
        "top_recurrence": best.top_recurrence,
        "least_recurrence": best.least_recurrence,
        "boilerplate": best.boilerplate,
        "whole_if_agreed": whole * support * (facts.agreement - 0.5) * 4,
        "short_and_repeated": np.where(same.count > 1, whole * support * shortness, 0),
        "whole_and_unanimous": np.where((same.count > 1) & (support == 1), whole**4, 0) * shortness,
        "seen_once": np.where(same.count == 1, np.maximum(2 * trust - 1, 0), 0),
        "apart_alone": stands_apart * (1 - trust),
        "opens_alone": opens_record * (1 - trust),
        "length": length / 5,
        "own": 1 / best.spread,
    }
