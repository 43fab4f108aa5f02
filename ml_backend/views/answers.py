"""One annotation's results. Label Studio stores whatever it is sent, so none is trusted."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from e2l.decisions import Kind, Statement
from e2l.records import as_text
from ml_backend.studio import controls
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.views import dates
from ml_backend.views.display import Piece, in_records
from ml_backend.views.layout import Layout
from ml_backend.views.offer import Offer
from ml_backend.views.reading import Evidence, Problem, Reading

_NUMBERED = re.compile(r"(\d+)\. (.+)", re.DOTALL)


@dataclass(frozen=True)
class Mark:
    by_hand: bool
    label: str
    tag: str
    start: int
    end: int


@dataclass(frozen=True)
class GivenName:
    text: str
    deliberate: bool
    act: str = "name"


@dataclass
class Said:
    """What one annotation says, as a view collects it."""

    statements: list[Statement] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)


class Answers:
    def __init__(self, annotation: Json, task: Json, layout: Layout, subject: str = "") -> None:
        """`subject` is a record of the task. It tells its acts from the same acts elsewhere."""
        self._annotation, self._layout, self._subject = annotation, layout, subject
        self._dates = dates.kept(task, annotation)
        results = [e for e in _dicts(annotation.get("result")) if isinstance(e.get("value"), dict)]
        self._results = defaultdict(list)
        for each in results:
            self._results[str(each.get("from_name"))].append(each)
        self.offer = Offer.among(results, layout.text.name)
        # "Create annotations from predictions" leaves none of the editor's traces.
        self.unreviewed = bool(
            annotation.get("parent_prediction")
            and not annotation.get("lead_time")
            and not any("origin" in each for each in results)
        )
        self.said = Said()

    @property
    def is_ground_truth(self) -> bool:
        return bool(self._annotation.get("ground_truth"))

    def every(self, control: ConfigTag | None) -> list[str]:
        return [
            text for each in self._of(control) if control for text in controls.read(control, each)
        ]

    def one(self, control: ConfigTag | None) -> str:
        """The last, since a TextArea without a limit appends a correction to the suggestion."""
        return " ".join("".join(self.every(control)[-1:]).split())

    def typed(self, control: ConfigTag | None) -> bool:
        return not self.unreviewed and any(
            each.get("origin") != "prediction" for each in self._of(control)
        )

    def name(self) -> GivenName:
        """The main name: picked, typed or left as it was. Its text is empty if there is none."""
        picked, own = self._picked(), self._in_the_box()
        if not picked:
            return own
        # The older screens do not show which of the two counts, so there it is the later one.
        is_open = own.deliberate and own.text and not self._layout.control("terms")
        if is_open and self._date(picked) <= self._date(own):
            self.problem(f'"{own.text}" was typed, so the pick of "{picked.text}" does not count.')
            return own
        return picked

    def _in_the_box(self) -> GivenName:
        """To empty the box is an act only if it held a confirmed name."""
        text, offer = self.one(self._layout.name), self.offer
        if offer:
            return GivenName(text, not offer.had_name(text) and bool(text or offer.main.confirmed))
        return GivenName(text, bool(text) and self.typed(self._layout.name))

    def _picked(self) -> GivenName | None:
        layout = self._layout
        numbered = map(_NUMBERED.fullmatch, self.every(layout.control("alternatives")))
        offered = {found[1]: found[2] for found in numbered if found}
        label = self.one(layout.control("pick"))
        if label == "Top terms":
            text = self.one(layout.control("terms"))
        elif numbers := re.findall(r"\d+", label):
            text = offered.get(numbers[-1], "")
        else:
            return None
        if not text:
            self.problem(f"{label} was ticked, but there is no such name. No name was confirmed.")
        return GivenName(text, bool(text), "pick")

    def marks(self, length: Callable[[str], int]) -> list[Mark]:
        """Each span within its text, people's last. `length` gives that of a tag's text."""
        found = [
            Mark(result.get("origin") != "prediction", label, tag, start, end)
            for control in self._layout.labels
            for result in self._of(control)
            if (tag := str(result.get("to_name") or control.to_name))
            and type(start := result["value"].get("start")) is int
            and type(end := result["value"].get("end")) is int
            and 0 <= start < end <= length(tag)
            for label in controls.read(control, result)
        ]
        return sorted(found, key=lambda mark: mark.by_hand)

    def note_evidence(self, pieces: Sequence[Piece], keep_removals: bool = True) -> None:
        """The highlights that were added, and the suggested ones that were removed."""
        offered, labels = self.offer.spans if self.offer else [], self._layout.evidence_labels
        by_hand = {
            (each.tag, each.start, each.end): each.by_hand
            for each in self.marks(lambda tag: 2**31)
            if each.label in labels
        }
        added = [span for span, own in by_hand.items() if own and span not in offered]
        removed = [span for span in offered if span not in by_hand and keep_removals]
        found: dict[str, tuple[list[tuple[int, int]], ...]] = defaultdict(lambda: ([], []))
        for side, spans in enumerate((added, removed)):
            for key, start, end in (part for span in spans for part in in_records(pieces, *span)):
                found[key][side].append((start, end))
        self.said.evidence += [Evidence(key, (*a,), (*b,)) for key, (a, b) in found.items()]

    def say(
        self,
        kind: Kind,
        records: Iterable[str],
        others: Iterable[str] = (),
        *,
        act: str,
        deliberate: bool,
        value: str = "",
        field: str = "",
        question: str = "",
        rests_on: Iterable[str] = (),
    ) -> None:
        """`act` tells what the person did. It keeps its date for as long as it stays the same."""
        basis = () if deliberate else tuple(rests_on)
        # A repetition has a key of its own, or it would rest on itself.
        key = self._key(act + " again" * bool(basis), value if kind is Kind.CALLED else "")
        when, who = self._dated(key, deliberate)
        self.said.statements.append(
            Statement(
                kind,
                (*records,),
                (*others,),
                value,
                field,
                question,
                deliberate,
                who,
                when,
                key,
                basis,
            )
        )

    def problem(self, text: str, unless_cluster: str = "") -> None:
        when, who = self._dated("", True)
        self.said.problems.append(Problem(text, who, when, unless_cluster))

    def _key(self, act: str, value: str) -> str:
        text = "\n".join([self._subject, act, value])
        return "~" + blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()

    def _date(self, name: GivenName) -> str:
        return self._dated(self._key(name.act, name.text), True)[0]

    def _dated(self, key: str, deliberate: bool) -> tuple[str, str]:
        def first(*names: str) -> str:
            return next((as_text(found) for n in names if (found := self._annotation.get(n))), "")

        if deliberate:
            edited = first("updated_at", "created_at"), first("updated_by", "completed_by")
            return self._dates.get(key, edited)
        return first("created_at", "updated_at"), first("completed_by")

    def dates(self) -> Json:
        """As `dates.kept` reads them back."""
        acts = {e.key: [e.when, e.who] for e in self.said.statements if e.deliberate}
        return {str(self._annotation.get("id")): acts} if acts else {}

    def _of(self, control: ConfigTag | None) -> list[Json]:
        return self._results.get(control.name, []) if control else []


def read_annotations(
    task: Json, layout: Layout, reading: Reading, subject: str, read: Callable[[Answers], None]
) -> Reading:
    """The reading with what `read` finds in each annotation that counts."""
    found = list(_read_each(task, layout, subject, read))
    counted = [each for each in found if each.is_ground_truth] or found
    overruled = [e for e in found if e not in counted and e.dates()]
    for each in overruled:
        each.said.problems.clear()
        each.problem(
            "Another annotation is marked as the ground truth, so this one does not count."
        )
    reviews = [not each.dates() for each in counted if each.offer]
    return replace(
        reading,
        statements=tuple(said for each in counted for said in each.said.statements),
        evidence=tuple(said for each in counted for said in each.said.evidence),
        problems=tuple(said for each in (*counted, *overruled) for said in each.said.problems),
        accepted=all(reviews) if reviews else None,
        dates={key: acts for each in counted for key, acts in each.dates().items()},
    )


def _read_each(
    task: Json, layout: Layout, subject: str, read: Callable[[Answers], None]
) -> Iterator[Answers]:
    for annotation in _dicts(task.get("annotations")):
        if not annotation.get("was_cancelled"):
            read(answers := Answers(annotation, task, layout, subject))
            if answers.dates() or not answers.unreviewed:
                yield answers


def _dicts(items: object) -> list[Json]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
