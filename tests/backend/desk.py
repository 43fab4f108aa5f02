"""A whole review in one process: the real views, store, push plan and export, with tasks in a dict.

Suggestions come from the store and a model that is retrained only on request, as in the backend.
"""

import json
from copy import deepcopy
from dataclasses import replace
from itertools import count
from pathlib import Path

import e2l
from e2l.files.columns import Columns
from e2l.files.read import read_table
from e2l.files.table import Table
from ml_backend import views
from ml_backend.commands.export import Export
from ml_backend.commands.exported_ids import ExportedIds
from ml_backend.commands.matcher_run import MatcherRun
from ml_backend.commands.push_plan import PushPlan
from ml_backend.commands.stored_project import StoredProject
from ml_backend.storage.store import Store
from ml_backend.studio.params import Params
from ml_backend.views.held import id_of
from ml_backend.views.review import Review
from tests.editor import Editor

RELEASED = Path(__file__).parents[1] / "released"
CONFIGS = {
    "cluster": views.NEW_CONFIGS["cluster"](),
    "record": views.NEW_CONFIGS["record"](),
    "released cluster": (RELEASED / "cluster_config.xml").read_text(),
    "released record": (RELEASED / "label_config.xml").read_text(),
}


def table_of(rows):
    """From a file, or from (id, cluster, text) triples."""
    is_file = isinstance(rows, Path)
    return read_table(rows, None) if is_file else Table(["id", "cluster_id", "text"], list(rows))


class Desk:
    def __init__(self, folder, view, rows, **columns):
        self.folder, self.config, self.columns = folder, CONFIGS[view].strip(), Columns(**columns)
        self.tasks, self._numbers, self.store = {}, count(1), Store(folder)
        self.store.update(config=self.config)
        self.ids = ExportedIds()
        self.push(rows)

    def _now(self):
        second = next(self._numbers)
        return f"2027-01-01T{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}.000000Z"

    def project(self):
        found = {"title": "test", "label_config": self.config}
        return StoredProject.of(found, dict(self.tasks), Params())

    def plan(self, rows, audit=0):
        project = self.project()
        run = MatcherRun.read(table_of(rows), self.columns, project)
        run.require_overlap(project, len(project.review.records))
        return PushPlan(project, run, audit_size=audit)

    def push(self, rows, audit=0):
        plan, self.table, added = self.plan(rows, audit), table_of(rows), []
        for data in plan.new_tasks(e2l.Options())[1] if plan.to_ask else ():
            task = {"id": next(self._numbers), "created_at": self._now(), "annotations": []}
            added.append(task | {"data": json.loads(json.dumps(data))})
        self.tasks |= {task["id"]: task for task in added}
        for task_id in plan.outdated:
            if self.tasks[task_id]["annotations"] or plan.outdated[task_id]:
                self.tasks[task_id]["data"] = plan.updated_data(self.tasks[task_id])
                added.append(self.tasks[task_id])
            else:
                self.delete_task(self.tasks[task_id])
        self._saved(*added)
        self.train()
        return plan

    def delete_task(self, task):
        self.store.absorb([], deleted=[self.tasks.pop(task["id"])["id"]])

    def _saved(self, *tasks):
        for task in tasks:
            task["updated_at"] = self._now()
        self.store.absorb(deepcopy(list(tasks)))
        for task_id, meta in self.store.undated().items():
            self.tasks[task_id]["meta"] = json.loads(meta)
            self.store.note_dated(task_id, meta)

    def train(self):
        self.model = Review(self.store.snapshot()[1]).train(e2l.Options())

    def restart(self):
        """With the store lost, so that all must come from the tasks."""
        self.store.close()
        self.store = Store(self.folder / str(next(self._numbers)))
        self.store.update(config=self.config)
        self.store.absorb(deepcopy(list(self.tasks.values())))
        self.train()

    def task_with(self, record_id):
        """The newest task that shows this record."""
        layout = self.project().layout
        for task in reversed(self.tasks.values()):
            data = {key: value for key, value in task["data"].items() if key != "e2l_current"}
            reading = views.read_task({"data": data}, layout)
            if str(record_id) in (id_of(each.record_id) for each in reading.records):
                return task
        raise KeyError(record_id)

    def open(self, record_id):
        """With today's suggestion, which stays as it is until it is submitted."""
        return self.open_task(self.task_with(record_id))

    def open_task(self, task):
        """None if there is no suggestion."""
        (found,) = views.predict(self.model, [task], self.store.state().layout, self.store)
        return Editor(self.config, task, found["result"]) if found else None

    def submit(self, editor, who=1):
        now, task = self._now(), self.tasks[editor.task["id"]]
        if not editor.annotation:
            editor.annotation = {"id": next(self._numbers), "created_at": now, "completed_by": who}
            task["annotations"].append(editor.annotation)
        editor.annotation |= {"result": editor.submitted(), "updated_at": now, "updated_by": who}
        self._saved(task)
        return editor

    def withdraw(self, editor):
        task = self.tasks[editor.task["id"]]
        task["annotations"].remove(editor.annotation)
        self._saved(task)

    def exported(self, rows=None, repair=False):
        table = self.table if rows is None else table_of(rows)
        found = Export.of_file(self.project(), table, self.columns, {"1": "ann", "2": "bob"})
        found = replace(found, repair=repair, earlier=self.ids)
        self.ids = found.given_out()
        return found

    def export(self, rows=None, repair=False):
        """Each row's added columns, without their prefix, by its record's id."""
        found = self.exported(rows, repair)
        columns = {name.removeprefix("e2l_"): cells for name, cells in found.columns().items()}
        return {
            id_of(key): {name: cells[row] for name, cells in columns.items()}
            for row, key in enumerate(found.keys)
        }

    def entities(self, **keywords):
        """Each entity's records, and its name if that is confirmed."""
        found = {}
        for key, row in self.export(**keywords).items():
            found.setdefault(row["entity_id"], {})[key] = row["name"] if row["confirmed"] else None
        return {" ".join(own): next(filter(None, own.values()), None) for own in found.values()}
