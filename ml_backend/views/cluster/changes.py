"""What a person says by leaving a cluster's lines where we put them, or by moving them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from e2l.decisions import Kind, part_id
from ml_backend.views.answers import Answers, GivenName
from ml_backend.views.offer import MAIN, OUT, Offer, Place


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
        self._answers, self._cluster_id, self._offer, self._given = (
            answers,
            cluster_id,
            offer,
            given,
        )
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
                value=self._entity_id(place) if _is_letter(place) else "",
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
            offered = self._offer.places.get(letter) or Place()
            records = lines.get(letter)
            if letter == MAIN and name.deliberate and len(lines) == 1:
                (records,) = lines.values()  # whatever its letter, it is the only entity here
            if not records:
                if name.deliberate and name.text:
                    self._answers.problem(
                        f'No line is in {letter}, so "{name.text}" names nothing.'
                    )
                continue
            text, rests_on = name.text, offered.name_rests_on
            if letter == self._main and not name.deliberate and text:
                # Our guess for a few records does not rename the larger cluster that they join.
                twins = [self._others[slot] for slot in self._given.joined]
                best = max([offered, *twins], key=lambda each: (each.confirmed, each.size))
                if best is not offered and best.name and not best.joined:
                    text, rests_on = best.name, best.name_rests_on
            if text or name.deliberate:
                self._answers.say(
                    Kind.CALLED,
                    records,
                    act=name.act,
                    deliberate=name.deliberate,
                    value=text,
                    rests_on=rests_on,
                )

    @property
    def _has_groups(self) -> bool:
        return any(place != OUT for place in self._given.lines.values())

    def _entity_id(self, letter: str) -> str:
        """That of the offered group which it holds most of, if any."""
        offer, lines = self._offer, self._given.lines
        if offer.format == 1:  # which gave the first letter the cluster's id
            is_split = len(set(filter(_is_letter, lines.values()))) > 1
            own = self._cluster_id * (is_split and not self._given.joined)
            return own if letter == self._main else part_id(self._cluster_id, letter)
        for old in sorted(filter(_is_letter, offer.places)):
            went = Counter(at for key, at in lines.items() if offer.lines.get(key) == old)
            kept = [(-count, at != old, at) for at, count in went.items() if _is_letter(at)]
            if kept and min(kept)[2] == letter:
                return offer.places[old].entity_id
        return part_id(self._cluster_id, letter)

    def _joined_id(self, other: Place) -> str:
        """The larger one's. If the sizes are the same or not known, the shorter."""
        own = self._offer.main.entity_id or self._cluster_id
        if other.joined and other.rests_on:
            return other.entity_id
        sizes = {own: self._offer.main.size * bool(other.size), other.entity_id: other.size}
        return min(sizes, key=lambda each: (-sizes[each], len(each), each))


def _is_letter(place: str) -> bool:
    return len(place) == 1
