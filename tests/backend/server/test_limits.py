"""Each limit, from both sides, against the real server with a cap on its memory."""

import json
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from e2l.records import LONGEST_TEXT
from ml_backend.server.admission import WEBHOOKS_A_SECOND
from ml_backend.server.app import create_app
from ml_backend.server.payloads import DEEPEST, LARGEST_TASK, MB, Predict, Setup, Webhook
from ml_backend.server.service import Service
from ml_backend.settings import MOST_TASKS, BackendSettings
from ml_backend.storage.store import Store
from ml_backend.studio import label_config
from ml_backend.training.live_model import LiveModel
from ml_backend.training.pool import TrainerPool
from tests.e2e.driver import values
from tests.server import Server, limit

KEY, CONFIG = "3.17", label_config.shipped()
TASK = {"id": 1, "data": {"text": "Norvane Aero X200", "cluster_id": "101"}}
MEMORY = 2048 * MB


@pytest.fixture(scope="module")
def server(fill, tmp_path_factory):
    """It has a model, and no token with which to ask a Label Studio."""
    folder = tmp_path_factory.mktemp("models")
    with closing(TrainerPool()) as trainers, closing(Store(fill(folder / KEY))) as store:
        model = LiveModel(store, trainers)
        model.fast.kick()
        model.fast.join()
    found = Server(folder, {"LABEL_STUDIO_API_KEY": "", "OPENBLAS_NUM_THREADS": "1"}).start()
    workers = found.workers
    limit(workers, resource.RLIMIT_DATA, MEMORY)
    yield found
    survivors = found.workers
    found.stop()
    assert survivors == workers
    assert "Traceback" not in found.log, found.log


def post(server, path, body):
    content = json.dumps(body) if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json"}
    return requests.post(server.url + path, data=content, headers=headers, timeout=300)


def with_tasks(tasks):
    return f'{{"project": "{KEY}", "tasks": [{tasks}]}}'


def with_extra(value):
    return with_tasks(json.dumps(TASK).replace('"101"', f'"101", "extra": {value}'))


def nested(depth):
    return "[" * depth + "]" * depth


def with_config(inside):
    return {"project": KEY, "tasks": [TASK], "label_config": f"<View>{inside}{CONFIG}</View>"}


