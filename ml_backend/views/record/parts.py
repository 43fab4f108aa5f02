"""What a person says on a record's screen about a cluster that holds several entities."""

from collections.abc import Sequence
from functools import partial

from e2l.decisions import Kind, part_id, stand_in, stands_for
from ml_backend.views import first_format
from ml_backend.views.answers import Answers
from ml_backend.views.offer import FORMAT, Flag, Offer

PART = "part "
"""In an offer, before the number of each part of a cluster that seems mixed."""


class Parts:
    def __init__(
        self, answers: Answers, key: str, cluster_id: str, findings: Sequence[str]
    ) -> None:
        self._answers, self._key, self._cluster_id = answers, key, cluster_id
        offer = answers.offer or Offer(FORMAT)
        self._offered = [e.records for slot, e in offer.places.items() if slot.startswith(PART)]
        self._finding = next((each for each in findings if each.startswith("Mixed cluster?")), "")
        here = [key in each for each in self._offered]
        here = here or [is_here for *_, is_here in first_format.parts_in(self._finding)]
        self._is_here = here if Flag.MIXED in offer.flags else []
        self._stand_ins = [
            first_format.part_stand_in(cluster_id, number) for number in range(len(self._is_here))
        ]

    def say_whole(self) -> None:
        say = partial(self._answers.say, act="whole", deliberate=True, value=self._cluster_id)
        for each in self._stand_ins[1:]:
            say(Kind.JOINED, self._stand_ins[:1], [each])
        self._say_followers()

    def _say_followers(self) -> None:
        for each, records in zip(self._stand_ins, self._offered, strict=False):
            self._answers.say(Kind.FOLLOWS, records, [each], act="mixed", deliberate=False)

    def say_split(self) -> str:
        """Returns the id of the record's own part."""
        if not any(self._is_here):
            return self._say_own_part()
        say, parts = partial(self._answers.say, act="mixed", deliberate=False), self._stand_ins
        for number, each in enumerate(parts[1:], 1):
            say(Kind.DIFFERENT, [each], parts[:number])
        self._say_followers()
        if not self._offered:
            question = first_format.LISTED_PARTS
            say(Kind.FOLLOWS, [self._key], parts[:1], value=self._finding, question=question)
        return str(stands_for(parts[self._is_here.index(True)]))

    def _say_own_part(self) -> str:
        """Mixed cluster was ticked by hand: the records that get one name are one part."""
        name, whole = self._answers.name(), stand_in(self._cluster_id)
        if not (name.deliberate and name.text):
            self._answers.problem(
                "Mixed cluster was ticked, but we do not know the parts. Tick it on the records "
                "of the other entity and type its name, or move them."
            )
            return self._cluster_id
        part = part_id(self._cluster_id, name.text)
        self._answers.say(Kind.DIFFERENT, [stand_in(part)], [whole], act="mixed", deliberate=True)
        return part
