"""The record that a task shows: one that `push` made, or one of a user's own import."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from e2l.files import roles
from e2l.records import LONGEST_TEXT, Record, Role, lay_out
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import cell
from ml_backend.views import display
from ml_backend.views.held import PUSHED, Held, key_of
from ml_backend.views.layout import Layout


@dataclass(frozen=True)
class RecordTask:
    record: Record
    pieces: Sequence[display.Piece]

    @property
    def key(self) -> str:
        return str(self.record.record_id)

    @classmethod
    def of(cls, task: Json, layout: Layout) -> RecordTask:
        data, tag = task["data"], layout.text
        cluster = (
            cell(data, layout.cluster_column).strip() if layout.cluster_column else ""
        ) or None
        held = Held.within(data, PUSHED)
        for pushed in held.records()[:1] if held else ():
            shown = display.card(pushed, tag.name)
            if shown.text == tag.render(data):  # unless somebody has edited the task or the config
                return cls(
                    Record(pushed.text, cluster, pushed.record_id, fields=pushed.fields),
                    shown.pieces,
                )
        own_id = cell(data, "record_id").strip() or task.get("id")
        if len(layout.texts) == 1:
            record = Record(text := tag.render(data), cluster, key_of(own_id, text))
            return cls(record, display.plain(record, tag.name).pieces)
        return cls._of_several_texts(data, layout, cluster, own_id)

    @classmethod
    def _of_several_texts(
        cls, data: Json, layout: Layout, cluster: str | None, own_id: object
    ) -> RecordTask:
        """Each Text tag is a field, called after its column."""
        tags = {" ".join(tag.variables): tag for tag in reversed(layout.texts)}
        found = _roles(tuple(reversed(tags)))
        longest = LONGEST_TEXT // len(found) - 2
        (text,), (fields,) = lay_out(found, [[tags[name].render(data)[:longest]] for name in found])
        key = key_of(own_id, text)
        pieces = [
            display.Piece(key, each.start, each.end - each.start, tags[each.name].name, 0)
            for each in fields
        ]
        return cls(Record(text, cluster, key, fields=fields), pieces)


@lru_cache(16)
def _roles(columns: tuple[str, ...]) -> dict[str, Role]:
    """By the headers alone, since every task must be read alike. Else the main tag has the name."""
    naming = roles.find_name([roles.Column(name, ["Some", "Words"], 2) for name in columns])
    names = columns[:1] if naming.guessed or not naming.columns else naming.columns
    role = Role.NAME if names[1:] else Role.TITLE
    return dict.fromkeys(names, role) | {name: Role.OTHER for name in columns if name not in names}
