"""`e2l-studio push --view span`: from tagged texts to a span tagging project."""

from collections import Counter
from collections.abc import Sequence

from e2l.errors import InputError
from e2l.ner.examples import Example, as_row
from ml_backend.commands.push_turn import sole_push
from ml_backend.commands.pusher import Pusher
from ml_backend.studio import label_config
from ml_backend.studio.api import Json


def push_spans(pusher: Pusher, examples: Sequence[Example], title: str, params: Json) -> Json:
    """The project has a label for each that the examples have."""
    counts = Counter(tag.label for each in examples for tag in each.tags)
    if not counts:
        raise InputError(
            "The file has no spans, so its labels are unknown. Tag it with `e2l ner tag` first."
        )
    wanted = {
        row["text"]: {key: row[key] for key in ("text", "spans")} for row in map(as_row, examples)
    }
    config = label_config.for_spans([label for label, _ in counts.most_common()])
    with sole_push(pusher.studio, pusher.backend.url, title, config, pusher.say) as (project, _):
        tasks = pusher.existing(project)
        imported = {task["data"].get("text") for task in tasks}
        if imported - wanted.keys():
            raise InputError(f"The project {title!r} holds other texts. Choose another --title.")
        tasks += pusher.upload(
            project, [data for text, data in wanted.items() if text not in imported]
        )
        pusher.update_predictions(project, pusher.connect(project, params), tasks, len(tasks))
    return project
