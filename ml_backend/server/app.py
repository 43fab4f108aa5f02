"""Label Studio's ML backend protocol, over HTTP. Bodies hold tokens, so none is ever logged."""

import hmac
import re
import time

import msgspec
from flask import Flask, Response, g, jsonify, request
from prometheus_client import CONTENT_TYPE_LATEST
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge, TooManyRequests

from e2l.errors import InputError
from ml_backend.server import payloads
from ml_backend.server.admission import Admission
from ml_backend.server.service import Service
from ml_backend.server.status import Metrics
from ml_backend.settings import token_proof
from ml_backend.storage.database import DiskError

_LONGEST_MESSAGE = 900


def create_app(service: Service) -> Flask:
    app = Flask(__name__)
    admission, metrics = Admission(service.settings.basic_auth), Metrics(service.statuses)
    app.before_request(lambda: setattr(g, "started", time.perf_counter()))
    app.before_request(admission.check_sender)
    app.register_error_handler(InputError, lambda error: _refusal(400, str(error)))
    app.register_error_handler(DiskError, lambda error: _refusal(503, str(error)))
    app.register_error_handler(HTTPException, _http_refusal)

    @app.get("/")
    @app.get("/health")
    def health() -> Response:
        return jsonify(status="UP", model_class="E2L")

    @app.post("/setup")
    def setup() -> Response:
        with admission.body(payloads.Setup) as body:
            params = payloads.value(body.extra_params)
            return jsonify(model_version=service.setup(str(body.project), body.schema, params))

    app.add_url_rule("/predict", "predict", lambda: _predict(service, admission), methods=["POST"])
    app.add_url_rule("/webhook", "webhook", lambda: _webhook(service, admission), methods=["POST"])
    app.add_url_rule("/probe", "probe", lambda: _probe(service))
    app.add_url_rule("/tasks/<project>", "tasks", lambda project: _tasks(service, project))
    app.add_url_rule("/status", "status", lambda: jsonify(projects=service.statuses()))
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


def _probe(service: Service) -> Response:
    """For `doctor`, which may have been given another URL or token than the backend."""
    service.studio.check()
    return jsonify(signature=service.signature.text)


def _tasks(service: Service, project: str) -> Response:
    """Our copy, for `push`. Only someone with our token gets it, who could list them anyway."""
    token, offered = service.settings.token, request.headers.get("E2L-Token-Proof", "")
    if not (token and hmac.compare_digest(offered.encode(), token_proof(token, project).encode())):
        raise Forbidden("Only a command with the backend's own token may read its copy.")
    return Response(service.connected(project).tasks(), content_type="application/json")


def _predict(service: Service, admission: Admission) -> Response:
    with admission.body(payloads.Predict) as body:
        # Encoded batch by batch, as results take far more room before that.
        pieces = [
            b"," * bool(number)
            + msgspec.json.encode(service.predict(body.project, tasks, body.label_config))[1:-1]
            for number, tasks in enumerate(body.batches())
        ]
    return Response(b"".join([b'{"results":[', *pieces, b"]}"]), content_type="application/json")


def _webhook(service: Service, admission: Admission) -> Response:
    try:
        admission.check_webhook_rate()
        with admission.body(payloads.Webhook) as body:
            submit = body.submit(admission.is_vouched_for())
            service.notify(body.action, body.project, submit, admission.is_authorised())
    except TooManyRequests, RequestEntityTooLarge:
        service.cue_missed()
        raise
    return jsonify(status="accepted")


def _http_refusal(error: HTTPException) -> Response:
    response = _refusal(error.code or 500, str(error.description))
    response.headers.extend([each for each in error.get_headers() if each[0] != "Content-Type"])
    return response


def _refusal(status: int, message: str) -> Response:
    """Label Studio shows the user only the status line, so the message goes there too."""
    message = message[:_LONGEST_MESSAGE]
    response = jsonify(error=message)
    response.status = f"{status} {re.sub(r'[^ -~]|[<>]', '?', message)}"
    return response
