"""A new project's settings for a review: the order of its stream, and its table of tasks."""

import time
from collections.abc import Collection

from ml_backend.studio.api import Studio

BY_SCORE = "Uncertainty sampling"
"""The stream then takes the task whose prediction under the model's title has the lowest score."""
_OWN_COLUMNS_SHOWN = ("id", "total_annotations", "annotators")
_QUEUE_PATIENCE = 5.0


def set_up_review(studio: Studio, project_id: int, shown: Collection[str]) -> None:
    """Call it once the tasks are there. `shown` are the keys of their data that the table shows."""
    studio.call("PATCH", f"/api/projects/{project_id}/", {"sampling": BY_SCORE})
    if studio.call("GET", "/api/dm/views/", project=project_id):
        return
    hidden = []
    for column in studio.call("GET", "/api/dm/columns/", project=project_id)["columns"]:
        if column.get("parent") == "data":
            hidden += [f"tasks:data.{column['id']}"] * (column["id"] not in shown)
        elif column["id"] not in ("data", *_OWN_COLUMNS_SHOWN):
            hidden.append(f"tasks:{column['id']}")
    tab = {
        "title": "Review",
        "type": "list",
        "target": "tasks",
        "hiddenColumns": {"explore": hidden, "labeling": hidden},
    }
    studio.call("POST", "/api/dm/views/", {"project": project_id, "data": tab})


def wait_for_queue(studio: Studio, project_id: int, title: str) -> None:
    """Until the backend has put a first task in the queue, as the stream is random before that."""
    deadline, path = (
        time.monotonic() + _QUEUE_PATIENCE,
        f"/api/projects/{project_id}/model-versions/",
    )
    while time.monotonic() < deadline:
        versions = studio.call("GET", path, extended="true")["static"]
        if any(each["model_version"] == title for each in versions):
            return
        time.sleep(0.05)
