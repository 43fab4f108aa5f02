"""`e2l-studio demo`: everything running, with a synthetic project to review."""

import secrets
import signal
from contextlib import ExitStack, suppress
from importlib.resources import as_file, files
from pathlib import Path

import msgspec
import typer

from e2l.files.read import read_records
from ml_backend import label_config, local
from ml_backend.studio import Studio

_TITLE = "E2L demo (synthetic)"


def run(program: str, folder: Path, studio_port: int, port: int) -> None:
    for stop in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        login = _login(folder)
        typer.echo("Starting Label Studio. The first time takes about a minute.")
        url = stack.enter_context(
            local.label_studio(program, folder / "studio", local.free_port(studio_port), login)
        )
        settings = {"LABEL_STUDIO_URL": url, "LABEL_STUDIO_API_KEY": login.token}
        backend = stack.enter_context(
            local.backend(folder / "backend", local.free_port(port), settings)
        )
        project = _prepare(Studio(url, login.token), backend)
        typer.echo(
            f"\nOpen {url}/projects/{project}/data and press Label All Tasks.\n"
            f"  Email:    {login.user}\n  Password: {login.password}\n\nCtrl+C stops everything."
        )
        signal.pause()


def _login(folder: Path) -> local.Login:
    """Label Studio keeps the login that it was first started with."""
    path = folder / "login-1.json"
    if not path.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(
            msgspec.json.encode(
                local.Login("demo@example.com", secrets.token_hex(8), secrets.token_hex(20))
            )
        )
    return msgspec.json.decode(path.read_bytes(), type=local.Login)


def _prepare(studio: Studio, backend: str) -> int:
    """Each step is skipped if an earlier run has done it."""
    known = studio.call("GET", "/api/projects/", title=_TITLE)["results"]
    project = (
        known[0]
        if known
        else studio.call(
            "POST", "/api/projects/", {"title": _TITLE, "label_config": label_config.shipped()}
        )
    )
    if not project["task_number"]:
        with as_file(files("ml_backend") / "example.csv") as path:
            tasks = [
                {"text": record.text, "cluster_id": record.entity_id}
                for record in read_records(path)
            ]
        studio.call("POST", f"/api/projects/{project['id']}/import", tasks)
    studio.connect(project["id"], backend)
    return int(project["id"])
