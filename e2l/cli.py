"""The `e2l` command. The engine is imported inside the commands, which keeps --help quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from e2l.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Name the clusters of a deduplication, and find the doubtful ones."""


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report what the user can mend in one line, without a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(2) from error


@app.command()
def label(
    records: Annotated[
        Path, typer.Argument(help="CSV or TSV file with a text and a cluster id a row.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="A .json or .csv file. Without it, a table.")
    ] = None,
    names: Annotated[
        Path | None, typer.Option(help="CSV of confirmed names: entity_id, name.")
    ] = None,
    text_column: Annotated[list[str] | None, typer.Option(help="Repeat to join several.")] = None,
    cluster_column: Annotated[str | None, typer.Option(help="Holds the cluster ids.")] = None,
    id_column: Annotated[str | None, typer.Option(help="Holds the record ids.")] = None,
    classifier: Annotated[str, typer.Option(help="The model that is explained.")] = "bayes",
    explainer: Annotated[
        str, typer.Option(help="lime, or lime-reference for the lime package.")
    ] = "lime",
    composer: Annotated[
        str, typer.Option(help="runs, or top-k for the paper's plain label.")
    ] = "runs",
    k: Annotated[int, typer.Option("-k", help="Terms in the top-k label.")] = 3,
    beta: Annotated[float, typer.Option(help="Share of a record's relevance to keep.")] = 0.9,
    language: Annotated[str, typer.Option(help="Of the stop words, such as de or en,fr.")] = "en",
    alternatives: Annotated[int, typer.Option(help="Other names to offer.")] = 2,
) -> None:
    """Suggest a name for each cluster, with its evidence and any faults."""
    from e2l import api, terminal
    from e2l.files.atomic import replacing
    from e2l.files.read import read_names, read_records
    from e2l.files.write import writer_for
    from e2l.options import Options
    from e2l.records import checked

    status = Console(stderr=True)
    with plain_errors():
        options = Options(classifier, explainer, composer, k, beta, language, alternatives)
        if out and out.exists() and any(map(out.samefile, filter(None, (records, names)))):
            raise InputError(f"--out would overwrite the input {out}. Choose another file.")
        writer = writer_for(out) if out else None
        rows = read_records(records, text_column or (), cluster_column, id_column)
        confirmed = read_names(names) if names else {}
        with Progress(console=status, transient=True, disable=not status.is_terminal) as bar:
            task = bar.add_task("Reading", total=1)
            labelling = api.label(
                rows,
                options,
                names=confirmed,
                progress=lambda stage, done: bar.update(task, description=stage, completed=done),
            )
        if out and writer:
            with replacing(out) as file:
                file.write(
                    writer(labelling, {str(row.record_id): row.text for row in checked(rows)})
                )
        else:
            Console().print(terminal.table(labelling))
    status.print(terminal.summary(labelling), highlight=False)
