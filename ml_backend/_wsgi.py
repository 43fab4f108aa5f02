"""The two ways in which label-studio-ml starts a backend. Both run our own server.

`label-studio-ml start ml_backend` runs this file, and its Dockerfiles run `gunicorn _wsgi:app`.
"""

import logging
import os
from typing import Annotated, Literal

import typer

from ml_backend.commands.serve import Host, Workers, serve
from ml_backend.commands.shared import Port
from ml_backend.server.launch import app

__all__ = ["app"]


def start(
    host: Host = "127.0.0.1",
    port: Port = 9090,
    workers: Workers = 1,
    basic_auth_user: Annotated[str, typer.Option(envvar="ML_SERVER_BASIC_AUTH_USER")] = "",
    basic_auth_pass: Annotated[str, typer.Option(envvar="ML_SERVER_BASIC_AUTH_PASS")] = "",
    model_dir: Annotated[str, typer.Option(help="In place of MODEL_DIR.")] = "",
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], typer.Option()] = "WARNING",
    debug: Annotated[bool, typer.Option("--debug", "-d", help="Log at level DEBUG.")] = False,
) -> None:
    """`e2l-studio serve`, with the options that label-studio-ml documents."""
    given = {
        "BASIC_AUTH_USER": basic_auth_user,
        "BASIC_AUTH_PASS": basic_auth_pass,
        "MODEL_DIR": model_dir,
    }
    os.environ.update({name: value for name, value in given.items() if value})
    logging.getLogger().setLevel("DEBUG" if debug else log_level)
    serve(host, port, workers)


if __name__ == "__main__":
    typer.run(start)
