"""Label Studio's ML backend protocol, over HTTP. Bodies hold tokens, so none is ever logged."""

import hmac
import json
import re
import time
from typing import Any, TypeVar

import msgspec
from flask import Flask, Response, g, jsonify, request
from prometheus_client import CONTENT_TYPE_LATEST
from werkzeug.exceptions import HTTPException

from e2l.errors import InputError
from ml_backend.service import Service
from ml_backend.status import Metrics

LARGEST_REQUEST = 256 * 2**20
# Without a password, a web page must not reach the backend by pointing its own name at loopback.
_LOCAL_NAMES = re.compile(
    r"(localhost|127(\.\d+){3}|\[::1\]|host\.(docker|containers)\.internal)(:\d+)?"
)


class _Setup(msgspec.Struct):
    project: str | int
    schema: str
    extra_params: Any = None


class _Predict(msgspec.Struct):
    project: str | int
    tasks: list[Any]
    label_config: str | None = None


class _Webhook(msgspec.Struct):
    action: str
    project: Any = None


Body = TypeVar("Body", _Setup, _Predict, _Webhook)


def create_app(service: Service) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST
    credentials = service.settings.basic_auth
    metrics = Metrics(service.statuses)
    app.before_request(lambda: setattr(g, "started", time.perf_counter()))
    app.before_request(lambda: _guard(credentials))
    app.register_error_handler(InputError, lambda error: _refusal(400, str(error)))
    app.register_error_handler(HTTPException, lambda error: _refusal(error.code, error.description))

    @app.get("/")
    @app.get("/health")
    def health() -> Response:
        return jsonify(status="UP", model_class="E2L")

    @app.post("/setup")
    def setup() -> Response:
        body = _body(_Setup)
        return jsonify(
            model_version=service.setup(str(body.project), body.schema, body.extra_params)
        )

    @app.post("/predict")
    def predict() -> Response:
        body = _body(_Predict)
        return jsonify(results=service.predict(body.project, body.tasks, body.label_config))

    @app.post("/webhook")
    def webhook() -> Response:
        body = _body(_Webhook)
        service.notify(body.action, body.project, trusted=_authorised(credentials))
        return jsonify(status="accepted")

    @app.get("/status")
    def status() -> Response:
        return jsonify(projects=service.statuses())

    app.add_url_rule(
        "/metrics", "metrics", lambda: Response(metrics.text(), content_type=CONTENT_TYPE_LATEST)
    )

    @app.after_request
    def count(response: Response) -> Response:
        metrics.requests.labels(request.endpoint, response.status_code).observe(
            time.perf_counter() - g.started
        )
        return response

    return app


def _guard(credentials: tuple[str, str] | None) -> Response | None:
    if credentials is None and not _LOCAL_NAMES.fullmatch(request.host):
        return _refusal(
            403,
            "Without BASIC_AUTH_USER and BASIC_AUTH_PASS the backend answers only as localhost.",
        )
    # Label Studio sends no password with event webhooks, and they are only cues.
    if request.path != "/webhook" and not _authorised(credentials):
        refusal = _refusal(
            401, "Choose Basic Authentication, with BASIC_AUTH_USER and BASIC_AUTH_PASS."
        )
        refusal.headers["WWW-Authenticate"] = 'Basic realm="E2L"'
        return refusal
    return None


def _authorised(credentials: tuple[str, str] | None) -> bool:
    if credentials is None:
        return True
    given = request.authorization
    offered = f"{given.username}:{given.password}" if given and given.type == "basic" else ""
    return hmac.compare_digest(offered.encode(), ":".join(credentials).encode())


def _body(shape: type[Body]) -> Body:
    # A page on another site can post plain text here, but not JSON.
    if not request.is_json:
        raise InputError("Send the request as application/json.")
    try:
        # Unlike msgspec, json lets half an emoji in one task through.
        return msgspec.convert(json.loads(request.get_data()), shape)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"The request is not one that Label Studio sends: {error}") from error


def _refusal(status: int, message: str) -> Response:
    """Label Studio shows the user only the status line, so the message goes there too."""
    response = jsonify(error=message)
    response.status = f"{status} {re.sub(r'[^ -~]|[<>]', '?', message)[:900]}"
    return response
