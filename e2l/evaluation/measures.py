"""The paper's measures of ranked terms against true names, and the share of exact names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

import numpy as np

from e2l import registry
from e2l.api import label
from e2l.errors import InputError
from e2l.evaluation.baselines import Baseline
from e2l.files.columns import Columns
from e2l.files.ids import rekeyed
from e2l.files.names import from_mapping
from e2l.files.rows import from_any
from e2l.options import Options
from e2l.records import checked
from e2l.results import Term
from e2l.run.shards import undivided
from e2l.run.steps import Progress, quiet
from e2l.text.words import WORD, fold

DEEPEST = 10


@dataclass(frozen=True)
class Evaluation:
    """Means over the entities. The three curves hold k = 1, 2, ..."""

    entities: int
    precision: tuple[float, ...]
    recall: tuple[float, ...]
    f1: tuple[float, ...]
    p_star: float
    """Precision at full coverage; 0 for an entity whose name the terms never cover."""
    p_star_is_1: int
    exact: float
    """The share of names that are right but for case, accents, spaces and punctuation."""


def evaluate(
    records: Any,
    gold: Mapping[str, str],
    options: Options | None = None,
    *,
    baseline: str | None = None,
    names: Mapping[str, str] | None = None,
    progress: Progress = quiet,
) -> Evaluation:
    """Score E2L, or a baseline, on the entities with a `gold` name that is not among `names`."""
    options = options or Options()
    plan, shard = undivided(checked(from_any(records, Columns())))
    names, gold = (rekeyed(from_mapping(each), plan.ids) for each in (names, gold))
    scored = [
        key
        for key in options.entities or plan.ids
        if _words(gold.get(key, "")) and key not in names
    ]
    if not scored:
        raise InputError(
            "No entity of the records has a gold name that is not confirmed already. Check the ids."
        )
    if baseline:
        rank: Baseline = registry.load(registry.BASELINES, baseline)
        ranked = rank(
            shard.as_corpus(options.language),
            plan.wanted(scored),
            options,
        )
        terms = dict(zip(plan.ids, ranked, strict=True))
        found = [
            (" ".join(term.text for term in terms[key][: options.k]), terms[key], gold[key])
            for key in scored
        ]
    else:
        entities = label(
            shard.records, replace(options, entities=tuple(scored)), names=names, progress=progress
        ).entities
        found = [(each.name, each.terms, gold[each.entity_id]) for each in entities]
    return measure(found)


def measure(found: Sequence[tuple[str, Sequence[Term], str]]) -> Evaluation:
    """From each entity's name, ranked terms and true name."""
    curves, p_stars = [], []
    for _, terms, gold in found:
        wanted, seen, steps = set(_words(gold)), set[str](), [(0.0, 0.0)]
        for term in terms:
            seen.update(_words(term.text))
            steps.append((len(seen & wanted) / max(len(seen), 1), len(seen & wanted) / len(wanted)))
        p_stars.append(next((precision for precision, recall in steps if recall == 1), 0.0))
        curves.append((steps + steps[-1:] * DEEPEST)[1 : DEEPEST + 1])
    precision, recall = np.array(curves).transpose(2, 0, 1)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-9)
    precisions, recalls, f1s = (
        tuple(each.mean(axis=0).round(4).tolist()) for each in (precision, recall, f1)
    )
    exact = fmean("".join(_words(name)) == "".join(_words(gold)) for name, _, gold in found)
    return Evaluation(
        len(found),
        precisions,
        recalls,
        f1s,
        round(fmean(p_stars), 4),
        p_stars.count(1),
        round(exact, 4),
    )


def _words(text: str) -> list[str]:
    """The paper splits at spaces and drops hyphens."""
    return [word for part in text.split() if (word := "".join(map(fold, WORD.findall(part))))]
