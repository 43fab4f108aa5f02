"""Candidate names: a run of words alone, or with an addition from elsewhere in the records."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints
from e2l.naming import runs as run_finder
from e2l.naming.runs import Runs
from e2l.naming.weights import WORD_SLOTS, Weights
from e2l.naming.word_facts import WordFacts
from e2l.text.terms import HASH_PRIME

_MOST_RECORDS = 60
_MOST_WORDS = 150
_BATCH_WORDS = 16_000
_VOTE = 15.0
_LONE = 3.0
_HEADS = 10
_ADDITIONS = 4
# A head need not end the name, so how well it would counts for little in the shortlist of heads.
_CLOSING_SHARE = 0.3
_LONGEST_ADDITION = 3


@dataclass(frozen=True)
class Candidates:
    """Distinct names by entity, best first. Each is one or two of `runs`."""

    runs: Runs
    entity: Ints
    head: Ints
    """An index into `runs`, as `addition` is."""
    addition: Ints
    """-1 for none."""
    arrangement: Floats
    """candidates x the features in `weights.ARRANGEMENT`."""
    hash: Ints
    score: Floats

    @classmethod
    def joined(cls, lists: Sequence[Candidates]) -> Candidates:
        """Of the same runs, one list after the other."""
        rows = [each._columns for each in lists]
        return cls(lists[0].runs, *map(np.concatenate, zip(*rows, strict=True)))

    def __getitem__(self, index: Bools) -> Candidates:
        return Candidates(self.runs, *(column[index] for column in self._columns))

    @property
    def _columns(self) -> tuple[Any, ...]:
        return self.entity, self.head, self.addition, self.arrangement, self.hash, self.score

    @property
    def leading(self) -> Ints:
        return np.where(self.arrangement[:, 0] > 0, self.addition, self.head)

    @property
    def trailing(self) -> Ints:
        """The run after the leading one, or -1."""
        return np.where(self.arrangement[:, 0] > 0, self.head, self.addition)


def find_runs(facts: WordFacts, entities: Ints) -> Iterator[Runs]:
    """The runs of the given entities, in batches that bound the memory."""
    corpus = facts.corpus
    records = np.flatnonzero(np.isin(corpus.entity, entities))
    records = records[np.argsort(corpus.entity[records], kind="stable")]
    owner = corpus.entity[records]
    # Records are sorted by text, so evenly spaced ones stand for all of a large cluster.
    kept = groups.rank(owner) * _MOST_RECORDS % corpus.sizes[owner] < _MOST_RECORDS
    records, owner = records[kept], owner[kept]
    edges = groups.bounds(corpus.tokens.record, len(corpus.texts))
    first = edges[records]
    record, sample = groups.expand(first, np.minimum(edges[records + 1], first + _MOST_WORDS))
    batch = (np.arange(len(sample)) - groups.rank(owner[record])) // _BATCH_WORDS
    for words in np.split(sample, np.flatnonzero(np.diff(batch)) + 1):
        if len(words):
            yield run_finder.find(facts, words)


def word_scores(facts: WordFacts, weights: Weights) -> dict[str, Floats]:
    """What each token adds to a name in each slot. That of "any" is summed up to each token."""
    cells = facts.corpus.cells
    kind, bulk = facts.corpus.terms.kind[cells.term], facts.bulk[cells.term]
    by_slot = {
        slot: facts.words @ weights[slot] + weights[f"{slot}_kind"][kind] for slot in WORD_SLOTS
    }
    by_slot["any"] = by_slot["any"] * bulk + _VOTE * facts.votes
    # A word from one record in many belongs to that record, not to the entity.
    by_slot["any"] -= _LONE * (cells.count == 1) * (facts.corpus.distinct_sizes[cells.entity] > 3)
    context = groups.total(
        cells.entity, cells.support * weights["context_kind"][kind], len(facts.trust)
    )
    by_slot["last"] += context[cells.entity] * facts.is_key
    scores = {
        slot: np.append(score, 0)[facts.corpus.cell_of_token] for slot, score in by_slot.items()
    }
    scores["any"] = np.append(0, np.cumsum(scores["any"]))
    return scores


def propose(
    facts: WordFacts,
    runs: Runs,
    weights: Weights,
    words: dict[str, Floats],
    favour: Floats | float = 0.0,
) -> Candidates:
    """Combine each entity's best heads and additions. `favour` helps runs onto that shortlist."""
    inside = words["any"][runs.last + 1] - words["any"][runs.first]
    opening, closing = words["first"][runs.first], words["last"][runs.last]
    as_head = inside + runs.features @ weights["head"].astype(np.float32)
    as_addition = inside + runs.features @ weights["addition"].astype(np.float32)

    heads = groups.top(runs.entity, as_head + opening + _CLOSING_SHARE * closing + favour, _HEADS)
    # Most of the best run is no addition to it; offer the best pieces on either side instead.
    short = np.flatnonzero(runs.last - runs.first < _LONGEST_ADDITION)
    short = short[runs.signature[short] != 0]
    merit = (as_addition + np.maximum(opening, closing) + favour)[short]
    best_head = heads[np.searchsorted(runs.entity[heads], runs.entity[short])]
    overlaps = runs.signature[short] & runs.signature[best_head] != 0
    additions = short[groups.top(runs.entity[short] * 2 + overlaps, merit, _ADDITIONS)]

    which, addition = groups.members(runs.entity[additions], runs.entity[heads])
    head, addition = heads[which], additions[addition]
    apart = runs.signature[head] & runs.signature[addition] == 0
    head, addition = np.tile(head[apart], 2), np.tile(addition[apart], 2)
    addition_first = np.arange(len(head)) >= len(head) / 2
    leading = np.where(addition_first, addition, head)
    trailing = np.where(addition_first, head, addition)

    corpus = facts.corpus
    left, right = (corpus.cell_of_token[runs.first[run]] for run in (leading, trailing))
    spread = corpus.entities_with_term
    top, shared = runs.feature("top_relevance"), runs.feature("shared")
    arrangement = np.column_stack(
        [
            addition_first,
            facts.place[left] > facts.place[right],
            np.maximum(top[head], top[addition]),
            spread[corpus.cells.term[left]] < spread[corpus.cells.term[right]],
            np.minimum(shared[head], shared[addition]),
        ]
    ).astype(np.float32)
    combined = as_head[head] + as_addition[addition] + opening[leading] + closing[trailing]
    combined += arrangement @ weights["arrangement"]
    joint_hash = (runs.hash[leading] * runs.hash_shift[trailing] + runs.hash[trailing]) % HASH_PRIME

    # Two runs that also occur side by side are that longer run, which is judged as a head.
    run_keys = groups.pair(runs.entity, runs.hash)
    twin = groups.find(run_keys, groups.pair(runs.entity[head], joint_hash))
    heads = groups.distinct(np.concatenate([heads, twin[twin >= 0]]))
    new = twin < 0
    head = np.concatenate([heads, head[new]])
    score = np.concatenate([(as_head + opening + closing)[heads], combined[new]])
    name_hash = np.concatenate([runs.hash[heads], joint_hash[new]])
    entity = runs.entity[head]
    order = groups.descending(entity, np.round(score, 4))
    order = order[np.sort(Distinct.of(entity[order], name_hash[order]).example)]
    return Candidates(
        runs,
        entity[order],
        head[order],
        np.concatenate([np.full(len(heads), -1), addition[new]])[order],
        np.concatenate([np.zeros((len(heads), arrangement.shape[1])), arrangement[new]])[order],
        name_hash[order],
        score[order],
    )
