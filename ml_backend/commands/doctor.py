"""`e2l-studio doctor`."""

from textwrap import indent

import typer

from e2l.cli.shared import plain_errors
from ml_backend.commands.shared import LOCAL_BACKEND, BackendUrl, ProjectId, clients


def doctor(project: ProjectId = None, backend: BackendUrl = LOCAL_BACKEND) -> None:
    """Check the whole set-up, and say how to mend what is wrong."""
    from ml_backend.commands.checkup import examine

    healthy = True
    with plain_errors():
        for check in examine(*clients(backend), project):
            typer.echo(f"{'FAILED' if check.problem else 'ok':8}{check.title}")
            for text in filter(None, (check.problem, check.note)):
                typer.echo(indent(text, " " * 8))
            healthy &= not check.problem
    raise typer.Exit(0 if healthy else 1)
