"""One self-contained page for people without Label Studio."""

from collections.abc import Mapping
from importlib.resources import files

import jinja2
import numpy as np

from e2l.results import Entity, Labelling, Member

_SIZES = {"1": 1, "2": 2, "3-4": 3, "5-9": 5, "10-49": 10, "50+": 50}


def render(labelling: Labelling, texts: Mapping[str, str]) -> str:
    entities = sorted(labelling.entities, key=lambda entity: entity.soundness)
    confidence = np.histogram([entity.confidence for entity in entities], np.linspace(0, 1, 11))[0]
    sizes = np.histogram([entity.size for entity in entities], [*_SIZES.values(), np.inf])[0]
    charts = {
        "Entities by confidence in their name": {
            f"{step / 10:.1f}": int(count) for step, count in enumerate(confidence)
        },
        "Entities by number of records": dict(zip(_SIZES, sizes.tolist(), strict=True)),
    }
    data = {
        "entities": [_entity(entity, texts) for entity in entities],
        "unclustered": [_member(member, texts) for member in labelling.unclustered],
    }
    page, script, style = (
        (files(__name__) / f"report.{kind}").read_text("utf-8") for kind in ("html", "js", "css")
    )
    template = jinja2.Environment(autoescape=True).from_string(page)
    return template.render(
        totals=labelling.totals, charts=charts, data=data, script=script, style=style
    )


def _entity(entity: Entity, texts: Mapping[str, str]) -> dict[str, object]:
    part_of = {key: part.name for part in entity.parts for key in part.record_ids}
    # Strays first, then the parts in turn, so that the first few records show all of them.
    turn = {key: place for part in entity.parts for place, key in enumerate(part.record_ids)}
    members = sorted(entity.records, key=lambda each: (not each.stray, turn.get(each.record_id, 0)))
    return {
        "id": entity.entity_id,
        "name": entity.name,
        "confidence": entity.confidence,
        "alternatives": entity.alternatives,
        "judged": entity.merge_score is not None,
        "parts": [[part.name, len(part.record_ids)] for part in entity.parts],
        "sameAs": entity.same_as,
        "records": [[*_member(each, texts), part_of.get(each.record_id)] for each in members],
    }


def _member(member: Member, texts: Mapping[str, str]) -> list[object]:
    spans = [[span.start, span.end] for span in member.spans]
    return [member.record_id, texts[member.record_id], spans, member.stray, member.better_entity]
