"""Building the entities up from single forms, in rounds that join the surest pairs first.

Joined forms pool their words, so each round has better evidence than the one before. In a round
each group is joined to its likeliest neighbour, if that clears the round's bar.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from e2l.arrays import groups, threads
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.checks import comparison, links, setting
from e2l.checks.comparison import Bytes
from e2l.checks.forms import Forms
from e2l.checks.learning import FROM_MATCHER, Examples, Judge
from e2l.checks.links import Links
from e2l.checks.membership import Membership, Trials
from e2l.checks.neighbours import Search
from e2l.checks.network import Network, Networks
from e2l.checks.profiles import Profiles
from e2l.checks.setting import Describe, Shares, Trust
from e2l.checks.settled import Settled

# Each round's bar in log-odds, for a pair that is in one entity as things stand and for one that
# is not. They end on either side of even odds: it takes more than a toss-up to change anything.
_BARS = (3, 4), (2.3, 3), (1.5, 2), (1, 1.5), (0.5, 1), (0, 1), (-0.7, 0.7), (-1.2, 0.7)
# A huge entity takes more rounds, which go on for as long as two large groups are joined.
_LARGE, _MOST_ROUNDS = 20, 14
# Before this round, groups look for neighbours again, with the words that they have pooled.
_SECOND_SEARCH = 2
# From this round on, what people joined across clusters is joined. Each record has by then found
# the others of its cluster, and takes them along.
_TYING = 5
_NEIGHBOURS = 5
_SCORED_NEIGHBOURS = 2
_IMITATED = 999
_HOPELESS = -5.0
_CERTAIN = 20.0
_UNCOMPARED = -7
_BATCH = 8192


@dataclass(frozen=True)
class Compared:
    """Pairs of groups by their sorted keys, and what their words say."""

    profiles: Profiles
    pairs: Ints
    features: Bytes
    earlier: Ints
    """Each pair's row in the round before, or -1 if it was not there as it is now."""

    @property
    def fresh(self) -> Bools:
        return self.earlier < 0

    def again(self, forms: Forms, merged: Ints, profiles: Profiles, pairs: Ints) -> Compared:
        """`merged` is the new number of each group. Unchanged pairs keep their features."""
        is_alone = np.bincount(merged) == 1
        was = np.zeros(len(is_alone), dtype=np.int64)
        was[merged] = np.arange(len(merged))
        first, second = groups.unpair(pairs)
        unchanged = np.flatnonzero(is_alone[first] & is_alone[second])
        row = np.full(len(pairs), -1, dtype=np.int32)
        row[unchanged] = groups.find(self.pairs, links.moved(pairs[unchanged], was))
        fresh, features = np.flatnonzero(row < 0), _carried(self.features, row)
        features[fresh] = comparison.compare(forms, profiles, first[fresh], second[fresh])
        return Compared(profiles, pairs, features, row)

    def teach(self, judge: Judge, settled: Settled, describe: Describe | None = None) -> bool:
        """With the fresh pairs that people settled. Says whether there were any."""
        same, different = settled.verdicts(self.pairs)
        if len(at := np.flatnonzero((same | different) & self.fresh)):
            rows = [comparison.packed(describe(at))] if describe else []
            decision = links.moved(self.pairs[at], settled.tag)
            judge.learn(Examples(np.hstack([*rows, self.features[at]]), same[at], decision))
        return len(at) > 0

    def judged_in_setting(self, judge: Judge, describe: Describe) -> Floats:
        found = np.empty(len(self.pairs), np.float32)

        def fill(at: slice) -> None:
            found[at] = judge.log_odds(comparison.packed(describe(at)), self.features[at])

        threads.each(fill, threads.slices(len(found), _BATCH))
        return found

    def judged(self, judge: Judge, earlier_odds: Floats) -> Floats:
        """The log-odds, by a judge that has learnt nothing since it gave the round before's."""
        found, fresh = _carried(earlier_odds, self.earlier), np.flatnonzero(self.fresh)
        found[fresh] = judge.log_odds(self.features.take(fresh, axis=0))
        return found


