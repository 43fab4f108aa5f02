"""The files that `e2l-studio export` writes, and what it says about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from e2l.api import write_entities
from e2l.errors import InputError
from e2l.files import labels, report, write
from e2l.files.columns import Columns
from ml_backend.commands.export import Export
from ml_backend.views import audit

_MOST_PRINTED = 10


@dataclass(frozen=True)
class Outputs:
    rows: Path
    entities: Path | None
    labels: Path | None

    def check(self, source: Path | None) -> None:
        write.check_distinct(self.rows, self.entities, self.labels)
        write.check_output(self.rows, [*write.TABLE_KINDS, ".html"], [source])
        for path, kinds in (self.entities, write.TABLE_KINDS), (self.labels, labels.LABEL_KINDS):
            if path:
                write.check_output(path, kinds, [source])

    def write(self, export: Export) -> Iterator[str]:
        if not export.keys:
            raise InputError(f"The project {export.project.title!r} has no records.")
        if export.chosen:
            yield export.chosen.describe()
        if self.labels:  # first, as it may refuse a table without ids
            chosen = export.chosen or Columns().resolve(export.table)
            count = labels.write_labels(
                export.labels(), export.table, export.keys, chosen, self.labels
            )
            yield f"Wrote {count:,} labelled pairs to {self.labels}."
        added, estimates = export.columns(), audit.sentences(export.project.review)
        if self.rows.suffix.lower() == ".html":
            page = report.render(*export.result(), audit=next(iter(estimates), None))
            write.save(page.encode(), self.rows)
        else:
            write.write_table(export.table, self.rows, added)
        confirmed, reviewed = (
            added[name].count(True) for name in ("e2l_confirmed", "e2l_reviewed")
        )
        yield (
            f"Wrote {len(export.keys):,} rows to {self.rows}; {confirmed:,} have a confirmed name, "
            f"and {reviewed:,} were reviewed."
        )
        if export.repair:
            yield f"E2L repaired {added['e2l_repaired'].count(True):,} rows: see e2l_repaired."
        if self.entities:
            write_entities(labelling := export.result()[0], self.entities)
            yield f"Wrote {len(labelling.entities):,} entities to {self.entities}."
        if unpushed := len(export.unpushed):
            yield f"{unpushed:,} rows are new or changed since the last push, so not confirmed."
        yield from estimates
        yield from (text for text, _ in export.notes[:_MOST_PRINTED])
        if more := len(export.notes[_MOST_PRINTED:]):
            yield f"{more:,} more notes are in the column e2l_note."
