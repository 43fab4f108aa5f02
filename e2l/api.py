from collections.abc import Mapping, Sequence
from typing import Any

from e2l import pipeline
from e2l.columns import Columns
from e2l.model import Model
from e2l.options import Options
from e2l.records import from_any
from e2l.results import Labelling


def train(
    records: Any,
    options: Options | None = None,
    *,
    names: Mapping[str, str] | None = None,
    text_column: str | Sequence[str] = (),
    cluster_column: str | None = None,
    id_column: str | None = None,
    progress: pipeline.Progress = lambda stage, done: None,
) -> Model:
    """Name and check the clusters, and keep what it takes to explain further records.

    `records` is a data frame, or a list of Records, of dicts or of (text, entity id) pairs.
    `names` holds the names that people confirmed, by entity id.
    """
    columns = Columns.of(text_column, cluster_column, id_column)
    return pipeline.run(from_any(records, columns), names or {}, options or Options(), progress)


def label(records: Any, options: Options | None = None, **keywords: Any) -> Labelling:
    """Name and check the clusters. Takes the same arguments as `train`."""
    return train(records, options, **keywords).labelling
