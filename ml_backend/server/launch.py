"""The Flask app under gunicorn."""

import gc
import logging
import sys

from flask import Flask
from gunicorn.app.base import BaseApplication

from e2l.cli.shared import collect_rarely
from e2l.errors import InputError
from ml_backend.server.app import create_app
from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings

_LOOPBACK = ("localhost", "::1")


def serve(settings: BackendSettings, host: str, port: int, workers: int) -> None:
    if host not in _LOOPBACK and not host.startswith("127.") and not settings.basic_auth:
        raise InputError(
            f"Predictions reveal project data, so serving on {host} needs a password. "
            "Set BASIC_AUTH_USER and BASIC_AUTH_PASS."
        )
    settings.model_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    logging.basicConfig(format="[%(asctime)s] [%(levelname)s] %(message)s")
    if not settings.token:
        logging.getLogger(__name__).warning(
            "LABEL_STUDIO_API_KEY is not set, so no project can be read."
        )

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
            # Background threads hand over quickly; collections are rare and skip the imports.
            sys.setswitchinterval(0.0005)
            collect_rarely()
            gc.freeze()
            return create_app(Service(settings))

    Server().run()
