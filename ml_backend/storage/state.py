"""Where a project stands: what was pulled, what was learnt, and what went wrong."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import msgspec

from ml_backend.studio.api import Json
from ml_backend.studio.params import parse_params
from ml_backend.views import resolve
from ml_backend.views.layout import Layout


@dataclass(frozen=True)
class State:
    config: str = ""
    params: Json = field(default_factory=dict)
    columns: list[str] | None = None
    """The keys of the tasks' data; None while there are no tasks."""
    read_with: str = ""
    """The digest of a layout, if all stored readings were made with that one."""
    tasks_digest: int = 0
    task_count: int = 0
    source: str = ""
    """The address of the Label Studio that holds the project."""
    cursor: str = ""
    """Changes before this moment, on Label Studio's clock, have been pulled."""
    pulling: bool = False
    trained_on: str = ""
    """The `recipe` of the saved model."""
    trained_job: str = ""
    training: Json = field(default_factory=dict)
    """The figures of the last training."""
    slow_on: str = ""
    """The `inputs` that slow parts were last run on."""
    slow_problem: str = ""
    studio_problem: str = ""
    training_problem: str = ""
    disk_problem: str = ""
    """Known only to the process that met it, since it could not be written down."""
    pulled_at: float = 0.0
    checked_at: float = 0.0
    """When the last check of the connection and the config started, if it has ended."""
    audited_at: float = 0.0
    """When every task was last compared with Label Studio's."""

    @property
    def layout(self) -> Layout:
        columns = None if self.columns is None else tuple(self.columns)
        return _layout(self.config, msgspec.json.encode(self.params), columns)

    @property
    def is_read(self) -> bool:
        """The project has been pulled, and read with the present config."""
        return bool(self.cursor) and self.read_with == digest_of(self.layout)

    @cached_property
    def inputs(self) -> str:
        return digest_of([self.tasks_digest, self.config, self.params])

    @property
    def recipe(self) -> str:
        return digest_of([self.inputs, self.slow_on])

    @property
    def version_when_ready(self) -> str:
        return f"e2l-{self.recipe}"

    @property
    def version(self) -> str:
        """Follows the content. It has a second half while the model lags behind the annotations."""
        lagging = self.trained_on != self.recipe or self.problem
        return self.version_when_ready + (
            f"-{digest_of([self.trained_on, self.problem])}" if lagging else ""
        )

    @property
    def stopped_by(self) -> str:
        return self.disk_problem or self.studio_problem or self.training_problem

    @property
    def problem(self) -> str:
        return self.stopped_by or self.slow_problem


def digest_of(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value), digest_size=5).hexdigest()


@lru_cache(16)
def _layout(config: str, params: bytes, columns: tuple[str, ...] | None) -> Layout:
    return resolve(config, parse_params(params.decode()), columns)
