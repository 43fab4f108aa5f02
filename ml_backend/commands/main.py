"""The `e2l-studio` command."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from e2l.cli.shared import (
    ColumnOptions,
    MethodOptions,
    collect_rarely,
    grouping_options,
    new_app,
    plain_errors,
)
from e2l.errors import InputError
from ml_backend.settings import BackendSettings

if TYPE_CHECKING:
    from ml_backend.commands.client import Backend
    from ml_backend.studio.api import Json, Studio

app = new_app()
BackendUrl = Annotated[
    str,
    typer.Option(
        "--backend",
        envvar="ML_BACKEND_URL",
        help="The backend's address, from here and from Label Studio.",
    ),
]
ProjectId = Annotated[int | None, typer.Option("--project", help="The id of an existing project.")]
Title = Annotated[
    str | None, typer.Option(help="The project's title. By default, from the file's name.")
]
LOCAL_BACKEND = "http://127.0.0.1:9090"
Port = Annotated[int, typer.Option("--port", "-p", min=1, max=65535, help="The backend's port.")]


@app.callback()
def main() -> None:
    """E2L for Label Studio. Set LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY first."""
    collect_rarely()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs Basic auth.")] = "127.0.0.1",
    port: Port = 9090,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
) -> None:
    """Run the ML backend."""
    from ml_backend.server import launch

    with plain_errors():
        launch.serve(BackendSettings.from_environment(), host, port, workers)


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

    options, (studio, client) = method.options(), _clients(backend)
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
    studio, _ = _clients(LOCAL_BACKEND)
    found = studio.project(project)[0] if project else _pushed(studio, file, title)
    table = export.export(studio, found, columns.read(file) if file else None)
    write.write_table(table, out)
    confirmed = sum(row[-1] for row in table.rows)
    typer.echo(f"Wrote {len(table.rows):,} rows to {out}; {confirmed:,} have a confirmed name.")


@app.command()
def doctor(project: ProjectId = None, backend: BackendUrl = LOCAL_BACKEND) -> None:
    """Check the whole set-up, and say how to mend what is wrong."""
    from ml_backend.commands.doctor import examine

    healthy = True
    with plain_errors():
        for finding in examine(*_clients(backend), project):
            typer.echo(
                f"FAILED  {finding.check}\n        {finding.problem}"
                if finding.problem
                else f"ok      {finding.check}"
            )
            healthy &= not finding.problem
    raise typer.Exit(0 if healthy else 1)


@app.command()
def status(backend: BackendUrl = LOCAL_BACKEND) -> None:
    """Show how each project is doing."""
    with plain_errors():
        projects = _clients(backend)[1].statuses()
    for each in projects:
        trained = (
            each["trained_at"] and f"{datetime.fromtimestamp(each['trained_at']):%Y-%m-%d %H:%M:%S}"
        )
        typer.echo(
            f"Project {each['project']}: version {each['version']}, {each['records'] or 0:,} "
            "records, "
            f"last trained {trained or 'never'}, {each['accepted'] or 0:,} of "
            f"{each['reviewed'] or 0:,} suggestions accepted unedited"
            + (f"\n  {each['last_error']}" if each["last_error"] else "")
        )
    if not projects:
        typer.echo("No project uses this backend yet.")


@app.command()
def demo(
    label_studio: Annotated[str, typer.Option(help="The label-studio program.")] = "label-studio",
    folder: Annotated[Path, typer.Option(help="Keeps the demo's data between runs.")] = Path(
        ".demo"
    ),
    studio_port: Annotated[int, typer.Option(min=1, max=65535, help="Label Studio's port.")] = 8080,
    port: Port = 9090,
) -> None:
    """Run Label Studio and the backend on loopback, with a synthetic project."""
    from ml_backend.commands.demo import run

    with plain_errors():
        run(label_studio, folder, studio_port, port)


def _clients(backend_url: str) -> "tuple[Studio, Backend]":
    from ml_backend.commands.client import Backend
    from ml_backend.studio.api import Studio

    settings = BackendSettings.from_environment()
    return Studio(settings.studio_url, settings.token), Backend(
        backend_url.rstrip("/"), settings.basic_auth
    )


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
