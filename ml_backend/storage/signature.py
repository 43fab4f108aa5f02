"""How the backend knows that a project's model connection leads to itself.

It cannot go by the address, as it does not know under which one Label Studio sees it. So it signs
each model version. Label Studio saves the last version with the connection that gave it, and
only someone who may change the project can put it there.
"""

import re
import secrets
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from e2l.files.atomic import replacing
from ml_backend.storage.database import DiskError
from ml_backend.studio.api import Json

_FILE = "signature-1"
_UNSIGNED = re.compile(r"e2l(-[0-9a-f]+)+")


class Signature:
    """Random, and shared by all server processes on one MODEL_DIR."""

    def __init__(self, model_dir: Path) -> None:
        self._path = model_dir / _FILE

    @cached_property
    def text(self) -> str:
        try:
            if not self._path.exists():
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with FileLock(self._path.with_suffix(".lock")):
                    if not self._path.exists():
                        with replacing(self._path) as file:
                            file.write(secrets.token_bytes(4))
            return "@" + self._path.read_bytes().hex()
        except OSError as error:
            raise DiskError.of(error) from error

    def among(self, connections: list[Json], has_copy: bool) -> Json | None:
        """The connection that leads here.

        Version 0.1 signed nothing, so its versions count for a project that we have a copy of.
        """
        for connection in connections:
            version = connection["model_version"] or ""
            if version.endswith(self.text) or (has_copy and _UNSIGNED.fullmatch(version)):
                return connection
        return None
