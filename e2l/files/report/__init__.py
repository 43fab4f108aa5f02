"""One self-contained page for people without Label Studio."""

from collections.abc import Mapping, Sequence
from importlib.resources import files

import jinja2
import msgspec
import numpy as np

from e2l.files.report.data import PageData
from e2l.records import Record
from e2l.results import Entity, Labelling

_SIZES = {"1": 1, "2": 2, "3-4": 3, "5-9": 5, "10-49": 10, "50+": 50}
_SCRIPTS = "search.js", "draw.js", "page.js"


def render(labelling: Labelling, records: Mapping[str, Record], audit: str | None = None) -> str:
    """`records` has each record by its id, and `audit` is a sentence on a reviewed sample."""
    data = msgspec.json.encode(PageData(records).of(labelling)).decode()
    template = jinja2.Environment(autoescape=True).from_string(_source("report.html"))
    return template.render(
        totals=labelling.totals,
        audit=audit,
        charts=_charts(labelling.entities),
        data=data.replace("<", "\\u003c"),  # so that no text can end its script element
        script="\n".join(map(_source, _SCRIPTS)),
        style=_source("report.css"),
    )


def _source(name: str) -> str:
    return (files(__name__) / name).read_text("utf-8")


def _charts(entities: Sequence[Entity]) -> dict[str, dict[str, int]]:
    confidence = np.histogram([entity.confidence for entity in entities], np.linspace(0, 1, 11))[0]
    sizes = np.histogram([entity.size for entity in entities], [*_SIZES.values(), np.inf])[0]
    return {
        "Clusters by confidence in their name": {
            f"{step / 10:.1f}": int(count) for step, count in enumerate(confidence)
        },
        "Clusters by number of records": dict(zip(_SIZES, sizes.tolist(), strict=True)),
    }
