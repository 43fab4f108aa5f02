"""What a person says by leaving a cluster's lines where we put them, or by moving them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from msgspec.structs import replace

from e2l.decisions import Kind, part_id
from ml_backend.views.answers import Answers, GivenName
from ml_backend.views.offer import MAIN, OUT, Offer, Place, larger_id


@dataclass(frozen=True)
class Submitted:
    lines: Mapping[str, str]
    """Each line's place. A line that was left without one is missing."""
    joined: Collection[str]
    """The other clusters that are the same entity as the main group."""
    names: Mapping[str, GivenName]
    hidden: Mapping[str, str]
    """The places of records that have no line."""


@dataclass(frozen=True)
class _Block:
    """Lines that were offered together and submitted together; or another cluster."""

    records: Sequence[str]
    offered: str
    now: str
    """Both name a group. Each stray is a group of its own, and a twin is in the main group."""
    act: str
    other: Place | None = None

    @property
    def moved(self) -> bool:
        return self.offered != self.now


class Changes:
    def __init__(self, answers: Answers, cluster_id: str, offer: Offer, given: Submitted) -> None:
        self._answers, self._cluster_id = answers, cluster_id
        self._offer, self._given = offer, given
        self._others = {slot: each for slot, each in offer.places.items() if each.records}
        self._main = min(filter(_is_letter, given.lines.values()), default=MAIN)
        self._repeats = offer.main.rests_on

    def say(self) -> None:
        groups: dict[str, list[_Block]] = defaultdict(list)
        blocks = self._blocks()
        for block in blocks:
            groups[block.now].append(block)
        for place, own in groups.items():
            self._say_same(place, sorted(own, key=lambda each: each.moved))
        for first, second in combinations(blocks, 2):
            if first.offered == second.offered and first.now != second.now:
                self._say_parted(*sorted((first, second), key=lambda each: not each.moved))
        lines = {
            place: keys
            for place, own in groups.items()
            if (keys := [key for block in own if not block.other for key in block.records])
        }
        self._say_different(lines)
        self._say_names(lines)
        for place in dict.fromkeys(self._given.hidden.values()):
            keys = [key for key, own in self._given.hidden.items() if own == place]
            leaders = [key for key, own in self._given.lines.items() if own == place]
            self._answers.say(Kind.FOLLOWS, keys, leaders, act="follows", deliberate=False)

    def _blocks(self) -> list[_Block]:
        offer, given = self._offer, self._given
        was_joined = [slot for slot, each in self._others.items() if each.joined]

        def offered(place: str, key: str = "") -> str:
            return MAIN if place in was_joined else place + key * (place == OUT)

        def now(place: str, key: str = "") -> str:
            return self._main if place in given.joined else place + key * (place == OUT)

        cells = defaultdict(list)
        for key, place in given.lines.items():
            cells[offered(offer.lines.get(key, MAIN), key), now(place, key)].append(key)
        return [
            *(_Block(keys, *both, " ".join([*keys, both[1]])) for both, keys in cells.items()),
            *(
                _Block(
                    each.records, offered(slot), now(slot), f"{each.records[0]} {now(slot)}", each
                )
                for slot, each in self._others.items()
            ),
        ]

    def _say_same(self, place: str, blocks: Sequence[_Block]) -> None:
        """The blocks that stayed come first."""
        lines, say = [each for each in blocks if not each.other], self._answers.say
        if not lines:
            return
        for block in lines:
            say(
                Kind.SAME,
                block.records,
                act=block.act,
                deliberate=block.moved,
                value=self._ids.get(place, ""),
                rests_on=self._repeats,
            )
        for block in blocks:
            if block.other and not _is_letter(place):
                for each in lines:
                    self._say_sent(each, block.other)
            elif block is not lines[0]:
                deliberate = block.offered != lines[0].offered
                sides = (lines[0], block) if block.other else (block, lines[0])
                say(
                    Kind.JOINED,
                    *(each.records for each in sides),
                    act=block.act,
                    deliberate=deliberate,
                    value=self._joined_id(block.other) if block.other else "",
                    rests_on=block.other.rests_on if block.other else (),
                )

    def _say_sent(self, block: _Block, other: Place) -> None:
        for key in block.records:
            self._answers.say(
                Kind.JOINED,
                [key],
                other.records,
                act=f"{key} to {other.records[0]}",
                deliberate=block.moved,
                value=other.entity_id,
                question=key,
                rests_on=other.rests_on,
            )

    def _say_parted(self, moved: _Block, stayed: _Block) -> None:
        """Two strays may well be each other's entity, unless nothing else is left."""
        strays = moved.now.startswith(OUT) and stayed.now.startswith(OUT)
        if not (moved.other and stayed.other) and not (strays and self._has_groups):
            sides = (stayed, moved) if moved.other else (moved, stayed)
            records = (each.records for each in sides)
            self._answers.say(Kind.DIFFERENT, *records, act=moved.act, deliberate=True)

    def _say_different(self, lines: Mapping[str, Sequence[str]]) -> None:
        """What the screen as it was submitted shows, whoever made it so."""
        earlier: list[str] = []
        for place in sorted(lines, key=lambda each: (not _is_letter(each), each)):
            if earlier:
                self._accept_different(lines[place], earlier, self._repeats)
            if not place.startswith(OUT):
                earlier += lines[place]
        for slot, other in self._others.items():
            if slot not in self._given.joined and self._main in lines:
                self._accept_different(lines[self._main], other.records, ())

    def _accept_different(
        self, records: Sequence[str], others: Sequence[str], rests_on: Sequence[str]
    ) -> None:
        self._answers.say(
            Kind.DIFFERENT, records, others, act="apart", deliberate=False, rests_on=rests_on
        )

    def _say_names(self, lines: Mapping[str, Sequence[str]]) -> None:
        for letter, name in self._given.names.items():
            records = lines.get(letter)
            if letter == MAIN and name.deliberate and len(lines) == 1:
                (records,) = lines.values()  # whatever its letter, it is the only entity here
            if not records:
                if name.deliberate and name.text:
                    self._answers.problem(
                        f'No line is in {letter}, so "{name.text}" names nothing.'
                    )
                continue
            if name.deliberate:
                self._answers.say(
                    Kind.CALLED, records, act=name.act, deliberate=True, value=name.text
                )
            elif name.text:
                self._accept_name(letter, records, name)

    def _accept_name(self, letter: str, records: Sequence[str], name: GivenName) -> None:
        """Our guess for a few records does not rename the larger cluster that they join."""
        offered = replace(self._offer.places.get(letter) or Place(), name=name.text)
        twins = [self._others[slot] for slot in self._given.joined if letter == self._main]
        best = max([offered, *twins], key=lambda each: (each.confirmed, each.size))
        if best.joined or not best.name:
            best = offered
        self._answers.say(
            Kind.CALLED,
            records,
            best.name_of or best.records,
            act=name.act,
            deliberate=False,
            value=best.name,
            rests_on=best.name_rests_on,
        )

    @property
    def _has_groups(self) -> bool:
        return any(place != OUT for place in self._given.lines.values())

    @cached_property
    def _ids(self) -> dict[str, str]:
        """By letter. Each id on offer stays with the group that has most of its records."""
        offer, lines = self._offer, self._given.lines
        letters = set(filter(_is_letter, lines.values()))
        parts = {letter: part_id(self._cluster_id, letter) for letter in letters}
        if offer.format == 1:  # which gave the first letter the cluster's id
            return parts | {
                self._main: self._cluster_id * (len(letters) > 1 and not self._given.joined)
            }
        went = Counter(
            (at, offer.places[was].entity_id)
            for key, at in {**lines, **self._given.hidden}.items()
            if at in letters
            and _is_letter(was := offer.lines.get(key, MAIN))
            and was in offer.places
        )
        ids = {} if offer.main.entity_id else {self._main: ""}  # an earlier join's
        for at, old in sorted(went, key=lambda pair: (-went[pair], pair)):
            if at not in ids and old not in ids.values():
                ids[at] = old
        return parts | ids

    def _joined_id(self, other: Place) -> str:
        """The larger one's, if the screen showed the sizes. Format 1 took the shorter."""
        offer, lines = self._offer, self._given.lines
        if offer.format == 1:
            return min(self._cluster_id, other.entity_id, key=lambda each: (len(each), each))
        if not offer.main.entity_id:  # it is joined with the first already, and has that id
            is_first = other.joined and other is next(iter(self._others.values()))
            return other.entity_id if is_first or other.size > offer.main.size else ""
        size = sum(at == self._main for at in lines.values())
        size += max(offer.main.size - len(lines), 0)
        own = Place(self._ids.get(self._main, ""), size=size)
        return larger_id(own, other) if other.size and own.entity_id else ""


def _is_letter(place: str) -> bool:
    return len(place) == 1
