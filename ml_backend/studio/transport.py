"""Requests to Label Studio. The token goes to the configured address and nowhere else."""

import re
import time
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry
from urllib3.exceptions import InvalidHeader

from e2l.errors import InputError
from ml_backend.settings import token_proof
from ml_backend.studio.refusals import WHERE_TOKENS_ARE, explain_refusal

_RETRY = Retry(
    2,
    read=1,
    backoff_factor=0.1,
    status_forcelist=(502, 503, 504),
    raise_on_status=False,
    respect_retry_after_header=False,
)
_CONNECT_PATIENCE = 1.5
_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 30.0


class StudioError(InputError):
    """Label Studio could not be asked. The message never holds a token."""


class NotFoundError(StudioError):
    """It answered 404."""


class Transport:
    def __init__(self, url: str, token: str, patience: float = 600.0) -> None:
        """`patience` is the seconds to wait for an answer."""
        self.url, self._token, self._patience = url, token, patience
        self._access = ""

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        response = self._authorised(method, path, body, query)
        return self._parse(response) if response.content else None

    def proof(self, project_key: str) -> str:
        return token_proof(self._token, project_key)

    def _authorised(
        self, method: str, path: str, body: object, query: dict[str, Any]
    ) -> requests.Response:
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
            raise StudioError(f"E2L has no token for Label Studio. {WHERE_TOKENS_ARE}")
        if not re.fullmatch(r"[!-~]+", self._token):
            raise StudioError(f"LABEL_STUDIO_API_KEY holds more than a token. {WHERE_TOKENS_ARE}")

    def _send(
        self, method: str, path: str, body: object, query: dict[str, Any], header: str | None
    ) -> requests.Response:
        """A request that was refused for its rate has done nothing, so any may be repeated."""
        deadline, pause = time.monotonic() + self._patience, _FIRST_PAUSE
        while True:
            response = self._send_once(method, path, body, query, header)
            if response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                return response
            wait = max(_retry_after(response), pause)
            if time.monotonic() + wait > deadline:
                raise StudioError(
                    "Label Studio limits how often it may be asked (429), and would not answer "
                    f"within {self._patience:.0f} seconds. Try again later."
                )
            time.sleep(wait)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _send_once(
        self, method: str, path: str, body: object, query: dict[str, Any], header: str | None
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
                f"E2L cannot reach Label Studio at {self.url} ({type(error).__name__}). "
                f"Check that it runs, and that LABEL_STUDIO_URL is its address.{hint}"
            ) from None

    def _checked(self, response: requests.Response, path: str) -> requests.Response:
        if response.is_redirect or not response.ok:
            complaint = response.text.replace(self._token, "...")
            error = NotFoundError if response.status_code == HTTPStatus.NOT_FOUND else StudioError
            raise error(explain_refusal(self.url, path, response.status_code, complaint))
        return response

    def _parse(self, response: requests.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise StudioError(
                f"{self.url} does not answer like Label Studio. Check LABEL_STUDIO_URL."
            ) from None


def _retry_after(response: requests.Response) -> float:
    try:
        return _RETRY.parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0.0
