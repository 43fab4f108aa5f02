"""What people and the matcher say about pairs of records, found among a run's records."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat

import numpy as np

from e2l import decisions
from e2l.arrays.groups import Bools, Floats, Ints
from e2l.decisions import Label
from e2l.errors import InputError
from e2l.files.ids import with_shortened
from e2l.files.pairs import ScoredPairs


@dataclass(frozen=True)
class Advice:
    labels: Sequence[Label] = ()
    pairs: ScoredPairs | None = None


@dataclass
class Finder:
    """Turns record ids into their places, and notes what cannot be used."""

    ids: Sequence[str]
    notes: list[str] = field(default_factory=list)

    def scores(self, pairs: ScoredPairs | None) -> tuple[Ints, Ints, Floats] | None:
        if pairs is None:
            return None
        one, other, known = self._find("scored pairs", pairs.left, pairs.right)
        return one[known], other[known], pairs.score[known]

    def known(self, labels: Sequence[Label]) -> list[Label]:
        """Those about two of the records, with the ids that the records have."""
        one, other, known = self._find(
            "labels", [a for a, _, _ in labels], [b for _, b, _ in labels]
        )
        rows = zip(one.tolist(), other.tolist(), labels, known, strict=True)
        return [(self.ids[a], self.ids[b], label[2]) for a, b, label, kept in rows if kept]

    def decide(
        self, labels: Sequence[Label], entity_ids: list[str | None]
    ) -> tuple[list[str | None], tuple[Ints, Ints, Bools]]:
        """Each record's entity after the labels, and those of them that stand."""
        if labels:
            clusters = dict(zip(self.ids, entity_ids, strict=True))
            resolution = decisions.resolve(clusters, decisions.from_labels(labels))
            entity_ids, labels = (
                [resolution.entity_of[key] for key in self.ids],
                resolution.labels(),
            )
            if lost := [clash.lost for clash in resolution.clashes]:
                about = " and ".join(map(repr, (*lost[0].records, *lost[0].others)))
                self.notes.append(
                    f"{len(lost):,} of the labels contradict later ones, which stand. "
                    f"One is about {about}."
                )
        one, other, _ = self._find("labels", [a for a, _, _ in labels], [b for _, b, _ in labels])
        return entity_ids, (one, other, np.array([same for _, _, same in labels], dtype=bool))

    def _find(
        self, what: str, left: Sequence[str], right: Sequence[str]
    ) -> tuple[Ints, Ints, Bools]:
        if not left:
            return np.arange(0), np.arange(0), np.zeros(0, dtype=bool)
        one, other = _places(left, self._place), _places(right, self._place)
        if not ((one >= 0) & (other >= 0)).any():
            # Perhaps only one side names the source tables, which unique ids do not need.
            bare = dict(zip(map(_bare, self.ids), count()))
            if len(bare) == len(self.ids) and not any(key.endswith("#2") for key in bare):
                bare = with_shortened(bare)
                one, other = (_places(list(map(_bare, side)), bare) for side in (left, right))
        known = (one >= 0) & (other >= 0)
        if not known.all():
            row = int(known.argmin())
            missing = left[row] if one[row] < 0 else right[row]
            if not known.any():
                raise InputError(
                    f"None of the {what} is about two of the records: they have ids like "
                    f"{missing!r}, and the records like {next(iter(self.ids), None)!r}. If the "
                    "records' ids are in another column, choose it with --id-column (id_column in "
                    "Python)."
                )
            self.notes.append(
                f"{int((~known).sum()):,} of the {len(left):,} {what} are left out: "
                f"no record has an id such as {missing!r}."
            )
        return one, other, known

    @cached_property
    def _place(self) -> dict[str, int]:
        return with_shortened(dict(zip(self.ids, count())))


def _places(ids: Sequence[str], place: dict[str, int]) -> Ints:
    return np.fromiter(map(place.get, ids, repeat(-1)), np.int64, len(ids))


def _bare(key: str) -> str:
    """Without the name of its source table."""
    return key.rpartition(":")[2]
