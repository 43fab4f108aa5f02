"""How well each form fits its own cluster, and the other clusters that it resembles.

Where the matcher is mostly right, a whole cluster says more than any one of its records. A form is
compared with its cluster as if it had been left out, since a cluster always resembles its own.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from e2l.arrays import groups, threads
from e2l.arrays.groups import Bools, Features, Floats, Ints
from e2l.checks import comparison
from e2l.checks.comparison import Bytes
from e2l.checks.forms import Forms
from e2l.checks.neighbours import Search
from e2l.checks.profiles import Profiles

# In a smaller cluster, the rest is a single form, which the first round compares anyway.
_SMALLEST = 3
_RIVALS = 2
_CONSENSUS = 5
_NO_ODDS = -8
# The log-odds of belonging to no cluster at all.
_NOWHERE = -2
NO_RIVAL = -1


@dataclass(frozen=True)
class Trials:
    """Forms, each compared with one cluster."""

    form: Ints
    cluster: Ints
    features: Bytes
    aliens: Ints
    """The forms that have nothing in common with a cluster that otherwise agrees."""

    @classmethod
    def of(cls, forms: Forms, singles: Profiles) -> Trials:
        clusters = Profiles.of(forms, forms.cluster, int(forms.cluster.max(initial=-1)) + 1)
        judged = np.flatnonzero(clusters.size[forms.cluster] >= _SMALLEST)
        row, rival = groups.unpair(
            Search.of(forms.traits).nearest(singles[judged], clusters, _RIVALS + 1, 0.5)
        )
        is_other = rival != forms.cluster[judged[row]]
        form = np.append(judged, judged[row[is_other]])
        cluster = np.append(forms.cluster[judged], rival[is_other])
        both = groups.concatenate([singles, clusters])
        features = np.empty((len(form), len(comparison.names(forms))), dtype=np.uint8)
        is_alien = np.zeros(len(judged), dtype=bool)

        def fill(batch: Ints) -> None:
            own = singles[judged[batch]]
            rest = clusters[cluster[batch]].without(own, forms.traits)
            found = comparison.features(forms, own, rest)
            features[batch], is_alien[batch] = comparison.packed(found), _is_alien(found, rest)

        homes = forms.cluster[judged] + len(singles)
        threads.each(fill, comparison.batches(both, judged, homes, comparison.BATCH))
        others = slice(len(judged), None)
        features[others] = comparison.compare(
            forms, both, form[others], cluster[others] + len(singles)
        )
        return cls(form, cluster, features, judged[is_alien])


def _is_alien(found: Features, rest: Profiles) -> Bools:
    is_comparable = (found["fields_compared"] > 0) | (found["has_fields"] == 0)
    is_unlike = (found["any_shared"] == 0) & (found["rare_slip"] + found["rare_continues"] < 0.2)
    return is_comparable & is_unlike & (found["gap_lesser"] > 0.7) & (rest.size >= _CONSENSUS)


@dataclass(frozen=True)
class Membership:
    """A row for each form, by the words alone."""

    is_judged: Bools
    own: Floats
    """How well it fits its cluster, from 0 to 1."""
    rival: Ints
    """The other cluster that it fits best, or NO_RIVAL."""
    rival_odds: Floats
    misfit: Floats
    """Near 1 if it fits elsewhere better, or nowhere."""
    aliens: Ints

    @classmethod
    def of(cls, trials: Trials, log_odds: Floats, cluster: Ints) -> Membership:
        is_own = trials.cluster == cluster[trials.form]
        is_judged, own = np.zeros(len(cluster), dtype=bool), np.zeros(len(cluster), np.float32)
        is_judged[trials.form], own[trials.form[is_own]] = True, log_odds[is_own]
        best = groups.best(trials.form[~is_own], log_odds[~is_own], len(cluster))
        rival_odds = groups.take(log_odds[~is_own], best, _NO_ODDS).astype(np.float32)
        return cls(
            is_judged,
            expit(own / 2) * is_judged,
            groups.take(trials.cluster[~is_own], best, NO_RIVAL),
            rival_odds,
            expit(np.logaddexp(rival_odds, _NOWHERE) - own) * is_judged,
            # Unless people have taught us that such records can belong.
            trials.aliens[own[trials.aliens] < 0],
        )
