"""Working with a Label Studio project through its API, as its own screens do."""

import time

import requests

from ml_backend.commands.local import Login
from ml_backend.studio.api import MODEL_TITLE
from ml_backend.studio.project_key import ProjectKey

LOGIN = Login("tester@example.com", "throwaway-password-1", "throwaway" * 4 + "0001")


def eventually(probe, seconds=120, step=0.05):
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(step)
    return result


def values(prediction, control):
    found = (each["value"] for each in prediction["result"] if each["from_name"] == control)
    return next((next(iter(value.values())) for value in found), None)


def as_submitted(prediction, typed):
    """A prediction's results as the editor sends them back, with some controls typed over."""
    return [
        each | {"origin": "prediction-changed", "value": {"text": [typed[each["from_name"]]]}}
        if each["from_name"] in typed
        else each | {"origin": "prediction"}
        for each in prediction["result"]
    ]


class StudioProject:
    def __init__(self, studio, config, tasks):
        self.studio, self.config = studio, config
        created = studio.call("POST", "/api/projects/", {"title": "test", "label_config": config})
        self.id, self.created = created["id"], created
        self.tasks = self.add(tasks) if tasks else []

    @classmethod
    def existing(cls, studio, found, tasks=None):
        project = cls.__new__(cls)
        project.studio, project.id, project.created = studio, found["id"], found
        project.config = found["label_config"]
        project.tasks = tasks or [
            task["id"] for page in studio.task_pages(found["id"]) for task in page
        ]
        return project

    def add(self, tasks):
        return self.studio.import_tasks(self.id, tasks)

    def connect(self, url, **settings):
        self.backend, self.params = url, settings.get("extra_params")
        self.connection = self.studio.connect(self.id, url, **settings)

    @property
    def key(self):
        return str(ProjectKey.of(self.created))

    def version(self):
        body = {"project": self.key, "schema": self.config, "extra_params": self.params}
        return requests.post(f"{self.backend}/setup", json=body, timeout=30).json()["model_version"]

    def trained(self):
        """Waits until the model has learnt all that the backend has pulled."""
        return eventually(lambda: (version := self.version()).count("-") == 1 and version)

    def prediction(self, task_id):
        """Label Studio asks the backend, and stores the answer."""
        selection = {"selectedItems": {"all": False, "included": [task_id]}}
        for action in "delete_tasks_predictions", "retrieve_tasks_predictions":
            self.studio.call("POST", "/api/dm/actions/", selection, id=action, project=self.id)
        found = self.studio.call("GET", "/api/predictions/", task=task_id)
        # The queue's order may add one meanwhile, made before the last submit.
        return next((each for each in found if each["model_version"] != MODEL_TITLE), None)

    def suggested(self, task_id, control="name"):
        prediction = self.prediction(task_id)
        return prediction and values(prediction, control)

    def streamed(self, task_id):
        """The prediction that the labelling stream opens the task with."""
        selection = {"selectedItems": {"all": False, "included": [task_id]}}
        task = self.studio.call(
            "POST", "/api/dm/actions/", selection, id="next_task", project=self.id
        )
        assert task["id"] == task_id
        return next(iter(task["predictions"]), None)

    def submit(self, task_id, skip=False, **typed):
        return self.annotate(task_id, as_submitted(self.prediction(task_id), typed), skip)

    def annotate(self, task_id, results, skip=False):
        body = {"result": results, "was_cancelled": skip, "lead_time": 1}
        return self.studio.call("POST", f"/api/tasks/{task_id}/annotations/", body)

    def save(self, editor, session=None):
        """As another user, if that user's session is given. An Update, the second time."""
        body = {"result": editor.submitted(), "lead_time": 1}
        method, path = "POST", f"/api/tasks/{editor.task['id']}/annotations/"
        if editor.annotation:
            method, path = "PATCH", f"/api/annotations/{editor.annotation['id']}/"
        if session:
            editor.annotation = session.request(method, self.studio.url + path, json=body).json()
        else:
            editor.annotation = self.studio.call(method, path, body)
        return editor
