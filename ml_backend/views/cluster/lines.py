"""Which of a cluster's records get a line, and where those without one go."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from e2l.api import train
from e2l.records import Record
from e2l.results import Entity, Member
from ml_backend.views.offer import MAIN, OUT

_FEWEST_OF_A_PART = 3
_DOUBTFUL_ABOVE = 0.1
# If this share of a part's shown records ended up together, the others go with them.
_CLEAR_SHARE = 0.7
_LAST_LETTER = 25


def letters_of(entity: Entity) -> dict[str, str]:
    """Each record's part, by its key."""
    parts = enumerate(entity.parts)
    letter = {key: chr(ord(MAIN) + min(n, _LAST_LETTER)) for n, p in parts for key in p.record_ids}
    return {each.record_id: letter.get(each.record_id, MAIN) for each in entity.records}


def in_order(entity: Entity, records: Mapping[str, Record], room: int) -> tuple[list[str], int]:
    """All the keys, and how many of the first are shown: part by part, with the strays last."""
    letter = letters_of(entity)
    members = entity.records if entity.size <= room else _sample(entity, letter, records, room)
    shown = [e.record_id for e in sorted(members, key=lambda e: (e.stray, letter[e.record_id]))]
    return list(dict.fromkeys([*shown, *letter])), len(shown)


def _sample(
    entity: Entity, letter: Mapping[str, str], records: Mapping[str, Record], room: int
) -> list[Member]:
    """A few of each part, then every stray, then the most doubtful and an even spread of texts."""
    distinct: dict[str, dict[str, Member]] = defaultdict(dict)
    for each in entity.records:
        if not each.stray:
            distinct[letter[each.record_id]].setdefault(records[each.record_id].text, each)
    parts = [list(distinct[part].values()) for part in sorted(distinct)]

    def spread(members: Sequence[Member], count: int) -> list[Member]:
        count = min(count, len(members))
        return [members[step * len(members) // count] for step in range(count)]

    by_doubt = sorted(entity.records, key=lambda each: -(each.stray_score or 0))
    doubtful = [e for e in by_doubt if not e.stray and (e.stray_score or 0) > _DOUBTFUL_ABOVE]
    wanted = [
        *(each for part in parts for each in spread(part, _FEWEST_OF_A_PART)),
        *(each for each in by_doubt if each.stray),
        *doubtful[: room // 4],
    ]
    left = max(room - len({each.record_id for each in wanted}), 0)
    wanted += [e for part in parts for e in spread(part, left * len(part) // entity.size + 1)]
    return list({each.record_id: each for each in wanted}.values())[:room]


def summary(entity: Entity, shown: int) -> str:
    text = f"Cluster {entity.entity_id}: {entity.size:,} record{'s' * (entity.size > 1)}"
    hidden = entity.size - shown
    return text + f", of which {hidden:,} are not shown and go with their group" * bool(hidden)


def hidden_places(
    records: Sequence[Record], pushed_in: Sequence[str], shown: Mapping[str, str]
) -> dict[str, str]:
    """The places of the records that have no line, given those of the records that have one."""
    sizes = Counter(place for place in shown.values() if place != OUT)
    # One line that was sent to another cluster takes no others along.
    leading = {place for place, size in sizes.items() if place.isalpha() or size > 1}
    letter = {str(each.record_id): old for each, old in zip(records, pushed_in, strict=True)}
    hidden = [each for each in records if each.record_id not in shown]
    if len(leading) < 2 or not hidden:
        return {}
    leaders = [each for each in records if shown.get(str(each.record_id)) in leading]
    went: dict[str, Counter[str]] = defaultdict(Counter)
    for key in (str(each.record_id) for each in leaders):
        went[letter[key]][shown[key]] += 1
    follows = {old: counts.most_common(1)[0][0] for old, counts in went.items()}
    places = {
        key: follows.get(letter[key], min(leading)) for key in (str(e.record_id) for e in hidden)
    }
    # Where the annotator cut a part that was pushed whole, each record joins the closer piece.
    clear = 1 if len(went) == 1 else _CLEAR_SHARE
    cut = {old for old, counts in went.items() if max(counts.values()) < clear * counts.total()}
    if unsure := [each for each in hidden if letter[str(each.record_id)] in cut]:
        model = train([Record(each.text, shown[str(each.record_id)]) for each in leaders])
        closest = model.closest([each.text for each in unsure])
        places |= {str(e.record_id): at for e, at in zip(unsure, closest, strict=True) if at}
    return places
