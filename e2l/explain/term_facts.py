"""What the counts say about each term of each entity, before anything is explained."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from e2l.arrays import groups
from e2l.arrays.groups import Features, Floats, Ints
from e2l.arrays.tallies import Tally
from e2l.corpus import Corpus
from e2l.explain import term_usage
from e2l.explain.term_usage import Usage
from e2l.text.words import Gap


@dataclass(frozen=True)
class TermFacts:
    """Arrays are by cell unless they say otherwise. The corpus is `within` `term_usage.tally`."""

    corpus: Corpus
    usage: Usage
    counted: Usage
    """What the project's totals hold of each cell's own cluster."""

    @classmethod
    def of(cls, corpus: Corpus, cut_from: Corpus | None = None) -> TermFacts:
        """If the entities are parts of clusters, `cut_from` has the same records in those."""
        usage = Usage.of(corpus)
        counted = Usage.of(cut_from).at(cells_in(cut_from, corpus)) if cut_from else usage
        return cls(corpus, usage, counted)

    @cached_property
    def trust(self) -> Floats:
        return self.usage.trust[self.corpus.cells.entity]

    @cached_property
    def support(self) -> Floats:
        """As a share of the entity's highest."""
        return term_usage.relative(self.corpus, self.corpus.cells.support)

    @cached_property
    def spread(self) -> Floats:
        return term_usage.spread_elsewhere(self.corpus, self.counted)

    @cached_property
    def recurrence(self) -> Floats:
        """A brand is in all records of the entities that have it, a shop's slogan in a few."""
        counted, term = self.counted, self.corpus.cells.term
        names = "recurs", "evidence"
        return above_mean_elsewhere(counted.recurs, counted.evidence, self._totals, names, term)

    @property
    def agreement(self) -> float:
        """The chance, over the whole project, that a record's word is in another of its cluster."""
        return (self._totals.overall["recurs"] + 1) / (self._totals.overall["evidence"] + 2)

    @cached_property
    def bonds(self) -> tuple[Floats, Floats]:
        """By token: how surely other entities have it after the one before, and how many have."""
        corpus = self.corpus
        tokens, (second, pairs, keys) = corpus.tokens, term_usage.word_pairs(corpus)
        spread = corpus.totals["pairs"].at(keys)["entities"][pairs.number]
        entities = corpus.entities_with_term
        rarer = np.minimum(entities[tokens.term[second - 1]], entities[tokens.term[second]])
        bond, pair_spread = np.zeros(len(tokens)), np.full(len(tokens), np.inf)
        bond[second] = np.where(tokens.gap[second] <= Gap.SPACE, (spread - 1) / rarer, 0)
        pair_spread[second] = spread
        return bond, pair_spread

    def features(self) -> Features:
        """Those that the classifier and the name ranker share."""
        corpus, counted = self.corpus, self.counted
        cells, terms, term = corpus.cells, corpus.terms, corpus.cells.term

        def usually(own: Floats, name: str) -> Floats:
            return above_mean_elsewhere(own, counted.support, self._totals, (name, "support"), term)

        length = groups.total(cells.entity, cells.support, corpus.entity_count)[cells.entity]
        # The 5 of "Pulse 5" follows a word in every record, and is a version rather than a number.
        follows = term_usage.per_cell(corpus, corpus.tokens.gap <= Gap.SPACE)
        steady = np.square(self.support**2) * self.trust * follows
        version = np.where((terms.is_number & terms.is_short)[term], steady, 0)
        # The "Buy" of "... - Buy ..." is in the same place in every record of its shop.
        marked = self._totals["after_mark"][term] - counted.after_mark * counted.support
        always_after_mark = (marked / (self.spread + 3)).clip(0, 1) ** 4
        return {
            "trust": self.trust,
            "support": self.support * self.trust,
            "support_squared": self.support**2 * self.trust,
            "recurrence": self.recurrence * self.trust,
            "recurrence_alone": self.recurrence * (1 - self.trust),
            "commonness": np.log1p(self.spread) / np.log(corpus.project_entities + 1),
            "own": 1 / (1 + self.spread),
            "project_agreement": np.full(len(term), self.agreement - 0.5),
            "brevity": 2 / (1 + length),
            "early": self.usage.early,
            "usually_early": usually(counted.early, "early"),
            "usually_late": usually(counted.late, "late"),
            "always_after_mark": always_after_mark,
            "usually_opens": usually(counted.opens, "opens"),
            "usually_closes": usually(counted.closes, "closes"),
            "usually_after_stop": usually(counted.after_stop, "after_stop"),
            "stop_word": terms.is_stop[term].astype(float),
            "number": terms.is_number[term] - version,
            "code": terms.is_code[term].astype(float),
            "quantity": terms.is_quantity[term].astype(float),
            "initial": terms.is_initial[term].astype(float),
            "serial_number": terms.is_serial_number[term].astype(float),
            "version": version,
        }

    @cached_property
    def _totals(self) -> Tally:
        return self.corpus.term_totals("usage")


def cells_in(whole: Corpus, cut: Corpus) -> Ints:
    """For each cell of a part, that of its cluster. Every record must be in both."""
    found = np.zeros(len(cut.cells), dtype=np.int64)
    found[cut.cells.of_entry] = whole.cells.of_entry
    return found


def above_mean_elsewhere(
    own: Floats, weight: Floats, totals: Tally, names: tuple[str, str], group: Ints
) -> Floats:
    """How far a group's mean in the other entities is above the mean of all.

    `names` are the totals' sums of `own * weight` and of `weight`.
    """
    weighted, weights = names
    mean = totals.overall[weighted] / max(totals.overall[weights], 1e-9)
    others = (totals[weighted] - mean * totals[weights])[group] - (own - mean) * weight
    return others / (totals[weights][group] - weight + 1)
