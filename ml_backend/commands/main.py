"""The `e2l-studio` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from e2l.cli.shared import (
    ColumnOptions,
    MethodOptions,
    collect_rarely,
    grouping_options,
    new_app,
)
from e2l.errors import InputError
from ml_backend.commands.demo import demo
from ml_backend.commands.doctor import doctor
from ml_backend.commands.serve import serve
from ml_backend.commands.shared import LOCAL_BACKEND, BackendUrl, ProjectId, clients
from ml_backend.commands.status import status

if TYPE_CHECKING:
    from ml_backend.studio.api import Json, Studio

app = new_app()
Title = Annotated[
    str | None, typer.Option(help="The project's title. By default, from the file's name.")
]


@app.callback()
def main() -> None:
    """E2L for Label Studio. Set LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY first."""
    collect_rarely()


@app.command()
@grouping_options
def push(
    columns: ColumnOptions,
    method: MethodOptions,
    file: Annotated[
        Path | None, typer.Argument(help="A table of records with cluster ids.")
    ] = None,
    view: Annotated[
        str, typer.Option(help="cluster, record, or span for tagged texts.")
    ] = "cluster",
    pairs: Annotated[Path | None, typer.Option(help="The matcher's scored pairs.")] = None,
    audit: Annotated[
        int, typer.Option(min=0, help="Mix in so many random clusters, to measure the matcher.")
    ] = 0,
    tagger: Annotated[
        str | None, typer.Option(help="For --view span: encoder (default), light, large, ...")
    ] = None,
    title: Title = None,
    project: ProjectId = None,
    backend: BackendUrl = LOCAL_BACKEND,
) -> None:
    """Make a project of a file, or update it from a later run. Safe to run again.

    With --project and no file, refresh that project's stored predictions.
    """
    from e2l.files.pairs import read_pairs
    from e2l.files.read import read_table
    from e2l.ner import read_examples
    from ml_backend.commands.push import Push, default_title
    from ml_backend.commands.push_spans import push_spans
    from ml_backend.commands.push_turn import holding
    from ml_backend.commands.pusher import Pusher

    options, (studio, client) = method.options(), clients(backend)
    if (pairs or audit) and (not file or view == "span"):
        raise InputError("--pairs and --audit need a file of clustered records.")
    if tagger and not (file and view == "span"):
        raise InputError("--tagger needs a file of tagged texts, and --view span.")
    pusher = Pusher(studio, client, typer.echo)
    client.check()
    if file and view != "span":
        table, scored = (
            read_table(file, columns.cluster_column),
            read_pairs(pairs) if pairs else None,
        )
        job = Push(pusher, table, columns.columns(), method.given(), options, scored, audit)
        title = title or default_title(file.stem, view)
        found = job.to_project(project) if project else job.to_title(title, view)
    elif file:
        column = next(iter(columns.text_column or ()), None)
        examples = read_examples(file, text_column=column, report=typer.echo)
        params = method.given() | ({"tagger": tagger} if tagger else {})
        if method.encoder:
            params["encoders"] = [params.pop("encoder")]
        found = push_spans(
            pusher, examples, project or title or default_title(file.stem, view), params
        )
    elif project:
        with holding(studio, client.url, project, typer.echo) as found:
            pusher.refresh(found, method.given())
    else:
        raise InputError("Give either a file to push, or --project to refresh one.")
    typer.echo(f"Project {found['id']} is ready: {studio.url}/projects/{found['id']}/data")


@app.command()
@grouping_options
def export(
    columns: ColumnOptions,
    out: Annotated[Path, typer.Option(help="A .csv, .xlsx, .parquet, .json or .html file.")],
    file: Annotated[Path | None, typer.Argument(help="The matcher's file.")] = None,
    entities_out: Annotated[Path | None, typer.Option(help="One row for each entity.")] = None,
    labels_out: Annotated[
        Path | None, typer.Option(help="Training pairs: .csv for Splink, .json for dedupe.")
    ] = None,
    repair: Annotated[
        bool, typer.Option("--repair", help="Also make the repairs that E2L is sure of.")
    ] = False,
    title: Title = None,
    project: ProjectId = None,
) -> None:
    """Write the file's rows with their final entity id and name, and who reviewed them."""
    from dataclasses import replace

    from e2l.files.read import read_table
    from ml_backend.commands import exported_ids
    from ml_backend.commands.export import Export
    from ml_backend.commands.export_files import Outputs
    from ml_backend.commands.stored_project import StoredProject
    from ml_backend.studio.transport import StudioError

    outputs = Outputs(out, entities_out, labels_out)
    outputs.check(file)
    studio, _ = clients()
    found = studio.project(project)[0] if project else _pushed(studio, file, title)
    stored = StoredProject.pull(studio, found)
    people = {str(key): name for key, name in studio.annotators(found["id"]).items()}
    if file:
        table = read_table(file, columns.cluster_column)
        result = Export.of_file(stored, table, columns.columns(), people)
    else:
        result = Export.of_tasks(stored, people)
    result = replace(result, repair=repair, earlier=exported_ids.load(studio, found["id"]))
    for line in outputs.write(result):
        typer.echo(line)
    if (given := result.given_out()) != result.earlier:
        try:
            exported_ids.save(studio, found["id"], given)
        except StudioError as error:  # whoever may only read the project still gets the export
            typer.echo(f"The entity ids were not stored, so a few may differ next time. {error}")


for command in serve, doctor, status, demo:
    app.command()(command)


def _pushed(studio: Studio, file: Path | None, title: str | None) -> Json:
    from ml_backend.commands.push import default_title
    from ml_backend.views import NEW_CONFIGS

    titles = [title] if title else [default_title(file.stem, view) for view in NEW_CONFIGS if file]
    found = list(filter(None, map(studio.find_project, titles)))
    if len(found) != 1:
        problem = (
            "More than one project was made from this file"
            if found
            else "No project was found by its title"
        )
        raise InputError(f"{problem}. Choose one with --project, the number in its address.")
    return found[0]


if __name__ == "__main__":
    app()
