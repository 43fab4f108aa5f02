from collections.abc import Mapping, Sequence
from typing import Any

from e2l.files.columns import Columns
from e2l.files.rows import from_any
from e2l.model import Model, text_digest
from e2l.options import Options
from e2l.records import checked
from e2l.results import Labelling
from e2l.run import pipeline
from e2l.run.pipeline import Request, keep
from e2l.run.steps import Progress, quiet


def train(
    records: Any,
    options: Options | None = None,
    *,
    names: Mapping[str, str] | None = None,
    text_column: str | Sequence[str] = (),
    cluster_column: str | None = None,
    id_column: str | None = None,
    progress: Progress = quiet,
) -> Model:
    """Name and check the clusters, and keep what it takes to explain further records.

    `records` is a data frame, or a list of Records, of dicts or of (text, entity id) pairs.
    `names` holds the names that people confirmed, by entity id.
    """
    rows = checked(from_any(records, Columns.of(text_column, cluster_column, id_column)))
    options = options or Options()
    with pipeline.locally(rows, Request(names or {}, options, progress, keep)) as run:
        labelling, reader = Labelling.joined(list(run.results())), run.reader.result()
    digests = {str(row.record_id): text_digest(row.text) for row in rows}
    return Model(labelling, options, digests, reader)


def label(records: Any, options: Options | None = None, **keywords: Any) -> Labelling:
    """Name and check the clusters. Takes the same arguments as `train`."""
    return train(records, options, **keywords).labelling
