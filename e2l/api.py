import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from e2l import frames
from e2l.checks.checker import Memory
from e2l.files import names as given_names
from e2l.files import write
from e2l.files.columns import Columns
from e2l.files.labels import labels_from
from e2l.files.pairs import pairs_from
from e2l.files.rows import from_columns, id_frame, is_frame, table_or_records
from e2l.files.table import Table
from e2l.model import Model
from e2l.options import Options
from e2l.records import Record, checked
from e2l.results import Entity, Labelling
from e2l.run import pipeline
from e2l.run.advice import Advice
from e2l.run.pipeline import Request, keep
from e2l.run.steps import Progress, quiet

logger = logging.getLogger(__name__)


def train(
    records: Any,
    options: Options | None = None,
    *,
    names: Any = None,
    labels: Any = None,
    pairs: Any = None,
    memory: Memory | None = None,
    name_column: str | Sequence[str] = (),
    text_column: str | Sequence[str] = (),
    all_columns: bool = False,
    cluster_column: str | None = None,
    id_column: str | None = None,
    progress: Progress = quiet,
) -> Model:
    """Name and check the clusters, and keep what it takes to explain further records.

    `records` is a data frame, or a list of Records, of dicts or of (text, entity id) pairs.
    `names` holds the names that people confirmed, by entity id: a dict or a pandas Series.
    `labels` holds people's decisions as (record id, record id, whether they are the same), and
    `pairs` the matcher's as (record id, record id, score). Either may also be a data frame with
    Splink's columns. Pass one `memory` to each training on a project to make later ones quicker.
    """
    columns = Columns.of(text_column, cluster_column, id_column, name_column, all_columns)
    rows, exported, source = _read(records, columns)
    options, names = options or Options(), exported | given_names.from_mapping(names)
    advice = Advice(labels_from(labels), pairs_from(pairs))
    with pipeline.locally(rows, Request(names, options, progress, keep, advice, memory)) as run:
        for note in run.notes.result():
            logger.warning("%s", note)
        labelling, reader = Labelling.joined(list(run.results())), run.reader.result()
    model = Model(labelling, options, rows, reader)
    if source:
        model.labelling.came_from(source)
    return model


def label(records: Any, options: Options | None = None, **keywords: Any) -> Labelling:
    """Name and check the clusters. Takes the same arguments as `train`."""
    return train(records, options, **keywords).labelling


def write_entities(labelling: Labelling, path: str | os.PathLike[str]) -> None:
    """One row for each entity, with its golden record, as .csv, .xlsx, .parquet or .json."""
    write.check_output(Path(path), write.TABLE_KINDS, [])
    write.write_table(entity_table(labelling.entities), Path(path))


def entity_table(entities: Sequence[Entity]) -> Table:
    columns = frames.entity_columns(entities)
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _read(
    given: Any, columns: Columns
) -> tuple[list[Record], dict[str, str], frames.Source | None]:
    """The records; the names that they confirm, if they are our export; and their data frame."""
    table = table_or_records(given)
    if not isinstance(table, Table):
        return checked(table), {}, None
    chosen = columns.resolve(table)
    rows, names, source = checked(from_columns(table, chosen)), {}, None
    if given_names.is_export(table.header):
        names = dict(
            given_names.from_export(table, columns).of_table(table, chosen, rows).by_entity
        )
    if is_frame(given):
        ids = [str(row.record_id) for row in rows], [row.entity_id for row in rows]
        source = frames.Source(id_frame(given, chosen), *ids)
    return rows, names, source
