"""Records in groups that only grow, and that can be kept apart for good."""

from collections import Counter
from collections.abc import Iterable, Sequence


class Partition:
    """A group is known by its head, which is one of its records.

    Each call of `part` raises a wall with two sides, numbered 2n and 2n + 1. A group knows the
    sides that its records are on, so a wall between large groups costs no more than their size.
    """

    def __init__(self) -> None:
        self._heads: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        self._sides: dict[str, set[int]] = {}
        self._walls = 0

    def head(self, record: str) -> str:
        return self._heads.get(record, record)

    def group(self, record: str) -> Sequence[str]:
        return self._members.get(self.head(record), (record,))

    def are_apart(self, first: str, second: str) -> bool:
        first, second = self.head(first), self.head(second)
        if first == second or first not in self._sides or second not in self._sides:
            return False
        few, many = sorted((self._sides[first], self._sides[second]), key=len)
        return any(side ^ 1 in many for side in few)

    def part(self, moved: Iterable[str], stayed: Iterable[str]) -> None:
        """Records that are in one group already stay there."""
        for side, records in enumerate((moved, stayed), 2 * self._walls):
            for head in set(map(self.head, records)):
                self._sides.setdefault(head, set()).add(side)
        self._walls += 1

    def join(self, first: str, second: str) -> None:
        """Unless they are apart."""
        if self.head(first) == self.head(second) or self.are_apart(first, second):
            return
        kept, added = self.head(first), self.head(second)
        if len(self.group(kept)) < len(self.group(added)):
            kept, added = added, kept
        newcomers = self._members.pop(added, [added])
        self._members.setdefault(kept, [kept]).extend(newcomers)
        self._heads.update(dict.fromkeys(newcomers, kept))
        if sides := self._sides.pop(added, None):
            self._sides.setdefault(kept, set()).update(sides)

    def gather(self, records: Sequence[str]) -> None:
        """Join all that can be joined to the main piece. The rest stay as they are."""
        main, *rest = self.pieces(records)
        for head in rest:
            self.join(main, head)

    def pieces(self, records: Sequence[str], stayed_first: bool = False) -> list[str]:
        """The heads of these records' groups: the largest first, then those that did not move."""
        counts = Counter(map(self.head, records))
        if len(counts) == 1:
            return list(counts)
        near = {side for head in counts for side in self._sides.get(head, ())}

        def order(head: str) -> tuple[int, ...]:
            between = [side for side in self._sides.get(head, ()) if side ^ 1 in near]
            moves = sum(side % 2 == 0 for side in between)
            return (moves, -counts[head]) if stayed_first else (-counts[head], moves, len(between))

        return sorted(counts, key=order)
