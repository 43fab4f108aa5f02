"""The `Desk` of the backend's tests, with a real Label Studio, a real backend and the commands."""

import csv
from pathlib import Path

import e2l
from e2l.files.columns import Columns
from ml_backend.commands.client import Backend
from ml_backend.commands.export import Export
from ml_backend.commands.stored_project import StoredProject
from ml_backend.views.held import id_of
from tests.backend.desk import CONFIGS, Desk, table_of
from tests.e2e.driver import StudioProject
from tests.editor import Editor

_TRUTH = {"True": True, "False": False, "": None}


class StudioDesk(Desk):
    def __init__(self, folder, view, rows, studio, backend, command, colleague):
        self.folder, self.config, self.columns = folder, CONFIGS[view].strip(), Columns()
        self.studio, self.command, self.colleague = studio, command, colleague
        self.own = StudioProject(studio, self.config, [])
        self.own.backend, self.own.params = backend, None
        self.push(rows)

    def project(self):
        return StoredProject.pull(self.studio, self.own.created)

    @property
    def tasks(self):
        return dict(sorted(self.project().tasks.items()))

    @property
    def model(self):
        return self.project().review.train(e2l.Options())

    def _file(self, rows):
        if isinstance(rows, Path):
            return rows
        with (path := self.folder / "rows.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["id", "cluster_id", "text"], *rows])
        return path

    def push(self, rows):
        plan, self.rows, self.table = self.plan(rows), rows, table_of(rows)
        self.command("push", self._file(rows), "--project", self.own.id)
        return plan

    def train(self):
        assert Backend(self.own.backend).tasks(self.studio, self.own.created)
        self.own.trained()

    def delete_task(self, task):
        self.studio.call("DELETE", f"/api/tasks/{task['id']}/")

    def open_task(self, task):
        self.train()
        return Editor(self.config, task, self.own.prediction(task["id"])["result"])

    def submit(self, editor, who=1):
        return self.own.save(editor, self.colleague if who == 2 else None)

    def withdraw(self, editor):
        self.studio.call("DELETE", f"/api/annotations/{editor.annotation['id']}/")

    def export(self, rows=None, repair=False):
        file, out = self._file(rows or self.rows), self.folder / "out.csv"
        self.command("export", file, "--project", self.own.id, "--out", out, *["--repair"] * repair)
        keys = Export.of_file(self.project(), table_of(file), self.columns, {}).keys
        written = csv.DictReader(out.read_text("utf-8-sig").splitlines(keepends=True))
        return {
            key: {
                name.removeprefix("e2l_"): _TRUTH.get(cell, cell)
                for name, cell in row.items()
                if name.startswith("e2l_")
            }
            for key, row in zip(map(id_of, keys), written, strict=True)
        }
