import json
import re
import signal
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest
import requests

from ml_backend.commands import local
from ml_backend.studio.api import Studio
from tests.e2e.driver import values


def test_the_demo_starts_suggests_and_stops(studio_program, tmp_path):
    ports = local.free_port(), local.free_port()
    # Under `make test`, the inner make would also print the folders that it enters and leaves.
    make = ["make", "--dry-run", "--no-print-directory", "demo"]
    make += [f"STUDIO_PORT={ports[0]}", f"PORT={ports[1]}"]
    chosen = subprocess.check_output(make, cwd=Path(__file__).parents[2], text=True).split()[-4:]
    program = [sys.executable, "-m", "ml_backend.commands.main"]
    command = [*program, "demo", "--label-studio", studio_program, "--folder", tmp_path, *chosen]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            printed = "".join(takewhile(lambda line: "Ctrl+C" not in line, demo.stdout))
            login = json.loads((tmp_path / "login-1.json").read_text())
            assert login["password"] in printed
            url, project = re.search(r"(http\S+)/projects/(\d+)", printed).groups()
            task = Studio(url, login["token"]).call("GET", f"/api/projects/{project}/next/")
            assert values(task["predictions"][0], "name")[0]
            assert "one a task" in printed
            assert url.endswith(f":{ports[0]}")
            assert login["token"] not in printed
            script = re.search(r"another shell: (.*)", printed)[1] + ' && "$@" doctor'
            checked = subprocess.check_output(["sh", "-c", script, "sh", *program], text=True)
            assert f"Project {project}: suggestions" in checked
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    for port in ports:
        with pytest.raises(requests.ConnectionError):
            requests.get(f"http://127.0.0.1:{port}/health", timeout=3)