@dataclass(frozen=True)
class Start:
    """All that people's decisions cannot change, and that can so be kept for the next run."""

    compared: Compared
    trials: Trials
    copies: Ints
    """The keys of the pairs of forms that are one entity because they are written alike."""

    @classmethod
    def of(cls, forms: Forms, scored: Links | None) -> Start:
        profiles = Profiles.of(forms, np.arange(len(forms)), len(forms))
        inside = np.flatnonzero(forms.cluster[1:] == forms.cluster[:-1])
        copies = _copies(forms, profiles)
        found = [_neighbours(forms, profiles), links.keys(inside, inside + 1), copies]
        if scored:
            found.append(scored.best(_SCORED_NEIGHBOURS))
        pairs = links.distinct_pairs(np.concatenate(found))
        features = comparison.compare(forms, profiles, *groups.unpair(pairs))
        compared = Compared(profiles, pairs, features, np.full(len(pairs), -1, dtype=np.int32))
        return cls(compared, Trials.of(forms, profiles), copies)

    def imitator(self, words: Network, cluster: Ints) -> Judge:
        """The network, corrected to agree with the matcher. Too simple to repeat the matcher's
        slips, it learns which fields and which differences count in this project."""
        compared, trials, found = self.compared, self.trials, Judge(words, FROM_MATCHER)
        pairs, tried = (
            slice(None, None, len(each) // _IMITATED + 1) for each in (compared.pairs, trials.form)
        )
        one, other = groups.unpair(compared.pairs[pairs])
        one = cluster[np.append(one, trials.form[tried])]
        other = np.append(cluster[other], trials.cluster[tried])
        features = np.vstack([compared.features[pairs], trials.features[tried]])
        found.learn(Examples(features, one == other, links.keys(one, other)))
        return found


@dataclass(frozen=True)
class Round:
    group: Ints
    """Of each form."""
    compared: Compared
    describe: Describe
    log_odds: Floats


@dataclass(frozen=True)
class Seams:
    """For each form, the chance that its weakest join of a kind was wrong."""

    inside: Floats
    """Among those in which its side was the smaller, and both were in one entity before."""
    wide: Floats
    """The same, counting only sides of several forms."""
    across: Floats
    """Among those that brought different entities together."""

    def after(
        self, of_form: Ints, size: Ints, joined: Ints, wrong: Floats, together: Floats
    ) -> Seams:
        """`of_form` and `size` are those of the groups before they were joined."""
        one, other = groups.unpair(joined)
        lesser, inside = np.where(size[one] <= size[other], one, other), wrong * (together > 0)

        def worst(old: Floats, group: Ints, chance: Floats) -> Floats:
            return np.maximum(old, groups.maximum(group, chance, len(size))[of_form])

        return Seams(
            worst(self.inside, lesser, inside),
            worst(self.wide, lesser, inside * (size[lesser] > 1)),
            worst(self.across, np.append(one, other), np.tile(wrong * (together < 0.5), 2)),
        )


@dataclass(frozen=True)
class Regrouping:
    """Our entities, and how sure we are of them."""

    group: Ints
    """Of each form."""
    pairs: Ints
    """The sorted keys of the pairs of groups that were compared and left apart."""
    log_odds: Floats
    seams: Seams
    trust: Trust
    fit: Membership
    usual: Membership
    words: Judge
    imitator: Judge
    """The same network, by the matcher's standards."""

    def odds(self, one: Ints, other: Ints) -> Floats:
        """The log-odds that two different groups are one entity."""
        found = groups.find(self.pairs, links.keys(one, other))
        return groups.take(self.log_odds, found, _UNCOMPARED)


def unwatched(done: Round) -> None:
    """Only fitting looks at the rounds."""


def regroup(
    forms: Forms,
    start: Start,
    scored: Links | None,
    settled: Settled,
    home: Ints,
    networks: Networks,
    watch: Callable[[Round], None] = unwatched,
) -> Regrouping:
    """`home` is each form's entity as things stand: by the matcher and people's decisions."""
    words, judge = Judge(networks.words), Judge(networks.judge)
    compared = start.compared
    group: Ints = np.arange(len(forms))
    compared.teach(words, settled)
    by_words = words.log_odds(compared.features)
    imitator = start.imitator(networks.words, forms.cluster)
    by_matcher = imitator.log_odds(compared.features)
    fit, usual = (
        Membership.of(start.trials, each.log_odds(start.trials.features), forms.cluster)
        for each in (words, imitator)
    )
    around = setting.Setting.first(forms.cluster, compared.pairs, by_words, fit, usual, scored)
    seams, homes, copies = Seams(*np.zeros((3, len(forms)))), Shares.of(group, home), start.copies
    is_growing = False
    del start  # here and below: a round's arrays are the most that a run holds
    for number in range(_MOST_ROUNDS + 1):
        pairs = compared.pairs
        describe = around.describing(pairs, by_words, by_matcher)
        compared.teach(judge, settled, describe)
        odds = compared.judged_in_setting(judge, describe)
        same, different = settled.verdicts(pairs)
        # Of a record without words we know nothing, so the matcher's word stands.
        together, is_empty = homes.together(*groups.unpair(pairs)), compared.profiles.width == 0
        is_blank = np.logical_or(*(is_empty[end] for end in groups.unpair(pairs)))
        odds[is_blank] = np.where(together[is_blank] > 0, 0.25, _UNCOMPARED)
        odds[different] = -_CERTAIN
        watch(Round(group, compared, describe, odds))
        del describe
        if number == _MOST_ROUNDS or (number >= len(_BARS) and not is_growing):
            break

        is_sure = same.copy()
        if number < _TYING:
            is_sure[same] = around.shares.together(*groups.unpair(pairs[same])) > 0
        is_sure |= (groups.find_rare(copies, pairs) >= 0) & ~different
        # What people told apart still teaches, as the groups on either side grow.
        kept = pairs.compress((odds > _HOPELESS) | same | different)
        odds = odds + _CERTAIN * is_sure
        chosen = _chosen(pairs, odds - _bar(number, pairs, homes, together), settled)
        wrong, size = expit(-odds[chosen]) * ~same[chosen], compared.profiles.size
        seams = seams.after(group, size, pairs[chosen], wrong, together[chosen])
        is_growing = bool((size[np.array(groups.unpair(pairs[chosen]))] >= _LARGE).all(0).any())
        tied = settled.ties() if number >= _TYING else pairs[:0]
        merged = links.components(np.append(pairs[chosen], tied), len(compared.profiles))

        group, settled, around = merged[group], settled.regrouped(merged), around.regrouped(merged)
        homes, copies = Shares.of(group, home), links.distinct_pairs(links.moved(copies, merged))
        profiles = compared.profiles.regrouped(forms, group, merged)
        found = [links.moved(kept, merged), homes.hubs, settled.ties(), copies]
        if number + 1 == _SECOND_SEARCH:
            found.append(_neighbours(forms, profiles))
        pairs = links.distinct_pairs(np.concatenate(found))
        del found, kept, together
        compared = compared.again(forms, merged, profiles, pairs)
        by_matcher = compared.judged(imitator, by_matcher)
        has_learnt = compared.teach(words, settled)
        by_words = (
            words.log_odds(compared.features) if has_learnt else compared.judged(words, by_words)
        )
    return Regrouping(group, pairs, odds, seams, around.trust, fit, usual, words, imitator)


def _carried(values: NDArray[Any], row: Ints) -> NDArray[Any]:
    """The given rows. Those for -1 are still to be filled."""
    if not len(values):
        return np.empty((len(row), *values.shape[1:]), values.dtype)
    return values.take(row, axis=0)


def _bar(number: int, pairs: Ints, homes: Shares, together: Floats) -> Floats:
    inside, across = _BARS[min(number, len(_BARS) - 1)]
    # A group that has been left out of its entity has nothing to lose by joining another.
    rooted = np.minimum(*(homes.part[end] for end in groups.unpair(pairs))) if inside <= 0.5 else 1
    return together * inside + (1 - together) * across * rooted


def _chosen(pairs: Ints, margin: Floats, settled: Settled) -> Ints:
    """Each group's best pair, if it is above the bar and people's decisions allow it."""
    above = np.flatnonzero(margin > 0)
    ends = np.concatenate(groups.unpair(pairs[above]))
    best = groups.best(ends, np.tile(margin[above], 2), len(settled.tag))
    chosen = groups.distinct(np.tile(above, 2)[best[best >= 0]])
    chosen = chosen[np.argsort(-margin[chosen], kind="stable")]
    return chosen[settled.allows(pairs[chosen])]


def _neighbours(forms: Forms, profiles: Profiles) -> Ints:
    return links.keys(
        *groups.unpair(Search.of(forms.traits).nearest(profiles, profiles, _NEIGHBOURS + 1))
    )


def _copies(forms: Forms, profiles: Profiles) -> Ints:
    """Clusters that mostly hold the very same record are twins, unless it is mostly blank."""
    filled = np.bitwise_count(profiles.fields)
    is_typical = 2 * forms.copies >= np.bincount(forms.cluster, forms.copies)[forms.cluster]
    kept = np.flatnonzero(
        is_typical & (profiles.width > 0) & (filled > 0.6 * filled.sum() / max(len(filled), 1))
    )
    _, first, which = np.unique(forms.digest[kept], return_index=True, return_inverse=True)
    return links.distinct_pairs(links.keys(kept, kept[first[which]]))
