from collections.abc import Sequence
from dataclasses import dataclass

from e2l.ner.examples import Example

OVERALL = "(all)"


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f1: float
    spans: int


def score(found: Sequence[Example], gold: Sequence[Example]) -> dict[str, Score]:
    """Exact spans, for each label of the gold data and for all of those together."""
    ours, theirs = (
        {(row, tag.start, tag.end, tag.label) for row, each in enumerate(side) for tag in each.tags}
        for side in (found, gold)
    )
    labels = sorted({span[3] for span in theirs})
    scores = {}
    for name, wanted in [*((label, [label]) for label in labels), (OVERALL, labels)]:
        tagged, true = ({span for span in side if span[3] in wanted} for side in (ours, theirs))
        hits = len(tagged & true)
        scores[name] = Score(
            hits / max(len(tagged), 1),
            hits / max(len(true), 1),
            2 * hits / max(len(tagged) + len(true), 1),
            len(true),
        )
    return scores
