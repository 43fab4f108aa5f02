"""An order of review that also teaches the naming convention.

The clusters with the highest priority are look-alikes, often all of one kind, so their names teach
little about the rest. At first, every second cluster is therefore a typical one.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import chain, zip_longest
from zlib import crc32

from e2l.results import Entity

# Past this many confirmed names, more of them add little.
_ENOUGH_NAMES = 60
_SAMPLE, _POOL = 3000, 400


def review_order(entities: Iterable[Entity]) -> list[Entity]:
    """By priority, with typical clusters mixed in until enough names are confirmed."""
    ordered = sorted(entities, key=lambda each: (-each.priority, _shuffled(each)))
    confirmed = [each for each in ordered if each.confirmed]
    lessons = _typical(ordered, confirmed, (_ENOUGH_NAMES - len(confirmed)) // 2)
    taken = {each.entity_id for each in lessons}
    others = (each for each in ordered if each.entity_id not in taken)
    return [each for each in chain.from_iterable(zip_longest(others, lessons)) if each]


def _typical(entities: Sequence[Entity], confirmed: Sequence[Entity], count: int) -> list[Entity]:
    """Those whose terms are common in the project, and not yet among those of the chosen."""
    # In a small project every cluster is soon reviewed, and its faults should come first.
    if count <= 0 or len(entities) < 4 * _ENOUGH_NAMES:
        return []
    sample = nsmallest(_SAMPLE, entities, key=_shuffled)
    common = Counter(chain.from_iterable(map(_words, sample)))
    taught = Counter(chain.from_iterable(map(_words, confirmed)))
    plain = [each for each in sample if each.terms and not (each.flagged or each.confirmed)]
    large = [each for each in plain if each.size >= 3]
    pool = [(each, _words(each)) for each in (large if len(large) >= count else plain)[:_POOL]]

    def worth(place: int) -> float:
        words = pool[place][1]
        return sum(common[word] / (1 + taught[word]) ** 2 for word in words) / len(words)

    chosen = []
    for _ in range(min(count, len(pool))):
        entity, words = pool.pop(max(range(len(pool)), key=worth))
        chosen.append(entity)
        taught.update(words)
    return chosen


def _words(entity: Entity) -> list[str]:
    return [term.text.casefold() for term in entity.terms]


def _shuffled(entity: Entity) -> int:
    return crc32(entity.entity_id.encode())
