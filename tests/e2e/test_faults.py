"""After each fault the last model answers or is rebuilt, and no annotation is missed."""

import random
import resource
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests

from e2l import InputError
from ml_backend.commands.client import Backend
from ml_backend.server.app import create_app
from ml_backend.server.payloads import Webhook
from ml_backend.server.service import Service
from ml_backend.settings import BackendSettings, webhook_key
from ml_backend.storage import schema, store
from ml_backend.storage.sync import Submit
from ml_backend.studio import label_config
from tests.e2e.driver import LOGIN, as_submitted, eventually, values
from tests.e2e.proxy import Proxy
from tests.server import Server, have_ended, limit

ANY_PROJECT = {"only_connected": False}
CLUSTERS = 12
TASKS = [
    {"text": f"Kestrix KD-{number}50 {kind}", "cluster_id": number}
    for number in range(CLUSTERS)
    for kind in ("drill", "cordless")
]


class Review:
    """A project in which each correction gives another cluster a name of its own."""

    def __init__(self, project, server):
        self.project, self.backend, self.names = project, Backend(server.url), {}
        self.folder = server.folder / project.key
        project.trained()
        self.offered = self.predictions()
        self.defaults = self.suggested()

    def predictions(self):
        tasks = zip(self.project.tasks, TASKS, strict=True)
        return self.backend.predict(
            self.project.created, [{"id": key, "data": data} for key, data in tasks]
        )

    def suggested(self, control="name"):
        """For the records that are never submitted."""
        return [each and values(each, control) for each in self.predictions()[1::2]]

    def warning(self):
        return " ".join(self.suggested("findings")[-1] or ())

    def correct(self):
        number = len(self.names)
        name = self.names[number] = f"Name {number} of project {self.project.id}"
        results = as_submitted(self.offered[2 * number], {"name": name})
        return self.project.annotate(self.project.tasks[2 * number], results)

    def wanted(self):
        return [[self.names[n]] if n in self.names else self.defaults[n] for n in range(CLUSTERS)]

    def catches_up(self):
        def has_caught_up():
            with suppress(InputError, requests.RequestException, KeyError):
                self.project.version()
                status = self.backend.status(self.project.created)
                healthy = status["ready"] and not status["last_error"]
                learnt = healthy and status["reviewed"] == len(self.names)
                return learnt and self.suggested()[: len(self.names)] == corrected

        corrected = self.wanted()[: len(self.names)]
        eventually(has_caught_up)

    def hook(self, **changes):
        (found,) = self.project.studio.call("GET", "/api/webhooks/", project=self.project.id)
        self.project.studio.call("PATCH", f"/api/webhooks/{found['id']}/", changes)

    def cue(self, action, **body):
        body = {"action": action, "project": self.project.created, **body}
        return requests.post(f"{self.backend.url}/webhook", json=body, timeout=60).status_code


@pytest.fixture
def proxy(studio):
    found = Proxy(studio.url)
    yield found
    found.stop()


@pytest.fixture
def start(proxy, environment, tmp_path, new_project):
    """Starts a backend that reaches Label Studio through the proxy, and a review on it."""
    servers = []

    def make(*options, **settings):
        settings = environment | {"LABEL_STUDIO_URL": proxy.url, "SYNC_INTERVAL": "1"} | settings
        servers.append(server := Server(tmp_path / "models", settings, *options))
        server.start()
        return server, Review(new_project(TASKS, url=server.url), server)

    yield make
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log, server.log
        assert LOGIN.token not in server.log


def test_kill_9_of_any_process_at_any_moment(start):
    (server, review), rng = start(), random.Random(0)
    for victim in ["trainers", "workers", "master"] * 2:
        (review.folder / "fast" / ".model.npz.half.tmp").write_bytes(b"as a killed writer leaves")
        family = {"trainers": server.trainers, "workers": server.workers, "master": [server.master]}
        review.correct()
        time.sleep(rng.uniform(0, 0.1))
        for process in family[victim]:
            process.kill()
        eventually(lambda: have_ended(family["trainers"]))  # noqa: B023
        if victim == "master":
            eventually(lambda: have_ended(family["workers"]))  # noqa: B023
            server.stop()
            server.start()
        assert all(review.suggested())
        review.catches_up()
    eventually(lambda: len(list((review.folder / "fast").iterdir())) == 1)


@pytest.fixture
def long_work():
    """Tasks, and extra params with which they take far longer than any test waits."""
    pytest.importorskip("lime", reason="needs lime: make dev")
    words = " ".join(f"word{number}" for number in range(100))
    tasks = [{"text": f"{n} {words}", "cluster_id": n % 9} for n in range(2000)]
    return tasks, '{"explainer": "lime-reference"}'


def test_an_unused_project_stays_open_for_its_long_training(
    new_project, studio, long_work, tmp_path
):
    project = new_project(long_work[0], url=None)
    with closing(
        Service(BackendSettings(studio.url, LOGIN.token, tmp_path, **ANY_PROJECT))
    ) as service:
        ours = service.project(service.key(project.key))
        assert ours.is_idle(time.time())
        service.setup(project.key, project.config, long_work[1])
        ours.refresh_now()
        ours.used_at = 0
        service.tidy()
        assert service.project(service.key(project.key)) is ours


