"""Which requests are let in: by sender, by rate and by size."""

import hmac
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address

from flask import request
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, RequestEntityTooLarge, TooManyRequests, Unauthorized

from e2l.errors import InputError
from ml_backend.server import payloads
from ml_backend.server.payloads import MB, Predict, Setup, Webhook
from ml_backend.settings import webhook_key

WEBHOOKS_A_SECOND = 200
# Larger requests take turns, so that together they cannot use up the memory.
_SMALL = MB
_PATIENCE = {Predict: 60.0, Setup: 1.0, Webhook: 0.5}
# Without a password, a web page must not reach the backend by pointing its own name at loopback.
_LOCAL_NAMES = re.compile(
    r"(localhost|127(\.\d+){3}|\[::1\]|host\.(docker|containers)\.internal)(:\d+)?"
)


class Admission:
    def __init__(self, credentials: tuple[str, str] | None) -> None:
        self._credentials = credentials
        self._webhook_header = credentials and f"Bearer {webhook_key(credentials[1])}".encode()
        self._rate = FixedWindowRateLimiter(MemoryStorage())
        self._turns = {shape: threading.Lock() for shape in _PATIENCE}

    def check_sender(self) -> None:
        if self._credentials is None and not _is_local():
            raise Forbidden(
                "Without BASIC_AUTH_USER and BASIC_AUTH_PASS the backend answers only as localhost."
            )
        # Label Studio sends no password with event webhooks, and they are only cues.
        if request.path != "/webhook" and not self.is_authorised():
            raise Unauthorized(
                "Choose Basic Authentication, with BASIC_AUTH_USER and BASIC_AUTH_PASS.",
                www_authenticate=WWWAuthenticate("basic", {"realm": "E2L"}),
            )

    def is_authorised(self) -> bool:
        if self._credentials is None:
            return True
        given = request.authorization
        offered = f"{given.username}:{given.password}" if given and given.type == "basic" else ""
        return hmac.compare_digest(offered.encode(), ":".join(self._credentials).encode())

    def is_vouched_for(self) -> bool:
        """Whether a webhook's annotation can be believed."""
        offered = request.headers.get("Authorization", "").encode()
        return self.is_authorised() or hmac.compare_digest(offered, self._webhook_header or b"")

    def check_webhook_rate(self) -> None:
        if not self._rate.hit(RateLimitItemPerSecond(WEBHOOKS_A_SECOND), "webhook"):
            raise TooManyRequests(
                f"More than {WEBHOOKS_A_SECOND} webhooks a second. The change is pulled anyway.",
                retry_after=1,
            )

    @contextmanager
    def body[Body: (Setup, Predict, Webhook)](self, shape: type[Body]) -> Iterator[Body]:
        # A page on another site can post plain text here, but not JSON.
        if not request.is_json:
            raise InputError("Send the request as application/json.")
        size, turn = request.content_length, self._turns[shape]
        if (size or 0) > shape.LARGEST:
            raise _too_large(shape.LARGEST)
        large = size is None or size > _SMALL
        if large and not turn.acquire(timeout=_PATIENCE[shape]):
            raise TooManyRequests("Another large request is being answered.", retry_after=10)
        try:
            request.max_content_length = shape.LARGEST + 1  # ends a body of no stated length
            if len(content := request.get_data(cache=False)) > shape.LARGEST:
                raise _too_large(shape.LARGEST)
            yield payloads.decode(content, shape)
        finally:
            if large:
                turn.release()


def _is_local() -> bool:
    """The sender counts too, because a gunicorn that the user starts may listen anywhere."""
    sender = (request.remote_addr or "127.0.0.1").removeprefix("::ffff:")  # none on a Unix socket
    return bool(_LOCAL_NAMES.fullmatch(request.host)) and ip_address(sender).is_loopback


def _too_large(limit: int) -> RequestEntityTooLarge:
    return RequestEntityTooLarge(
        f"A request to {request.path} may have {limit // MB} MB. Send less at a time."
    )
