"""Fit the checks' networks on matchers' mistakes, and write e2l/checks/networks.json.

    python -m benchmarks.fit_checks FOLDER [HELD_OUT_FOLDER]

Run it after changing a feature. With HELD_OUT_FOLDER it also writes there, for each matched set,
networks that were fitted without that set. benchmarks/mending.py reports with those.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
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
from e2l.checks.cuts import Cuts
from e2l.checks.grouping import Regrouping, Round, Start, regroup, unwatched
from e2l.checks.learning import Judge
from e2l.checks.network import Network, Networks
from e2l.checks.pieces import Pieces

# The widths of each network's hidden layers, and the steps that it is fitted in.
SHAPES = {
    "rough": ([32], 2000),
    "words": ([32], 3000),
    "judge": ([48, 24], 7000),
    "strays": ([24], 3000),
    "merges": ([24], 2000),
}
PAIRS_PER_CASE = 5000
# Two groups that are partly one entity count as somewhat more so than their share of right pairs.
LENIENCE = 0.7
IMPORTANCE = {"matched": 2, "cosine": 0.8, "planted": 1, "small": 0.2}
# Sets that are too like a matched one to stay in when it is left out.
ALIKE = {"cameras": "monitors", "nonprofits": "sites", "synthetic people": "people"}


@dataclass(frozen=True)
class Lesson:
    """A case, ready to be regrouped many times."""

    case: Case
    ready: Prepared
    start: Start

    @classmethod
    def of(cls, case: Case) -> Lesson:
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

    def regroup(self, networks: Networks, watch: Callable[[Round], None] = unwatched) -> Regrouping:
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
            setting = done.describe(at)
            features = np.hstack([comparison.packed(setting), own.features])
            found.append(replace(own, names=[*setting, *own.names], features=features))
            errors.append(abs(expit(done.log_odds[at]) - truth))

        self.regroup(networks, watch)
        interest = 0.1 + np.minimum(4 * np.concatenate(errors), 1)
        return Examples.joined(found).sample(rng, PAIRS_PER_CASE, self.importance, interest)

    def verdicts(
        self, found: Regrouping, networks: Networks, rng: np.random.Generator
    ) -> tuple[Examples, Examples]:
        """Of strays and of merges."""
        forms = self.ready.forms
        pieces = Pieces.of(forms.cluster, found.group, forms.copies, len(forms))
        main = self.make_up(pieces.of_form).argmax(axis=1)[pieces.main[forms.cluster]]
        at_home = self.make_up(np.arange(len(forms)))[np.arange(len(forms)), main] / forms.copies
        features = verdicts.stray_features(forms, found, pieces)
        size = pieces.entity_size
        weight = (size[forms.cluster] > 1) / np.sqrt(size[forms.cluster].clip(10, 40))
        strays = Examples(list(features), comparison.packed(features), 1 - at_home, weight)
        stray = expit(Judge(networks.strays).log_odds(strays.features))

        counts = self.make_up(forms.cluster).tocoo()
        is_part = counts.data >= np.maximum(2, 0.05 * size[counts.row])
        is_merged = groups.total(counts.row, is_part, len(size)) > 1
        features = verdicts.merge_features(forms, found, pieces, stray)
        features |= Cuts.of(forms, pieces, found.words).features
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
        self.folds: dict[str | None, Networks] = dict.fromkeys([*MATCHED, None])

    def run(self) -> dict[str | None, Networks]:
        """By the matched set that was left out."""
        self.words()
        self.judges()
        self.verdicts()
        return self.folds

    def words(self) -> None:
        """On the pairs that come up when a rough network does the grouping."""
        singles = Examples.joined([each.single_pairs(self.rng) for each in self.lessons])
        rough = perceptron.fit(singles, *SHAPES["rough"])
        blind = Networks(rough, *3 * [Network([], [np.zeros((1, 1), np.float32)])])
        names = self.lessons[0].rounds(blind, self.rng).names
        self.folds = dict.fromkeys(self.folds, replace(blind, judge=_widened(rough, names)))
        seen = [
            [own.rounds(self.folds[None], self.rng).only(rough.features), own.memberships(self.rng)]
            for own in self.lessons
        ]
        self._set("words", lambda fold: self._fit(seen, fold, "words"))
        self._set("judge", lambda fold: _widened(self.folds[fold].words, names))

    def judges(self) -> None:
        """On the pairs that come up under the judges before them."""
        seen = [[own.rounds(self.folds[own.fold], self.rng)] for own in self.lessons]
        rough = self._fit(seen, None, "rough")
        self._set("judge", lambda fold: rough)
        for examples, own in zip(seen, self.lessons, strict=True):
            examples.append(own.rounds(self.folds[own.fold], self.rng))
            if own.case.kind in ("planted", "small"):
                # Where the matcher is nearly right, the shipped words may be trusted further.
                examples.append(own.rounds(self.folds[None], self.rng))
        self._set("judge", lambda fold: self._fit(seen, fold, "judge"))

    def verdicts(self) -> None:
        runs = [
            [(own, own.regroup(self.folds[fold]), fold) for fold in (own.fold, None)]
            for own in self.lessons
        ]
        for place, name in enumerate(["strays", "merges"]):
            seen = [
                [
                    own.verdicts(found, self.folds[fold], self.rng)[place]
                    for own, found, fold in each
                ]
                for each in runs
            ]
            self._set(name, partial(self._fit, seen, shape=name))

    def _set(self, name: str, make: Callable[..., Network]) -> None:
        self.folds = {fold: replace(old, **{name: make(fold)}) for fold, old in self.folds.items()}

    def _fit(self, examples: Sequence[Sequence[Examples]], fold: str | None, shape: str) -> Network:
        pairs = zip(self.lessons, examples, strict=True)
        kept = [each for lesson, own in pairs if lesson.fold != fold for each in own]
        return perceptron.fit(Examples.joined(kept), *SHAPES[shape])


def _widened(words: Network, names: list[str]) -> Network:
    """As a judge that ignores the setting."""
    unused = len(names) - len(words.features)
    return Network(names, [np.pad(words.layers[0], ((unused, 0), (0, 0))), *words.layers[1:]])


def main(folder: Path, held_out: Path | None = None) -> None:
    folds = Fitting([Lesson.of(case) for case in mistakes.cases(folder)]).run()
    Path(network.__file__).with_name("networks.json").write_text(folds.pop(None).as_json())
    if held_out:
        held_out.mkdir(parents=True, exist_ok=True)
        for name, networks in folds.items():
            (held_out / f"{name}.json").write_text(networks.as_json())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