def test_the_routine_pulls_take_turns(new_project, studio, tmp_path, monkeypatch):
    monkeypatch.setattr("ml_backend.server.project._TURN_PATIENCE", 120)  # for a busy machine
    monkeypatch.setattr(Service, "_reconcile", lambda _: None)  # its round would overlap ours
    projects, proxy = [new_project(TASKS[:2], url=None) for _ in range(4)], Proxy(studio.url)
    settings = BackendSettings(proxy.url, LOGIN.token, tmp_path, sync_interval=3600, **ANY_PROJECT)
    with closing(Service(settings)) as service:
        for each in projects:
            service.project(service.key(each.key)).refresh_now()
        proxy.asked.clear()
        service.tidy()
    proxy.stop()
    pulled = [int(request.args["project"]) for request in proxy.asked if "project" in request.args]
    assert pulled == sorted(pulled)
    assert set(pulled) == {each.id for each in projects}


def test_a_long_training_ends_with_its_server(start, new_project, long_work):
    server, _ = start()
    new_project(long_work[0], url=server.url, extra_params=long_work[1])
    slow = eventually(lambda: [each for each in server.trainers if "slow" in each.cmdline()])
    eventually(lambda: slow[0].cpu_times().user > 2)
    server.workers[0].kill()
    eventually(lambda: have_ended(slow))


@pytest.mark.parametrize("full_for", ["trainers", "workers"])
def test_a_full_disk(start, full_for):
    server, review = start()
    review.correct()
    review.catches_up()
    # Room for the log, but for neither a model nor the store's journal.
    limit(processes := getattr(server, full_for), resource.RLIMIT_FSIZE, 4000)
    review.correct()
    eventually(lambda: "Check that the disk has room" in review.warning())
    assert eventually(lambda: review.project.suggested(review.project.tasks[1])) == [
        review.names[0]
    ]
    assert review.backend.status(review.project.created)["last_error"]
    limit(processes, resource.RLIMIT_FSIZE)
    review.catches_up()
    assert not list(review.folder.rglob("*.tmp"))


def test_a_damaged_store_is_pulled_again(start):
    server, review = start("--workers", "2")
    review.correct()
    review.catches_up()
    version = review.project.trained()
    server.stop()
    for path in review.folder.glob(f"{schema.FILE}*"):
        path.write_bytes(b"damaged" * 1000)
    server.start()
    review.catches_up()
    assert review.project.trained() == version
    assert "is damaged" in server.log

    shutil.rmtree(review.folder, ignore_errors=True)  # and this time under the running server
    review.correct()
    review.catches_up()


def test_label_studio_down_and_then_slow(start, proxy):
    _, review = start()
    proxy.stop()
    review.correct()
    eventually(lambda: "cannot reach Label Studio" in review.warning())
    assert review.suggested() == review.wanted()
    proxy.start()
    review.catches_up()

    proxy.flowing.clear()
    review.correct()
    assert proxy.holding.wait(60)
    assert review.cue("ANNOTATION_UPDATED", project=review.project.id) == 200
    assert review.project.version()
    assert review.suggested()[:2] == review.wanted()[:2]
    proxy.flowing.set()
    review.catches_up()


def test_an_expired_token(start, proxy, personal_token):
    server, review = start(LABEL_STUDIO_API_KEY=personal_token)
    proxy.expired_tokens = set(proxy.seen_tokens)
    review.correct()
    review.catches_up()
    assert "refused" not in server.log

    proxy.expired_tokens = proxy.seen_tokens  # now every new one too
    review.correct()
    eventually(lambda: "refused the token" in review.warning())
    assert review.suggested()[0] == [review.names[0]]
    proxy.expired_tokens = set()
    review.catches_up()
    assert personal_token not in server.log


def test_lost_repeated_and_reordered_webhooks(start, studio):
    _, review = start()
    review.hook(is_active=False)
    first, second = review.correct(), review.correct()
    review.catches_up()
    version = review.project.trained()
    for _ in range(2):
        review.cue("ANNOTATIONS_DELETED", annotations=[first])
        for annotation in second, first:
            stale = annotation | {"result": []}
            review.cue("ANNOTATION_CREATED", annotation=stale, task={"id": annotation["task"]})
        assert review.project.trained() == version

    studio.call("DELETE", f"/api/annotations/{second['id']}/")
    del review.names[1]
    review.catches_up()


