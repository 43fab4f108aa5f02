"""A client for Label Studio's API. The token goes to the configured address and nowhere else."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from e2l.errors import InputError
from ml_backend.settings import webhook_key

Json = dict[str, Any]

MODEL_TITLE = "E2L"
_PAGE = 1000
_RETRY = Retry(
    2, read=1, backoff_factor=0.1, status_forcelist=(502, 503, 504), raise_on_status=False
)
_CONNECT_PATIENCE = 1.5
# `include` filters the keys of annotations too, and makes the listing three times faster.
_TASK_KEYS = (
    "id,data,created_at,updated_at,annotations,"
    "result,was_cancelled,ground_truth,parent_prediction,lead_time"
)
_WHERE_TOKENS_ARE = (
    "Copy a token from Account & Settings in Label Studio into LABEL_STUDIO_API_KEY, and "
    "restart the backend."
)


class StudioError(InputError):
    """Label Studio could not be asked. The message never holds a token."""


class Studio:
    def __init__(self, url: str, token: str, patience: float = 600.0) -> None:
        """`patience` is the seconds to wait for an answer."""
        self.url, self._token, self._patience = url, token, patience
        self._access = ""

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        response = self._authorised(method, path, body, query)
        return self._parse(response) if response.content else None

    def project(self, project_id: int) -> tuple[Json, datetime]:
        """The project, and the time on Label Studio's own clock."""
        response = self._authorised("GET", f"/api/projects/{project_id}/", None, {})
        return self._parse(response), parsedate_to_datetime(response.headers["Date"])

    def projects(self, **query: object) -> list[Json]:
        found: list[Json] = []
        for number in count(1):
            page = self.call("GET", "/api/projects/", page=number, page_size=100, **query)
            found += page["results"]
            if not page["next"]:
                break
        return found

    def find_project(self, title: str) -> Json | None:
        found = [each for each in self.projects(title=title) if each["title"] == title]
        if len(found) > 1:
            raise InputError(
                f"Projects {', '.join(str(each['id']) for each in found)} are all called "
                f"{title!r}. Rename all but one."
            )
        return next(iter(found), None)

    def connection(self, project_id: int, backend_url: str) -> Json | None:
        found = self.call("GET", "/api/ml/", project=project_id)
        return next((each for each in found if each["url"].rstrip("/") == backend_url), None)

    def webhook(self, project_id: int, backend_url: str) -> bool:
        return any(
            each["is_active"] and each["send_for_all_actions"] and each["send_payload"]
            for each in self._webhooks(project_id, backend_url)
        )

    def connect(self, project_id: int, backend_url: str, **settings: object) -> Json:
        """Make the backend the project's model, in place of an earlier connection of ours."""
        earlier = self.call("GET", "/api/ml/", project=project_id)
        earlier = [
            each
            for each in earlier
            if each["title"] == MODEL_TITLE or each["url"].rstrip("/") == backend_url
        ]
        # Only a new connection makes a webhook, and only if there is none for its address.
        for url in {backend_url, *(each["url"].rstrip("/") for each in earlier)}:
            for hook in self._webhooks(project_id, url):
                self.call("DELETE", f"/api/webhooks/{hook['id']}/")
        body = {"project": project_id, "url": backend_url, "title": MODEL_TITLE, **settings}
        connection: Json = self.call("POST", "/api/ml/", body)
        for old in earlier:  # last, so that a refusal leaves the old one and its params
            self.call("DELETE", f"/api/ml/{old['id']}")
        self.use_for_prelabelling(project_id, MODEL_TITLE)
        if not self.webhook(project_id, backend_url):
            raise StudioError(
                f"Label Studio made no webhook for {backend_url}, so submits would count late. "
                "It takes only localhost, an IP address, or a host name with a dot in it."
            )
        if password := settings.get("basic_auth_pass"):  # which Label Studio omits from webhooks
            headers = {"Authorization": f"Bearer {webhook_key(str(password))}"}
            for hook in self._webhooks(project_id, backend_url):
                self.call("PATCH", f"/api/webhooks/{hook['id']}/", {"headers": headers})
        return connection

    def use_for_prelabelling(self, project_id: int, title: str) -> None:
        project, wanted = (
            self.project(project_id)[0],
            {"model_version": title, "show_collab_predictions": True},
        )
        if any(project[key] != value for key, value in wanted.items()):
            self.call("PATCH", f"/api/projects/{project_id}/", wanted)

    def _webhooks(self, project_id: int, backend_url: str) -> list[Json]:
        found = self.call("GET", "/api/webhooks/", project=project_id)
        return [each for each in found if each["url"] == f"{backend_url}/webhook"]

    def first_task(self, project_id: int) -> list[Json]:
        return self._tasks(project_id, [], "tasks:id", 1, _TASK_KEYS)

    def newest_tasks(self, project_id: int, since: str, size: int) -> list[Json]:
        return self._tasks(project_id, [_since(since)], "-tasks:updated_at", size, _TASK_KEYS)

    def chosen_tasks(self, project_id: int, task_ids: list[int]) -> list[Json]:
        """Three times as quick as `newest_tasks` in a large project."""
        chosen = {"all": False, "included": task_ids}
        return self._tasks(
            project_id, [], "tasks:id", len(task_ids), _TASK_KEYS, selectedItems=chosen
        )

    def task_pages(
        self, project_id: int, since: str = "", keys: str = _TASK_KEYS
    ) -> Iterator[list[Json]]:
        """Pages follow the task id, so that a deletion meanwhile cannot make one skip a task."""
        size, last = _PAGE if "data" in keys else 10 * _PAGE, 0
        while True:
            after = {
                "filter": "filter:tasks:id",
                "operator": "greater",
                "type": "Number",
                "value": last,
            }
            filters = [after, _since(since)] if since else [after]
            page = self._tasks(project_id, filters, "tasks:id", size, keys)
            if not page:  # a short page proves nothing: a server may cap the page size
                return
            yield page
            last = page[-1]["id"]

    def _tasks(
        self, project_id: int, filters: list[Json], order: str, size: int, keys: str, **more: object
    ) -> list[Json]:
        tasks: list[Json] = self.call(
            "GET",
            "/api/tasks/",
            project=project_id,
            query=json.dumps(
                {"filters": {"conjunction": "and", "items": filters}, "ordering": [order], **more}
            ),
            page_size=size,
            include=keys,
            fields="all" if "annotations" in keys else "task_only",
            resolve_uri="false",
            review="true",  # or the listing may ask this very backend for predictions
        )["tasks"]
        return tasks

    def _authorised(self, method: str, path: str, body: object, query: Json) -> requests.Response:
        self._check_settings()
        personal = self._token.count(".") == 2  # a JWT, which only buys five-minute access tokens
        if personal and not self._access:
            self._refresh()
        response = self._send(method, path, body, query, self._header(personal))
        if personal and response.status_code == HTTPStatus.UNAUTHORIZED:
            self._refresh()
            response = self._send(method, path, body, query, self._header(personal))
        return self._checked(response, path)

    def _header(self, personal: bool) -> str:
        return f"Bearer {self._access}" if personal else f"Token {self._token}"

    def _refresh(self) -> None:
        path = "/api/token/refresh/"
        response = self._send("POST", path, {"refresh": self._token}, {}, None)
        self._access = self._parse(self._checked(response, path))["access"]

    def _check_settings(self) -> None:
        if not re.fullmatch(r"https?://[^/@\s?#]+(/[^\s?#]*)?", self.url):
            raise StudioError(
                "LABEL_STUDIO_URL must look like http://localhost:8080, without a login."
            )
        if not self._token:
            raise StudioError(
                f"The backend has no token, so it cannot read the project. {_WHERE_TOKENS_ARE}"
            )
        if not re.fullmatch(r"[!-~]+", self._token):
            raise StudioError(f"LABEL_STUDIO_API_KEY holds more than a token. {_WHERE_TOKENS_ARE}")

    def _send(
        self, method: str, path: str, body: object, query: Json, header: str | None
    ) -> requests.Response:
        try:
            # A session each time: on a kept connection Label Studio holds every reply for 40 ms.
            with requests.Session() as session:
                session.mount(self.url, HTTPAdapter(max_retries=_RETRY))
                return session.request(
                    method,
                    self.url + path,
                    params=query,
                    json=body,
                    headers={"Authorization": header},
                    auth=lambda request: request,  # or a .netrc entry would replace the token
                    timeout=(_CONNECT_PATIENCE, self._patience),
                    allow_redirects=False,
                )
        except requests.RequestException as error:
            hint = " In a container, localhost is the container itself." * (
                "localhost" in urlsplit(self.url).netloc
            )
            raise StudioError(
                f"The backend cannot reach Label Studio at {self.url} ({type(error).__name__}). "
                "Check that it runs, and that LABEL_STUDIO_URL is its address as the backend "
                f"sees it.{hint}"
            ) from None

    def _checked(self, response: requests.Response, path: str) -> requests.Response:
        status, complaint = response.status_code, "" if response.ok else response.text
        if "reserved network address" in complaint:
            raise StudioError(
                "Label Studio's guards refuse the backend's local address. Start it with "
                "USE_DEFAULT_BANNED_SUBNETS=false and, in USER_ADDITIONAL_BANNED_SUBNETS, "
                "the ranges to keep banned; "
                "or with both ML_BLOCK_LOCAL_IP=false and SSRF_PROTECTION_ENABLED=false."
            )
        if "health check failed" in complaint:
            raise StudioError(
                "Label Studio cannot reach the backend. Give --backend the address that "
                "Label Studio "
                "sees it at: in a container, localhost is the container itself."
            )
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise StudioError(
                f"Label Studio refused the backend's token ({status}). "
                "It may be mistyped, revoked, of "
                "another organisation, or a legacy token while those are switched off. "
                f"{_WHERE_TOKENS_ARE}"
            )
        if status == HTTPStatus.NOT_FOUND or response.is_redirect:
            raise StudioError(
                f"{self.url} has no {path} ({status}). Check that LABEL_STUDIO_URL is the "
                "address of the "
                "Label Studio that holds this project, with the right http or https and no "
                "page after it."
            )
        if not response.ok:
            detail = complaint[:600].replace(self._token, "...") if status < 500 else "see its log"
            raise StudioError(f"Label Studio answered {path} with error {status}: {detail}")
        return response

    def _parse(self, response: requests.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise StudioError(
                f"{self.url} does not answer like Label Studio. Check LABEL_STUDIO_URL."
            ) from None


def _since(moment: str) -> Json:
    return {
        "filter": "filter:tasks:updated_at",
        "operator": "greater_or_equal",
        "type": "Datetime",
        "value": moment,
    }
