"""Exact-span F1 and training time of the taggers.

python -m benchmarks.tagging FOLDER taggers [TAGGER]... | curve | general
"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from time import perf_counter

from benchmarks.synthetic_titles import titles
from e2l import ner, registry
from e2l.ner import Example, Rules, Settings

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


def measure(splits: list[Split], tagger: str, size: int | None = None) -> str:
    found, gold, seconds = [], [], []
    for rest, held in splits:
        started = perf_counter()
        sample = random.Random(0).sample(rest, len(rest))[:size]
        trained = (
            Rules("music")
            if tagger == "rules"
            else ner.train(sample, Settings(tagger), lambda note: None)
        )
        seconds.append(perf_counter() - started)
        found += trained.tag([each.text for each in held])
        gold += held
    scores = ", ".join(f"{label} {each.f1:.3f}" for label, each in ner.score(found, gold).items())
    return f"{tagger}: {scores}; {mean(seconds):.1f} s a training"


def main(folder: Path, what: str, taggers: list[str]) -> Iterator[str]:
    music = list(folds(folder / "music_titles/all.jsonl"))
    if what == "taggers":
        yield from (measure(music, tagger) for tagger in taggers or ["rules", *registry.TAGGERS])
    elif what == "curve":
        yield from (
            f"{size} examples, {measure(music, tagger, size)}"
            for size in (25, 100)
            for tagger in ("light", "encoder")
        )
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
