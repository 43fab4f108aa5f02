"""A record's prediction: what we propose for it, in the controls that the config has."""

from collections.abc import Sequence
from itertools import islice

from e2l.decisions import stand_in
from e2l.model import Model
from e2l.results import Suggestion
from ml_backend.studio import controls
from ml_backend.studio.api import Json
from ml_backend.views import wording
from ml_backend.views.advice import Adviser, rivals_of
from ml_backend.views.layout import Layout
from ml_backend.views.offer import MAIN, Flag, Place
from ml_backend.views.prediction import Prediction
from ml_backend.views.record.changes import ONLY_THIS, SAME_ENTITY
from ml_backend.views.record.parts import PART
from ml_backend.views.record.proposal import Proposal, Proposer
from ml_backend.views.record.task import RecordTask
from ml_backend.views.review import Ledger

_MATES = 4
# Of a larger part, the other records are not listed in the offer and move only once they are seen.
_MOST_FOLLOWERS = 300


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
) -> list[Json | None]:
    shown = [RecordTask.of(task, layout) for task in tasks]
    homes = [model.home(each.key) for each in shown]
    new = iter(model.suggest([e.record for e, home in zip(shown, homes, strict=True) if not home]))
    found = [Suggestion(*home) if home else next(new) for home in homes]
    rivals = [rivals_of(each.entity, [each.member]) if each.entity else [] for each in found]
    clusters = {each.record.entity_id for each in shown}
    clusters |= {each.entity.entity_id for each in found if each.entity}
    keys = [*(each.key for each in shown), *map(stand_in, filter(None, clusters))]
    adviser = Adviser(model, ledger, keys, (key for own in rivals for key in own))
    proposals = (
        Proposer(adviser, own.record, suggestion).propose(others)
        for own, suggestion, others in zip(shown, found, rivals, strict=True)
    )
    notices = wording.notices(ledger, warning)
    return [
        _Screen(adviser, proposal, own, layout, task["data"]).fill(notices) if proposal else None
        for task, own, proposal in zip(tasks, shown, proposals, strict=True)
    ]


class _Screen:
    def __init__(
        self, adviser: Adviser, proposal: Proposal, task: RecordTask, layout: Layout, data: Json
    ) -> None:
        self._adviser, self._proposal, self._task = adviser, proposal, task
        self._layout, self._data, self._prediction = layout, data, Prediction(layout, data)
        self._sent_to = proposal.fits if layout.control("same1") else ""
        choices = flags.options(data) if (flags := layout.control("flags")) else []
        self._ticks = [
            flag
            for flag in proposal.doubts
            if flag.value in choices and not (flag is Flag.WRONG and self._sent_to)
        ]

    def fill(self, notices: Sequence[str]) -> Json:
        proposal, prediction, layout = self._proposal, self._prediction, self._layout
        self._record_offer()
        prediction.highlight(self._task.pieces, proposal.member.spans)
        prediction.tell("headline", wording.task(1))
        prediction.name(proposal.main)
        prediction.tell("confirmed", wording.confirmation(proposal.main))
        prediction.tell("terms", wording.top_terms(self._adviser, proposal.entity, proposal.mates))
        prediction.fill(layout.cluster, proposal.main.entity_id)
        prediction.fill(layout.control("flags"), *(flag.value for flag in self._ticks))
        self._tell_findings(notices)
        self._tell_mates([key for key in proposal.mates if key != self._task.key])
        for number, (slot, other) in enumerate(proposal.others.items(), 1):
            box = wording.candidate(self._adviser, slot, other, "this")
            prediction.tell(f"candidate{number}", *box)
            answer = ONLY_THIS if slot == self._sent_to else SAME_ENTITY * other.joined
            prediction.fill(layout.control(f"same{number}"), answer)
        return prediction.finish(proposal.score / (1 if self._task.record.entity_id else 2))

    def _record_offer(self) -> None:
        proposal, offer, layout = self._proposal, self._prediction.offer, self._layout
        for number, part in enumerate(proposal.parts):
            own = [self._task.key] if part is proposal.part else []
            listed = dict.fromkeys([*own, *part.record_ids[:_MOST_FOLLOWERS]])
            offer.places[f"{PART}{number}"] = Place(records=list(listed))
        offer.places[MAIN] = proposal.main.as_place()
        offer.places |= {slot: each.as_place(True) for slot, each in proposal.others.items()}
        cluster = [proposal.main.entity_id]
        if self._sent_to or (
            layout.cluster and controls.write(layout.cluster, cluster, self._data)
        ):
            offer.lines = {self._task.key: self._sent_to or MAIN}
        offer.flags = list(self._ticks)
        if proposal.part and layout.control("whole"):
            offer.flags.append(Flag.MIXED)

    def _tell_findings(self, notices: Sequence[str]) -> None:
        proposal, has = self._proposal, self._layout.control
        mixed = self._why_mixed()
        self._prediction.tell("split", mixed)
        found = [] if has("split") else [mixed]
        if proposal.twins and not has("same1"):
            twins = wording.listed([wording.cluster(each) for each in proposal.twins])
            found.append(f"The cluster is the same entity as {twins}.")
        self._prediction.tell("findings", *notices, *found, self._why_stray())

    def _why_mixed(self) -> str:
        if not (own := self._proposal.part):
            return ""
        parts = self._proposal.parts
        sizes = [f"{part.name} ({wording.counted(len(part.record_ids))})" for part in parts]
        why = wording.contrast(own.reason, "this one", "the first")
        return f"The cluster holds {wording.listed(sizes)}.{why}"

    def _why_stray(self) -> str:
        proposal = self._proposal
        if not proposal.is_stray:
            return ""
        other = proposal.others.get(proposal.fits)
        fits = f" It fits {wording.cluster(other)}." if other else ""
        why = wording.contrast(proposal.member.reason, "it", "the cluster")
        box = f"the box under {self._sent_to}" if self._sent_to else "the box below"
        return f"This record does not belong to its cluster.{why}{fits} To say no, untick {box}."

    def _tell_mates(self, keys: Sequence[str]) -> None:
        if keys and self._layout.control("mates"):
            known = (key for key in keys if key in self._adviser.review.records)
            lines = dict.fromkeys(map(self._adviser.line, islice(known, 10 * _MATES)))
            title = f"It is with {wording.counted(len(keys), 'other record')}"
            self._prediction.tell("mates", title, *islice(lines, _MATES))
