"""The commands' side of the backend's HTTP interface."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from e2l.errors import InputError
from ml_backend.settings import PULL
from ml_backend.studio.api import Json, Studio
from ml_backend.studio.project_key import ProjectKey

_TIMEOUT = (1.5, 300)
# The backend lists a project once it has seen for itself that the project is connected.
_COPY_PATIENCE = 20.0
# Over four seconds, so that a command can follow `e2l-studio serve &` at once.
_WHILE_IT_STARTS = Retry(5, read=False, backoff_factor=0.15, respect_retry_after_header=False)


@dataclass(frozen=True)
class Backend:
    url: str
    auth: tuple[str, str] | None = field(default=None, repr=False)

    @property
    def login(self) -> Json:
        """As a model connection in Label Studio takes it."""
        if not self.auth:
            return {}
        return {
            "auth_method": "BASIC_AUTH",
            "basic_auth_user": self.auth[0],
            "basic_auth_pass": self.auth[1],
        }

    def check(self) -> None:
        found = self._call("/health").get("model_class")
        if found == "E2LModel":
            raise InputError(
                f"{self.url} is label-studio-ml's server, which lacks what this command needs. "
                "Run the backend with `e2l-studio serve`."
            )
        if found != "E2L":
            raise InputError(f"{self.url} is not an E2L backend. Give its address with --backend.")

    def probe(self) -> str:
        """The backend's signature. Raises unless its own URL and token for Label Studio work."""
        return str(self._call("/probe")["signature"])

    def connect(self, studio: Studio, project: Json, params: Json, thorough: bool = True) -> Json:
        """Make or mend the project's connection. Without `params`, it keeps those that it has."""
        was_connected = studio.connection(project["id"], self.url)
        extra = {"extra_params": json.dumps(params)} if params else {}
        connection = studio.connect(project["id"], self.url, **extra, **self.login)
        if was_connected:  # a new connection makes the backend pull; an old one must be told to
            self.start_training(project, thorough)
        return connection

    def setup(self, project: Json, extra_params: object) -> str:
        body = {
            "project": str(ProjectKey.of(project)),
            "schema": project["label_config"],
            "extra_params": extra_params,
        }
        return str(self._call("/setup", body)["model_version"])

    def start_training(self, project: Json, thorough: bool = True) -> None:
        """If `thorough`, the backend first compares every task with its copy."""
        action = "START_TRAINING" if thorough else PULL
        self._call("/webhook", {"action": action, "project": str(ProjectKey.of(project))})

    def tasks(self, studio: Studio, project: Json) -> list[Json] | None:
        """The backend's copy, which is far quicker to read. None if it cannot give one."""
        key = str(ProjectKey.of(project))
        try:
            return self._call(f"/tasks/{key}", headers={"E2L-Token-Proof": studio.proof(key)})
        except InputError:
            return None

    def predict(self, project: Json, tasks: list[Json]) -> list[Any]:
        return self._call("/predict", {"project": str(ProjectKey.of(project)), "tasks": tasks})[
            "results"
        ]

    def statuses(self) -> list[Json]:
        return self._call("/status")["projects"]

    def status(self, project: Json) -> Json:
        key, deadline = str(ProjectKey.of(project)), time.monotonic() + _COPY_PATIENCE
        while time.monotonic() < deadline:
            if found := [each for each in self.statuses() if each["key"] == key]:
                return found[0]
            time.sleep(0.05)
        raise InputError(
            f"The backend does not take project {project['id']} for one of its own. "
            f"Run `e2l-studio doctor --project {project['id']}`."
        )

    def _call(self, path: str, body: object = None, headers: Json | None = None) -> Any:
        try:
            method = "POST" if body else "GET"
            with requests.Session() as session:
                session.mount(self.url, HTTPAdapter(max_retries=_WHILE_IT_STARTS))
                response = session.request(
                    method,
                    self.url + path,
                    json=body,
                    headers=headers,
                    auth=self.auth,
                    timeout=_TIMEOUT,
                    allow_redirects=False,
                )
            answer = response.json()
        except requests.RequestException as error:
            raise InputError(
                f"No E2L backend answers at {self.url} ({type(error).__name__}). "
                "Start it with `e2l-studio serve`, or give its address with --backend."
            ) from None
        if not response.ok:
            raise InputError(f"The backend says: {answer.get('error')}")
        return answer
