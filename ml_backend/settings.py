import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from e2l.errors import InputError


@dataclass(frozen=True)
class Settings:
    studio_url: str
    token: str = field(repr=False)
    model_dir: Path
    basic_auth: tuple[str, str] | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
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
        )
