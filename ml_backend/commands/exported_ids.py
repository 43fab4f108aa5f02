"""The entity ids that a project's exports gave out, so that the next one can keep them.

Label Studio has no place for a project's own data, so they are kept in the header of a webhook that
is switched off. Annotators never load it, and it is deleted with the project.
"""

from collections.abc import Container, Mapping

import msgspec

from e2l.decisions.succession import lasting_ids
from e2l.errors import InputError
from ml_backend.commands.shared import LOCAL_BACKEND
from ml_backend.studio.api import Json, Studio

FORMAT = 1
_PATH, _HEADER = "/ids-of-the-last-export", "E2L-Entity-Ids"


class ExportedIds(msgspec.Struct, frozen=True):
    decided: Mapping[str, str] = {}
    """Each record's entity, as people decided it."""
    repaired: Mapping[str, str] = {}
    """The same, for the records of the entities that only a repair made."""
    format: int = FORMAT

    def for_decided(self, now: Mapping[str, str]) -> dict[str, str]:
        """For each entity of `now`, its id. A repair that people have confirmed keeps its own."""
        return lasting_ids(now, [self.decided, self.repaired], self._retired(now))

    def for_repaired(self, now: Mapping[str, str], taken: set[str]) -> dict[str, str]:
        free = {key: own for key, own in self.repaired.items() if own not in taken}
        return lasting_ids(now, [free], self._retired(now) | taken)

    def of_records(self, keys: Container[str]) -> ExportedIds:
        decided, repaired = (
            {key: own for key, own in each.items() if key in keys}
            for each in (self.decided, self.repaired)
        )
        return ExportedIds(decided, repaired)

    def _retired(self, now: Mapping[str, str]) -> set[str]:
        """An id that was given out never goes to an entity that has none of its records."""
        given = [*self.decided.items(), *self.repaired.items()]
        return {own for _, own in given} - {own for key, own in given if now.get(key) == own}


def load(studio: Studio, project_id: int) -> ExportedIds:
    hooks = _hooks(studio, project_id)
    if not hooks:
        return ExportedIds()
    try:
        found = msgspec.json.decode(hooks[0]["headers"].get(_HEADER, ""), type=ExportedIds)
    except msgspec.DecodeError:
        found = None
    if not found or found.format != FORMAT:
        raise InputError(
            "The entity ids of the last export were stored by a newer E2L, or edited since. "
            f"Upgrade E2L, or delete the project's webhook that ends in {_PATH}; some entities "
            "may then get other ids."
        )
    return found


def save(studio: Studio, project_id: int, ids: ExportedIds) -> None:
    headers = {_HEADER: msgspec.json.encode(ids).decode()}
    if hooks := _hooks(studio, project_id):
        studio.call("PATCH", f"/api/webhooks/{hooks[0]['id']}/", {"headers": headers})
    else:
        backend_url = next((each["url"] for each in studio.connections(project_id)), LOCAL_BACKEND)
        studio.add_marker(project_id, backend_url, _PATH, headers=headers)


def _hooks(studio: Studio, project_id: int) -> list[Json]:
    """Two first exports at once leave two. The older is the one in use."""
    found = (each for each in studio.webhooks(project_id) if each["url"].endswith(_PATH))
    return sorted(found, key=lambda each: each["id"])
