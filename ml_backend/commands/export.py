"""`e2l-studio export`: the user's rows, with each one's final entity and name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from e2l.api import label
from e2l.errors import InputError
from e2l.files.table import Table
from e2l.options import Options
from e2l.records import Record
from e2l.results import Labelling
from ml_backend.studio.api import MODEL_TITLE, Json, Studio
from ml_backend.studio.label_config import cell
from ml_backend.studio.params import parse_params
from ml_backend.views import layout, read_task
from ml_backend.views.decisions import Settled, agreed_name, joined, lone_id, part_id, settle
from ml_backend.views.offer import Flag

COLUMNS = ("e2l_entity_id", "e2l_name", "e2l_confirmed")


def export(studio: Studio, project: Json, source: tuple[Table, list[Record]] | None) -> Table:
    """`source` is the file that was pushed. Without it, the rows are those of the tasks."""
    tasks = [task for page in studio.task_pages(project["id"]) for task in page]
    connections = sorted(
        studio.call("GET", "/api/ml/", project=project["id"]),
        key=lambda each: each["title"] != MODEL_TITLE,
    )
    params = parse_params(connections[0]["extra_params"] if connections else None)
    found = layout.resolve(
        project["label_config"],
        params,
        sorted({key for task in tasks for key in task["data"]}) or None,
    )
    if found.job == "tagging":
        raise InputError(
            "This project tags spans. Export it from Label Studio as JSON, which `e2l ner` reads."
        )
    settled = settle([read_task(task, found) for task in tasks])
    records, names = _apply_findings(settled, params.options.fast)

    # The record view knows its records by task id; the file knows them by their own.
    own_id = {
        str(task["id"]): cell(task["data"], "record_id") for task in tasks if found.view == "record"
    }
    by_id = {own_id.get(str(each.record_id)) or str(each.record_id): each for each in records}
    if source:
        table, rows = source[0], _match(source[1], by_id, project["title"])
    elif found.view == "record":
        by_task = {each.record_id: each for each in records}
        table, rows = (
            Table.of_dicts([{"task_id": task["id"], **task["data"]} for task in tasks]),
            [by_task[str(task["id"])] for task in tasks],
        )
    else:
        cluster_of = {
            each[0]: task["data"]["cluster_id"]
            for task in tasks
            for each in task["data"].get("records", ())
        }
        rows = records
        table = Table(
            ["record_id", "cluster_id", "text"],
            [[each.record_id, cluster_of[each.record_id], each.text] for each in rows],
        )

    final = [
        Record(
            each.text,
            each.entity_id
            if each.entity_id and not each.wrong
            else lone_id(own_id.get(str(each.record_id)) or each.record_id),
        )
        for each in rows
    ]
    entities = {each.entity_id: each for each in _label(final, names, params.options.fast).entities}
    kept = [place for place, name in enumerate(table.header) if name not in COLUMNS]
    added = [entities[str(each.entity_id)] for each in final]
    return Table(
        [*(table.header[place] for place in kept), *COLUMNS],
        [
            [*(row[place] for place in kept), each.entity_id, each.name, each.confirmed]
            for row, each in zip(table.rows, added, strict=True)
        ],
    )


def _label(records: Sequence[Record], names: Mapping[str, str], options: Options) -> Labelling:
    present = {each.entity_id for each in records}
    return label(
        records,
        replace(options, entities=()),
        names={key: name for key, name in names.items() if key in present},
    )


def _apply_findings(settled: Settled, options: Options) -> tuple[list[Record], dict[str, str]]:
    """In the record view people confirm a finding as a whole, and the engine has the details."""
    verdicts = settled.verdicts
    if not any(verdict.ticked - {Flag.WRONG} for verdict in verdicts.values()):
        return settled.records, settled.names
    names: dict[str, str | None] = dict(settled.names)
    moved: dict[str, str] = {}
    pairs = []
    for entity in _label(settled.records, settled.names, options).entities:
        key, verdict = entity.entity_id, verdicts.get(entity.entity_id)
        if verdict and Flag.MIXED in verdict.ticked:
            for number, part in enumerate(entity.parts):
                new = part_id(key, chr(ord("A") + number)) if number else key
                names[new] = verdict.part_name(part.record_ids)
                moved |= dict.fromkeys(part.record_ids, new)
        if verdict and Flag.DUPLICATE in verdict.ticked:
            pairs += [
                (key, other)
                for other in entity.same_as
                if other not in verdicts or Flag.DUPLICATE not in verdicts[other].rejected
            ]
    home = joined(pairs)
    for group in set(home.values()):
        made = [
            each
            for key in home
            if home[key] == group and key in verdicts
            for each in verdicts[key].decisions
        ]
        names[group] = agreed_name(
            each for each in made if Flag.MIXED not in each.ticked
        ) or names.get(group)
    ids = [moved.get(str(each.record_id), each.entity_id) for each in settled.records]
    records = [
        replace(each, entity_id=home.get(key or "", key))
        for each, key in zip(settled.records, ids, strict=True)
    ]
    return records, {key: name for key, name in names.items() if name}


def _match(wanted: Sequence[Record], by_id: Mapping[str, Record], title: str) -> list[Record]:
    """A row whose task was deleted stays as it came."""
    rows = [by_id.get(str(each.record_id), each) for each in wanted]
    changed = next(
        (old for old, new in zip(wanted, rows, strict=True) if old.text != new.text), None
    )
    if changed or not any(each.record_id in by_id for each in wanted):
        raise InputError(
            f"Record {(changed or wanted[0]).record_id!r} is not as the project {title!r} has it. "
            "Give the file and the column options that were pushed, or only --project."
        )
    return rows
