"""What the checks found, by record and by entity, and cut up again for the shards."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from e2l.arrays import groups
from e2l.arrays.groups import Bools, Distinct, Floats, Ints, compact
from e2l.checks import reasons
from e2l.checks.checker import Checked, Project
from e2l.checks.pieces import NOBODY, Pieces
from e2l.decisions import lone_id
from e2l.results import Candidate, Reason, many

Strings = NDArray[np.object_]
_LUCK = 0.02


@dataclass(frozen=True)
class Quotes:
    """Where in its record's text each of the checks' entries stands."""

    texts: list[str]
    start: Ints
    end: Ints

    @classmethod
    def joined(cls, shards: Sequence[Quotes]) -> Quotes:
        return cls(
            list(chain.from_iterable(each.texts for each in shards)),
            np.concatenate([each.start for each in shards]),
            np.concatenate([each.end for each in shards]),
        )

    def of(self, record: Ints, entry: Ints) -> list[str]:
        places = record.tolist(), self.start[entry].tolist(), self.end[entry].tolist()
        return [self.texts[number][start:end] for number, start, end in zip(*places, strict=True)]


@dataclass(frozen=True)
class Outcome:
    """Of a project or of a shard. Entities other than its own have their numbers in the project."""

    is_stray: Bools
    stray_score: Floats
    better_entity: Ints
    part: Ints
    """0 for the main part of a merged entity; -1 for a stray or a record of any other entity."""
    repaired_id: Strings
    reason: Ints
    """The row of `words` for a stray or a part, or -1."""

    merge_score: Floats
    priority: Floats
    twin_group: Ints
    """Equal for twins."""
    twins: tuple[Ints, Ints]
    """Each entity, in order, with each of its twins."""
    offered: tuple[Ints, Ints, Floats, Ints]
    """Each entity, in order, with each candidate, its score and its row of `words`."""
    words: Strings
    """reasons x (joins, parts, other parts) x words, filled up with None."""

    def reasons(self) -> list[Reason | None]:
        """For each record."""
        found: list[Reason | None] = [
            *self._reasons(np.arange(self.reason.max(initial=-1) + 1)),
            None,
        ]
        return list(map(found.__getitem__, self.reason.tolist()))

    def same_as(self, ids: Sequence[str]) -> list[tuple[str, ...]]:
        entity, twin = self.twins
        return groups.split([ids[each] for each in twin.tolist()], entity, len(self.priority))

    def candidates(self, ids: Sequence[str]) -> list[tuple[Candidate, ...]]:
        entity, other, score, reason = self.offered
        found = many(
            Candidate,
            entity_id=[ids[each] for each in other.tolist()],
            score=np.round(score.astype(float), 4).tolist(),
            reason=self._reasons(reason),
        )
        return groups.split(found, entity, len(self.priority))

    def _reasons(self, rows: Ints) -> list[Reason]:
        words = self.words[rows].reshape(-1, reasons.TERMS_EACH)
        filled = words.astype(bool)
        found = groups.split(words[filled].tolist(), np.nonzero(filled)[0], len(words))
        return many(Reason, joins=found[::3], parts=found[1::3], other_parts=found[2::3])


@dataclass(frozen=True)
class Outcomes:
    whole: Outcome
    record_starts: Sequence[int]
    entity_starts: Sequence[int]
    """Both have the first of each shard, and then the number of all."""
    notes: list[str]

    def of_shard(self, number: int) -> Outcome:
        whole, records = self.whole, slice(*self.record_starts[number : number + 2])
        first, stop = self.entity_starts[number : number + 2]
        twins = slice(*np.searchsorted(whole.twins[0], [first, stop]))
        offers = slice(*np.searchsorted(whole.offered[0], [first, stop]))
        entity, other, score, row = whole.offered
        reason = whole.reason[records]
        rows = groups.distinct(reason[reason >= 0])
        return Outcome(
            whole.is_stray[records],
            whole.stray_score[records],
            whole.better_entity[records],
            whole.part[records],
            whole.repaired_id[records],
            groups.find(rows, reason),
            whole.merge_score[first:stop],
            whole.priority[first:stop],
            whole.twin_group[first:stop],
            (whole.twins[0][twins] - first, whole.twins[1][twins]),
            (
                entity[offers] - first,
                other[offers],
                score[offers],
                len(rows) + np.arange(len(row[offers])),
            ),
            whole.words[np.append(rows, row[offers])],
        )


def outcome(
    project: Project,
    checked: Checked,
    quotes: Quotes,
    record_ids: Sequence[str],
    homes: list[str],
    entity_ids: Sequence[str],
) -> Outcome:
    """`homes` has the id of each of the project's homes that has one."""
    found, form, listed = checked.findings, checked.prepared.forms.of_record, project.listed
    pieces, offered = found.pieces, found.candidates
    away, main = np.flatnonzero(pieces.is_away), pieces.main[pieces.entity]
    is_merged = groups.maximum(pieces.entity, found.is_part, len(pieces.main))[pieces.entity] > 0
    part = np.select(
        [found.is_part, is_merged & ~pieces.is_away], [1 + np.arange(len(pieces)), 0], -1
    )
    reason = np.full(len(pieces), -1)
    reason[away] = np.arange(len(away))
    own = np.append(away, pieces.main[offered.entity])
    other = np.append(main[away], pieces.main[offered.other])
    return Outcome(
        found.is_stray[form],
        found.stray_score[form],
        compact(found.better_entity[form]),
        compact(part[pieces.of_form[form]]),
        _repaired_ids(checked, record_ids, homes),
        compact(reason[pieces.of_form[form]]),
        found.merge_score[:listed],
        _untied(checked.priority[:listed], entity_ids),
        pieces.group[pieces.main[:listed]],
        groups.unpair(found.twins),
        (offered.entity, offered.other, offered.score, len(away) + np.arange(len(offered.entity))),
        _words(project, checked, quotes, own, other),
    )


