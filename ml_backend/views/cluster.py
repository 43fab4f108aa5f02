"""The cluster view: one task for each cluster."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from e2l.api import train
from e2l.model import Model
from e2l.naming import Name
from e2l.records import Record
from e2l.results import Entity, Member
from ml_backend.studio.api import Json
from ml_backend.views.answers import Answers, Spans
from ml_backend.views.cluster_task import LETTERS, ClusterTask, Line, letters_of
from ml_backend.views.decisions import Decision, Reading, Verdict, part_id
from ml_backend.views.layout import Layout
from ml_backend.views.offer import Flag
from ml_backend.views.prediction import Prediction, describe, suggested_name, twins_finding

if TYPE_CHECKING:
    from ml_backend.views import DecisionsIn

ONE, SEVERAL = "One entity", "Several entities"
_LETTERED = re.compile(rf"(?:part\s+)?([{LETTERS}])\s*:(.*)", re.IGNORECASE | re.DOTALL)
# If this share of a part's shown records ended up together, the others go with them.
_CLEAR_SHARE = 0.7


def read(task: Json, layout: Layout) -> Reading:
    cluster = ClusterTask.of(task["data"])
    if cluster is None:
        return Reading(())
    key, answers = cluster.cluster_id, Answers.last(task, layout)
    if answers is None or (answers.unreviewed and not answers.name()[1]):
        return Reading(
            tuple(Record(text, key, record_id) for record_id, text, _ in cluster.records)
        )

    several, lines = answers.one(layout.verdict) == SEVERAL, cluster.lines
    wrong, letters = set(), ["A"] * len(lines)
    for _, label, start, end in answers.marks(len(cluster.text)):
        for row in (
            row for row, line in enumerate(lines) if start < line.end and end > line.number_start
        ):
            if label == Flag.WRONG.value:
                wrong.add(row)
            elif several and label.removeprefix("Part ") in list(LETTERS):
                letters[row] = label[-1]
                wrong.discard(row)
    letters += _carry(
        cluster, {row: letter for row, letter in enumerate(letters) if row not in wrong}
    )
    ids = {letter: part_id(key, letter) for letter in LETTERS} | {min(letters): key}
    added, removed = answers.evidence(len(cluster.text))
    records = [
        Record(text, ids[letter], record_id)
        for (record_id, text, _), letter in zip(cluster.records, letters, strict=True)
    ]
    for row, line in enumerate(lines):
        records[row] = replace(
            records[row],
            wrong=row in wrong,
            marked=_within(added, line),
            unmarked=_within(removed, line),
        )

    names = _part_names(answers, layout) if several else {"A": answers.name()}
    blank = Decision(key, str(task.get("id")), answers.moment, rejected=(Flag.MIXED,))
    decisions = [
        replace(blank, entity_id=ids[letter], name=name, corrected=corrected)
        for letter in sorted(set(letters))
        for name, corrected in [names.get(letter, (None, False))]
    ]
    accepted = not any(corrected for _, corrected in names.values()) if answers.offer else None
    return Reading(
        tuple(records), (*_with_twins(decisions[0], answers, layout), *decisions[1:]), accepted
    )


def _within(spans: Spans, line: Line) -> Spans:
    return tuple(
        (start - line.start, end - line.start)
        for start, end in spans
        if start < line.end and end > line.start
    )


def _carry(cluster: ClusterTask, shown: dict[int, str]) -> list[str]:
    """The parts of the records that have no line, given the parts of the rows that have one."""
    hidden = cluster.records[len(cluster.lines) :]
    went: dict[str, Counter[str]] = defaultdict(Counter)
    for row, letter in shown.items():
        went[cluster.records[row][2]][letter] += 1
    follows = {old: counts.most_common(1)[0][0] for old, counts in went.items()}
    letters = [follows.get(old, min(shown.values(), default="A")) for _, _, old in hidden]
    # Where the annotator cut a part that was imported whole, each record joins the closer piece.
    was_whole = len(went) == 1
    cut = {
        old
        for old, counts in went.items()
        if max(counts.values()) < (1 if was_whole else _CLEAR_SHARE) * counts.total()
    }
    if unsure := [row for row, (_, _, old) in enumerate(hidden) if old in cut]:
        model = train([Record(cluster.records[row][1], letter) for row, letter in shown.items()])
        for row, closest in zip(
            unsure, model.closest([hidden[row][1] for row in unsure]), strict=True
        ):
            letters[row] = closest or letters[row]
    return letters


def _part_names(answers: Answers, layout: Layout) -> dict[str, tuple[str | None, bool]]:
    """An entry without a letter names the part of its position."""
    names: dict[str, tuple[str | None, bool]] = {}
    for place, text in enumerate(answers.every(layout.parts)):
        found = _LETTERED.fullmatch(text)
        letter, name = (found[1].upper(), found[2]) if found else (LETTERS[place : place + 1], text)
        names[letter] = " ".join(name.split()) or None, answers.typed(layout.parts)
    return names


def _with_twins(decision: Decision, answers: Answers, layout: Layout) -> list[Decision]:
    """The decision with the clusters that it joins, and a copy for each of those."""
    twins = tuple(
        key for key in dict.fromkeys(answers.every(layout.same_as)) if key != decision.entity_id
    )
    if not twins and answers.offer and Flag.DUPLICATE in answers.offer.flags:
        return [replace(decision, rejected=(*decision.rejected, Flag.DUPLICATE))]
    copies = [
        replace(decision, entity_id=key, same_as=(decision.entity_id,), rejected=(), borrowed=True)
        for key in twins
    ]
    return [replace(decision, same_as=twins), *copies]


def predict(
    model: Model, tasks: Sequence[Json], layout: Layout, decisions_in: "DecisionsIn", warning: str
) -> list[Json | None]:
    clusters = [ClusterTask.of(task["data"]) for task in tasks]
    homes = [
        [model.home(key) for key, _, _ in cluster.records] if cluster else []
        for cluster in clusters
    ]
    found = [[each for each in own if each] for own in homes]
    keys = {cluster.cluster_id for cluster in clusters if cluster}
    keys |= {key for own in found for entity, _ in own[:1] for key in entity.same_as}
    verdicts = defaultdict(
        lambda: Verdict(()), {key: Verdict(made) for key, made in decisions_in(keys).items()}
    )
    return [
        _advise(
            model,
            cluster,
            own,
            verdicts,
            Prediction(layout, task["data"], cluster.cluster_id, Name(), []),
            warning,
        )
        if cluster and len(own) == len(cluster.records)
        else None
        for task, cluster, own in zip(tasks, clusters, found, strict=True)
    ]


def _advise(
    model: Model,
    cluster: ClusterTask,
    homes: list[tuple[Entity, Member]],
    verdicts: dict[str, Verdict],
    prediction: Prediction,
    warning: str,
) -> Json:
    key = cluster.cluster_id
    verdict, entity = (
        verdicts[key],
        min((entity for entity, _ in homes), key=lambda each: each.entity_id != key),
    )
    name = suggested_name(entity, verdict.name)
    prediction.name = (
        name.overruled(verdict.name, model.options.alternatives) if verdict.name else name
    )
    parts = _parts(homes, entity, verdict)
    letter, findings = letters_of([keys for _, keys in parts]), []
    for row, (line, (_, member)) in enumerate(zip(cluster.lines, homes, strict=False)):
        if member.stray:
            prediction.mark(Flag.WRONG.value, line.number_start, line.start - 1)
            better = (
                f"fits {describe(model, member.better_entity)}"
                if member.better_entity
                else "is unlike the rest"
            )
            findings.append(f"Wrong record? Line {row + 1} {better}.")
        elif parts:
            prediction.mark(f"Part {letter[member.record_id]}", line.number_start, line.start - 1)
        # A line shows only its strongest span, or the screen would be all highlight.
        for span in sorted(member.spans, key=lambda each: -each.score)[:1]:
            if line.start + span.end <= line.end:
                prediction.highlight(line.start + span.start, line.start + span.end, span.score)

    refused = Flag.DUPLICATE in verdict.rejected
    likely = [
        each
        for each in entity.same_as
        if not refused and Flag.DUPLICATE not in verdicts[each].rejected
    ]
    twins = sorted(verdict.same_as.union(likely) - {key}) if prediction.layout.same_as else []
    if twins:
        prediction.flags = [Flag.DUPLICATE]
        findings.append(twins_finding(model, twins))
    if parts:
        findings.insert(0, f"Mixed cluster? It seems to hold {len(parts)} entities.")
    return prediction.finish(
        prediction.name.confidence * (0.25 if findings else 1),
        verdict=[SEVERAL if parts else ONE],
        parts=[
            f"{mark}: {part_name}" for mark, (part_name, _) in zip(LETTERS, parts, strict=False)
        ],
        same_as=twins,
        findings=[*findings, warning],
    )


def _parts(
    homes: list[tuple[Entity, Member]], entity: Entity, verdict: Verdict
) -> list[tuple[str, Sequence[str]]]:
    """Each part's name and records: as an annotator has cut the cluster, or else as we would."""
    cut = defaultdict(list)
    for home, member in homes:
        cut[home.entity_id != entity.entity_id, home.entity_id, home.name].append(member.record_id)
    if len(cut) > 1:
        return [(name, keys) for (_, _, name), keys in sorted(cut.items())]
    own = {member.record_id for _, member in homes}
    parts = [(part.name, [key for key in part.record_ids if key in own]) for part in entity.parts]
    parts = [(name, keys) for name, keys in parts if keys]
    return [*parts] if len(parts) > 1 and Flag.MIXED not in verdict.rejected else []
