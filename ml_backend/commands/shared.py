"""What the `e2l-studio` commands share. They import the rest when run, which keeps --help quick."""

from typing import TYPE_CHECKING, Annotated

import typer

from ml_backend.settings import BackendSettings

if TYPE_CHECKING:
    from ml_backend.commands.client import Backend
    from ml_backend.studio.api import Studio

LOCAL_BACKEND = "http://127.0.0.1:9090"
BackendUrl = Annotated[
    str,
    typer.Option(
        "--backend",
        envvar="ML_BACKEND_URL",
        help="The backend's address, from here and from Label Studio.",
    ),
]
ProjectId = Annotated[int | None, typer.Option("--project", help="The id of an existing project.")]
Port = Annotated[int, typer.Option("--port", "-p", min=1, max=65535, help="The backend's port.")]


def clients(backend_url: str = LOCAL_BACKEND) -> tuple[Studio, Backend]:
    from ml_backend.commands.client import Backend
    from ml_backend.studio.api import Studio

    settings = BackendSettings.from_environment()
    backend = Backend(backend_url.rstrip("/"), settings.basic_auth)
    return Studio(settings.studio_url, settings.token), backend
