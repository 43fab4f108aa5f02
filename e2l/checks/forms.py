"""A project as the checks read it: its distinct records, and what is known of each term.

A *form* is a set of terms that one or more records of one cluster have. Copies of a record say
no more than the record does, so the checks compare forms. A term here belongs to one field:
`60609` as a postcode and as a house number are two terms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from e2l.arrays import groups, threads
from e2l.arrays.groups import Bools, Distinct, Floats, Ints, compact
from e2l.checks.spellings import Spellings
from e2l.text.terms import Terms

# Further fields are read as if they were the last one.
MOST_FIELDS = 16
_SHORTEST_CODE = 4
_USUAL_RECURRENCE = 0.15
_HARDLY_ANY = 0.06
_SERIAL = 0.5
_BATCH_FORMS = 50_000
_LONGEST_QUANTITY = 7


class Sort(IntEnum):
    WORD = 0
    NUMBER = 1
    """Also quantities and other short terms with a digit: 1991, 64gb, s9."""
    CODE = 2


@dataclass(frozen=True)
class Entries:
    """One entry for each distinct word of each field of each record, by record."""

    record: Ints
    word: Ints
    """Its number among the project's `Terms`."""
    field: Ints
    """Below MOST_FIELDS."""

    def after(self, records: int) -> Entries:
        return Entries(self.record + records, self.word, self.field)


@dataclass(frozen=True)
class Traits:
    """A row for each term, and a last one for -1, which is no term."""

    word: Ints
    field: Ints
    sort: Ints
    forms: Floats
    """How many forms have it."""
    rarity: Floats
    """Its inverse frequency among the forms, from 0 to 1."""
    key: Floats
    """High if the clusters that have it are few, and have it in most of their forms."""
    spellings: Spellings


@dataclass(frozen=True)
class Forms:
    """Numbered by cluster and then by content, so the order of the records cannot matter."""

    of_record: Ints
    cluster: Ints
    copies: Ints
    digest: Ints
    """Equal for forms with the same terms."""
    entry_starts: Ints
    """Where each form starts in `entry_term`, and where the last one ends."""
    entry_term: Ints
    traits: Traits
    steadiness: Floats
    """For each field, the chance that a term recurs in another form of its cluster."""

    def __len__(self) -> int:
        return len(self.cluster)

    def by_owner(self, owner: Ints, work: Callable[[Ints, Ints], None]) -> None:
        """Gives `work` the entries' forms and terms, in batches of whole owners and on several
        threads. -1 leaves a form out."""
        starts, term = self.entry_starts, self.entry_term
        threads.each(lambda own: work(*_entries(starts, term, own)), _batches(owner))

    @classmethod
    def of(cls, entries: Entries, words: Terms, cluster: Ints, apart: Ints) -> Forms:
        """`cluster` and `apart` have a number for each record. Copies that differ in `apart` stay
        different forms, because a person told them apart."""
        entry_term, word, field = _terms(entries, words)
        kind = np.append(words.kind[word], np.int64(-1))
        spellings = Spellings.of(np.append(words.text[word], ""), kind)
        noise = _mixed(words.hash[word] * MOST_FIELDS + field[:-1])
        bags = _Bags(np.arange(len(cluster)), cluster, apart, entries.record, entry_term)
        del entry_term
        bags = bags.distinct(noise)
        meaning = _meaning(bags, spellings.pattern, field)
        # Records of a cluster that differ only in a serial number are copies too.
        if (is_serial := meaning[:-1] < _SERIAL).any():
            bags = bags.distinct(noise * ~is_serial)
        form, term = map(
            compact, groups.unpair(np.sort(groups.pair(bags.entry_bag, bags.entry_term)))
        )
        count = np.bincount(term, minlength=len(field))
        starts = np.append(0, np.cumsum(np.bincount(form, minlength=len(bags.cluster))))
        key, steadiness = _recurrence(starts, term, field, bags.cluster)
        traits = Traits(
            np.append(word, -1),
            field,
            _sorts(spellings, np.append(words.is_quantity[word], False)),
            count.astype(np.float32).clip(1),
            _rarity(count, len(bags.cluster)) * meaning,
            key * meaning,
            spellings,
        )
        copies, digest = np.bincount(bags.of_record), bags.digests(noise)
        return cls(bags.of_record, bags.cluster, copies, digest, starts, term, traits, steadiness)


@dataclass(frozen=True)
class _Bags:
    """Sets of terms on their way from records to forms."""

    of_record: Ints
    cluster: Ints
    apart: Ints
    entry_bag: Ints
    entry_term: Ints

    def digests(self, noise: Ints) -> Ints:
        found = np.zeros(len(self.cluster), dtype=np.int64)
        np.add.at(found, self.entry_bag, noise[self.entry_term])
        return found

    def distinct(self, noise: Ints) -> _Bags:
        """Terms whose `noise` is 0 make no difference."""
        same = Distinct.of(self.cluster, Distinct.of(ranks(self.digests(noise)), self.apart).number)
        is_example = np.zeros(len(self.cluster), dtype=bool)
        is_example[same.example] = True
        kept = is_example[self.entry_bag]
        return _Bags(
            same.number[self.of_record],
            self.cluster[same.example],
            self.apart[same.example],
            compact(same.number)[self.entry_bag[kept]],
            self.entry_term[kept],
        )


