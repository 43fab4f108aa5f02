"""A real Label Studio, a real backend under gunicorn, and a real browser."""

import os
import shutil
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from ml_backend.commands import local
from ml_backend.commands.main import app
from ml_backend.studio import label_config
from ml_backend.studio.api import Studio
from tests.e2e.driver import LOGIN, StudioProject

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def studio_program():
    program = os.environ.get("LABEL_STUDIO_BIN", str(ROOT / ".venv-studio/bin/label-studio"))
    if not shutil.which(program):
        pytest.skip("needs Label Studio: make studio")
    return program


@pytest.fixture(scope="session")
def studio(studio_program, tmp_path_factory):
    with local.label_studio(
        studio_program, tmp_path_factory.mktemp("studio"), local.free_port(), LOGIN
    ) as url:
        yield Studio(url, LOGIN.token)


@pytest.fixture(scope="session")
def environment(studio):
    return {"LABEL_STUDIO_URL": studio.url, "LABEL_STUDIO_API_KEY": LOGIN.token}


@pytest.fixture(scope="session")
def personal_token(studio):
    """A user can have only one."""
    return studio.call("POST", "/api/token/")["token"]


@pytest.fixture(scope="session")
def backend(environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("backend")
    with local.backend(folder, local.free_port(), environment) as url:
        yield url
    log = (folder / "backend.log").read_text()
    assert LOGIN.token not in log
    assert "Traceback" not in log, log


@pytest.fixture
def new_project(studio, backend, example):
    def make(tasks=None, config=None, url=backend, **connection):
        if tasks is None:
            tasks = [{"text": each.text, "cluster_id": each.entity_id} for each in example]
        project = StudioProject(studio, config or label_config.shipped(), tasks)
        if url:
            project.connect(url, **connection)
        return project

    return make


@pytest.fixture
def command(environment, backend):
    def run(*arguments, status=0, **settings):
        result = CliRunner().invoke(
            app, list(map(str, arguments)), env=environment | {"ML_BACKEND_URL": backend} | settings
        )
        assert result.exit_code == status, result.output or result.exception
        return result.output

    return run


@pytest.fixture(scope="session")
def colleague(studio):
    """Another user's session. There is only one, because the queue grows with the users."""
    session, invitation = requests.Session(), studio.call("GET", "/api/invite")["invite_url"]
    session.get(studio.url + invitation)
    login = {"email": "colleague@example.com", "password": LOGIN.password}
    form = login | {"csrfmiddlewaretoken": session.cookies["csrftoken"]}
    session.post(studio.url + invitation, form).raise_for_status()
    return session


@pytest.fixture
def file(example_path, tmp_path):
    return shutil.copy(example_path, tmp_path / f"{tmp_path.name}.csv")


@pytest.fixture(scope="session")
def browser():
    path = (
        os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    )
    if not path:
        pytest.skip("needs Chromium: apt-get install chromium, or set CHROMIUM to its path")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        offline = [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        yield playwright.chromium.launch(executable_path=path, args=offline)


@pytest.fixture
def page(browser, studio, request):
    page = browser.new_page(viewport={"width": 1280, "height": 760}, base_url=studio.url)
    page.goto("/user/login")
    page.fill("#email", LOGIN.user)
    page.fill("#password", LOGIN.password)
    page.click("button[type=submit]")
    yield page
    page.screenshot(path=ROOT / "test-results" / f"{request.node.name}.png")
    page.close()
