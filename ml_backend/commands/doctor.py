"""`e2l-studio doctor`."""

import typer

from e2l.cli.shared import plain_errors
from ml_backend.commands.shared import LOCAL_BACKEND, BackendUrl, ProjectId, clients


def doctor(project: ProjectId = None, backend: BackendUrl = LOCAL_BACKEND) -> None:
    """Check the whole set-up, and say how to mend what is wrong."""
    from ml_backend.commands.checkup import examine

    healthy = True
    with plain_errors():
        for finding in examine(*clients(backend), project):
            typer.echo(
                f"FAILED  {finding.check}\n        {finding.problem}"
                if finding.problem
                else f"ok      {finding.check}"
            )
            healthy &= not finding.problem
    raise typer.Exit(0 if healthy else 1)
