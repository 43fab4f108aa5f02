"""`e2l-studio serve`."""

from typing import Annotated

import typer

from e2l.cli.shared import plain_errors
from ml_backend.commands.shared import Port
from ml_backend.settings import BackendSettings

Host = Annotated[str, typer.Option(help="Any but loopback needs Basic auth.")]
Workers = Annotated[int, typer.Option(min=1, help="Server processes.")]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 9090,
    workers: Workers = 1,
) -> None:
    """Run the ML backend."""
    from ml_backend.server import launch

    with plain_errors():
        launch.serve(BackendSettings.from_environment(), host, port, workers)
