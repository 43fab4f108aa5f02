"""The order of review: what mends and teaches most comes first, with the audit mixed in."""

from collections.abc import Sequence

from e2l.model import Model
from ml_backend.views.reading import Reading

_TASKS_FOR_EACH_AUDITED = 3


def open_tasks(readings: Sequence[Reading], model: Model) -> list[Reading]:
    """The audit stays in the order of its draw, so that any part of it is a random sample."""

    def urgency(reading: Reading) -> tuple[float, float, str]:
        home = model.home(str(reading.records[0].record_id))
        return (-home[0].priority, home[0].confidence, home[0].entity_id) if home else (0, 0, "")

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
