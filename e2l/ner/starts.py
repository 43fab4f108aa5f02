"""The starting point: what the rules or the imported spans say before anything is learnt."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from e2l.arrays.groups import Floats
from e2l.files.headers import simplify
from e2l.ner.alignment import disjoint, repair
from e2l.ner.examples import Example, Imported, Tag
from e2l.ner.rules import Rules

_FULL_TRUST, _PHRASES_TO_DOUBT = 4.0, 4
Start = tuple[Tag, ...] | None
"""None if there are neither rules nor imported spans, which is not the same as no spans."""


def starts_of(
    texts: Sequence[str], rules: Rules, imported: Imported | None, labels: Sequence[str]
) -> list[Start]:
    """Spans on whole words, with their labels spelt as in `labels`."""
    found = repair(rules.tag(texts, imported))[0]
    spelling = spellings({tag.label for each in found for tag in each.tags}, labels)
    return [
        tuple(replace(tag, label=spelling.get(tag.label, tag.label)) for tag in each.tags)
        if rules or each.text in (imported or {})
        else None
        for each in found
    ]


def spellings(given: Iterable[str], labels: Sequence[str]) -> Mapping[str, str]:
    """Which of `labels` each given one is, if any: a rule's TITLE is a project's Title."""
    exact, loose = set(labels), {simplify(label) or label: label for label in reversed(labels)}
    return {
        label: label if label in exact else loose[simplify(label)]
        for label in given
        if label in exact or simplify(label) in loose
    }


def trust_in(starts: Sequence[Start], examples: Sequence[Example], labels: Sequence[str]) -> Floats:
    """For each state of `chain`, the head start that it gets where the starting point has it.

    It fades with each phrase that people corrected: those both discredit the starting point and
    teach something better. One phrase counts once, as it says little about a label's others.
    """
    taken_off, put_on = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for start, example in zip(starts, examples, strict=True):
        before, after = (
            {(tag.start, tag.end, tag.label) for tag in tags or ()}
            for tags in (start, example.tags)
        )
        for phrases, spans in (taken_off, before - after), (put_on, after - before):
            for first, end, label in spans if start is not None else ():
                phrases[label].add(example.text[first:end].casefold())
    missed = sum(map(len, put_on.values())) / max(len(put_on), 1)
    corrected = np.array([missed, *np.repeat([len(taken_off[label]) for label in labels], 4)])
    full = _FULL_TRUST + np.log(len(labels))  # it has to outweigh every other label
    return (full * np.exp(-np.square(corrected / _PHRASES_TO_DOUBT))).round(3)


def with_unlearnt(found: Example, start: Start, labels: Sequence[str]) -> Example:
    """A label that no example has shown stays as the starting point has it."""
    kept = [tag for tag in start or () if tag.label not in labels]
    if not kept:
        return found
    score = min(found.score, *(tag.score for tag in kept))
    return Example(found.text, disjoint(found.tags, preferred=kept), score)
