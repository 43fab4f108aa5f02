"""The `e2l` command. The engine is imported inside the commands, which keeps --help quick."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from e2l.cli import ner
from e2l.cli.categories import categories
from e2l.cli.shared import (
    ColumnOptions,
    MethodOptions,
    collect_rarely,
    grouping_options,
    new_app,
    progress_bar,
    say,
)

app = new_app()
app.add_typer(ner.app, name="ner")
Records = Annotated[
    Path, typer.Argument(help="A table with a record and its cluster id in each row.")
]
Names = Annotated[
    Path | None,
    typer.Option(
        help="Names that people confirmed: entity_id or record_id, and name; or our export."
    ),
]


@app.callback()
def main() -> None:
    """Name the clusters of a deduplication, and find the doubtful ones."""
    collect_rarely()


@app.command()
@grouping_options
def label(
    records: Records,
    columns: ColumnOptions,
    method: MethodOptions,
    out: Annotated[
        Path | None, typer.Option(help="A .json, .csv, .xlsx, .parquet or .html file.")
    ] = None,
    entities_out: Annotated[
        Path | None, typer.Option(help="A row for each entity: .csv, .xlsx, .parquet or .json.")
    ] = None,
    names: Names = None,
    labels: Annotated[
        Path | None,
        typer.Option(help="People's decisions: Splink's labelled pairs, or dedupe's .json."),
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(help="The matcher's scores: unique_id_l, unique_id_r, match_probability."),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask scheduler, to run on its workers.")
    ] = None,
) -> None:
    """Suggest a name for each cluster, with its evidence and any faults."""
    from e2l.cli import terminal
    from e2l.cli.batch import Batch
    from e2l.files.labelling import FORMATS
    from e2l.files.names import read_given_names
    from e2l.files.write import TABLE_KINDS, check_distinct, check_output

    options = method.options()
    confirmed = read_given_names(names, columns.columns()) if names else None
    for path, kinds in (out, FORMATS), (entities_out, TABLE_KINDS):
        if path:
            check_output(path, kinds, [records, names, labels, pairs])
    check_distinct(out, entities_out)
    with progress_bar() as progress:
        batch = Batch(
            records, columns.columns(), confirmed, options, progress, say, scheduler, labels, pairs
        )
        labelling = None if out or entities_out else batch.labelling()
        totals = labelling.totals if labelling else batch.save(out, entities_out)
    if labelling:
        Console().print(terminal.table(labelling))
    say(terminal.summary(totals))


app.command()(categories)


@app.command()
@grouping_options
def evaluate(
    records: Records,
    columns: ColumnOptions,
    method: MethodOptions,
    gold: Annotated[Path, typer.Option(help="The true names: entity_id, name.")],
    baseline: Annotated[str | None, typer.Option(help="Score tfidf or bart, not E2L.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the curves: .png, .svg or .pdf.")] = None,
    names: Annotated[Path | None, typer.Option(help="Confirmed names: entity_id, name.")] = None,
) -> None:
    """Score the ranked terms and the names against true names, as the E2L paper does."""
    from e2l.cli import terminal
    from e2l.evaluation import measures
    from e2l.files.names import read_names

    options, confirmed = method.options(), read_names(names) if names else {}
    with progress_bar() as progress:
        found = measures.evaluate(
            columns.read(records)[1],
            read_names(gold),
            options,
            baseline=baseline,
            names=confirmed,
            progress=progress,
        )
    Console().print(terminal.scores(found))
    if plot:
        from e2l.evaluation.plots import plot_curves

        plot_curves({baseline or method.preset or "E2L": found}, plot)
