"""What surrounds a pair of groups: the matcher's view of them, and their other neighbours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Features, Floats, Ints
from e2l.checks import links
from e2l.checks.links import Links
from e2l.checks.membership import NO_RIVAL, Membership

Describe = Callable[[slice | Ints], Features]
"""Gives the features of some of a round's pairs."""
_NO_ODDS = -8


@dataclass(frozen=True)
class Trust:
    """How far the matcher's clusters agree with what the words alone say."""

    kept_together: float
    """Of the pairs that are clearly one entity, the share that it put together."""
    sound: float
    """Of the pairs that it put together, the share that look like one entity."""
    misfits: float
    """The root of the share of forms that fit their cluster badly."""
    soundness: Floats
    """As `sound`, for each cluster."""

    @classmethod
    def of(cls, cluster: Ints, pairs: Ints, log_odds: Floats, fit: Membership) -> Trust:
        """Each share starts from a fair matcher's, which is all that a small file can tell."""
        first, second = (cluster[end] for end in groups.unpair(pairs))
        chance, inside = expit(log_odds), first == second
        clear, count = chance**3, int(cluster.max(initial=0)) + 1
        sound = float(chance[inside].sum() + 16) / (int(inside.sum()) + 20)
        soundness = (groups.total(first[inside], chance[inside], count) + 2 * sound) / (
            np.bincount(first[inside], minlength=count) + 2
        )
        return cls(
            float((clear[inside].sum() + 8) / (clear.sum() + 10)),
            sound,
            float(np.sqrt((fit.misfit.sum() + 2) / (fit.is_judged.sum() + 20))),
            soundness,
        )

    def features(self, count: int) -> Features:
        names = "kept_together", "sound", "misfits"
        return {name: np.full(count, getattr(self, name), np.float32) for name in names}


@dataclass(frozen=True)
class Shares:
    """How the forms of each group are spread over the clusters."""

    matrix: sparse.csr_array
    """groups x clusters, each row summing to 1."""
    main: Ints
    """The cluster that most of a group's forms are in."""
    part: Floats
    """The share of that cluster's forms that the group has."""
    cluster_size: Ints
    is_spread: Bools
    hubs: Ints
    """The keys of each group with the largest group of each cluster that it has forms of."""

    @classmethod
    def of(cls, group: Ints, cluster: Ints) -> Shares:
        pieces, cluster_size, size = (
            Distinct.of(group, cluster),
            np.bincount(cluster),
            np.bincount(group),
        )
        row, column = group[pieces.example], cluster[pieces.example]
        edges = groups.bounds(row, len(size))
        matrix = sparse.csr_array(
            (pieces.count / size[row], column, edges), (len(size), len(cluster_size))
        )
        main = groups.best(row, pieces.count, len(size))
        hub = row[groups.best(column, pieces.count, len(cluster_size))[column]]
        part = (pieces.count[main] / cluster_size[column[main]]).astype(np.float32)
        is_spread = np.diff(edges) > 1
        return cls(matrix, column[main], part, cluster_size, is_spread, links.keys(row, hub))

    def together(self, first: Ints, second: Ints) -> Floats:
        """The chance that a form of each group is in the same cluster."""
        found = (self.main[first] == self.main[second]).astype(np.float32)
        if len(at := np.flatnonzero(self.is_spread[first] | self.is_spread[second])):
            found[at] = self.matrix[first[at]].multiply(self.matrix[second[at]]).sum(axis=1)
        return found


