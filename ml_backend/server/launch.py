"""The Flask app under gunicorn: our own, or one that the user starts."""

import errno
import gc
import logging
import os
import socket
import sys
import threading
from collections.abc import Iterable
from functools import cache
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from gunicorn.app.base import BaseApplication

from e2l.cli.shared import collect_rarely
from e2l.errors import InputError
from ml_backend.server.app import create_app
from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings

_LOOPBACK = ("localhost", "::1")
_starting = threading.Lock()


def serve(settings: BackendSettings, host: str, port: int, workers: int) -> None:
    if host not in _LOOPBACK and not host.startswith("127.") and not settings.basic_auth:
        raise InputError(
            f"Predictions reveal project data, so serving on {host} needs a password. "
            "Set BASIC_AUTH_USER and BASIC_AUTH_PASS."
        )
    _check_address(host, port)
    settings.model_dir.mkdir(mode=0o700, parents=True, exist_ok=True)

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            options = {
                "bind": f"[{host}]:{port}" if ":" in host else f"{host}:{port}",
                "workers": workers,
                "worker_class": "gthread",
                "threads": 64,
                "graceful_timeout": 3,
                "control_socket_disable": True,
            }
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Flask:
            return _start(settings)

    Server().run()


def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """For any WSGI server. It starts with the first request, as threads do not survive a fork."""
    with _starting:
        started = _app_of(os.getpid())
    return started(environ, start_response)


@cache
def _app_of(process_id: int) -> Flask:
    return _start(BackendSettings.from_environment())


def _start(settings: BackendSettings) -> Flask:
    logging.basicConfig(format="[%(asctime)s] [%(levelname)s] %(message)s")
    if not settings.token:
        logging.getLogger(__name__).warning(
            "LABEL_STUDIO_API_KEY is not set, so no project can be read."
        )
    # Background threads hand over quickly; collections are rare and skip the imports.
    sys.setswitchinterval(0.0005)
    collect_rarely()
    gc.freeze()
    return create_app(Service(settings))


def _check_address(host: str, port: int) -> None:
    """Gunicorn would try for five seconds, and then not say what to do."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is taken, perhaps by a backend that is running already. "
                "Stop that program, or choose another port with --port."
            ) from None
        raise InputError(
            f"Cannot serve there: {error.strerror}. Check --host and --port."
        ) from None
