"""The cluster view: a row for each record, with a button for each place where it can go."""

from collections.abc import Mapping, Sequence
from itertools import islice

from e2l.decisions import Kind, stand_in
from e2l.errors import InputError
from e2l.model import Model
from e2l.records import Record, Role
from e2l.results import Entity
from ml_backend.studio.api import Json
from ml_backend.studio.label_config import ConfigTag, cell
from ml_backend.studio.params import Params
from ml_backend.views import display, screens, wording
from ml_backend.views.advice import Adviser
from ml_backend.views.answers import Answers, GivenName, read_annotations
from ml_backend.views.cluster import lines
from ml_backend.views.cluster.changes import Changes, Submitted
from ml_backend.views.cluster.proposal import Proposal, propose
from ml_backend.views.held import PUSHED, Held, holding
from ml_backend.views.layout import Layout
from ml_backend.views.offer import FORMAT, MAIN, OUT, Offer, Place, slot_name
from ml_backend.views.prediction import Prediction
from ml_backend.views.reading import Reading
from ml_backend.views.review import Ledger

NAME = "cluster"
WHOLE_CLUSTERS = True
_FEWEST_LETTERS = 4
# Label Studio would give each button a key of its own, and a slip would move a record. No keyboard
# has this one's code. It is a capital, or the editor would log a slow warning for each repetition.
_NO_KEY = "\N{GREEK CAPITAL LETTER OMEGA}"


def config() -> str:
    return screens.render("cluster.xml")


def fit(tags: Sequence[ConfigTag], params: Params, columns: Sequence[str] | None) -> Layout | None:
    controls = {tag.name: tag for tag in tags if tag.to_name}
    texts = tuple(tag for tag in tags if tag.kind == "text" and tag.name.startswith("line"))
    if not (
        texts
        and "group1" in controls
        and "$groups" in controls["group1"].attributes.get("value", "")
    ):
        return None
    if columns and PUSHED not in columns:
        raise InputError("This label config needs the tasks that `e2l-studio push` makes.")
    labels = tuple(tag for tag in controls.values() if tag.kind == "labels")
    return Layout(NAME, "naming", texts, labels, controls.get("name"), None, "cluster_id", controls)


def tasks(entity: Entity, records: Mapping[str, Record], fields: Mapping[str, Role]) -> list[Json]:
    keys, shown = lines.in_order(entity, records, screens.ROWS)
    held = Held.of([records[key] for key in keys], fields)
    if entity.parts:
        held.parts = "".join(map(lines.letters_of(entity).__getitem__, keys))
    # The editor takes time for every button, so a row gets no more than it is likely to need.
    letters = list(screens.COLOURS)[: min(shown, max(_FEWEST_LETTERS, len(entity.parts) + 2))]
    places = [*letters, *[OUT] * (entity.size > 1), *map(slot_name, screens.SLOTS)]
    return [
        {
            "name": entity.name,
            "cluster_id": entity.entity_id,
            "summary": lines.summary(entity, shown),
            "columns": display.FIELD_SEPARATOR.join(fields) * (len(fields) > 1),
            "lines": [display.line(records[key]).text for key in keys[:shown]],
            "groups": [[{"value": place, "hotkey": _NO_KEY} for place in places]] * shown,
            PUSHED: held.as_json(),
        }
    ]


class _Task:
    def __init__(self, data: Json, layout: Layout) -> None:
        self.held = Held.within(data, PUSHED) or Held(0)
        self.records, self.cluster_id = self.held.records(), cell(data, "cluster_id")
        count = len(data["lines"]) if isinstance(data.get("lines"), list) else 0
        self.rows = {
            str(record.record_id): (record, text.name, layout.control(f"group{row}"))
            for row, (record, text) in enumerate(
                zip(self.records[:count], layout.texts, strict=False), 1
            )
        }
        first = layout.control("group1")
        self.letters = (
            "".join(each for each in first.options(data) if len(each) == 1) if first else ""
        )

    def pieces(self, key: str) -> Sequence[display.Piece]:
        record, tag, _ = self.rows[key]
        return display.line(record, tag).pieces


def read(task: Json, layout: Layout) -> Reading:
    cluster = _Task(task["data"], layout)
    reading = holding(task["data"], cluster.records)
    if not cluster.rows:
        return reading
    return read_annotations(
        task, layout, reading, next(iter(cluster.rows)), lambda one: _read(one, cluster, layout)
    )


