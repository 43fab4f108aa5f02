"""The cluster view that version 0.1 set up: lines in one text, grouped by marking their words."""

import re
from collections.abc import Mapping, Sequence

from e2l.decisions import stand_in
from e2l.errors import InputError
from e2l.model import Model
from e2l.records import Record, Role
from e2l.results import Entity
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag
from ml_backend.studio.params import Params
from ml_backend.views import first_format, wording
from ml_backend.views.answers import Answers, GivenName, read_annotations
from ml_backend.views.cluster.changes import Changes, Submitted
from ml_backend.views.cluster.lines import hidden_places
from ml_backend.views.cluster.marked_task import Line, MarkedTask, task_data
from ml_backend.views.cluster.proposal import Proposal, propose
from ml_backend.views.display import Piece
from ml_backend.views.held import holding
from ml_backend.views.inference import infer
from ml_backend.views.layout import Layout
from ml_backend.views.offer import MAIN, OUT, Flag, Offer, Place
from ml_backend.views.prediction import Prediction
from ml_backend.views.reading import Reading
from ml_backend.views.review import Ledger

NAME = "marked cluster"
WHOLE_CLUSTERS = True
ONE, SEVERAL = "One entity", "Several entities"
LETTERS = "ABCDE"
_LETTERED = re.compile(rf"(?:part\s+)?([{LETTERS}])\s*:(.*)", re.IGNORECASE | re.DOTALL)
_CONTROLS = {
    **dict.fromkeys(("verdict", "pick"), "choices"),
    **dict.fromkeys(("parts", "same_as", "alternatives", "findings"), "textarea"),
}


def fit(tags: Sequence[ConfigTag], params: Params, columns: Sequence[str] | None) -> Layout | None:
    if not {("verdict", "choices"), ("parts", "textarea")} <= {(t.name, t.kind) for t in tags}:
        return None
    if columns and "records" not in columns:
        raise InputError("This label config needs the tasks that `e2l-studio push` makes.")
    found = infer(tags, params, columns, _CONTROLS)
    return Layout(
        NAME,
        "naming",
        found.texts[:1],
        found.labels,
        found.name,
        None,
        "cluster_id",
        found.controls,
    )


def tasks(entity: Entity, records: Mapping[str, Record], fields: Mapping[str, Role]) -> list[Json]:
    return [task_data(entity, records)]


def read(task: Json, layout: Layout) -> Reading:
    cluster = MarkedTask.of(task["data"])
    if cluster is None:
        return Reading()
    reading = holding(task["data"], cluster.held())
    subject = next(iter(cluster.lines()))
    return read_annotations(task, layout, reading, subject, lambda one: _read(one, cluster, layout))


def _read(answers: Answers, cluster: MarkedTask, layout: Layout) -> None:
    lines, offer = cluster.lines(), _offer(answers, cluster, layout)
    was_mixed = any(place in LETTERS[1:] for place in offer.lines.values())
    several = answers.one(layout.control("verdict")) == SEVERAL
    placed, marked_by_hand = _marked(answers, cluster, with_suggested=several)
    if marked_by_hand and was_mixed and not several:
        answers.problem("Lines were marked as parts, but One entity was chosen, which counts.")
        placed = {key: place if place == OUT else MAIN for key, place in placed.items()}
    used = sorted(set(placed.values()) - {OUT})
    if several and len(used) < 2 and OUT not in placed.values():
        answers.problem("Several entities was chosen, but no line was marked as another part.")
    names = _part_names(answers, layout, offer, used) if several else {}
    if not several or answers.name().deliberate:
        names = {MAIN: answers.name()} | {
            k: v for k, v in names.items() if v.deliberate or k != MAIN
        }
    if offer.format == 1 and not names.get(LETTERS[-1], GivenName("", True)).deliberate:
        del names[LETTERS[-1]]  # any further parts were folded into this one
    hidden = hidden_places(cluster.held(), [letter for *_, letter in cluster.records], placed)
    given = Submitted(placed, _twins(answers, layout, offer, cluster.cluster_id), names, hidden)
    Changes(answers, cluster.cluster_id, offer, given).say()
    answers.note_evidence([_piece(key, line, layout) for key, line in lines.items()])


def _offer(answers: Answers, cluster: MarkedTask, layout: Layout) -> Offer:
    if answers.offer and answers.offer.format > 1:
        return answers.offer
    findings, offer = answers.every(layout.control("findings")), Offer(1)
    strays, mixed = first_format.strays_in(findings), any(f.startswith("Mixed") for f in findings)
    untouched = _marked(answers, cluster, with_suggested=True, with_own=False)[0]
    for row, (key, (*_, letter)) in enumerate(zip(cluster.lines(), cluster.records, strict=False)):
        suggested = untouched[key] if untouched[key] != MAIN else letter if mixed else MAIN
        offer.lines[key] = OUT if row in strays else suggested
    twins = first_format.twins_in(findings)
    if not answers.typed(same_as := layout.control("same_as")):
        twins += answers.every(same_as)
    offer.places = {f"→{key}": Place(key, records=[stand_in(key)], joined=True) for key in twins}
    return offer


