"""The sentences on the screens."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from unicodedata import bidirectional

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


def numbers(ascending: Sequence[int]) -> str:
    """With each run of three or more as a range."""
    said: list[str] = []
    for _, run in groupby(enumerate(ascending), lambda each: each[1] - each[0]):
        own = [str(number) for _, number in run]
        said += [f"{own[0]}–{own[-1]}"] if own[2:] else own
    return listed(said)


def task(records: int) -> str:
    """The screen goes on with what Submit will do, since that changes with every click."""
    return f"Check these {records} records." if records > 1 else "Check this record."


def cluster(group: Group) -> str:
    return f"cluster {group.entity_id}" + f" ({_isolated(group.name.text)})" * bool(group.name.text)


def contrast(reason: Reason | None, this: str, other: str) -> str:
    """Such as ` B has "Tray", A has "Box".`"""
    sides = ((this, reason.parts), (other, reason.other_parts)) if reason else ()
    said = [f"{side} has {_quoted(words)}" for side, words in sides if words]
    return f" {_capital(', '.join(said))}." if said else ""


def candidate(adviser: Adviser, slot: str, group: Group, own: str) -> list[str]:
    """A box beside the records: its title, why it is there, and its records."""
    title = f"{slot} {_isolated(group.name.text) or 'No name yet'} · {counted(group.size)}"
    why = contrast(group.reason, own, slot).strip()
    if group.reason and group.reason.joins:
        why = f"Both have {_quoted(group.reason.joins)}. {why}".strip()
    if group.decided:
        why = "A reviewer joined these." if group.joined else "A reviewer kept these apart."
    lines = dict.fromkeys(map(adviser.line, group.records))
    return [title, why or f"This is cluster {group.entity_id}.", *lines]


def top_terms(adviser: Adviser, entity: Entity | None, part: Sequence[str]) -> str:
    """Of a cluster that seems mixed, only those that the records of this part have."""
    terms = [term.text for term in entity.terms] if entity else []
    if entity and entity.parts:
        records = adviser.review.records
        text = " ".join(records[key].text for key in part if key in records).casefold()
        terms = [term for term in terms if term.casefold() in text] or terms
    return " ".join(terms[: adviser.model.options.k])


def confirmation(group: Group) -> str:
    return "✓ A reviewer confirmed this name." if group.confirmed else ""


def golden_record(fields: Mapping[str, str]) -> list[str]:
    return [f"{name}: {value}" for name, value in fields.items()]


def notices(ledger: Ledger, warning: str) -> list[str]:
    """What every screen says first, whatever its task."""
    problems = [f"⚠ Task {task_id}: {each.text}" for task_id, each in ledger.latest_problems()]
    return [*filter(None, [warning]), *problems]


def _quoted(words: Sequence[str]) -> str:
    return ", ".join(f'"{_isolated(word)}"' for word in words[:_MOST_WORDS])


def _isolated(text: str) -> str:
    """Right-to-left text would otherwise take the numbers and commas around it along."""
    is_reversed = any(bidirectional(each) in ("R", "AL") for each in text)
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}" if is_reversed else text


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
