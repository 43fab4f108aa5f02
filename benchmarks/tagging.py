"""Exact-span F1 and training time of the taggers.

python -m benchmarks.tagging FOLDER taggers [TAGGER]... | curve | general | german CATEGORIES.json
"""

import json
import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import mean
from time import process_time

from benchmarks.synthetic_titles import titles
from e2l import ner, registry
from e2l.ner import Example, Rules, Settings, encoders
from e2l.ner.corrections import corrected, corrections_in

Split = tuple[list[Example], list[Example]]


def folds(path: Path) -> Iterator[Split]:
    examples = ner.read_examples(path)
    fold = [json.loads(line).get("fold", row % 5) for row, line in enumerate(path.open())]
    for part in sorted(set(fold)):
        rest, held = (
            [e for e, f in zip(examples, fold, strict=True) if (f == part) == side]
            for side in (False, True)
        )
        yield rest, held


def measure(
    splits: list[Split], tagger: str, size: int | None = None, rules: str = "", timed: bool = False
) -> str:
    found, gold, seconds = [], [], []
    for rest, held in splits:
        if timed:
            encoders.forget()  # each training pays for its vectors
        started = process_time()
        sample = random.Random(0).sample(rest, len(rest))[:size]
        trained = (
            Rules("music")
            if tagger == "rules"
            else ner.train(sample, Settings(tagger, Rules(rules)), lambda note: None)
        )
        seconds.append(process_time() - started)
        found += trained.tag([each.text for each in held])
        gold += held
    scores = ", ".join(f"{label} {each.f1:.3f}" for label, each in ner.score(found, gold).items())
    return f"{tagger}: {scores}" + (f"; {mean(seconds):.1f} s of CPU a training" if timed else "")


def on_imported(path: Path, tagger: str) -> str:
    """People are simulated: they relabel or remove a fifth of the terms, wherever those occur."""
    given, rng = (
        list({each.text: each for each in ner.read_examples(path)}.values()),
        random.Random(0),
    )
    imported = {each.text: each.tags for each in given}
    labels = sorted({tag.label for each in given for tag in each.tags})
    terms = sorted({each.text[tag.start : tag.end] for each in given for tag in each.tags})
    changed = {term: rng.choice([None, rng.choice(labels)]) for term in terms if rng.random() < 0.2}
    right = [
        Example(
            each.text,
            tuple(
                replace(tag, label=label)
                for tag in each.tags
                if (label := changed.get(each.text[tag.start : tag.end], tag.label))
            ),
        )
        for each in given
    ]
    curves = []
    for order in range(3):
        shuffled = random.Random(order).sample(right, len(right))
        held, scores = shuffled[-100:], []
        for size in 0, 5, 20, 60, 150:
            done = shuffled[:size]
            model = (
                ner.train(done, Settings(tagger), lambda note: None, imported) if size else Rules()
            )
            made = [fix for e in done for fix in corrections_in(e.text, imported[e.text], e.tags)]
            found = [corrected(e, made) for e in model.tag([e.text for e in held], imported)]
            scores.append(f"{size}: {ner.score(found, held)['(all)'].f1:.3f}")
        curves.append(", ".join(scores))
    return "\n".join(f"{tagger}, order {order}: {curve}" for order, curve in enumerate(curves))


def main(folder: Path, what: str, taggers: list[str]) -> Iterator[str]:
    music = list(folds(folder / "music_titles/all.jsonl"))
    if what == "taggers":
        yield from (
            measure(music, tagger, timed=True) for tagger in taggers or ["rules", *registry.TAGGERS]
        )
    elif what == "curve":
        yield from (
            f"{size} examples, {rules or 'no'} rules, {measure(music, tagger, size, rules)}"
            for tagger, rules in (("light", "music"), ("encoder", "music"), ("encoder", ""))
            for size in (3, 25, 100, 490)
        )
    elif what == "german":
        yield from (on_imported(Path(taggers[0]), tagger) for tagger in ("light", "encoder"))
    else:
        sets = {
            "cased": list(folds(folder / "music_titles/cased.jsonl")),
            "synthetic": [(titles(100), titles(300, seed=1))],
            "wnut17": [
                (
                    ner.read_examples(folder / "wnut17/train.jsonl"),
                    ner.read_examples(folder / "wnut17/test.jsonl"),
                )
            ],
        }
        yield from (
            f"{name}, {measure(splits, tagger)}"
            for name, splits in sets.items()
            for tagger in ("rules", "light", "encoder")
        )


if __name__ == "__main__":
    for line in main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]):
        print(line, flush=True)
