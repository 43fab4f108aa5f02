"""`e2l-studio push --view span`: from tagged texts to a span tagging project.

A later push brings the project's labels and open tasks up to the file, and deletes no task.
"""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from contextlib import ExitStack
from typing import Any

from e2l.errors import InputError
from e2l.files import headers
from e2l.ner.examples import Example, as_row
from e2l.ner.starts import spellings
from e2l.ner.taggers import MOST_LABELS
from ml_backend import views
from ml_backend.commands.push_turn import holding, sole_push
from ml_backend.commands.pusher import Pusher
from ml_backend.studio.api import Json
from ml_backend.studio.params import Params
from ml_backend.views.layout import Layout
from ml_backend.views.spans import config, imported_spans


def push_spans(pusher: Pusher, examples: Sequence[Example], where: str | int, params: Json) -> Json:
    """`where` is a project's title or id. It gets a label for each that the examples have."""
    wanted = _distinct(examples, pusher.say)
    counts = Counter(label for spans in wanted.values() for *_, label in spans)
    if not counts:
        raise InputError(
            "The file has no spans, so its labels are unknown. Tag it with `e2l ner tag` first."
        )
    if len(counts) > MOST_LABELS:
        raise InputError(
            f"The file has {len(counts):,} labels. Join some: {MOST_LABELS} can be learnt."
        )
    labels, studio = [label for label, _ in counts.most_common()], pusher.studio
    with ExitStack() as stack:
        url, say = pusher.backend.url, pusher.say
        if isinstance(where, int):
            found = stack.enter_context(holding(studio, url, where, say))
        else:
            found, _ = stack.enter_context(sole_push(studio, url, where, config.new(labels), say))
        tasks = pusher.existing(found)
        project = _with_labels(pusher, found, tasks, labels, wanted)
        had = {task["data"].get("text") for task in tasks}
        if others := len(had - wanted.keys()):
            pusher.say(f"{others:,} texts of the project are not in this file. They stay.")
        _update_spans(pusher, tasks, wanted)
        new = [{"text": text, "spans": spans} for text, spans in wanted.items() if text not in had]
        tasks += pusher.upload(project, new)
        pusher.update_predictions(project, pusher.connect(project, params), tasks, len(tasks))
    return project


def _distinct(examples: Sequence[Example], say: Callable[[str], None]) -> dict[str, list[Any]]:
    """Each text's spans. Of a repeated text, the first that has any."""
    wanted: dict[str, list[Any]] = {}
    given = [each for each in examples if each.text.strip()]
    for each in given:
        wanted[each.text] = wanted.get(each.text) or as_row(each)["spans"]
    if repeated := len(given) - len(wanted):
        say(f"Dropped {repeated:,} repeated texts: each text is one task.")
    if empty := len(examples) - len(given):
        say(f"Dropped {empty:,} empty texts.")
    return wanted


def _layout(project: Json, tasks: Sequence[Json]) -> Layout:
    columns = list(tasks[0]["data"]) if tasks else None
    try:
        layout = views.resolve(project["label_config"], Params(), columns)
    except InputError:
        layout = None
    if not layout or layout.job != "tagging" or layout.text.variables != ["text"]:
        raise InputError(
            f"The project {project['title']!r} does not tag spans in a column called text. "
            "Choose another --title."
        )
    return layout


def _with_labels(
    pusher: Pusher,
    project: Json,
    tasks: Sequence[Json],
    labels: Sequence[str],
    texts: Container[str],
) -> Json:
    """A label goes only if an earlier push brought it, and nothing uses it any more."""
    layout = _layout(project, tasks)
    present = [label for tag in layout.labels for label in tag.options({})]
    matched = spellings(labels, present)
    added = [label for label in labels if label not in matched]
    pushed = {tag.label for task in tasks for tag in imported_spans(task, layout) or ()}
    remaining = {
        tag.label
        for task in tasks
        if task["data"].get("text") not in texts
        for tag in imported_spans(task, layout) or ()
    }
    outdated = pushed.intersection(present).difference(matched.values(), remaining)
    used = outdated & _labels_in_use(pusher, project) if outdated else set()
    if used:
        pusher.say(f"Annotations use the labels {headers.listed(sorted(used))}, so these stay.")
    if not (added or outdated - used):
        return project
    for verb, changed in ("Added", added), ("Removed", sorted(outdated - used)):
        if changed:
            pusher.say(f"{verb} the labels {headers.listed(changed)}.")
    new = config.changed(project["label_config"], layout.labels[0].name, added, outdated - used)
    return pusher.studio.call("PATCH", f"/api/projects/{project['id']}/", {"label_config": new})


def _labels_in_use(pusher: Pusher, project: Json) -> set[str]:
    summary = pusher.studio.call("GET", f"/api/projects/{project['id']}/summary/")
    counted = (summary.get(key) or {} for key in ("created_labels", "created_labels_drafts"))
    return {label for by_tag in counted for counts in by_tag.values() for label in counts}


def _update_spans(pusher: Pusher, tasks: Sequence[Json], wanted: dict[str, list[Any]]) -> None:
    """An annotated task keeps the spans that its annotator corrected, for the tagger to compare."""
    changed = [
        task
        for task in tasks
        if task["data"].get("text") in wanted
        and task["data"].get("spans") != wanted[task["data"]["text"]]
        and not task.get("total_annotations")
    ]
    if changed:
        pusher.say(f"Updating the spans of {len(changed):,} open tasks.")
    for task in changed:
        task["data"]["spans"] = wanted[task["data"]["text"]]
        task["predictions"] = []  # so that it gets a new one
        pusher.studio.update_task(task["id"], data=task["data"])
