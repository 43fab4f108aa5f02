import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ml_backend.studio.api import Json, Studio
from ml_backend.studio.transport import NotFoundError, StudioError


@dataclass(frozen=True, order=True)
class ProjectKey:
    """A reinstalled Label Studio reuses ids, so a project is also known by when it was made."""

    id: int
    created: int

    def __str__(self) -> str:
        return f"{self.id}.{self.created}"

    def fetch(self, studio: Studio) -> tuple[Json, datetime]:
        """The project, and the time on Label Studio's own clock."""
        with suppress(NotFoundError):
            project, now = studio.project(self.id)
            if self.of(project) == self:
                return project, now
        raise StudioError(
            f"Project {self.id} at {studio.url} is missing, or is not the project that asks. "
            "Check that LABEL_STUDIO_URL is the address of the Label Studio that uses this "
            "backend, and that the token is of the project's organisation."
        )

    @classmethod
    def of(cls, project: Json) -> ProjectKey:
        return cls(
            int(project["id"]), int(datetime.fromisoformat(project["created_at"]).timestamp())
        )

    @classmethod
    def parse(cls, text: str) -> ProjectKey | None:
        found = re.fullmatch(r"([0-9]{1,15})\.([0-9]{1,15})", text)
        return cls(int(found[1]), int(found[2])) if found else None
