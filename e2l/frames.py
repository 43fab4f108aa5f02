"""Results as columns, for a file of entities and for data frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from e2l.errors import InputError

if TYPE_CHECKING:
    from e2l.results import Entity, Member

Columns = dict[str, list[Any]]


def entity_columns(entities: Sequence[Entity]) -> Columns:
    """One row for each entity. Our columns start with e2l_, so that no field is in their way."""
    fields = dict.fromkeys(name for entity in entities for name in entity.fields)
    return {
        "e2l_entity_id": [each.entity_id for each in entities],
        "e2l_name": [each.name for each in entities],
        **{name: [each.fields.get(name) or None for each in entities] for name in fields},
        "e2l_size": [each.size for each in entities],
        "e2l_confidence": [each.confidence for each in entities],
        "e2l_confirmed": [each.confirmed for each in entities],
        "e2l_flagged": [each.flagged for each in entities],
        "e2l_priority": [each.priority for each in entities],
    }


def _record_columns(rows: Sequence[tuple[Entity | None, Member]]) -> Columns:
    return {
        "e2l_name": [entity and entity.name for entity, _ in rows],
        "e2l_confidence": [entity and entity.confidence for entity, _ in rows],
        "e2l_confirmed": [bool(entity and entity.confirmed) for entity, _ in rows],
        "e2l_merged": [bool(entity and entity.merged) for entity, _ in rows],
        "e2l_stray": [member.stray for _, member in rows],
        "e2l_stray_score": [member.stray_score for _, member in rows],
        "e2l_better_entity": [member.better_entity for _, member in rows],
        "e2l_repaired_id": [member.repaired_id for _, member in rows],
    }


@dataclass(frozen=True)
class Source:
    """The ids of the data frame that was labelled, as the user's library and dtypes have them."""

    ids: Any
    """A Narwhals frame of its id columns and, last, its cluster column."""
    record_ids: Sequence[str]
    """Ours, for each of its rows."""
    entity_ids: Sequence[str | None]


def entities_frame(entities: Sequence[Entity], source: Source | None) -> Any:
    columns = entity_columns(entities)
    if source is None:
        return _pandas(columns)
    row = {key: number for number, key in enumerate(source.entity_ids)}
    ids = source.ids[[row[key] for key in columns.pop("e2l_entity_id")], source.ids.columns[-1:]]
    return _beside(_narwhals().maybe_reset_index(ids), columns)


def records_frame(found: Mapping[str, tuple[Entity | None, Member]], source: Source | None) -> Any:
    if source is None:
        rows = list(found.values())
        ids: Columns = {
            "record_id": list(found),
            "entity_id": [entity and entity.entity_id for entity, _ in rows],
        }
        return _pandas(ids | _record_columns(rows))
    kept = [number for number, key in enumerate(source.record_ids) if key in found]
    return _beside(source.ids[kept], _record_columns([found[source.record_ids[n]] for n in kept]))


def _beside(ids: Any, columns: Columns) -> Any:
    new_series, backend = _narwhals().new_series, ids.implementation
    added = [new_series(name, values, backend=backend) for name, values in columns.items()]
    return ids.with_columns(added).to_native()


def _pandas(columns: Columns) -> Any:
    if not find_spec("pandas"):
        raise InputError("Results as a data frame need pandas. Run: pip install pandas")
    return _narwhals().from_dict(columns, backend="pandas").to_native()


def _narwhals() -> Any:
    import narwhals  # only those who want a data frame pay for the import

    return narwhals
