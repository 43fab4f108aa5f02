"""`e2l-studio status`."""

from datetime import datetime
from textwrap import indent
from typing import Any

import typer

from e2l.cli.shared import plain_errors
from ml_backend.commands.shared import LOCAL_BACKEND, BackendUrl, clients


def status(backend: BackendUrl = LOCAL_BACKEND) -> None:
    """Show how each project is doing."""
    with plain_errors():
        projects = clients(backend)[1].statuses()
    for each in projects:
        typer.echo(_headline(each))
        details = each["layout"], answering(each), *each.get("notes", ()), each["last_error"]
        for text in filter(None, details):
            typer.echo(indent(text, "  "))
    if not projects:
        typer.echo("No project uses this backend yet.")


def answering(project: dict[str, Any]) -> str:
    """Which model makes the suggestions, where that is not simply the one that was asked for."""
    model = project.get("answering")
    if project["slow_training"]:
        return f"Still training. Meanwhile, suggestions come from {model or 'the default method'}."
    return f"Suggestions come from {model}." if model else ""


def _headline(project: dict[str, Any]) -> str:
    moment = project["trained_at"]
    trained = f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M:%S}" if moment else "never"
    return (
        f"Project {project['project']}: version {project['version']}, "
        f"{project['records'] or 0:,} records, last trained {trained}, "
        f"{project['accepted'] or 0:,} of {project['reviewed'] or 0:,} suggestions "
        "accepted unedited"
    )
