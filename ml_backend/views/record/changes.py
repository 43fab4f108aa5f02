"""What a person says by leaving a record's suggestion as it is, or by changing it."""

from e2l.decisions import Kind, lone_id, stand_in
from ml_backend.views import first_format, screens
from ml_backend.views.answers import Answers
from ml_backend.views.held import id_of
from ml_backend.views.layout import Layout
from ml_backend.views.offer import FORMAT, Flag, Offer, Place
from ml_backend.views.record.task import RecordTask

SAME_ENTITY, ONLY_THIS = "Same entity", "Only this record"
PART = "part "
"""In an offer, before the number of each part of a cluster that seems mixed."""


def slot_name(number: int) -> str:
    return f"→{number}"


class Changes:
    def __init__(self, answers: Answers, task: RecordTask, layout: Layout) -> None:
        self._answers, self._task, self._layout = answers, task, layout
        self._offer = answers.offer or Offer(FORMAT)
        self._key, self._alone = task.key, lone_id(id_of(task.key))
        self._findings = answers.every(layout.control("findings"))
        ticks = answers.every(layout.control("flags"))
        self._ticked = {flag for flag in Flag if flag.value in ticks}
        if layout.control("whole") and Flag.MIXED in self._offer.flags:
            self._ticked |= set() if answers.one(layout.control("whole")) else {Flag.MIXED}
        self._shown, self._typed = self._clusters()

    def say(self) -> None:
        goes_to, deliberate = self._destination()
        left = goes_to != self._shown
        home = goes_to if left else self._part_or_whole()
        self._place(home, deliberate)
        if self._shown and not (left and self._typed):
            self._say_twins()
        self._say_name(home, left)
        # The highlights were evidence for the cluster that was shown.
        self._answers.note_evidence(self._task.pieces, keep_removals=not left)

    def _clusters(self) -> tuple[str, str]:
        """The cluster that was shown, and another that the person entered, if any."""
        answers, offer, control = self._answers, self._answers.offer, self._layout.cluster
        given, entered = self._task.record.entity_id or "", answers.one(control)
        if not offer:
            is_new = entered and entered != given
            if is_new and not answers.typed(control):
                return entered, ""
            return given, entered if is_new else ""
        shown = offer.main.entity_id or next(filter(offer.had_entity, (entered, given)), "")
        if control and shown and not entered and offer.format == 1 and control.kind != "textarea":
            return shown, ""  # which may not have been able to show the id
        was_filled = offer.format == 1 or bool(offer.lines)
        if control and shown and not entered and was_filled:
            return shown, self._alone
        return shown, entered if entered != shown else ""

    def _destination(self) -> tuple[str, bool]:
        """Where the record goes, and whether the person chose that."""
        offer, was_wrong = self._offer, Flag.WRONG in self._offer.flags
        sent = [
            offer.places[slot_name(number)]
            for number in screens.SLOTS
            if self._answers.one(self._layout.control(f"same{number}")) == ONLY_THIS
            and slot_name(number) in offer.places
        ]
        was_sent = offer.places.get(offer.lines.get(self._key, ""))
        wanted = [self._typed] * bool(self._typed) + [
            e.entity_id for e in sent if e is not was_sent
        ]
        if wanted[1:]:
            self._answers.problem(f"The record was sent to two clusters. It went to {wanted[0]}.")
        if wanted:
            return wanted[0], True
        if sent:
            return sent[0].entity_id, False
        if Flag.WRONG in self._ticked:
            return self._alone, not was_wrong
        return self._shown, was_wrong or bool(was_sent and was_sent.records)

    def _place(self, home: str, deliberate: bool) -> None:
        say, key = self._answers.say, self._key
        rests_on = self._offer.main.rests_on
        records = [key, stand_in(home)] if home else [key]
        act = f"in {home}"
        say(Kind.SAME, records, act=act, deliberate=deliberate, question=key, rests_on=rests_on)
        for old in dict.fromkeys([self._shown, self._task.record.entity_id]):
            if old and old != home and not home.startswith(f"{old}:part-"):
                others = [stand_in(old)]
                say(
                    Kind.DIFFERENT, [key], others, act=act, deliberate=deliberate, rests_on=rests_on
                )

    def _part_or_whole(self) -> str:
        """The record's own part, if the person agrees that the cluster is mixed."""
        answers, cluster, was_mixed = self._answers, self._shown, Flag.MIXED in self._offer.flags
        finding = next((each for each in self._findings if each.startswith("Mixed cluster?")), "")
        parts = [place for slot, place in self._offer.places.items() if slot.startswith(PART)]
        here = [self._key in each.records for each in parts]
        here = here or [is_here for *_, is_here in first_format.parts_in(finding)]
        nodes = [first_format.part_stand_in(cluster, number) for number in range(len(here))]
        if Flag.MIXED not in self._ticked or not cluster:
            for node in nodes[1:] if was_mixed else ():
                answers.say(Kind.JOINED, nodes[:1], [node], act="whole", deliberate=True)
            return cluster
        if not (was_mixed and any(here)):
            return self._own_part()
        for number, node in enumerate(nodes[1:], 1):
            answers.say(Kind.DIFFERENT, [node], nodes[:number], act="mixed", deliberate=False)
        for node, part in zip(nodes, parts, strict=False):
            answers.say(Kind.FOLLOWS, part.records, [node], act="mixed", deliberate=False)
        if not parts:
            question = first_format.LISTED_PARTS
            answers.say(
                Kind.FOLLOWS,
                [self._key],
                nodes[:1],
                act="mixed",
                deliberate=False,
                value=finding,
                question=question,
            )
        return nodes[here.index(True)][1:]

    def _own_part(self) -> str:
        """Mixed cluster was ticked by hand: the records that get one name are one part."""
        name, whole = self._answers.name(), stand_in(self._shown)
        if not (name.deliberate and name.text):
            self._answers.problem(
                "Mixed cluster was ticked, but we do not know the parts. Tick it on the records "
                "of the other entity and type its name, or move them."
            )
            return self._shown
        part = f"{self._shown}:part-{name.text}"
        self._answers.say(Kind.DIFFERENT, [stand_in(part)], [whole], act="mixed", deliberate=True)
        return part

    def _say_twins(self) -> None:
        answers, offer, own = self._answers, self._offer, [stand_in(self._shown)]
        others = {slot: each for slot, each in offer.places.items() if slot.startswith("→")}
        if offer.format == 1:
            others = {key: Place(key, joined=True) for key in first_format.twins_in(self._findings)}
        by_flag = Flag.DUPLICATE in self._ticked
        if by_flag and not any(each.joined for each in others.values()):
            answers.problem(
                "Duplicate cluster was ticked, but we do not know of which. Type the other "
                "cluster's id as the cluster of these records."
            )
        for slot, other in others.items():
            if control := self._layout.control(f"same{slot.removeprefix('→')}"):
                joined = answers.one(control) == SAME_ENTITY
            elif self._layout.control("flags") and other.joined:
                joined = by_flag
            else:
                continue
            sizes = {self._shown: offer.main.size, other.entity_id: other.size}
            answers.say(
                Kind.JOINED if joined else Kind.DIFFERENT,
                own,
                [stand_in(other.entity_id)],
                act=f"{joined} {other.entity_id}",
                deliberate=joined != other.joined,
                value=min(sizes, key=lambda each: (-sizes[each], len(each), each)) * joined,
                rests_on=other.rests_on,
            )

    def _say_name(self, home: str, left: bool) -> None:
        name = self._answers.name()
        if Flag.MIXED in self._ticked.difference(self._offer.flags) and not name.deliberate:
            return  # we named the whole, which the person says is not one entity
        # What was suggested, and what could be picked, names the cluster that the record left.
        if left and name.deliberate and name.act == "pick":
            self._answers.problem(f'The record left its cluster, so "{name.text}" was not taken.')
        elif (name.deliberate and (name.text or not left)) or (name.text and not left):
            self._answers.say(
                Kind.CALLED,
                [self._key],
                [stand_in(home)] if home else [],
                act=name.act,
                deliberate=name.deliberate,
                value=name.text,
                rests_on=self._offer.main.name_rests_on,
            )
