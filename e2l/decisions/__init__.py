"""What people decided: statements about records, and the one resolver."""

from e2l.decisions.entity_ids import lone_id, part_id
from e2l.decisions.resolver import Clash, Resolution, resolve
from e2l.decisions.statements import Kind, Label, Statement, from_labels, stand_in, stands_for

__all__ = [
    "Clash",
    "Kind",
    "Label",
    "Resolution",
    "Statement",
    "from_labels",
    "lone_id",
    "part_id",
    "resolve",
    "stand_in",
    "stands_for",
]
