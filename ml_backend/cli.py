"""The `e2l-studio` command."""

from pathlib import Path
from typing import Annotated

import typer

from e2l.command_line import new_app, plain_errors
from ml_backend.settings import Settings

app = new_app()
Port = Annotated[int, typer.Option("--port", "-p", min=1, max=65535, help="The backend's port.")]


@app.callback()
def main() -> None:
    """E2L for Label Studio. Set LABEL_STUDIO_URL and LABEL_STUDIO_API_KEY first."""


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs Basic auth.")] = "127.0.0.1",
    port: Port = 9090,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
) -> None:
    """Run the ML backend."""
    from ml_backend import server

    with plain_errors():
        server.serve(Settings.from_environment(), host, port, workers)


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
    from ml_backend.demo import run

    with plain_errors():
        run(label_studio, folder, studio_port, port)


if __name__ == "__main__":
    app()
