"""What a view finds in one task and its annotations."""

from dataclasses import dataclass, field

from e2l.decisions import Statement
from e2l.ner import Tag
from e2l.ner.corrections import Correction
from e2l.records import Record

Spans = tuple[tuple[int, int], ...]
ScoredPair = tuple[str, str, float]
Dates = dict[str, dict[str, list[str]]]
"""When each annotation's deliberate acts were made, and by whom."""
Drawn = tuple[int, str]
"""A cluster's place in a random sample, and a digest of the clusters that it was drawn from."""


@dataclass(frozen=True)
class Evidence:
    """The stretches of a record's text that people highlighted, and that they took away."""

    record: str
    marked: Spans
    unmarked: Spans


@dataclass(frozen=True)
class Problem:
    """Something that a person entered and that could not take effect."""

    text: str
    who: str = ""
    when: str = ""
    unless_cluster: str = ""
    """It is no problem if the project has this cluster."""


@dataclass(frozen=True)
class DatedCorrection:
    """With the `key` and `phrase` of its correction, by which the store finds it."""

    key: str
    phrase: str
    when: str
    correction: Correction


@dataclass(frozen=True)
class Reading:
    records: tuple[Record, ...] = ()
    """Those that the task holds now, with their keys as ids, in the matcher's clusters."""
    statements: tuple[Statement, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    problems: tuple[Problem, ...] = ()
    dates: Dates = field(default_factory=dict)
    pairs: tuple[ScoredPair, ...] = ()
    """The matcher's scores."""
    audit: Drawn | None = None
    formerly: dict[str, str] = field(default_factory=dict)
    """For each record of a cluster that people spoke of and that was merged away, its id."""
    task_id: int = 0
    is_open: bool = True
    """Nobody has annotated or skipped it."""
    accepted: bool | None = None
    """Whether a suggestion was submitted unedited; None if none was reviewed."""
    tags: tuple[Tag, ...] | None = None
    """In the span view, once the task is annotated."""
    given_tags: tuple[Tag, ...] | None = None
    """Spans that the task was imported with. They stand in for the rules."""
    corrections: tuple[DatedCorrection, ...] = ()
