"""A way to Label Studio that a test can cut, hold up, or make tokens expire on."""

import threading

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
        if not self.flowing.is_set():
            self.holding.set()
            self.flowing.wait()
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
