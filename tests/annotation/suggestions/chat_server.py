"""A chat server on 127.0.0.1 that answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-Zq7wXv93KpTt41bYhh"


@dataclass
class Reply:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG, TRICKLE, HANG_UP = object(), object(), object()


def says(content=None, **answer):
    message = {"role": "assistant", "content": json.dumps(answer) if answer else content}
    return Reply({"choices": [{"message": message}]})


def fails(status, message="no", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply({"error": {"message": message}}, status, named)


GOOD = says(aspects=["bread"], opinions=["warm"])


class ChatServer(ThreadingHTTPServer):
    """Gives the replies in `script` in turn, and then `usual`. A reply may be a function."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            "RNCRF_LLM_URL": self.origin + "/v1",
            "RNCRF_LLM_MODEL": "tiny",
            "RNCRF_LLM_KEY": KEY,
        }
        self.script, self.usual = [], GOOD
        self.requests, self.headers = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def asked(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        reply = server.script.pop(0) if server.script else server.usual
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        server.requests.append(request)
        with suppress(ConnectionError):
            self._send(reply(request) if callable(reply) else reply)

    def _send(self, reply):
        if reply is HANG:
            self.server.closing.wait()
        elif reply is TRICKLE:
            self.send_response(200)
            self.end_headers()
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
        elif reply is not HANG_UP:
            body = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
            self.send_response(reply.status)
            for name, value in {"content-type": "application/json", **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_arguments):
        pass
