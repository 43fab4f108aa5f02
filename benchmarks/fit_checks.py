"""Fit the checks' networks on matchers' mistakes, and write e2l/checks/networks.json.

    python -m benchmarks.fit_checks FOLDER [HELD_OUT_FOLDER]

Run it after changing a feature. With HELD_OUT_FOLDER it also writes there, for each matched set,
networks that were fitted without that set. benchmarks/mending.py reports with those.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import expit

from benchmarks import mistakes, perceptron
from benchmarks.mistakes import MATCHED, Case
from benchmarks.perceptron import Examples
from e2l.arrays import groups
from e2l.arrays.groups import Floats, Ints
from e2l.checks import comparison, network, verdicts
from e2l.checks.checker import Prepared
from e2l.checks.grouping import Regrouping, Round, Start, regroup
from e2l.checks.learning import Judge
from e2l.checks.network import Network, Networks
from e2l.checks.pieces import Pieces

PAIRS_PER_CASE = 7000
# Two groups that are partly one entity count as somewhat more so than their share of right pairs.
LENIENCE = 0.7
IMPORTANCE = {"matched": 1, "cosine": 0.7, "planted": 1, "small": 0.2}
# Sets that are too like a matched one to stay in when it is left out.
ALIKE = {"cameras": "monitors", "nonprofits": "sites", "synthetic people": "people"}


@dataclass(frozen=True)
class Lesson:
    """A case, ready to be regrouped many times."""

    case: Case
    ready: Prepared
    start: Start

    @classmethod
    def of(cls, case: Case) -> "Lesson":
        ready = Prepared.of(case.project())
        return cls(case, ready, Start.of(ready.forms, ready.scored))

    @property
    def fold(self) -> str:
        source = self.case.source
        spread = MATCHED[sum(source.encode()) % len(MATCHED)]
        return source if source in MATCHED else ALIKE.get(source, spread)

    @property
    def importance(self) -> float:
        is_synthetic = self.case.source.startswith("synthetic")
        return (0.4 if is_synthetic else 1) * IMPORTANCE[self.case.kind]

    def regroup(self, networks: Networks, watch: Callable[[Round], None]) -> Regrouping:
        ready = self.ready
        return regroup(
            ready.forms, self.start, ready.scored, ready.settled, ready.home, networks, watch
        )

    def make_up(self, group: Ints) -> sparse.csr_array:
        """groups x true entities, in records."""
        places = group[self.ready.forms.of_record], self.case.truth
        return sparse.csr_array((np.ones(len(self.case.truth)), places))

    def truths(self, group: Ints, pairs: Ints) -> tuple[Floats, Floats]:
        """How far each pair of groups is one entity, and how much that matters."""
        counts, (one, other) = self.make_up(group), groups.unpair(pairs)
        size = counts.sum(axis=1)
        right = counts[one].multiply(counts[other]).sum(axis=1) / (size[one] * size[other])
        return right**LENIENCE, np.sqrt(np.minimum(size[one], size[other]))

    def single_pairs(self, rng: np.random.Generator) -> Examples:
        compared = self.start.compared
        truths = self.truths(np.arange(len(compared.profiles)), compared.pairs)
        return self._words(compared.features, *truths).sample(rng, 3000, self.importance)

    def memberships(self, rng: np.random.Generator) -> Examples:
        trials, forms = self.start.trials, self.ready.forms
        clusters, own = (
            self.make_up(forms.cluster),
            self.make_up(np.arange(len(forms)))[trials.form],
        )
        rest = (
            clusters[trials.cluster] - own * (trials.cluster == forms.cluster[trials.form])[:, None]
        )
        right = own.multiply(rest).sum(axis=1) / (own.sum(axis=1) * rest.sum(axis=1))
        found = self._words(trials.features, right**LENIENCE, np.ones(len(right)))
        return found.sample(rng, PAIRS_PER_CASE / 3, self.importance / 3)

    def rounds(self, networks: Networks, rng: np.random.Generator) -> Examples:
        """The pairs that these networks come to judge, those that they misjudge most often."""
        found, errors = [], []

        def watch(done: Round) -> None:
            compared = done.compared
            at = np.flatnonzero(compared.fresh | (rng.random(len(compared.pairs)) < 0.15))
            truth, weight = self.truths(done.group, compared.pairs[at])
            own = self._words(compared.features[at], truth, weight * (2 - compared.fresh[at]))
            features = np.hstack([done.setting[at], own.features])
            found.append(replace(own, names=done.setting_names + own.names, features=features))
            errors.append(abs(expit(done.log_odds[at]) - truth))

        self.regroup(networks, watch)
        interest = 0.1 + np.minimum(4 * np.concatenate(errors), 1)
        return Examples.joined(found).sample(rng, PAIRS_PER_CASE, self.importance, interest)

    def verdicts(self, networks: Networks, rng: np.random.Generator) -> tuple[Examples, Examples]:
        """Of strays and of merges."""
        forms, found = self.ready.forms, self.regroup(networks, lambda done: None)
        pieces = Pieces.of(forms.cluster, found.group, forms.copies, len(forms))
        main = self.make_up(pieces.of_form).argmax(axis=1)[pieces.main[forms.cluster]]
        at_home = self.make_up(np.arange(len(forms)))[np.arange(len(forms)), main] / forms.copies
        features = verdicts.stray_features(forms, found, pieces)
        size = pieces.entity_size
        weight = (size[forms.cluster] > 1) / np.sqrt(size[forms.cluster].clip(10))
        strays = Examples(list(features), comparison.packed(features), 1 - at_home, weight)
        stray = expit(Judge(networks.strays).log_odds(strays.features))

        counts = self.make_up(forms.cluster).tocoo()
        is_part = counts.data >= np.maximum(2, 0.05 * size[counts.row])
        is_merged = groups.total(counts.row, is_part, len(size)) > 1
        features = verdicts.merge_features(forms, found, pieces, stray)
        merges = Examples(list(features), comparison.packed(features), is_merged, 1.0 * (size > 3))
        return (
            strays.sample(rng, PAIRS_PER_CASE / 3, self.importance, 0.1 + abs(1 - at_home - stray)),
            merges.sample(rng, PAIRS_PER_CASE, self.importance),
        )

    def _words(self, features: comparison.Bytes, truth: Floats, weight: Floats) -> Examples:
        names = [
            name for name in comparison.names(self.ready.forms) if not name.startswith("field_")
        ]
        return Examples(names, features[:, : len(names)], truth, weight)


class Fitting:
    """Each network is fitted on what the ones before it hand on.

    Those are fitted without the lesson's own data, so that it learns how far they can be trusted
    on data that they have never seen.
    """

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons, self.rng = lessons, np.random.default_rng(0)
        self.folds: dict[str | None, Networks] = {}

    def run(self) -> dict[str | None, Networks]:
        """By the matched set that was left out."""
        rng, lessons = self.rng, self.lessons
        rough = perceptron.fit(Examples.joined([each.single_pairs(rng) for each in lessons]), 32)
        nothing = Network([], np.zeros((0, 1), "f"), *np.zeros((2, 1), "f"), offset=0)
        self.folds = dict.fromkeys([*MATCHED, None], Networks(rough, nothing, nothing, nothing))
        names = lessons[0].rounds(self.folds[None], rng).names
        self._set("judge", lambda fold: _widened(rough, names))

        seen = [
            [each.rounds(self.folds[None], rng).only(rough.features), each.memberships(rng)]
            for each in lessons
        ]
        self._set("words", lambda fold: self._fit(seen, fold, 32))
        self._set("judge", lambda fold: _widened(self.folds[fold].words, names))
        judged = [[each.rounds(self.folds[each.fold], rng)] for each in lessons]
        first = self._fit(judged, None, 32)
        self._set("judge", lambda fold: first)
        for own, words, each in zip(judged, seen, lessons, strict=True):
            own.append(each.rounds(self.folds[each.fold], rng))
            words.append(own[-1].only(rough.features))
        self._set("judge", lambda fold: self._fit(judged, fold, 48))
        self._set("words", lambda fold: self._fit(seen, fold, 32))
        return self.finish()

    def finish(self) -> dict[str | None, Networks]:
        for place, name in enumerate(["strays", "merges"]):
            found = [
                [each.verdicts(self.folds[fold], self.rng)[place] for fold in (each.fold, None)]
                for each in self.lessons
            ]
            self._set(name, lambda fold, found=found: self._fit(found, fold, 16))
        return self.folds

    def _set(self, name: str, make: Callable[..., Network]) -> None:
        self.folds = {fold: replace(old, **{name: make(fold)}) for fold, old in self.folds.items()}

    def _fit(self, examples: Sequence[Sequence[Examples]], fold: str | None, units: int) -> Network:
        pairs = zip(self.lessons, examples, strict=True)
        kept = [each for lesson, own in pairs if lesson.fold != fold for each in own]
        return perceptron.fit(Examples.joined(kept), units)


def _widened(words: Network, names: list[str]) -> Network:
    """As a judge that ignores the setting."""
    unused = len(names) - len(words.features)
    return replace(words, features=names, weights=np.pad(words.weights, ((unused, 0), (0, 0))))


def main(folder: Path, held_out: Path | None = None) -> None:
    folds = Fitting([Lesson.of(case) for case in mistakes.cases(folder)]).run()
    Path(network.__file__).with_name("networks.json").write_text(folds.pop(None).as_json())
    if held_out:
        held_out.mkdir(parents=True, exist_ok=True)
        for name, networks in folds.items():
            (held_out / f"{name}.json").write_text(networks.as_json())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
