"""A second push costs Label Studio what has changed, not what the project holds."""

import re

import requests

from ml_backend.commands import local
from ml_backend.commands.client import Backend
from ml_backend.studio.api import Studio
from tests.e2e.driver import LOGIN, eventually, values
from tests.e2e.proxy import Proxy


class CountingProxy(Proxy):
    listed = 0

    def answer(self, request):
        response = super().answer(request)
        if request.path == "/api/tasks/":
            self.listed += len(response.get_json(True)["tasks"])
        return response


def test_it_lists_only_a_few_tasks(command, studio, file, tmp_path):
    proxy = CountingProxy(studio.url)
    settings = {"LABEL_STUDIO_URL": proxy.url, "LABEL_STUDIO_API_KEY": LOGIN.token}
    with local.backend(tmp_path / "backend", local.free_port(), settings) as url:
        options = file, "--view", "record", "--backend", url
        key = int(re.search(r"Project (\d+) is ready", command("push", *options, **settings))[1])
        project, backend = studio.project(key)[0], Backend(url)

        def lists_little():  # a pull repeats the last three seconds
            proxy.listed = 0
            return backend.tasks(studio, project) and proxy.listed < 30

        eventually(lists_little, step=1)
        header, _, edited, *rest = file.read_text().splitlines()
        file.write_text("\n".join([header, edited + " refurbished", *rest]))
        assert "1 changed, 1 removed" in command("push", *options, **settings)
        copy = eventually(lambda: len(now := backend.tasks(studio, project)) == 284 and now)
        assert proxy.listed < 200
        assert [each["data"] for each in copy] == [
            each["data"] for page in studio.task_pages(key) for each in page
        ]

        assert values(studio.call("GET", f"/api/tasks/{copy[-1]['id']}/")["predictions"][0], "name")

        # Without the backend's token there is no copy, and a made-up deletion deletes nothing.
        assert backend.tasks(Studio(studio.url, "another"), project) is None
        studio.call("DELETE", f"/api/tasks/{copy[0]['id']}/")
        claim = {"action": "TASKS_DELETED", "project": project, "tasks": [{"id": copy[1]["id"]}]}
        requests.post(f"{url}/webhook", json=claim, timeout=30).raise_for_status()
        assert backend.tasks(studio, project)[0]["id"] == copy[1]["id"]
    proxy.stop()
