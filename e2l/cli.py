"""The `e2l` command. The engine is imported inside the commands, which keeps --help quick."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from e2l.command_line import Job, new_app, progress_bar, with_job
from e2l.errors import InputError

app = new_app()


@app.callback()
def main() -> None:
    """Name the clusters of a deduplication, and find the doubtful ones."""


@app.command()
@with_job
def label(
    job: Job,
    out: Annotated[
        Path | None, typer.Option(help="A .json or .csv file. Without it, a table.")
    ] = None,
) -> None:
    """Suggest a name for each cluster, with its evidence and any faults."""
    from e2l import api, terminal
    from e2l.files.atomic import replacing
    from e2l.files.write import writer_for
    from e2l.records import checked

    options = job.options()
    if out and out.exists() and any(map(out.samefile, filter(None, (job.file, job.names)))):
        raise InputError(f"--out would overwrite the input {out}. Choose another file.")
    writer = writer_for(out) if out else None
    with progress_bar() as progress:
        records = checked(job.records())
        labelling = api.label(records, options, names=job.confirmed(), progress=progress)
    if out and writer:
        with replacing(out) as file:
            file.write(writer(labelling, {str(each.record_id): each.text for each in records}))
    else:
        Console().print(terminal.table(labelling))
    typer.echo(terminal.summary(labelling), err=True)


@app.command()
@with_job
def evaluate(
    job: Job,
    gold: Annotated[Path, typer.Option(help="The true names: entity_id, name.")],
    baseline: Annotated[str | None, typer.Option(help="Score tfidf or bart, not E2L.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the curves: .png, .svg or .pdf.")] = None,
) -> None:
    """Score the ranked terms and the names against true names, as the E2L paper does."""
    from e2l import evaluation, terminal
    from e2l.files.read import read_names

    options = job.options()
    with progress_bar() as progress:
        found = evaluation.evaluate(
            job.records(),
            read_names(gold),
            options,
            baseline=baseline,
            names=job.confirmed(),
            progress=progress,
        )
    Console().print(terminal.scores(found))
    if plot:
        from e2l.plots import plot_curves

        plot_curves({baseline or job.preset or "E2L": found}, plot)
