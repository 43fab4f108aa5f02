"""Cutting a project into shards of whole entities.

The cuts depend on the records alone, so neither their order nor the machine can change a result.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import attrgetter
from zlib import crc32

import numpy as np

from e2l.arrays.groups import Bools, Ints
from e2l.corpus import NO_ENTITY, Corpus
from e2l.errors import InputError
from e2l.files.ids import rekeyed
from e2l.records import Record, as_text

# In characters. A shard's arrays stay near the processor, and its fixed costs are small.
SHARD_SIZE = 1_000_000
_RECORD_OVERHEAD = 20
_DIGITS = re.compile(r"\d+")
Loads = Mapping[str | None, int]
"""The work that each entity's records make."""


@dataclass(frozen=True)
class Shard:
    records: list[Record]
    """In an order that the input's cannot affect."""
    given: Ints
    """The entity that each record came with, counted from the shard's first; or NO_ENTITY."""
    entities: range
    """Their numbers in the project."""
    is_only: bool

    @property
    def texts(self) -> list[str]:
        return [record.text for record in self.records]

    @property
    def entity(self) -> Ints:
        """As `given`, but a record that a person marked wrong has none."""
        return np.where([record.wrong for record in self.records], NO_ENTITY, self.given)

    def in_project(self, entity: Ints) -> Ints:
        return np.where(entity == NO_ENTITY, NO_ENTITY, entity + self.entities.start)

    def as_corpus(self, language: str) -> Corpus:
        """For a shard that is the whole project."""
        return Corpus.build(self.texts, self.entity, len(self.entities), language)


@dataclass(frozen=True)
class Plan:
    ids: list[str]
    """Of all entities, by their numbers."""
    starts: list[int]
    """The first entity of each shard, and then their number."""
    loose: int
    """How many shards at the end share the records without a cluster."""

    @classmethod
    def of(cls, pieces: Sequence[Loads], divisible: bool = True) -> Plan:
        loads: Counter[str | None] = Counter()
        for piece in pieces:
            loads.update(piece)
        ids = sorted(filter(None, loads), key=_natural)
        if not divisible or loads.total() <= SHARD_SIZE / 2:
            return cls(ids, [0, len(ids)], 1)
        before = np.cumsum([0, *map(loads.__getitem__, ids)])
        # An even number, since most machines have an even number of cores.
        pairs = -(-before[-1] // (2 * SHARD_SIZE))
        starts = np.unique(np.searchsorted(before, np.linspace(0, before[-1], 2 * pairs + 1)))
        loose = -(-loads[None] // SHARD_SIZE)
        return cls(ids, [*starts.tolist(), *[len(ids)] * loose], loose)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def deal(self, records: Iterable[Record]) -> Mapping[int, list[Record]]:
        """The records by shard. One that gets none is left out."""
        dealt, home = defaultdict(list), self._home
        for record in records:
            if record.entity_id:
                dealt[home[record.entity_id]].append(record)
            else:
                dealt[len(self) - 1 - crc32(record.text.encode()) % self.loose].append(record)
        return dealt

    def shard(self, number: int, dealt: Mapping[int, Sequence[Record]]) -> Shard:
        records = dealt.get(number, ())
        entities = range(self.starts[number], self.starts[number + 1])
        place: dict[str | None, int] = {None: NO_ENTITY}
        place.update(zip(self.ids[entities.start : entities.stop], count()))
        given = list(map(place.__getitem__, map(attrgetter("entity_id"), records)))
        texts, ids = (map(attrgetter(name), records) for name in ("text", "record_id"))
        rows = sorted(zip(given, texts, ids, records, strict=True))
        return Shard(
            [row[-1] for row in rows],
            np.sort(np.array(given, dtype=np.int64)),
            entities,
            len(self) == 1,
        )

    def wanted(self, entity_ids: Sequence[str]) -> Bools:
        """None given means all."""
        if not entity_ids:
            return np.ones(len(self.ids), dtype=bool)
        if missing := sorted(set(entity_ids) - set(self.ids)):
            raise InputError(
                f"No records have the entity ids {', '.join(missing[:10])}. "
                f"Their ids are like {', '.join(self.ids[:3])}."
            )
        return np.fromiter(map(set(entity_ids).__contains__, self.ids), bool)

    def numbered(self, names: Mapping[str, str]) -> dict[int, str]:
        cleaned = {as_text(key): " ".join(as_text(name).split()) for key, name in names.items()}
        cleaned = rekeyed(cleaned, self.ids)
        if cleaned and cleaned.keys().isdisjoint(self.ids):
            raise InputError(
                "None of the confirmed names belongs to an entity of the records: the names have "
                f"ids like {next(iter(cleaned))!r}, "
                f"the records like {next(iter(self.ids), None)!r}."
            )
        return {number: cleaned[key] for number, key in enumerate(self.ids) if cleaned.get(key)}

    @cached_property
    def _home(self) -> dict[str, int]:
        shard = np.repeat(np.arange(len(self)), np.diff(self.starts))
        return dict(zip(self.ids, shard.tolist(), strict=True))


def loads(records: Iterable[Record]) -> Loads:
    found: dict[str | None, int] = defaultdict(int)
    for record in records:
        found[record.entity_id] += len(record.text) + _RECORD_OVERHEAD
    return found


def undivided(records: Sequence[Record]) -> tuple[Plan, Shard]:
    plan = Plan.of([loads(records)], divisible=False)
    return plan, plan.shard(0, {0: records})


def _natural(key: str) -> tuple[str, str]:
    """Sorts 9 before 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), key), key