def _marked(
    answers: Answers, cluster: MarkedTask, with_suggested: bool, with_own: bool = True
) -> tuple[dict[str, str], bool]:
    """Each line's place, and whether the person marked a part. An unmarked line is in A."""
    lines = cluster.lines()
    placed, by_hand = dict.fromkeys(lines, MAIN), False
    for mark in answers.marks(lambda tag: len(cluster.text)):
        place = OUT if mark.label == Flag.WRONG.value else mark.label.removeprefix("Part ")
        counts = with_own if mark.by_hand else with_suggested or place == OUT
        if counts and place in (*LETTERS, OUT):
            by_hand |= mark.by_hand and place not in (MAIN, OUT)
            for key, line in lines.items():
                if mark.start < line.end and mark.end > line.number_start:
                    placed[key] = place
    return placed, by_hand


def _part_names(
    answers: Answers, layout: Layout, offer: Offer, used: Sequence[str]
) -> dict[str, GivenName]:
    """An entry without a letter names the only part that is left, or the part of its position."""
    entries = [" ".join(text.split()) for text in answers.every(layout.control("parts"))]
    found = [_LETTERED.fullmatch(text) for text in entries]
    texts = {each[1].upper(): each[2].strip() for each in found if each}
    for place, text in ((n, text) for n, text in enumerate(entries) if not found[n]):
        unnamed = [letter for letter in used if letter not in texts]
        if len(unnamed) == 1 or (len(entries) == len(used) and used[place] in unnamed):
            texts[unnamed[0] if len(unnamed) == 1 else used[place]] = text
        else:
            answers.problem(f'"{text}" has no letter, so it names no part. Write "B: {text}".')
    if offer.format == 1:
        typed = answers.typed(layout.control("parts"))
        return {letter: GivenName(text, typed and bool(text)) for letter, text in texts.items()}
    return {
        letter: GivenName(text, text != (offer.places.get(letter) or Place()).name)
        for letter, text in texts.items()
    }


def _twins(answers: Answers, layout: Layout, offer: Offer, cluster_id: str) -> list[str]:
    """The slots of the ids under "Same entity as". A typed one is added to the offer's places."""
    slots = {each.entity_id: slot for slot, each in offer.places.items() if each.records}
    typed = list(dict.fromkeys(answers.every(layout.control("same_as"))))
    for key in typed:
        if key not in slots and key != cluster_id:
            answers.problem(f'"{key}" is not the id of a cluster, so nothing was joined.', key)
            slots[key] = f"→ {key}"
            offer.places[slots[key]] = Place(key, records=[stand_in(key)])
    return [slots[key] for key in typed if key in slots]


def _piece(key: str, line: Line, layout: Layout) -> Piece:
    return Piece(key, 0, line.end - line.start, layout.text.name, line.start)


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
) -> list[Json | None]:
    clusters = [MarkedTask.of(task["data"]) for task in tasks]
    lines = [each.lines() if each else {} for each in clusters]
    _, proposals = propose(model, ledger, [list(each) for each in lines], [LETTERS] * len(tasks))
    notices = wording.notices(ledger, warning)
    return [
        _show(proposal, own, Prediction(layout, task["data"]), layout, notices)
        if proposal
        else None
        for task, own, proposal in zip(tasks, lines, proposals, strict=True)
    ]


def _show(
    proposal: Proposal,
    lines: Mapping[str, Line],
    prediction: Prediction,
    layout: Layout,
    notices: Sequence[str],
) -> Json:
    findings, mixed = proposal.findings(), len(proposal.groups) > 1
    # This screen cannot show other clusters' records, nor send a line to one.
    proposal.lines |= dict.fromkeys(proposal.strays, OUT)
    proposal.others = proposal.twins if layout.control("same_as") else {}
    proposal.record_in(prediction.offer)
    for key, place in proposal.lines.items():
        if mixed or place == OUT:
            label = Flag.WRONG.value if place == OUT else f"Part {place}"
            prediction.mark(label, layout.text.name, lines[key].number_start, lines[key].start - 1)
        strongest = sorted(proposal.homes[key][1].spans, key=lambda each: -each.score)[:1]
        prediction.highlight([_piece(key, lines[key], layout)], strongest)
    twins = list(proposal.others.values())
    if twins:
        findings.append(
            f"It is the same entity as {wording.listed([*map(wording.cluster, twins)])}."
        )
    prediction.name(proposal.main)
    prediction.fill(layout.control("verdict"), SEVERAL if mixed else ONE)
    parts = (f"{letter}: {each.name.text}" for letter, each in proposal.groups.items() if mixed)
    prediction.fill(layout.control("parts"), *parts)
    prediction.fill(layout.control("same_as"), *(each.entity_id for each in twins))
    prediction.tell("findings", *notices, *findings)
    return prediction.finish(proposal.score)
