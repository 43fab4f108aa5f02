"""Label Studio and the backend as child processes on loopback, for the demo and the tests."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests

from e2l.errors import InputError

HOST = "127.0.0.1"
_STARTUP = 300.0
# Otherwise a write that meets another fails at once. Label Studio then repeats the whole request a
# second later, which can double a project or import tasks without their annotations.
_WRITES_WAIT = """import os

# Label Studio's settings look themselves up while they load.
os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
from label_studio.core.settings.label_studio import *

if DJANGO_DB == DJANGO_DB_SQLITE:
    DATABASES["default"]["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
"""


@dataclass(frozen=True)
class Login:
    user: str
    password: str
    token: str


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, preferred))
        except OSError:
            probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


@contextmanager
def label_studio(
    program: str, folder: Path, port: int, login: Login, overrides: Mapping[str, str] | None = None
) -> Iterator[str]:
    if not shutil.which(program):
        raise InputError(
            f"Cannot run {program}. Install label-studio in a virtual environment of its own; "
            "`make demo` does."
        )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / "writes_wait.py").write_text(_WRITES_WAIT)
    environment = {
        "PYTHONPATH": str(folder.resolve()),
        "DJANGO_SETTINGS_MODULE": "writes_wait",
        "LABEL_STUDIO_BASE_DATA_DIR": str(folder.resolve()),
        **dict.fromkeys(
            ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"), str(folder.resolve() / "xdg")
        ),
        "LABEL_STUDIO_USERNAME": login.user,
        "LABEL_STUDIO_PASSWORD": login.password,
        "LABEL_STUDIO_USER_TOKEN": login.token,
        "LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK": "true",
        # Its two guards against local addresses would refuse the backend and the webhook.
        "ML_BLOCK_LOCAL_IP": "false",
        "SSRF_PROTECTION_ENABLED": "false",
        **dict.fromkeys(("COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"), "false"),
        **dict.fromkeys(("SENTRY_DSN", "FRONTEND_SENTRY_DSN"), ""),
        "FEATURE_FLAGS_OFFLINE": "true",
        **(overrides or {}),
    }
    command = [
        program,
        "start",
        "--no-browser",
        "--enable-legacy-api-token",
        "--internal-host",
        HOST,
    ]
    with running(
        [*command, "--port", str(port)], environment, port, folder / "label-studio.log"
    ) as url:
        yield url


@contextmanager
def backend(
    folder: Path, port: int, environment: Mapping[str, str], *options: str
) -> Iterator[str]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    command = [
        sys.executable,
        "-m",
        "ml_backend.commands.main",
        "serve",
        "--port",
        str(port),
        *options,
    ]
    settings = {
        "MODEL_DIR": str(folder),
        "BASIC_AUTH_USER": "",
        "BASIC_AUTH_PASS": "",
        **environment,
    }
    with running(command, settings, port, folder / "backend.log") as url:
        yield url


@contextmanager
def running(
    command: Sequence[str], environment: Mapping[str, str], port: int, log: Path
) -> Iterator[str]:
    """Start a server, wait until it answers, and in the end stop it with all its children."""
    url = f"http://{HOST}:{port}"
    with log.open("ab") as output:
        process = subprocess.Popen(
            command,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + _STARTUP
        while not _answers(url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise InputError(f"{Path(command[0]).name} did not start. See {log}.")
            time.sleep(0.1)
        yield url
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(url: str) -> bool:
    try:
        requests.get(f"{url}/health", timeout=5)
    except requests.RequestException:
        return False
    return True