def test_a_webhooks_annotation_counts_only_with_its_key_and_until_the_pull(
    new_project, studio, backend, proxy, tmp_path
):
    login = "user", "password"
    project = new_project(TASKS, **Backend(backend, login).login)
    (hook,) = studio.call("GET", "/api/webhooks/", project=project.id)
    result = {"from_name": "name", "value": {"text": ["Made up"]}}
    annotation = {"id": 1, "updated_at": "2999-01-01T00:00:00.1Z", "result": [result]}
    body = {"action": "ANNOTATION_CREATED", "project": project.created, "annotation": annotation}
    with closing(
        Service(BackendSettings(proxy.url, LOGIN.token, tmp_path, login, **ANY_PROJECT))
    ) as service:
        service.project(service.key(project.key)).refresh_now()
        client = create_app(service).test_client()

        def name():
            (found,) = service.predict(project.key, [{"data": TASKS[1]}], None)
            return values(found, "name")

        true = name()
        proxy.flowing.clear()
        wrong = {"Authorization": f"Bearer {webhook_key('wrong')}"}
        for headers, wanted in ({}, true), (wrong, true), (hook["headers"], ["Made up"]):
            client.post("/webhook", json=body | {"task": {"id": project.tasks[0]}}, headers=headers)
            assert name() == wanted
        assert client.get("/status", headers=hook["headers"]).status_code == 401
        proxy.flowing.set()
        eventually(lambda: name() == true)


def test_a_refused_webhook_loses_no_annotation(start):
    _, review = start(SYNC_INTERVAL="3600")
    review.hook(is_active=False)
    review.correct()
    assert review.cue("ANNOTATION_CREATED", padding="x" * Webhook.LARGEST) == 413
    review.catches_up()


def test_a_changed_label_config(start, studio):
    _, review = start()
    project = review.project

    def change_to(config):
        studio.call("PATCH", f"/api/projects/{project.id}/", {"label_config": config})
        project.config = config

    change_to('<View><Image name="i" value="$text"/><Rating name="r" toName="i"/></View>')
    eventually(lambda: "It lacks" in (review.backend.status(project.created)["last_error"] or ""))
    change_to(label_config.shipped("music_config.xml"))
    project.params = '{"job": "tagging"}'
    project.trained()
    (span,) = review.predictions()[0]["result"]
    assert span["value"]["labels"] == ["TITLE"]

    project.params = None
    change_to(label_config.shipped())
    review.correct()
    review.catches_up()
    # The stored annotation is read again: its "name" is now a remark.
    old, new = '<TextArea name="name"', '<TextArea name="entity_name" toName="text"/>'
    change_to(label_config.shipped().replace(old, new + old))
    eventually(lambda: project.trained() and review.suggested("entity_name") == review.defaults)


def test_a_deleted_projects_copy_is_removed(start, new_project, studio):
    server, kept = start()
    in_use, unused = (Review(new_project(TASKS, url=server.url), server) for _ in range(2))
    studio.call("DELETE", f"/api/projects/{in_use.project.id}/")
    eventually(lambda: not in_use.folder.exists())
    server.stop()
    studio.call("DELETE", f"/api/projects/{unused.project.id}/")
    (not_ours := server.folder / "1.5").mkdir()
    with closing(store.Store(server.folder / "7.7")) as of_another_studio:
        of_another_studio.update(source="http://localhost:1")
    server.start()
    eventually(lambda: not unused.folder.exists())
    left = {path for path in server.folder.iterdir() if path.is_dir()}
    assert left == {kept.folder, not_ours, of_another_studio.folder}


def test_several_workers_and_projects_with_the_same_records(start, new_project):
    server, first = start("--workers", "3")
    reviews = [first, Review(new_project(TASKS, url=server.url), server)]
    for _ in range(4):
        for review in reviews:
            review.correct()
    for review in reviews:
        review.catches_up()
        with ThreadPoolExecutor(12) as pool:
            answers = [pool.submit(review.suggested) for _ in range(36)]
            versions = [pool.submit(review.project.trained) for _ in range(12)]
        assert all(each.result() == answers[0].result() for each in answers)
        assert answers[0].result()[:4] == review.wanted()[:4]
        assert len({each.result() for each in versions}) == 1


def test_a_restored_backup_and_a_reused_project_id(new_project, studio, tmp_path):
    """Both are made by changing our copy, as Label Studio itself cannot be taken back in time."""
    project = new_project(TASKS, url=None)
    with closing(
        Service(BackendSettings(studio.url, LOGIN.token, tmp_path, None, 3600, **ANY_PROJECT))
    ) as service:
        ours = service.project(service.key(project.key))
        version = ours.refresh_now()
        (task,) = studio.first_task(project.id)
        ours.store.absorb([task | {"data": TASKS[-1], "updated_at": "2999-01-01T00:00:00.1Z"}])
        assert ours.refresh_now() != version
        ours.store.update(audited_at=0)
        assert ours.refresh_now() == version

        former = service.project(service.key(f"{project.id}.17"))
        former.store.update(config=project.config, cursor="2001-01-01T00:00:00.000000Z")
        former.store.absorb([task | {"data": TASKS[-1], "created_at": "2001-01-01T00:00:00Z"}])
        before = former.store.snapshot()[1]
        for task_id in task["id"], None:
            cued_at = time.time()
            former.submitted(Submit(task_id))
            eventually(lambda: former.store.state().pulled_at >= cued_at)  # noqa: B023
        eventually(lambda: "not the project that asks" in former.store.state().problem)
        assert former.store.snapshot()[1] == before
