"""Names made of the best values of the name fields, in the pattern of the confirmed names."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, product
from math import prod

from e2l.arrays import groups
from e2l.naming import spelling
from e2l.naming.name import Name
from e2l.naming.values import Ranked, golden
from e2l.records import Role

_CASES: dict[str, Callable[[str], str]] = {
    "kept": str,
    "title": str.title,
    "upper": str.upper,
    "lower": str.lower,
}
_FEWEST_NAMES = 3
# Even a value that all records agree on can be wrong, and one record is no agreement at all.
_DOUBT = 0.3
_EMPTY_BRACKETS = re.compile(r"\(\s*\)|\[\s*\]")


@dataclass(frozen=True)
class Pattern:
    """Such as `Smith, John (1970)`: `around` has the text before, between and after the fields."""

    fields: tuple[str, ...]
    around: tuple[str, ...]
    cases: tuple[str, ...]

    @classmethod
    def all_of(cls, name: str, values: Mapping[str, str]) -> list[Pattern]:
        """The ways to make the name of the values, which differ only in letter case."""
        found, rest = [], name
        for field, value in sorted(values.items(), key=lambda each: -len(each[1])):
            if value and (at := re.search(rf"(?<!\w){re.escape(value)}(?!\w)", rest, re.I)):
                found.append((*at.span(), field))
                rest = rest[: at.start()] + "\0" * len(at[0]) + rest[at.end() :]
        if not 0 < len(found) <= 4 or re.search(r"\w", rest):
            return []
        found.sort()
        edges = [0, *chain.from_iterable(each[:2] for each in found), len(name)]
        around = tuple(name[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
        fits = [
            [case for case, change in _CASES.items() if change(values[field]) == name[start:end]]
            for start, end, field in found
        ]
        fields = tuple(field for _, _, field in found)
        return [cls(fields, around, cases) for cases in product(*fits)]

    def write(self, values: Mapping[str, str]) -> str:
        parts = [_CASES[c](values.get(f, "")) for f, c in zip(self.fields, self.cases, strict=True)]
        text = "".join(chain.from_iterable(zip(self.around, [*parts, ""], strict=True)))
        return " ".join(_EMPTY_BRACKETS.sub("", text).split()).strip(" ,;-")


def learn_pattern(shards: Sequence[Sequence[Sequence[Pattern]]]) -> Pattern | None:
    """From the patterns that fit each confirmed name, by shard. Most names must have it."""
    fitting = [patterns for patterns in chain.from_iterable(shards) if patterns]
    counts = Counter(chain.from_iterable(fitting))
    best = max(
        counts, key=lambda each: (counts[each], each.cases.count("kept"), repr(each)), default=None
    )
    return best if best and counts[best] >= max(_FEWEST_NAMES, len(fitting) / 2) else None


def compose(
    fields: Mapping[str, Ranked], sizes: Sequence[int], pattern: Pattern | None, alternatives: int
) -> dict[int, Name]:
    """A name for each entity with a value in a NAME field. An alternative changes one part."""
    parts = {name: field for name, field in fields.items() if field.role is Role.NAME}
    count, names = len(sizes), {}
    choices = {
        name: groups.split(list(zip(f.chance.tolist(), f.text, strict=True)), f.entity, count)
        for name, f in parts.items()
    }

    def write(values: Mapping[str, str]) -> str:
        words = [" ".join(values[name].split()) for name in parts if values[name]]
        return (pattern and pattern.write(values)) or reduce(spelling.join, words)

    for entity, values in enumerate(golden(fields, count) if parts else ()):
        own = {name: ranked[entity] for name, ranked in choices.items() if ranked[entity]}
        if not own:
            continue
        sure = prod([ranked[0][0] for ranked in own.values()]) * len(own) / len(parts)
        others = sorted(
            (-chance / ranked[0][0], name, text)
            for name, ranked in own.items()
            for chance, text in ranked[1:]
        )
        names[entity] = Name(
            write(values),
            float(sure) * (1 - _DOUBT / max(sizes[entity], 1)),
            tuple(write(values | {name: text}) for _, name, text in others[:alternatives]),
        )
    return names
