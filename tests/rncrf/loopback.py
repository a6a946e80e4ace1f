"""A web server on 127.0.0.1 that stands in for every download host."""

import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import unquote


class Host(ThreadingHTTPServer):
    """Serves `files`, a mapping from path to bytes, and records what was `asked` for.

    `faults` gives a path what goes wrong with each request in turn: a status, alone or with the
    hub's error code, "drop" or "stall" half way through the body, or "hang" before any answer.
    """

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files = dict(files)
        self.faults = {}
        self.head_faults = {}
        self.headers = {}
        self.takes_ranges = True
        self.asked = []
        self.starts = []
        self.closing = Event()
        self.url = f"http://127.0.0.1:{self.server_port}"


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(self.server.head_faults)

    def do_GET(self):
        self.answer(self.server.faults)

    def answer(self, faults):
        host, path = self.server, unquote(self.path).removeprefix("/")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if host.takes_ranges else 0
        host.asked.append(path)
        host.starts.append(start)
        faults[path] = remaining = iter(faults.get(path, ()))
        fault = next(remaining, None if path in host.files else 404)
        if fault == "hang":
            host.closing.wait()
        elif isinstance(fault, tuple):
            status, code = fault
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.end_headers()
        elif isinstance(fault, int):
            self.send_error(fault)
        else:
            body = host.files[path][start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            for name, value in host.headers.get(path, {}).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body[: len(body) // 2] if fault else body)
            if fault == "stall":
                host.closing.wait()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(files):
    with Host(files) as host:
        Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield host
        finally:
            host.closing.set()
            host.shutdown()


@contextmanager
def dead_address(*, silent=False):
    """Yield an address that refuses connections, or accepts them and never answers."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if silent:
            held.listen()
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
