"""The protocol's edges, with no Label Studio behind the backend."""

import json
import socket
from contextlib import closing
from pathlib import Path

import pytest

from e2l import InputError
from ml_backend.commands import local
from ml_backend.server import launch
from ml_backend.server.app import create_app
from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings
from ml_backend.storage.store import Store
from ml_backend.studio import label_config

SETUP = {"project": "3.17", "schema": label_config.shipped()}


@pytest.fixture
def client_for(tmp_path, request):
    def make(token="secret-token", url=None, auth=None):
        service = Service(
            BackendSettings(url or f"http://127.0.0.1:{local.free_port()}", token, tmp_path, auth)
        )
        request.addfinalizer(service.close)
        return create_app(service).test_client()

    return make


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"token": ""}, "has no token"),
        ({"token": "Token secret-token"}, "more than a token"),
        ({}, "cannot reach Label Studio"),
        ({"url": "localhost:8080"}, "must look like"),
    ],
)
def test_the_status_line_explains_bad_settings(client_for, caplog, settings, message):
    response = client_for(**settings).post("/setup", json=SETUP)
    assert message in response.status
    assert "secret-token" not in response.status + response.text + caplog.text


def test_every_recorded_webhook_is_accepted_and_writes_nothing(client_for, tmp_path):
    client = client_for(auth=("user", "password"))
    bodies = [
        json.loads(path.read_text()) for path in (Path(__file__).parents[1] / "payloads").iterdir()
    ]
    for body in [*bodies, {"action": "LABEL_LINK_CREATED"}]:
        assert client.post("/webhook", json=body).status_code == 200
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "body",
    [
        "{",
        "[]",
        "[" * 100_000,
        json.dumps(SETUP | {"project": "../x"}),
        json.dumps(SETUP | {"schema": "<"}),
    ],
    ids=range(5),
)
def test_malformed_requests_get_a_reason(client_for, body):
    response = client_for().post("/setup", data=body, content_type="application/json")
    assert response.status_code == 400
    assert response.json["error"]


def test_who_may_ask(client_for, tmp_path):
    guarded = client_for(auth=("user", "password"))
    assert guarded.get("/health", auth=("user", "wrong")).status_code == 401
    assert guarded.post("/predict", json={}).status_code == 401
    assert (
        guarded.get(
            "/health", auth=("user", "password"), base_url="http://backend.test"
        ).status_code
        == 200
    )
    assert client_for().get("/health", base_url="http://backend.test").status_code == 403
    afar = {"REMOTE_ADDR": "192.0.2.1"}  # only written into the test client's request
    assert client_for().get("/health", environ_base=afar).status_code == 403
    with pytest.raises(InputError, match="needs a password"):
        launch.serve(BackendSettings("", "", tmp_path), "0.0.0.0", 9090, 1)


def test_a_taken_port_names_the_option(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="--port"):
        launch.serve(BackendSettings("", "", tmp_path), *taken.getsockname(), 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"config": '<View><Image name="i" value="$text"/></View>'}, "It lacks a Text tag"),
        ({"config": "<View>"}, "label config"),
        ({"params": {"colour": "red"}}, "Unknown extra params"),
    ],
)
def test_an_unusable_project_hides_no_other(client_for, fill, tmp_path, change, cause):
    """A pull stores the config a moment before it finds that it cannot use it."""
    fill(tmp_path / "1.1")
    with closing(Store(fill(tmp_path / "2.2"))) as store:
        store.update(**change)
    client = client_for()
    good, unusable = client.get("/status").json["projects"]
    assert "The job is naming" in good["layout"]
    assert (good["stopped"], good["last_error"]) == (False, None)
    assert cause in unusable["last_error"]
    assert unusable["stopped"]
    assert 'e2l_project_failing{project="2.2"} 1.0' in client.get("/metrics").text
