"""E2L names the clusters of a deduplication, shows the evidence and flags the doubtful ones."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from e2l.api import label, train, write_entities
    from e2l.checks.checker import Memory
    from e2l.errors import InputError
    from e2l.evaluation.measures import Evaluation, evaluate
    from e2l.files.read import read_records
    from e2l.model import Model
    from e2l.naming.review_order import review_order
    from e2l.options import Options
    from e2l.records import Field, Record
    from e2l.results import (
        Candidate,
        Entity,
        Labelling,
        Member,
        Part,
        Reason,
        Span,
        Suggestion,
        Term,
    )

__all__ = [
    "Candidate",
    "Entity",
    "Evaluation",
    "Field",
    "InputError",
    "Labelling",
    "Member",
    "Memory",
    "Model",
    "Options",
    "Part",
    "Reason",
    "Record",
    "Span",
    "Suggestion",
    "Term",
    "evaluate",
    "label",
    "read_records",
    "review_order",
    "train",
    "write_entities",
]


def __getattr__(name: str) -> object:
    """Import on first use, so that `e2l --help` does not wait for NumPy."""
    if name in __all__:
        for path in (
            "errors",
            "results",
            "records",
            "files.read",
            "api",
            "naming.review_order",
            "evaluation.measures",
        ):
            if hasattr(module := import_module(f"e2l.{path}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'e2l' has no attribute {name!r}")