@dataclass(frozen=True)
class Setting:
    cluster: Ints
    group: Ints
    """Both of each form."""
    trust: Trust
    fit: Membership
    usual: Membership
    """The same, by the matcher's own standards."""
    first_look: Links
    """The chances that the words gave to the pairs of single forms."""
    scored: Links | None

    @classmethod
    def first(
        cls,
        cluster: Ints,
        pairs: Ints,
        log_odds: Floats,
        fit: Membership,
        usual: Membership,
        scored: Links | None,
    ) -> Setting:
        trust, chance = Trust.of(cluster, pairs, log_odds, fit), expit(log_odds)
        look = Links(pairs, chance, chance)
        return cls(cluster, np.arange(len(cluster)), trust, fit, usual, look, scored)

    def regrouped(self, merged: Ints) -> Setting:
        return replace(
            self,
            group=merged[self.group],
            first_look=self.first_look.regrouped(merged),
            scored=self.scored and self.scored.regrouped(merged),
        )

    @cached_property
    def shares(self) -> Shares:
        return Shares.of(self.group, self.cluster)

    def describing(self, pairs: Ints, log_odds: Floats, usual: Floats) -> Describe:
        """`log_odds` is what the words alone say, and `usual` what they say by the matcher's
        standards. The features are made on demand, since all pairs' would fill the memory."""
        size, part = np.bincount(self.group), self.shares.part
        first, second = groups.unpair(pairs)
        swap = (size - part / 2)[first] > (size - part / 2)[second]
        ends = np.array([np.where(swap, second, first), np.where(swap, first, second)], np.int32)
        together, chance = self.shares.together(first, second), expit(log_odds)
        del first, second
        rivals = _best_other(ends.ravel(), np.tile(log_odds, 2), len(size)).reshape(2, -1)
        own, (pulled, pulls) = self._of_groups(ends, chance, together), self._pulls()
        crowd = groups.total(ends.ravel(), np.tile(chance, 2), len(size)).astype(np.float32)

        def describe(at: slice | Ints) -> Features:
            small, large = ends[:, at].astype(np.intp)
            found = self._of_pairs(pairs[at], log_odds[at], together[at], small)
            found |= {"usual": 0.5 + usual[at] / 16, "usual_chance": expit(usual[at])}
            found |= self._of_links(pairs[at], size[small], size[large])
            sides = ("small", small, large), ("large", large, small)
            for (name, end, other), rival in zip(sides, rivals[:, at], strict=True):
                others = (crowd[end] - chance[at]).clip(0)
                drawn = groups.find_rare(pulled, groups.pair(end, self.shares.main[other]))
                found |= {
                    f"{name}_lead": 0.5 + (log_odds[at] - rival) / 16,
                    f"{name}_rival": expit(rival),
                    f"{name}_crowd": others / (others + 2),
                    f"{name}_drawn": groups.take(pulls, drawn, 0) / size[end],
                    f"{name}_misfit_inside": own["misfit"][end] * together[at],
                } | {f"{name}_{key}": values[end] for key, values in own.items()}
            return found

        return describe

    def _of_groups(self, ends: Ints, chance: Floats, together: Floats) -> Features:
        shares, fit, count = self.shares, self.fit, len(self.shares.main)
        found = {
            "pull": groups.maximum(ends.ravel(), np.tile(chance * (1 - together), 2), count),
            "cluster_size": np.log(shares.cluster_size[shares.main]) / 7,
            "part": shares.part,
            "soundness": self.trust.soundness[shares.main],
            "judged": groups.mean(self.group, fit.is_judged, count),
            "fit": groups.mean(self.group, fit.own, count),
            "misfit": groups.mean(self.group, fit.misfit, count),
            "usual_fit": groups.mean(self.group, self.usual.own, count),
            "usual_misfit": groups.mean(self.group, self.usual.misfit, count),
        }
        return {name: values.astype(np.float32) for name, values in found.items()}

    def _of_pairs(self, pairs: Ints, log_odds: Floats, together: Floats, small: Ints) -> Features:
        trust = self.trust
        return trust.features(len(pairs)) | {
            "words": 0.5 + log_odds / 16,
            "words_chance": expit(log_odds),
            "together": together,
            "any_together": np.sqrt(together),
            "together_if_sound": together * trust.sound,
            "apart_if_kept": (1 - together) * trust.kept_together**2,
            "together_if_kept": together * trust.kept_together**2,
            "together_soundness": together * trust.soundness[self.shares.main[small]],
        }

    def _of_links(self, pairs: Ints, small: Ints, large: Ints) -> Features:
        """`small` and `large` are the sizes of each pair's groups."""
        looked, look_total = self.first_look.at(pairs)
        best, total = self.scored.at(pairs) if self.scored else np.zeros((2, len(pairs)))
        has_scores = np.full(len(pairs), self.scored is not None, np.float32)
        return {
            "look_strongest": looked,
            "look_total": look_total / (look_total + small),
            "has_scores": has_scores,
            "unscored": (best == 0) * has_scores,
            "score_strongest": best,
            "score_total": total / (total + small),
            "score_density": np.sqrt(total / small / large),
        }

    def _pulls(self) -> tuple[Ints, Floats]:
        """The keys of groups with clusters, and how many of their forms would rather be there."""
        drawn = np.flatnonzero((self.fit.rival != NO_RIVAL) & (self.fit.misfit > 0.02))
        group, rival = self.group[drawn], self.fit.rival[drawn]
        same = Distinct.of(group, rival)
        total = groups.total(same.number, self.fit.misfit[drawn], len(same))
        return groups.pair(group, rival)[same.example], total


def _best_other(group: Ints, values: Floats, count: int) -> Floats:
    """For each item, the largest value among the others of its group."""
    best = groups.best(group, values, count)[group]
    is_best = best == np.arange(len(group))
    second = groups.maximum(group, np.where(is_best, _NO_ODDS, values), count, _NO_ODDS)
    return np.where(is_best, second[group], values[best].clip(_NO_ODDS)).astype(np.float32)
