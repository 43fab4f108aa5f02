"""A client for Label Studio's API. The token goes to the configured address and nowhere else."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from e2l.errors import InputError

Json = dict[str, Any]

MODEL_TITLE = "E2L"
_PAGE = 500
_TIMEOUT = (1.5, 120)
# `include` filters the keys of annotations too, and makes the listing three times faster.
_TASK_KEYS = (
    "id,data,updated_at,annotations,result,was_cancelled,ground_truth,parent_prediction,lead_time"
)
_WHERE_TOKENS_ARE = (
    "Copy a token from Account & Settings in Label Studio into LABEL_STUDIO_API_KEY, and "
    "restart the backend."
)


class StudioError(InputError):
    """Label Studio could not be asked. The message never holds a token."""


class Studio:
    def __init__(self, url: str, token: str) -> None:
        self.url, self._token = url, token
        self._access = ""
        self._session = requests.Session()
        retry = Retry(
            2, read=1, backoff_factor=0.1, status_forcelist=(502, 503, 504), raise_on_status=False
        )
        for scheme in "http://", "https://":
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        response = self._authorised(method, path, body, query)
        return self._parse(response) if response.content else None

    def project(self, project_id: int) -> tuple[Json, datetime]:
        """The project, and the time on Label Studio's own clock."""
        response = self._authorised("GET", f"/api/projects/{project_id}/", None, {})
        return self._parse(response), parsedate_to_datetime(response.headers["Date"])

    def connect(self, project_id: int, backend_url: str, **settings: object) -> Json:
        """Make the backend the project's model, in place of an earlier connection of ours."""
        for old in self.call("GET", "/api/ml/", project=project_id):
            if old["title"] == MODEL_TITLE:
                self.call("DELETE", f"/api/ml/{old['id']}")
                # A webhook outlives its connection, and only a new connection makes one.
                for hook in self.call("GET", "/api/webhooks/", project=project_id):
                    if hook["url"] == old["url"].rstrip("/") + "/webhook":
                        self.call("DELETE", f"/api/webhooks/{hook['id']}/")
        body = {"project": project_id, "url": backend_url, "title": MODEL_TITLE, **settings}
        connection: Json = self.call("POST", "/api/ml/", body)
        return connection

    def newest_tasks(self, project_id: int, since: str, count: int) -> list[Json]:
        return self._tasks(project_id, [_since(since)], "-tasks:updated_at", count, _TASK_KEYS)

    def task_pages(
        self, project_id: int, since: str = "", stamps_only: bool = False
    ) -> Iterator[list[Json]]:
        """Pages follow the task id, so that a deletion meanwhile cannot make one skip a task."""
        keys, size = ("id,updated_at", 10 * _PAGE) if stamps_only else (_TASK_KEYS, _PAGE)
        last = 0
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
        self, project_id: int, filters: list[Json], order: str, size: int, keys: str
    ) -> list[Json]:
        tasks: list[Json] = self.call(
            "GET",
            "/api/tasks/",
            project=project_id,
            query=json.dumps(
                {"filters": {"conjunction": "and", "items": filters}, "ordering": [order]}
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
            return self._session.request(
                method,
                self.url + path,
                params=query,
                json=body,
                headers={"Authorization": header},
                auth=lambda request: request,  # or a .netrc entry would replace the token
                timeout=_TIMEOUT,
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
        status = response.status_code
        if (
            status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
            and "reserved network" not in response.text
        ):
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
            detail = (
                response.text[:600].replace(self._token, "...") if status < 500 else "see its log"
            )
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
