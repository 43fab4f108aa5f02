"""A naming project as Label Studio has it now."""

from dataclasses import dataclass

from e2l.errors import InputError
from ml_backend import views
from ml_backend.studio.api import MODEL_TITLE, Json, Studio
from ml_backend.studio.params import Params, parse_params
from ml_backend.views.layout import Layout
from ml_backend.views.review import Review


@dataclass(frozen=True)
class StoredProject:
    title: str
    tasks: dict[int, Json]
    params: Params
    layout: Layout
    review: Review

    @classmethod
    def pull(cls, studio: Studio, project: Json, copy: list[Json] | None = None) -> StoredProject:
        pages = studio.task_pages(project["id"]) if copy is None else [copy]
        tasks = {task["id"]: task for page in pages for task in page}
        ours = sorted(studio.connections(project["id"]), key=lambda e: e["title"] != MODEL_TITLE)
        return cls.of(project, tasks, parse_params(ours[0]["extra_params"] if ours else None))

    @classmethod
    def of(cls, project: Json, tasks: dict[int, Json], params: Params) -> StoredProject:
        columns = sorted({key for task in tasks.values() for key in task["data"]})
        layout = views.resolve(project["label_config"], params, columns or None)
        if layout.view not in views.NAMING_VIEWS:
            raise InputError(
                f"The project {project['title']!r} tags spans. Push records under another --title; "
                "export spans from Label Studio as JSON, which `e2l ner` reads."
            )
        review = Review([views.read_task(task, layout) for task in tasks.values()])
        return cls(project["title"], tasks, params, layout, review)

    @property
    def view(self) -> views.NamingView:
        return views.NAMING_VIEWS[self.layout.view]
