"""A way to Label Studio that a test can cut, hold up, or make tokens expire on."""

import json
import re
import threading
from collections import Counter

import requests
from werkzeug import Request, Response
from werkzeug.serving import make_server

from ml_backend.commands import local


class Proxy:
    def __init__(self, target):
        self._target, self._port = target, local.free_port()
        self.url = f"http://{local.HOST}:{self._port}"
        self.flowing, self.holding = threading.Event(), threading.Event()
        self.flowing.set()
        self.seen_tokens, self.expired_tokens = set(), set()
        self.asked = []
        self.start()

    def start(self):
        application = Request.application(self._forward)
        self._server = make_server(local.HOST, self._port, application, threaded=True)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self.flowing.set()
        self._server.shutdown()
        self._server.server_close()

    def _forward(self, request):
        self.asked.append(request)
        if not self.flowing.is_set():
            self.holding.set()
            self.flowing.wait()
        return self.answer(request)

    def answer(self, request):
        headers = {"Content-Type": "application/json"}
        if token := request.headers.get("Authorization"):
            self.seen_tokens.add(token)
            headers["Authorization"] = token[:-8] if token in self.expired_tokens else token
        answer = requests.request(
            request.method,
            self._target + request.full_path,
            data=request.get_data(),
            headers=headers,
            timeout=120,
        )
        return Response(answer.content, answer.status_code)


class HostedProxy(Proxy):
    """Answers as the editions other than Community do: imports are polled, and rates limited.

    The shapes are those of `async_import` and `ProjectImportSerializer` in Label Studio's source.
    """

    def __init__(self, target):
        self.refused, self.retry_after, self.import_error = [], "0", None
        self._imports, self._polls, self._asked = [], Counter(), Counter()
        super().__init__(target)

    def answer(self, request):
        kind = request.method, request.path
        self._asked[kind] += 1
        if self._asked[kind] == 1:
            self.refused.append(kind)
            return Response("{}", 429, {"Retry-After": self.retry_after})
        if request.path.endswith("/import"):
            request.get_data()  # kept for later
            self._imports.append(request)
            return Response(json.dumps({"import": len(self._imports)}), 201)
        if found := re.search(r"/imports/(\d+)/$", request.path):
            return Response(json.dumps(self._poll(int(found[1]))))
        return super().answer(request)

    def _poll(self, number):
        self._polls[number] += 1
        if self._polls[number] < 3:
            return {"status": ("created", "in_progress")[self._polls[number] - 1], "task_ids": []}
        if self.import_error:
            return {"status": "failed", "error": self.import_error}
        return super().answer(self._imports[number - 1]).get_json(True) | {"status": "completed"}
