"""A project's random sample of clusters, and what its review says of the matcher."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from e2l.evaluation.audit import draw, estimate
from e2l.records import Record
from ml_backend.views.reading import Drawn
from ml_backend.views.review import Review


def drawn(records: Iterable[Record], count: int) -> dict[str, Drawn]:
    sizes = _sizes(records)
    population = _digest(sizes)
    return {key: (place, population) for place, key in enumerate(draw(sizes, count))}


def sentences(review: Review) -> list[str]:
    """None without an audit."""
    marked = [each for each in review.readings if each.audit and each.records]
    if not marked:
        return []
    sizes = _sizes(review.records.values())
    population, tasks = _digest(sizes), defaultdict(list)
    for each in marked:
        if each.audit and each.audit[1] == population:
            tasks[each.records[0].entity_id].append(each)
    if not tasks:
        return ["The audit was drawn from other clusters than today's. Push again with --audit."]
    entity_of, seen = review.resolution.entity_of, review.resolution.seen
    reviewed = [
        list(Counter(entity_of[str(r.record_id)] for each in own for r in each.records).values())
        for own in tasks.values()
        if all(not each.is_open and any(r.record_id in seen for r in each.records) for each in own)
    ]
    return [estimate(sizes.values(), len(tasks), reviewed).sentence]


def _sizes(records: Iterable[Record]) -> dict[str, int]:
    return Counter(each.entity_id or f"\n{each.record_id}" for each in records)


def _digest(sizes: Mapping[str, int]) -> str:
    return f"{zlib.crc32(repr(sorted(sizes.items())).encode()):x}"
