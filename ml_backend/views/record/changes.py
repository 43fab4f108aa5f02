"""What a person says by leaving a record's suggestion as it is, or by changing it."""

from collections.abc import Iterator

from e2l.decisions import Kind, lone_id, part_id, stand_in
from ml_backend.views import first_format, screens
from ml_backend.views.answers import Answers
from ml_backend.views.held import id_of
from ml_backend.views.layout import Layout
from ml_backend.views.offer import FORMAT, Flag, Offer, Place, larger_id, slot_name
from ml_backend.views.record.parts import Parts
from ml_backend.views.record.task import RecordTask

SAME_ENTITY, ONLY_THIS = "Same entity", "Only this record"


class Changes:
    def __init__(self, answers: Answers, task: RecordTask, layout: Layout) -> None:
        self._answers, self._task, self._layout = answers, task, layout
        self._offer = offer = answers.offer or Offer(FORMAT)
        self._key, self._alone = task.key, lone_id(id_of(task.key))
        self._findings = answers.every(layout.control("findings"))
        self._ticked = self._flags()
        self._shown, self._typed = self._clusters()
        self._chosen = {
            slot: answers.one(control)
            for number in screens.SLOTS
            if (control := layout.control(f"same{number}"))
            and (slot := slot_name(number)) in offer.places
        }
        """What is ticked beside each other cluster."""
        self._was_sent = slot if (slot := offer.lines.get(task.key, "")) in self._chosen else ""

    def say(self) -> None:
        goes_to, deliberate = self._destination()
        left = goes_to != self._shown
        parts = Parts(self._answers, self._key, self._shown, self._findings)
        if self._shown and Flag.MIXED not in self._ticked:
            parts.say_whole()
        is_split = self._shown and Flag.MIXED in self._ticked and not left
        home = parts.say_split() if is_split else goes_to
        self._place(home, deliberate)
        if self._shown:
            self._say_twins(only_changes=left and bool(self._typed))
        self._say_name(home, left)
        # The highlights were evidence for the cluster that was shown.
        self._answers.note_evidence(self._task.pieces, keep_removals=not left)

    def _flags(self) -> set[Flag]:
        ticks, whole = (
            self._answers.every(self._layout.control("flags")),
            self._layout.control("whole"),
        )
        found = {flag for flag in Flag if flag.value in ticks}
        if whole and Flag.MIXED in self._offer.flags and not self._answers.one(whole):
            found.add(Flag.MIXED)
        return found

    def _clusters(self) -> tuple[str, str]:
        """The cluster that was shown, and another that the person entered, if any."""
        answers, offer, control = self._answers, self._answers.offer, self._layout.cluster
        given, entered = self._task.record.entity_id or "", answers.one(control)
        if not offer:
            if entered in ("", given):
                return given, ""
            return (given, entered) if answers.typed(control) else (entered, "")
        shown = offer.main.entity_id or next(filter(offer.had_entity, (entered, given)), "")
        if control and shown and not entered:
            # Other controls than a text box may not have been able to show the id.
            was_filled = control.kind == "textarea" if offer.format == 1 else offer.lines
            return shown, self._alone if was_filled else ""
        return shown, entered if entered != shown else ""

    def _destination(self) -> tuple[str, bool]:
        """Where the record goes, and whether the person chose that."""
        places, was_wrong = self._offer.places, Flag.WRONG in self._offer.flags
        sent = [slot for slot, answer in self._chosen.items() if answer == ONLY_THIS]
        wanted = [self._typed] if self._typed else []
        wanted += [places[slot].entity_id for slot in sent if slot != self._was_sent]
        if len(set(wanted)) > 1:
            self._answers.problem(f"The record was sent to two clusters. It went to {wanted[0]}.")
        if wanted:
            return wanted[0], True
        if Flag.WRONG in self._ticked and not was_wrong:
            return (places[sent[0]].entity_id if sent else self._alone), True
        if sent:
            return places[sent[0]].entity_id, False
        if Flag.WRONG in self._ticked:
            return self._alone, False
        return self._shown, was_wrong or bool(self._was_sent)

    def _place(self, home: str, deliberate: bool) -> None:
        say, key, act = self._answers.say, self._key, f"in {home}"
        rests_on = self._offer.main.rests_on
        records = [key, stand_in(home)] if home else [key]
        say(Kind.SAME, records, act=act, deliberate=deliberate, question=key, rests_on=rests_on)
        left = [self._shown, self._task.record.entity_id]
        if self._was_sent and self._chosen[self._was_sent] != SAME_ENTITY:
            left.append(self._offer.places[self._was_sent].entity_id)
        for old in dict.fromkeys(left):
            if old and old != home and not home.startswith(part_id(old, "")):
                others = [stand_in(old)]
                say(
                    Kind.DIFFERENT, [key], others, act=act, deliberate=deliberate, rests_on=rests_on
                )

    def _say_twins(self, only_changes: bool) -> None:
        own = Place(self._shown, size=self._offer.main.size)
        # To take out a record that is on its own can only mean that it joins nothing.
        is_out = self._shown == self._alone and Flag.WRONG in self._ticked
        for other, ticked in self._twins():
            joined = ticked and not is_out
            if ticked and is_out and not other.joined:
                self._answers.problem("The record was both taken out and joined. It stays alone.")
            if joined != other.joined or not only_changes:
                self._answers.say(
                    Kind.JOINED if joined else Kind.DIFFERENT,
                    [stand_in(self._shown)],
                    [stand_in(other.entity_id)],
                    act=f"{joined} {other.entity_id}",
                    deliberate=joined != other.joined,
                    value=larger_id(own, other) if joined else "",
                    rests_on=other.rests_on,
                )

    def _twins(self) -> Iterator[tuple[Place, bool]]:
        """Each other cluster that the screen asked about, and whether it is ticked as the same."""
        offer, is_flagged = self._offer, Flag.DUPLICATE in self._ticked
        others = {slot: each for slot, each in offer.places.items() if slot.startswith("→")}
        if offer.format == 1:
            others = {key: Place(key, joined=True) for key in first_format.twins_in(self._findings)}
        if is_flagged and not any(each.joined for each in others.values()):
            self._answers.problem(
                "Duplicate cluster was ticked, but we do not know of which. Type the other "
                "cluster's id as the cluster of these records."
            )
        for slot, other in others.items():
            if slot in self._chosen:
                yield other, self._chosen[slot] == SAME_ENTITY
            elif self._layout.control("flags") and other.joined:
                yield other, is_flagged

    def _say_name(self, home: str, left: bool) -> None:
        name = self._answers.name()
        if not name.deliberate:
            # We named the cluster that was shown, and as a whole unless we called it mixed.
            is_split = Flag.MIXED in self._ticked.difference(self._offer.flags)
            if left or is_split or not name.text:
                return
        if left and name.deliberate and name.act == "pick":
            self._answers.problem(f'The record left its cluster, so "{name.text}" was not taken.')
        elif name.text or not left:
            borrowed = [] if name.deliberate else self._offer.main.name_of
            self._answers.say(
                Kind.CALLED,
                [self._key],
                borrowed or ([stand_in(home)] if home else []),
                act=name.act,
                deliberate=name.deliberate,
                value=name.text,
                rests_on=self._offer.main.name_rests_on,
            )