def _terms(entries: Entries, words: Terms) -> tuple[Ints, Ints, Ints]:
    """Each entry's term, numbered whatever the order of the words; each term's word and field."""
    fields, order = int(entries.field.max(initial=0)) + 1, np.argsort(words.hash, kind="stable")
    key = compact(np.argsort(order) * fields)[entries.word] + entries.field
    is_used = np.zeros(len(order) * fields, dtype=bool)
    is_used[key] = True
    word, field = np.divmod(np.flatnonzero(is_used), fields)
    return compact(np.cumsum(is_used) - 1)[key], order[word], np.append(field, 0).astype(np.int8)


def _batches(owner: Ints) -> list[Ints]:
    load = np.cumsum(np.bincount(owner[owner >= 0])) // _BATCH_FORMS
    batch = groups.take(load, owner, -1)
    return [np.flatnonzero(batch == number) for number in groups.distinct(load).tolist()]


def _entries(starts: Ints, term: Ints, forms: Ints) -> tuple[Ints, Ints]:
    which, at = groups.expand(starts[forms], starts[forms + 1])
    return forms.take(which), term.take(at)


def ranks(values: Ints) -> Ints:
    """Numbers the distinct values in their order."""
    return np.unique(values, return_inverse=True)[1]


def _sorts(spellings: Spellings, is_quantity: Bools) -> Ints:
    shortest = np.where(is_quantity, _LONGEST_QUANTITY + 1, _SHORTEST_CODE)
    is_code = spellings.has_letter & (spellings.length >= shortest)
    found = np.select([~spellings.has_digit, is_code], [Sort.WORD, Sort.CODE], Sort.NUMBER)
    return found.astype(np.int8)


def _meaning(bags: _Bags, pattern: Ints, field: Ints) -> Floats:
    """Low for serial numbers: a pattern that is common inside clusters, but hardly ever recurs.

    Among records that the matcher left alone, such a term may be all that tells them apart.
    """
    count = np.bincount(bags.entry_term, minlength=len(field))
    is_clustered = (np.bincount(bags.cluster) > 2)[bags.cluster]
    inside = groups.total(bags.entry_term, is_clustered[bags.entry_bag], len(field))
    alike = Distinct.of(field, pattern + 1)

    def recurring(weight: Floats | Bools) -> Floats:
        found = groups.total(alike.number, weight * (count > 1), len(alike))
        return (found + 3) / (groups.total(alike.number, weight, len(alike)) + 3)

    # A few common terms, such as a model's number, can share their pattern with the serial ones.
    share, of_distinct = recurring(inside), recurring(inside > 0)
    share = np.where(of_distinct < _HARDLY_ANY, of_distinct / 2, share)
    meaning = np.sqrt(share / _USUAL_RECURRENCE).clip(0, 1)[alike.number]
    return np.where((count == 1) & (inside == 1), meaning, 1).astype(np.float32)


def _rarity(count: Floats | Ints, total: int) -> Floats:
    """A small file is taken for a part of a larger one, where its words would be rare."""
    most = total + 200
    return (np.log(most / (count + 1)) / np.log(most / 2)).clip(0, 1).astype(np.float32)


def _recurrence(starts: Ints, term: Ints, field: Ints, cluster: Ints) -> tuple[Floats, Floats]:
    """Each term's `key`, and each field's steadiness."""
    terms, fields = len(field), int(field.max(initial=0)) + 1
    clusters = int(cluster.max(initial=0)) + 1
    recurs, tried, spread = np.zeros((3, terms))
    for own in _batches(cluster):
        own_form, own_term = _entries(starts, term, own)
        filled = Distinct.of(own_form, field[own_term]).example
        alike = Distinct.of(cluster[own_form], field[own_term]).number
        cells = Distinct.of(cluster[own_form], own_term)
        cell_term, size = own_term[cells.example], np.bincount(alike[filled])[alike[cells.example]]
        tries = cells.count * (size > 1)
        recurs += groups.total(cell_term, tries * (cells.count - 1) / (size - 1).clip(1), terms)
        tried += groups.total(cell_term, tries, terms)
        spread += groups.total(cell_term, np.sqrt(cells.count / size), terms)
    rarity = _rarity(spread, clusters)
    steadiness = (groups.total(field, recurs * rarity, fields) + 1.5) / (
        groups.total(field, tried * rarity, fields) + 2
    )
    key = rarity * (recurs + 2 * steadiness[field]) / (tried + 2)
    return key.astype(np.float32), steadiness.astype(np.float32)


def _mixed(values: Ints) -> NDArray[np.int64]:
    """Scrambled, since plain hashes would add up alike."""
    bits = values.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits ^ (bits >> np.uint64(29))).view(np.int64)
