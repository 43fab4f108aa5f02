"""The sentences on the screens."""

from collections.abc import Mapping, Sequence

from e2l.results import Entity, Reason
from ml_backend.views.advice import Adviser, Group
from ml_backend.views.review import Ledger

_MOST_LISTED, _MOST_WORDS = 4, 3


def counted(number: int, noun: str = "record") -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def listed(items: Sequence[str]) -> str:
    more = [f"{len(items) - _MOST_LISTED} more"] * (len(items) > _MOST_LISTED)
    *first, last = [*items[:_MOST_LISTED], *more]
    return f"{', '.join(first)} and {last}" if first else last


def cluster(group: Group) -> str:
    return f"cluster {group.entity_id}" + f" ({group.name.text})" * bool(group.name.text)


def contrast(reason: Reason | None, this: str, other: str) -> str:
    """Such as ` B has "Tray", A has "Box".`"""
    sides = ((this, reason.parts), (other, reason.other_parts)) if reason else ()
    said = [f"{side} has {_quoted(words)}" for side, words in sides if words]
    return f" {_capital(', '.join(said))}." if said else ""


def candidate(adviser: Adviser, slot: str, group: Group) -> list[str]:
    """A box beside the records: its title, why it is there, and its records."""
    title = f"{slot} {group.name.text or 'No name yet'} · {counted(group.size)}"
    why = contrast(group.reason, "this one", "that one").strip()
    if group.reason and group.reason.joins:
        why = f"Both have {_quoted(group.reason.joins)}. {why}".strip()
    if group.decided:
        why = "A reviewer joined these." if group.joined else "A reviewer kept these apart."
    return [title + f"\n{why}" * bool(why), *map(adviser.line, group.records)]


def top_terms(entity: Entity | None, count: int) -> str:
    return " ".join(term.text for term in entity.terms[:count]) if entity else ""


def confirmation(group: Group) -> str:
    return "✓ A reviewer confirmed this name." if group.confirmed else ""


def golden_record(fields: Mapping[str, str]) -> list[str]:
    return [f"{name}: {value}" for name, value in fields.items()]


def notices(ledger: Ledger, warning: str) -> list[str]:
    """What every screen says first, whatever its task."""
    problems = [f"Task {task_id}: {each.text}" for task_id, each in ledger.latest_problems()]
    return [*filter(None, [warning]), *problems]


def _quoted(words: Sequence[str]) -> str:
    return ", ".join(f'"{word}"' for word in words[:_MOST_WORDS])


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
