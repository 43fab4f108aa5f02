"""`e2l-studio status`."""

from datetime import datetime

import typer

from e2l.cli.shared import plain_errors
from ml_backend.commands.shared import LOCAL_BACKEND, BackendUrl, clients


def status(backend: BackendUrl = LOCAL_BACKEND) -> None:
    """Show how each project is doing."""
    with plain_errors():
        projects = clients(backend)[1].statuses()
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
