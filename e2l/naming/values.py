"""The golden record: the best value of each field of each entity.

Records vote, and one that agrees with its cluster in its other fields counts for more. A close vote
goes to the value that the entity's other values resemble, and whose words other entities have too.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from zlib import crc32

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from e2l.arrays import groups
from e2l.arrays.groups import Distinct, Features, Floats, Ints
from e2l.arrays.tallies import Tallies, Tally
from e2l.corpus import NO_ENTITY
from e2l.records import Record, Role, is_honorific
from e2l.text.words import fold

# In log odds. Rounded from a fit on two public sets of people, and with less trust in "sound".
_WEIGHTS = {
    "votes": 4.0,
    "sound": 10.0,
    "resembled": 3.0,
    "elsewhere": 0.7,
    "no_name": -2.0,
    "in_wrong_field": -5.0,
    "words": 0.2,
    "rare_letters": -0.3,
}
# Each is compared with each, so only an entity's commonest values are.
_MOST_VALUES = 8
_WORDS_READ = 6
# For each byte, its letter's place from the commonest down. A slip of the finger is any letter.
_RARITY = bytes(b"eaionrtslhdcumgpbfkwvyjzxq".find(byte) % 27 for byte in range(256))
# Agreement in fewer other fields than this says less about a record.
_AMPLE_FIELDS = 6


@dataclass(frozen=True)
class Votes:
    """One field's candidates: each entity's distinct values, whatever their case and spacing.

    The arrays are indexed by candidate, and sorted by entity.
    """

    field: str
    role: Role
    entity: Ints
    count: Ints
    key: Ints
    """The entity, paired with a digest of the value. Sorted."""
    folded: list[str]
    text: list[str]
    """As most of the entity's records spell it."""
    record: Ints
    """The records that have a value."""
    of_record: Ints
    """The candidate of each of those."""

    @classmethod
    def of(cls, field: str, role: Role, record: Ints, entity: Ints, cells: list[str]) -> Votes:
        spelling, spellings = groups.number(cells)
        folded = list(map(_folded, spellings))
        # A digest orders the candidates alike in any shard.
        key = np.array([crc32(each.encode()) for each in folded], dtype=np.int64)[spelling]
        same = Distinct.of(entity, key)
        alike = Distinct.of(same.number, spelling)
        polish = np.array(list(map(_polish, spellings)))[spelling]
        best = groups.best(same.number, alike.count[alike.number] + polish, len(same))
        chosen = spelling[best].tolist()
        texts = [folded[n] for n in chosen], [spellings[n] for n in chosen]
        return cls(
            field,
            role,
            entity[best],
            same.count,
            groups.pair(entity, key)[best],
            *texts,
            record,
            same.number,
        )

    @cached_property
    def words(self) -> tuple[Ints, Ints]:
        """Each word of each candidate, as (candidate, digest)."""
        split = [text.casefold().split()[:_WORDS_READ] for text in self.text]
        digests = map(crc32, map(str.encode, chain.from_iterable(split)))
        candidate = np.repeat(np.arange(len(split)), list(map(len, split)))
        return candidate, np.fromiter(digests, np.int64, len(candidate))


@dataclass(frozen=True)
class Ranked:
    """One field's best candidates, sorted by entity and then from the best down."""

    role: Role
    entity: Ints
    text: list[str]
    chance: Floats

    def best(self, entity_count: int) -> list[str]:
        first = np.flatnonzero(groups.rank(self.entity) == 0)
        found = np.full(entity_count, "", dtype=object)
        found[self.entity[first]] = np.array(self.text, dtype=object)[first]
        return found.tolist()


def best_values(records: Sequence[Record]) -> dict[str, dict[str, str]]:
    """The golden record of each entity of the records, as a run gives it."""
    records = sorted(records, key=lambda record: record.text)
    number, ids = groups.number([record.entity_id for record in records])
    counts = [record.entity_id is not None and not record.wrong for record in records]
    fields = count_votes(records, np.where(counts, number, NO_ENTITY))
    found = golden(rank(fields, tally(fields), len(records)), len(ids))
    return {key: values for key, values in zip(ids, found, strict=True) if key is not None}


def golden(fields: Mapping[str, Ranked], entity_count: int) -> list[dict[str, str]]:
    rows = zip(*(field.best(entity_count) for field in fields.values()), strict=True)
    return [dict(zip(fields, row, strict=True)) for row in rows] or [
        {} for _ in range(entity_count)
    ]


def count_votes(records: Sequence[Record], entity: Ints) -> list[Votes]:
    """`entity` has a number for each record, or NO_ENTITY."""
    layouts: dict[tuple[str, Role], tuple[list[int], list[str]]] = {}
    has_fields = np.array([bool(record.fields) for record in records], dtype=bool)
    for number in np.flatnonzero(has_fields & (entity != NO_ENTITY)).tolist():
        text = records[number].text
        for field in records[number].fields:
            if (own := layouts.get(key := (field.name, field.role))) is None:
                own = layouts[key] = [], []
            if value := text[field.start : field.end].strip():
                own[0].append(number)
                own[1].append(value)
    return [
        Votes.of(name, role, (record := np.array(numbers, dtype=np.int64)), entity[record], cells)
        for (name, role), (numbers, cells) in layouts.items()
    ]


