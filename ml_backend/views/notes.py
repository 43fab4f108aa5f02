"""What a steward should look into: decisions that clash, and entries that had no effect."""

from collections.abc import Mapping, Sequence

from e2l.decisions import Kind, Statement, stands_for
from ml_backend.views import wording
from ml_backend.views.held import id_of
from ml_backend.views.review import Review


def of(review: Review, people: Mapping[str, str] | None = None) -> list[tuple[str, list[str]]]:
    """Each note, and the keys of the records that it is about. `people` has each user's name."""

    def told(said: Statement) -> str:
        who = (people or {}).get(said.who) or f"user {said.who or '?'}"
        return f"{_meaning(said)} ({who}, {said.when[:16].replace('T', ' ')})"

    found: dict[object, tuple[str, list[str]]] = {}
    for clash in review.resolution.clashes:
        instead = f" It gave way to: {told(clash.stands)}." if clash.stands else ""
        records = [key for key in clash.lost.records if not stands_for(key)]
        # One act can make several statements.
        act = clash.lost.key, clash.lost.who, clash.lost.when
        found.setdefault(act, (f"Overruled: {told(clash.lost)}.{instead}", records))
    held = {each.task_id: [str(r.record_id) for r in each.records] for each in review.readings}
    problems = [(f"Task {key}: {each.text}", held[key]) for key, each in review.problems()]
    return [*found.values(), *problems]


def _meaning(said: Statement) -> str:
    records = _named(said.records)
    if said.kind is Kind.CALLED:
        return f'{records}: the {said.field or "name"} is "{said.value}"'
    if not said.others:
        return f"{records}: one entity"
    relation = "not the same as" if said.kind is Kind.DIFFERENT else "the same as"
    return f"{records}: {relation} {_named(said.others)}"


def _named(keys: Sequence[str]) -> str:
    return wording.listed(
        [f"cluster {name}" if (name := stands_for(key)) else f"record {id_of(key)}" for key in keys]
    )
