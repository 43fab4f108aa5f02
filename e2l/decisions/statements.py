"""What people say about the records that they see."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

# Ids are stripped of white space, which this character counts as, so no id starts with it.
_STAND_IN = "\x1f"


class Kind(StrEnum):
    SAME = "same"
    """The `records` are one entity."""
    JOINED = "joined"
    """The entity of most `records` and that of most `others` are one."""
    DIFFERENT = "different"
    """None of the `records` is the entity of any of the `others`. The `others` stayed in place."""
    FOLLOWS = "follows"
    """The `records` were not seen, and go where the `others` of their cluster go."""
    CALLED = "called"
    """The `records` have this `value` as their name or `field`, while they are with `others`."""


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Kind
    records: tuple[str, ...]
    """Those that the person saw. Here and in `others`, a `stand_in` means a whole cluster."""
    others: tuple[str, ...] = ()
    value: str = ""
    """For SAME and JOINED, the id that the entity had when this was said."""
    field: str = ""
    question: str = ""
    """Of the statements that answer one question, such as where a record goes, one stands."""
    deliberate: bool = False
    """Typed, picked, marked or removed, as opposed to a suggestion that was left as it stood."""
    who: str = ""
    when: str = ""
    """Any text that sorts by time."""
    key: str = ""
    """What `rests_on` knows it by."""
    rests_on: tuple[str, ...] = ()
    """The statements that this one only repeats. It lapses if one of them is withdrawn."""

    @property
    def strength(self) -> tuple[bool, bool, str, str]:
        """A stronger statement stands. Of two accepted suggestions, "different" is the safer."""
        parts = self.kind is Kind.DIFFERENT and not self.deliberate
        return self.deliberate, parts, self.when, self.key


Label = tuple[str, str, bool]
"""Two records' ids, and whether a person found them to be the same entity."""


def from_labels(labels: Sequence[Label]) -> list[Statement]:
    """Of two labels that clash, the later stands. The odd one out is the one to leave."""
    oddness = Counter(key for *pair, same in labels if not same for key in pair)
    found = []
    for row, (left, right, same) in enumerate(labels, 1):
        odd, other = (right, left) if oddness[right] > oddness[left] else (left, right)
        records, others = ((left, right), ()) if same else ((odd,), (other,))
        kind = Kind.SAME if same else Kind.DIFFERENT
        found.append(Statement(kind, records, others, deliberate=True, when=f"{row:09}"))
    return found


def stand_in(cluster_id: str) -> str:
    """For a person who names a cluster without seeing its records. It need not exist."""
    return _STAND_IN + cluster_id


def stands_for(key: str) -> str | None:
    return key[1:] if key.startswith(_STAND_IN) else None
