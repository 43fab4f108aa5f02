import re
from dataclasses import dataclass
from datetime import datetime

from ml_backend.studio.api import Json


@dataclass(frozen=True, order=True)
class ProjectKey:
    """A reinstalled Label Studio reuses ids, so a project is also known by when it was made."""

    id: int
    created: int

    def __str__(self) -> str:
        return f"{self.id}.{self.created}"

    @classmethod
    def of(cls, project: Json) -> "ProjectKey":
        return cls(
            int(project["id"]), int(datetime.fromisoformat(project["created_at"]).timestamp())
        )

    @classmethod
    def parse(cls, text: str) -> "ProjectKey | None":
        found = re.fullmatch(r"([0-9]{1,15})\.([0-9]{1,15})", text)
        return cls(int(found[1]), int(found[2])) if found else None