def _untied(priority: Floats, entity_ids: Sequence[str]) -> Floats:
    """Entities that are equally sound come in a random order, which teaches the names best."""
    sums = np.fromiter(map(crc32, map(str.encode, entity_ids)), np.uint32, len(entity_ids))
    lots = sums * np.uint32(0x9E3779B1) / 2**32
    return np.round((priority * (1 - _LUCK) + lots * _LUCK) * (priority > 0), 6)


def _repaired_ids(checked: Checked, record_ids: Sequence[str], homes: list[str]) -> Strings:
    """The id of the entity that a group mostly is, or else one made from its first record's."""
    ready = checked.prepared
    group = checked.repaired[ready.forms.of_record]
    owner = Pieces.of(ready.home, checked.repaired, ready.forms.copies, len(homes)).owner
    ids, taken = np.array([*homes, None], dtype=object)[owner], set(homes)
    ownerless = np.flatnonzero(owner[group] == NOBODY).tolist()
    for record in sorted(ownerless, key=lambda n: (len(record_ids[n]), record_ids[n])):
        if ids[group[record]] is None:
            wanted = lone_id(record_ids[record])
            while wanted in taken:
                wanted += "+"
            ids[group[record]] = wanted
            taken.add(wanted)
    return ids[group]


def _words(project: Project, checked: Checked, quotes: Quotes, own: Ints, other: Ints) -> Strings:
    """What joins and parts each two pieces, as their records spell it."""
    forms, pieces = checked.prepared.forms, checked.findings.pieces
    # Two clusters are often each other's candidate, and need explaining only once.
    once = Distinct.of(np.minimum(own, other), np.maximum(own, other))
    profiles, (first, second) = pieces.profiles(forms, own[once.example], other[once.example])
    term = reasons.weightiest(forms, profiles, first, second, checked.regrouping.words)
    term, is_turned = term[once.number], own != own[once.example][once.number]
    term[is_turned] = term[is_turned][:, [0, 2, 1]]

    pair, side, _ = places = np.nonzero(term >= 0)
    quoted, word = np.where(side == 2, other[pair], own[pair]), forms.traits.word[term[places]]
    wanted, entries = Distinct.of(quoted, word), project.entries
    is_quoted = np.bincount(quoted, minlength=len(pieces)) > 0
    piece = pieces.of_form[forms.of_record]
    at = np.flatnonzero(is_quoted[piece][entries.record])
    keys = groups.pair(quoted, word)[wanted.example]
    which = groups.find_pairs(keys, piece[entries.record[at]], entries.word[at])
    entry = np.zeros(len(wanted), dtype=np.int64)
    entry[which[which >= 0][::-1]] = at[which >= 0][::-1]
    words = np.full(term.shape, None, dtype=object)
    words[places] = np.array(quotes.of(entries.record[entry], entry), dtype=object)[wanted.number]
    return words
