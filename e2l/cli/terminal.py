"""The labelling as a person reads it in a terminal."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.console import Group
from rich.table import Table
from rich.text import Text

from e2l.results import Entity, Labelling

if TYPE_CHECKING:
    from e2l.anea import Category
    from e2l.evaluation.measures import Evaluation

# Drawing thousands of rows takes longer than the labelling, and nobody reads them there.
_MOST_ROWS = 200
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def table(labelling: Labelling) -> Table:
    """Flagged entities first, then the largest."""
    entities = sorted(labelling.entities, key=lambda entity: (not entity.flagged, -entity.size))
    drawn = Table()
    for heading in "Entity", "Records", "Name", "Confidence", "Alternatives", "Findings":
        drawn.add_column(
            heading,
            justify="right" if heading in ("Records", "Confidence") else "left",
            overflow="fold",
        )
    for entity in entities[:_MOST_ROWS]:
        drawn.add_row(
            _plain(entity.entity_id),
            str(entity.size),
            _plain(entity.name, "bold"),
            "confirmed" if entity.confirmed else f"{entity.confidence:.2f}",
            _plain("\n".join(entity.alternatives), "dim"),
            _plain("\n".join(_findings(entity)), "yellow")
            or Text("too small to judge" if entity.merge_score is None else "", "dim"),
        )
    if len(entities) > _MOST_ROWS:
        drawn.caption = f"{len(entities) - _MOST_ROWS:,} more entities: use --out FILE to get all."
    return drawn


def scores(found: Evaluation) -> Group:
    drawn = Table("k", "Precision", "Recall", "F1")
    for k, row in enumerate(zip(found.precision, found.recall, found.f1, strict=True), 1):
        drawn.add_row(str(k), *(f"{value:.2f}" for value in row))
    totals = (
        f"Precision at full coverage (P*): {found.p_star:.3f}\n"
        f"Entities with P* = 1: {found.p_star_is_1} of {found.entities}\n"
        f"Exact names: {found.exact:.3f}"
    )
    return Group(drawn, Text(totals))


def categories(found: Sequence[Category]) -> Table:
    drawn = Table("Label", "Quality", "Terms")
    for each in found:
        drawn.add_row(
            _plain(each.label, "bold"), f"{each.quality:.2f}", _plain(", ".join(each.terms))
        )
    return drawn


def summary(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count).capitalize()


def _findings(entity: Entity) -> Iterator[str]:
    if entity.merged:
        yield "merged: " + " + ".join(
            f"{part.name} ({len(part.record_ids)})" for part in entity.parts
        )
    if strays := [member.record_id for member in entity.records if member.stray]:
        yield f"stray: {', '.join(strays[:5])}" + (
            f" and {len(strays) - 5} more" if strays[5:] else ""
        )
    if entity.same_as:
        yield f"same as: {', '.join(entity.same_as)}"


def _plain(text: str, style: str = "") -> Text:
    """Neither markup nor escape codes in a record may act on the terminal."""
    return Text(_CONTROL.sub(" ", text), style)
