"""E2L as users install it: in a clean environment, away from the checkout, and without torch."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ml_backend.commands import local
from tests.e2e.driver import values

ROOT = Path(__file__).parents[2]
UV = sys.executable, "-m", "uv", "--quiet"


def run(*command, cwd, **settings):
    environment = {**os.environ, "PYTHONPATH": "", **settings}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(source):
    run(*UV, "build", cwd=source)  # by way of the source archive
    (built,) = source.glob("dist/*.whl")
    return built


def git_url(source):
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "E2L"]:
        run("git", *author, *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_labels_and_serves(package, tmp_path, studio, environment, monkeypatch):
    source, home, programs = tmp_path / "source", tmp_path / "home", tmp_path / "venv/bin"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    home.mkdir()
    records = shutil.copy(ROOT / "examples/records.csv", home / f"{package.__name__}.csv")
    run(*UV, "venv", "--python", sys.executable, programs.parent, cwd=home)
    into = "--python", programs / "python", "--constraint", ROOT / "requirements.txt"
    run(*UV, "pip", "install", *into, package(source), cwd=home)
    shutil.rmtree(source)
    assert not list(programs.parent.glob("lib/*/site-packages/torch"))

    for kind in "json", "html", "xlsx", "parquet":
        run(programs / "e2l", "label", records, "--out", f"out.{kind}", cwd=home)
    assert "X200" in json.loads((home / "out.json").read_text())["entities"][0]["name"]

    monkeypatch.chdir(home)
    port = local.free_port()
    serve = [str(programs / "e2l-studio"), "serve", "--port", str(port)]
    settings = environment | {"MODEL_DIR": str(home / "models"), "PYTHONPATH": ""}
    with local.running(serve, settings, port, home / "backend.log") as url:
        for view in "record", "cluster":
            push = "push", records, "--view", view, "--backend", url
            printed = run(programs / "e2l-studio", *push, cwd=home, **environment)
            project = re.search(r"Project (\d+) is ready", printed)[1]
            task = studio.call("GET", f"/api/projects/{project}/next/")
            assert values(task["predictions"][0], "name")[0]
    assert "Traceback" not in (home / "backend.log").read_text()
