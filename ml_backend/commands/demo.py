"""`e2l-studio demo`: everything running, with a synthetic project to review."""

import secrets
import signal
from contextlib import ExitStack, suppress
from importlib.resources import as_file, files
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from e2l.cli.shared import plain_errors
from ml_backend.commands.shared import Port

if TYPE_CHECKING:
    from ml_backend.commands.local import Login


_TITLE = "Synthetic E2L demo"


def demo(
    label_studio: Annotated[str, typer.Option(help="The label-studio program.")] = "label-studio",
    folder: Annotated[Path, typer.Option(help="Keeps the demo's data between runs.")] = Path(
        ".demo"
    ),
    studio_port: Annotated[int, typer.Option(min=1, max=65535, help="Label Studio's port.")] = 8080,
    port: Port = 9090,
) -> None:
    """Run Label Studio and the backend on loopback, with a synthetic project."""
    with plain_errors():
        _run(label_studio, folder, studio_port, port)


def _run(program: str, folder: Path, studio_port: int, port: int) -> None:
    from e2l.files.read import read_table
    from ml_backend.commands import local
    from ml_backend.commands.client import Backend
    from ml_backend.commands.push import Push, default_title
    from ml_backend.commands.pusher import Pusher
    from ml_backend.studio.api import Studio

    for stop in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        login = _login(folder)
        typer.echo("Starting Label Studio. The first time takes about a minute.")
        url = stack.enter_context(
            local.label_studio(program, folder / "studio", _free(studio_port), login)
        )
        settings = {"LABEL_STUDIO_URL": url, "LABEL_STUDIO_API_KEY": login.token}
        backend = stack.enter_context(local.backend(folder / "backend", _free(port), settings))
        pusher = Pusher(Studio(url, login.token), Backend(backend), say=lambda step: None)
        with as_file(files("ml_backend") / "example.csv") as path:
            table = read_table(path, None)
        by_record, by_cluster = (
            Push(pusher, table).to_title(default_title(_TITLE, view), view)["id"]
            for view in ("record", "cluster")
        )
        environment = _save_environment(folder, settings | {"ML_BACKEND_URL": backend})
        typer.echo(
            f"\nOpen {url}/projects/{by_cluster}/data and press Label All Tasks.\n"
            f"The same records, one a task: {url}/projects/{by_record}/data\n"
            f"  Email:    {login.user}\n  Password: {login.password}\n\n"
            f"To use e2l-studio on the demo, first run this in another shell: . {environment}\n"
            "Ctrl+C stops everything."
        )
        signal.pause()


def _free(port: int) -> int:
    from ml_backend.commands.local import free_port

    if (found := free_port(port)) != port:
        typer.echo(f"Port {port} is taken, so the demo uses {found}.")
    return found


def _save_environment(folder: Path, settings: dict[str, str]) -> str:
    """In a file, because the token must not be printed. Returns its path, for a shell."""
    path = folder.resolve() / "environment"
    path.touch(mode=0o600)
    path.write_text("".join(f"export {name}={quote(value)}\n" for name, value in settings.items()))
    return quote(str(path))


def _login(folder: Path) -> Login:
    """Label Studio keeps the login that it was first started with."""
    import msgspec

    from ml_backend.commands.local import Login

    path = folder / "login-1.json"
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(
            msgspec.json.encode(
                Login("demo@example.com", secrets.token_hex(8), secrets.token_hex(20))
            )
        )
    return msgspec.json.decode(path.read_bytes(), type=Login)
