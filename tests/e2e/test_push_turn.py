"""Pushes that meet, in a real Label Studio."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from e2l.errors import InputError
from ml_backend.commands import push_turn
from ml_backend.commands.push_turn import holding, sole_push
from ml_backend.studio import label_config
from ml_backend.studio.api import Studio
from tests.e2e.driver import LOGIN, eventually

CONFIG = label_config.shipped()
TASK = {"data": {"text": "Acme kettle", "cluster_id": "1"}}
KILLED = """
import os, sys
from ml_backend.commands.push_turn import holding
from ml_backend.studio.api import Studio
url, token, project = sys.argv[1:]
with holding(Studio(url, token), url, int(project), print):
    os._exit(9)
"""


def hooks(studio, project):
    return studio.call("GET", "/api/webhooks/", project=project["id"])


def create(studio, title):
    return studio.call("POST", "/api/projects/", {"title": title, "label_config": CONFIG})


@pytest.fixture
def project(studio, tmp_path):
    return create(studio, tmp_path.name)


def test_pushes_at_once_leave_one_project_and_each_task_once(studio):
    together = threading.Barrier(4)

    def push(_):
        own = Studio(studio.url, LOGIN.token)
        together.wait()
        with sole_push(own, studio.url, " at once ", CONFIG, print) as (project, is_new):
            was_empty = not own.first_task(project["id"])
            time.sleep(0.2)
            if was_empty:
                own.import_tasks(project["id"], [TASK])
            assert was_empty or not is_new
            return project["id"]

    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(push, range(4)))
    project = studio.find_project("at once")
    assert ids == {project["id"]}
    assert project["task_number"] == 1
    assert hooks(studio, project) == []


def test_only_the_first_push_finds_the_project_new(studio):
    for expected in True, False:
        with sole_push(studio, studio.url, "twice", CONFIG, print) as (_, is_new):
            assert is_new is expected


def test_a_long_push_keeps_its_turn_and_the_next_says_that_it_waits(studio, project, monkeypatch):
    monkeypatch.setattr(push_turn, "_RENEWAL_SECONDS", 0.2)
    monkeypatch.setattr(push_turn, "_ABANDONED_SECONDS", 2.5)
    said = []

    def second():
        with holding(studio, studio.url, project["id"], said.append):
            said.append("its turn")

    with ThreadPoolExecutor(1) as pool, holding(studio, studio.url, project["id"], print):
        pool.submit(second)
        eventually(lambda: said)
        time.sleep(4.5)
        assert len(said) == 1
    assert "Another push" in said[0]
    assert said[1:] == ["its turn"]


def test_ctrl_c_leaves_no_marker(studio, project):
    with suppress(KeyboardInterrupt), holding(studio, studio.url, project["id"], print):
        assert [hook["is_active"] for hook in hooks(studio, project)] == [False]
        raise KeyboardInterrupt
    assert hooks(studio, project) == []


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_killed_push_gives_way(studio, project, monkeypatch, tmp_path, elsewhere):
    """At once on its own machine, and on another once it has been silent for long enough."""
    arguments = [sys.executable, "-c", KILLED, studio.url, LOGIN.token, str(project["id"])]
    subprocess.run(arguments, env=os.environ | ({"TMPDIR": str(tmp_path)} if elsewhere else {}))
    assert len(hooks(studio, project)) == 1
    monkeypatch.setattr(push_turn, "_ABANDONED_SECONDS", 3)
    said = []
    with holding(studio, studio.url, project["id"], said.append):
        assert bool(said) == elsewhere
    assert hooks(studio, project) == []


def test_twins_that_people_made_are_refused_and_kept(studio):
    create(studio, "twins"), create(studio, "twins")
    with pytest.raises(InputError, match="Rename all but one"):
        sole_push(studio, studio.url, "twins", CONFIG, print).__enter__()
    assert len(studio.projects(title="twins")) == 2


def test_the_empty_twin_of_an_interrupted_push_is_removed(studio):
    _, full = (push_turn._create(studio, "left over", CONFIG) for _ in range(2))
    studio.import_tasks(full, [TASK])
    with sole_push(studio, studio.url, "left over", CONFIG, print) as (project, is_new):
        assert (project["id"], is_new) == (full, False)
    assert studio.find_project("left over")["id"] == full