def tally(fields: Sequence[Votes]) -> Tallies:
    digests = np.concatenate([np.zeros(0, np.int64), *(each.words[1] for each in fields)])
    counts: Floats = np.concatenate([np.zeros(0), *(each.count[each.words[0]] for each in fields)])
    same = Distinct.of(digests)
    records = groups.total(same.number, counts, len(same))
    return {"words": Tally(digests[same.example], {"records": records}, usual=1)}


def rank(fields: Sequence[Votes], totals: Tallies, record_count: int) -> dict[str, Ranked]:
    """`totals` are the whole project's."""
    found = {}
    for votes, own in zip(fields, features(fields, totals, record_count), strict=True):
        score = np.round(sum(_WEIGHTS[name] * values for name, values in own.items()), 4)
        kept = groups.top(votes.entity, score, _MOST_VALUES if votes.role is Role.NAME else 1)
        texts, chance = [votes.text[n] for n in kept.tolist()], groups.softmax(votes.entity, score)
        found[votes.field] = Ranked(votes.role, votes.entity[kept], texts, chance[kept])
    return found


def features(fields: Sequence[Votes], totals: Tallies, record_count: int) -> Iterator[Features]:
    """For each field, a value for each candidate."""
    # A record that agrees with the others in its other fields is the likelier to be right here.
    agrees = np.zeros((len(fields), record_count))
    for row, votes in zip(agrees, fields, strict=True):
        entities = int(votes.entity.max(initial=-1)) + 1
        most = groups.maximum(votes.entity, votes.count, entities)[votes.entity]
        row[votes.record] = ((votes.count - 1) / np.maximum(most - 1, 1))[votes.of_record]
    for row, votes in zip(agrees, fields, strict=True):
        sound = (agrees.sum(axis=0) - row)[votes.record] / max(len(fields) - 1, _AMPLE_FIELDS)
        (candidate, word), count = votes.words, len(votes.count)
        own = Distinct.of(votes.entity[candidate], word)
        here = groups.total(own.number, votes.count[candidate], len(own))[own.number]
        elsewhere = (totals["words"].at(word)["records"] - here).clip(0)
        is_name = votes.role is Role.NAME
        yield {
            "votes": np.log(votes.count),
            "sound": groups.maximum(votes.of_record, sound, count),
            "resembled": _resembled(votes),
            "elsewhere": -groups.maximum(candidate, -np.log1p(elsewhere), count, -np.inf),
            "no_name": np.array([is_name and _is_no_name(text) for text in votes.text], float),
            "in_wrong_field": _in_wrong_field(votes, fields),
            "words": np.log(np.bincount(candidate, minlength=count)),
            "rare_letters": np.fromiter(map(_rare_letters, votes.folded), float, count),
        }


def _in_wrong_field(votes: Votes, fields: Sequence[Votes]) -> Floats:
    """Whether more records have the value as another part of the name, and none has it as both."""
    found = np.zeros(len(votes.key))
    for other in fields:
        if other is not votes and other.role is votes.role is Role.NAME:
            same = groups.find(other.key, votes.key)
            there = groups.take(other.of_record, groups.find(other.record, votes.record), -2)
            both = groups.total(votes.of_record, there == same[votes.of_record], len(same))
            found[(groups.take(other.count, same, 0) > votes.count) & (both == 0)] = 1
    return found


def _resembled(votes: Votes) -> Floats:
    """How many of the entity's other records have nearly this value."""
    kept = np.sort(groups.top(votes.entity, votes.count, _MOST_VALUES))
    row, other = groups.members(votes.entity[kept], votes.entity[kept])
    one, other = kept[row[row != other]], kept[other[row != other]]
    folded = np.array(votes.folded, dtype=object)
    likeness = cpdist(folded[one], folded[other], scorer=Indel.normalized_similarity)
    return np.log1p(groups.total(one, likeness**4, len(folded)))


def _folded(value: str) -> str:
    return fold(value) or value


def _rare_letters(folded: str) -> float:
    """From 0 to 1. It settles a tie when nothing else in the project can."""
    letters = folded.encode()
    return sum(letters.translate(_RARITY)) / (26 * len(letters))


def _polish(spelling: str) -> float:
    """Under one vote: accents and mixed case are lost on the way more often than they are added."""
    mixed = not (spelling.isupper() or spelling.islower())
    return 0.4 * mixed + 0.2 * (not spelling.isascii()) + 0.1 * spelling.endswith(".")


def _is_no_name(value: str) -> bool:
    return is_honorific(value) or not value[0].isalpha() or len(value.rstrip(".")) == 1