@pytest.mark.parametrize(
    ("path", "shape"), [("/setup", Setup), ("/predict", Predict), ("/webhook", Webhook)]
)
def test_a_request_that_is_too_large_is_refused_before_it_is_sent(server, path, shape):
    with closing(HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as connection:
        headers = {"Content-Type": "application/json", "Content-Length": shape.LARGEST + 1}
        connection.request("POST", path, headers=headers)
        response = connection.getresponse()
    assert (response.status, f"{shape.LARGEST // MB} MB" in response.reason) == (413, True)


def test_a_request_of_no_stated_length_has_the_same_limit(server):
    assert post(server, "/setup", iter([b" " * MB] * 9)).status_code == 413


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
REFUSED = {
    "tasks": (lambda: with_tasks("{}," * 80_000_000 + "{}"), 413, f"{MOST_TASKS:,} tasks"),
    "one task": (lambda: with_extra(f'"{"x" * LARGEST_TASK}"'), 413, "Task 1 is larger"),
    "nesting": (lambda: with_extra(nested(DEEPEST)), 400, "nests JSON more than 100"),
    "endless nesting": (lambda: with_extra("[" * 50 * MB), 400, "nests JSON more than 100"),
    "XML nesting": (lambda: with_config("<View>" * 10**5), 400, "nests more than 100"),
    "XML tags": (lambda: with_config("<a/>" * 10**5), 400, "100,000 tags"),
    "XML length": (lambda: with_config(" " * 4 * MB), 400, "longer than 4,000,000"),
    "XML entities": (
        lambda: (
            with_config("")
            | {"label_config": f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><View>&e9;</View>'}
        ),
        400,
        "not plain, well-formed XML",
    ),
    "broken XML": (lambda: with_config("<View>"), 400, "line"),
    "broken JSON": (lambda: with_tasks("{,}"), 400, "malformed"),
    "not UTF-8": (lambda: with_extra('"\xff"').encode("latin-1"), 400, "UTF-8"),
    "a task that is none": (lambda: with_tasks("7"), 400, "$.tasks[0]"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_give_the_reason(server, case):
    body, status, reason = REFUSED[case]
    response = post(server, "/predict", body())
    assert response.status_code == status
    assert reason in response.json()["error"]


ANSWERED = {
    "nesting": lambda: with_extra(nested(DEEPEST - 1)),
    "the costliest task": lambda: with_extra(f"[{f'{nested(50)},' * (LARGEST_TASK // 102)}0]"),
    "stored predictions": lambda: with_tasks(
        json.dumps(TASK)[:-1] + f', "predictions": [{"[]," * 80_000_000}0]}}'
    ),
    "half an emoji": lambda: with_extra(r'["\ud83d", "\\ud83d\ude00", "\ud83d\ude00"]'),
    "XML nesting": lambda: with_config("<View>" * 90 + "</View>" * 90),
    "XML tags": lambda: with_config(
        f'<Choices name="note" toName="text">{"<Choice value=%r/>" % "x" * 99_000}</Choices>'  # noqa: UP031
    ),
}


@pytest.mark.parametrize("case", ANSWERED)
def test_requests_just_within_the_limits_are_answered(server, case):
    (prediction,) = post(server, "/predict", ANSWERED[case]()).json()["results"]
    assert "X200" in values(prediction, "name")[0]


def test_many_tasks_and_several_large_requests_at_once(server, pulled_tasks):
    tasks = [task | {"predictions": ["x" * 100_000]} for task in pulled_tasks] * 4
    body = json.dumps({"project": KEY, "tasks": tasks}).encode()
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda _: post(server, "/predict", body), range(12)))
    assert {answer.status_code for answer in answers} <= {200, 429}
    results = next(answer for answer in answers if answer.ok).json()["results"]
    assert results == results[: len(pulled_tasks)] * 4


def test_a_record_counts_up_to_its_limit(server):
    text = "Aero X200 " + "and " * (LONGEST_TEXT // 4) + "Norvane " * MB
    config = CONFIG.replace("$text", "$text " * 1000)
    task = {"id": 1, "data": {"text": text, "cluster_id": "101"}}
    body = {"project": KEY, "label_config": config, "tasks": [task]}
    (prediction,) = post(server, "/predict", body).json()["results"]
    marked = [each["value"]["text"] for each in prediction["result"] if each["type"] == "labels"]
    assert "X200" in " ".join(marked)
    assert "Norvane" not in " ".join(marked)


def test_the_webhook_rate(tmp_path, monkeypatch):
    with closing(Service(BackendSettings("", "", tmp_path))) as service:
        client, missed = create_app(service).test_client(), []
        monkeypatch.setattr(service, "cue_missed", lambda: missed.append(1))
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now)

        def send():
            return client.post("/webhook", json={"action": "TASKS_CREATED", "project": KEY})

        assert {send().status_code for _ in range(WEBHOOKS_A_SECOND)} == {200}
        refusal = send()
        assert (refusal.status_code, refusal.headers["Retry-After"], missed) == (429, "1", [1])
        assert client.get("/health").status_code == 200
        now += 1.1
        assert send().status_code == 200


WORDS = ["id", "data", "text", "created_at", "k", "job", "preset", "language", "patterns", "rules"]
ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from([KEY, CONFIG, "\ud83d", "9" * 5000, "0001-01-01", '{"rules": "\\ud83d"}']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=6,
)
USUAL = {
    "/setup": {"project": KEY, "schema": CONFIG, "extra_params": None},
    "/predict": {"project": KEY, "tasks": [TASK], "label_config": CONFIG},
    "/webhook": {"project": KEY, "action": "ANNOTATION_CREATED", "task": TASK},
}


@pytest.mark.parametrize(("path", "field"), [(path, key) for path in USUAL for key in USUAL[path]])
@given(value=ANYTHING)
def test_no_value_in_any_field_causes_a_server_error(server, path, field, value):
    response = post(server, path, USUAL[path] | {field: value})
    assert response.ok or (response.status_code == 400 and response.json()["error"])
