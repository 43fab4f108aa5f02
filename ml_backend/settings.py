import hashlib
import hmac
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from e2l.errors import InputError

MOST_TASKS = 200_000
"""In one request to the backend."""
PULL = "E2L_PULL"
"""Our own webhook action: Start Training, without comparing every task."""
_SYNC_INTERVAL = 30.0
_SYNCS_A_COMPARISON = 120


@dataclass(frozen=True)
class BackendSettings:
    studio_url: str
    token: str = field(repr=False)
    model_dir: Path
    basic_auth: tuple[str, str] | None = field(default=None, repr=False)
    sync_interval: float = _SYNC_INTERVAL
    """Seconds between pulls that no webhook asked for."""
    only_connected: bool = True
    """Serve only projects whose model connection leads to this backend."""

    @property
    def comparison_interval(self) -> float:
        """Seconds between comparisons of every task."""
        return _SYNCS_A_COMPARISON * self.sync_interval

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> BackendSettings:
        user, password = (
            environment.get("BASIC_AUTH_USER", ""),
            environment.get("BASIC_AUTH_PASS", ""),
        )
        if bool(user) != bool(password):
            raise InputError("Set both BASIC_AUTH_USER and BASIC_AUTH_PASS, or neither.")
        return cls(
            (environment.get("LABEL_STUDIO_URL") or "http://localhost:8080").strip().rstrip("/"),
            environment.get("LABEL_STUDIO_API_KEY", "").strip(),
            Path(environment.get("MODEL_DIR") or "~/.cache/e2l").expanduser().resolve(),
            (user, password) if user else None,
            _sync_interval(environment.get("SYNC_INTERVAL") or _SYNC_INTERVAL),
        )


def webhook_key(password: str) -> str:
    """Vouches for a webhook. Label Studio shows a webhook's headers, so it is not the password."""
    return hashlib.scrypt(password.encode(), salt=b"E2L webhook", n=2**14, r=8, p=1, dklen=24).hex()


def token_proof(token: str, project_key: str) -> str:
    """Shows that one has the token, without giving it away."""
    return hmac.new(token.encode(), f"E2L tasks {project_key}".encode(), "sha256").hexdigest()


def _sync_interval(given: str | float) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(given)) <= 3600:
            return seconds
    raise InputError(f"SYNC_INTERVAL must be a number of seconds up to 3600, not {given!r}.")
