"""The order of review: what mends and teaches most comes first, with the audit mixed in."""

from collections.abc import Sequence

from e2l.model import Model
from e2l.naming.review_order import review_order
from ml_backend.views.reading import Reading

_TASKS_FOR_EACH_AUDITED = 3


def open_tasks(readings: Sequence[Reading], model: Model) -> list[Reading]:
    """The audit stays in the order of its draw, so that any part of it is a random sample."""
    rank = {each.entity_id: n for n, each in enumerate(review_order(model.labelling.entities))}

    def urgency(reading: Reading) -> int:
        home = model.home(str(reading.records[0].record_id))
        return rank[home[0].entity_id] if home else len(rank)

    waiting = [each for each in readings if each.is_open and each.records]
    sample = sorted((each for each in waiting if each.audit), key=lambda each: each.audit or ())
    ordered = sorted((each for each in waiting if not each.audit), key=urgency)
    done = [bool(each.audit) for each in readings if not each.is_open]
    # Counted from the start of the review, or a new order would put the audit off every time.
    credit = min(
        done.count(False) - _TASKS_FOR_EACH_AUDITED * done.count(True), _TASKS_FOR_EACH_AUDITED
    )
    places = [(place, 1, each) for place, each in enumerate(ordered)]
    places += [(_TASKS_FOR_EACH_AUDITED * n - credit, 0, each) for n, each in enumerate(sample, 1)]
    return [each for *_, each in sorted(places, key=lambda item: item[:2])]
