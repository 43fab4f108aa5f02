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
    title: Title = None,
    project: ProjectId = None,
    backend: BackendUrl = LOCAL_BACKEND,
) -> None:
    """Make a project of a file, or refresh the predictions of --project. Safe to run again."""
    from e2l.ner import read_examples
    from ml_backend.commands.push import Pusher, default_title

    options, (studio, client) = method.options(), clients(backend)
    pusher = Pusher(studio, client, typer.echo)
    if file and not project and view == "span":
        found = pusher.push_spans(
            read_examples(file), title or default_title(file.stem, view), method.given()
        )
    elif file and not project:
        found = pusher.push(
            columns.read(file)[1],
            view,
            title or default_title(file.stem, view),
            method.given(),
            options,
        )
    elif project and not file:
        pusher.refresh(found := studio.project(project)[0], method.given())
    else:
        raise InputError("Give either a file to push, or --project to refresh one.")
    typer.echo(f"Project {found['id']} is ready: {studio.url}/projects/{found['id']}/data")


@app.command()
@grouping_options
def export(
    columns: ColumnOptions,
    out: Annotated[Path, typer.Option(help="A .csv, .xlsx, .parquet or .json file.")],
    file: Annotated[Path | None, typer.Argument(help="The file that was pushed.")] = None,
    title: Title = None,
    project: ProjectId = None,
) -> None:
    """Write the file's rows with their final entity id and name, and whether it was confirmed."""
    from e2l.files import write
    from ml_backend.commands import export

    write.check_output(out, write.TABLE_KINDS, [file])
    studio, _ = clients()
    found = studio.project(project)[0] if project else _pushed(studio, file, title)
    table = export.export(studio, found, columns.read(file) if file else None)
    write.write_table(table, out)
    confirmed = sum(row[-1] for row in table.rows)
    typer.echo(f"Wrote {len(table.rows):,} rows to {out}; {confirmed:,} have a confirmed name.")


for command in serve, doctor, status, demo:
    app.command()(command)


def _pushed(studio: "Studio", file: Path | None, title: str | None) -> "Json":
    from ml_backend.commands.push import CONFIGS, default_title

    titles = [title] if title else [default_title(file.stem, view) for view in CONFIGS if file]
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