def _read(answers: Answers, cluster: _Task, layout: Layout) -> None:
    offer = answers.offer or Offer(FORMAT, places={MAIN: Place(cluster.cluster_id)})
    placed = _placed(answers, cluster, offer)
    joined = [
        slot_name(number)
        for number in screens.SLOTS
        if answers.one(layout.control(f"same{number}")) and slot_name(number) in offer.places
    ]
    for typed in answers.every(layout.control("same_as")):
        answers.problem(f'"{typed}" is not the id of a cluster, so nothing was joined.', typed)
        if typed != cluster.cluster_id:
            offer.places[f"→ {typed}"] = Place(typed, records=[stand_in(typed)])
            joined.append(f"→ {typed}")
    names = {MAIN: answers.name()}
    for letter in islice(screens.COLOURS, 1, None):
        text, offered = answers.one(layout.control(f"name_{letter}")), offer.places.get(letter)
        was = offered or Place()
        names[letter] = GivenName(text, text != was.name and bool(text or was.confirmed))
    pushed_in = cluster.held.parts.ljust(len(cluster.records), MAIN)[: len(cluster.records)]
    shown = dict.fromkeys(cluster.rows, OUT) | placed
    hidden = lines.hidden_places(cluster.records, pushed_in, shown)
    Changes(answers, cluster.cluster_id, offer, Submitted(placed, joined, names, hidden)).say()
    answers.note_evidence([piece for key in cluster.rows for piece in cluster.pieces(key)])
    _read_fields(answers, layout, offer, [key for key, at in placed.items() if at == MAIN])


def _placed(answers: Answers, cluster: _Task, offer: Offer) -> dict[str, str]:
    """Without an offer nothing was chosen for the annotator, and an unmarked line is in A."""
    placed = {}
    for row, (key, (_, _, control)) in enumerate(cluster.rows.items(), 1):
        place = answers.one(control) or MAIN * (answers.offer is None)
        if place == OUT or place in screens.COLOURS or place in offer.places:
            placed[key] = place
        elif place:
            answers.problem(f"Line {row} was sent to {place}, but no cluster was shown there.")
    return placed


def _read_fields(answers: Answers, layout: Layout, offer: Offer, records: Sequence[str]) -> None:
    """Only a correction counts: the best value of a field changes as records come and go."""
    for entry in answers.every(layout.control("fields")):
        field = max(
            (f for f in offer.fields if entry.casefold().startswith(f"{f.casefold()}:")),
            key=len,
            default="",
        )
        value = entry[len(field) + 1 :].strip()
        if not (field and records):
            answers.problem(f'"{entry}" does not start with a field of A and a colon.')
        elif value != offer.fields[field]:
            answers.say(Kind.CALLED, records, act=field, deliberate=True, value=value, field=field)


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, ledger: Ledger, warning: str
) -> list[Json | None]:
    clusters = [_Task(task["data"], layout) for task in tasks]
    adviser, proposals = propose(
        model, ledger, [list(each.rows) for each in clusters], [each.letters for each in clusters]
    )
    notices = wording.notices(ledger, warning)
    return [
        _show(adviser, proposal, cluster, Prediction(layout, task["data"]), layout, notices)
        if proposal and cluster.letters
        else None
        for task, cluster, proposal in zip(tasks, clusters, proposals, strict=True)
    ]


def _show(
    adviser: Adviser,
    proposal: Proposal,
    cluster: _Task,
    prediction: Prediction,
    layout: Layout,
    notices: Sequence[str],
) -> Json:
    main, findings = proposal.main, proposal.findings()
    proposal.record_in(prediction.offer)
    prediction.tell("headline", wording.task(len(proposal.lines)))
    prediction.name(main)
    prediction.tell("confirmed", wording.confirmation(main))
    prediction.tell("terms", wording.top_terms(adviser, proposal.entity, main.records))
    for key, place in proposal.lines.items():
        prediction.fill(cluster.rows[key][2], place)
        pieces = cluster.pieces(key)
        prediction.highlight(pieces, display.strongest(pieces, proposal.homes[key][1].spans))
    for letter, group in islice(proposal.groups.items(), 1, None):
        prediction.fill(layout.control(f"name_{letter}"), group.name.text)
    for number, (slot, other) in enumerate(proposal.others.items(), 1):
        prediction.tell(f"candidate{number}", *wording.candidate(adviser, slot, other, MAIN))
        prediction.fill(layout.control(f"same{number}"), "Same entity" * other.joined)
    advice = ["To say no, click A on those lines."] * bool(findings)
    prediction.tell("findings", *notices, *findings, *advice)
    if len(proposal.groups) == 1:
        corrected = adviser.resolution.fields.get(
            str(adviser.resolution.entity(main.records[0])), {}
        )
        prediction.offer.fields = proposal.entity.fields | corrected
        prediction.fill(layout.control("fields"), *wording.golden_record(prediction.offer.fields))
    return prediction.finish(proposal.score)
