"""A webhook receiver on loopback, which records what it is sent and answers as a test tells it to."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

# Only a failing test waits this long.
PATIENCE_SECONDS = 30

HANG_UP = object()
"""An answer: read the request, then close the connection without a word."""


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: dict  # Names in lower case.
    body: bytes
    client_port: int

    @property
    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Answer:
    status: int = 200
    body: object = b""  # Bytes, text, or anything else as JSON.
    headers: dict = field(default_factory=dict)


class Hold:
    """An answer that is kept back until `release`."""

    def __init__(self, answer=200):
        self._answer = answer
        self._arrived, self._released = threading.Event(), threading.Event()

    def wait(self):
        assert self._arrived.wait(PATIENCE_SECONDS), "no request arrived"

    def release(self, answer=None):
        if answer is not None:
            self._answer = answer
        self._released.set()

    def __call__(self, request):
        self._arrived.set()
        self._released.wait(PATIENCE_SECONDS)
        return self._answer


class Receiver:
    """Answers come from `script`, one a request, and then from `default`.

    An answer is a status, a dict (200, as JSON), text (200), an `Answer` or a tuple of its fields,
    `HANG_UP`, or a function from the `Received` to any of these.
    """

    def __init__(self):
        self.requests = []
        self.default = 200
        self.port = 0
        self._script = deque()
        self._holds = []
        self._changed = threading.Condition()
        self._server = self._kept_port = None
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/hook"

    @property
    def bodies(self):
        return [request.json for request in self.requests]

    def script(self, *answers):
        self._script.extend(answers)

    def hold(self, answer=200):
        """Add a held answer to the script."""
        self._holds.append(hold := Hold(answer))
        self.script(hold)
        return hold

    def wait_for(self, count, timeout=PATIENCE_SECONDS):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.requests) >= count, timeout)
            assert arrived, f"{len(self.requests)} of {count} requests arrived"
            return list(self.requests)

    def drain(self):
        """Return every request, once all that a dead sender left in the sockets has been read."""
        self._server.wait_until_all_are_closed()
        return list(self.requests)

    def start(self):
        """Listen, on the same port as before."""
        self._server = _Server(self)
        self._free_port()
        self.port = self._server.server_port

    def stop(self):
        """Refuse new connections, and close the open ones."""
        for hold in self._holds:
            hold.release()
        if self._server:
            self._server.stop()
            self._server = None
            # Bound but not listening, or the receiver of a test in another process could get this port.
            self._kept_port = socket.socket()
            self._kept_port.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._kept_port.bind(("127.0.0.1", self.port))

    def close(self):
        self.stop()
        self._free_port()

    def _free_port(self):
        if self._kept_port:
            self._kept_port.close()

    def answer(self, request):
        with self._changed:
            self.requests.append(request)
            answer = self._script.popleft() if self._script else self.default
            self._changed.notify_all()
        while callable(answer):
            answer = answer(request)
        if answer is HANG_UP or isinstance(answer, Answer):
            return answer
        if isinstance(answer, tuple):
            return Answer(*answer)
        return Answer(answer) if isinstance(answer, int) else Answer(200, answer or b"")


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, receiver):
        super().__init__(("127.0.0.1", receiver.port), _Handler)
        self.receiver = receiver
        self._open = set()
        self._closed_one = threading.Condition()
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self):
        while not self._stopping:
            self.handle_request()

    def process_request(self, request, client_address):
        self._open.add(request)
        super().process_request(request, client_address)

    def close_request(self, request):
        with self._closed_one:
            self._open.discard(request)
            self._closed_one.notify_all()
        super().close_request(request)

    def wait_until_all_are_closed(self):
        # Connections are accepted in order, so once this empty one is hung up on, no other waits to be.
        with socket.create_connection(self.server_address, PATIENCE_SECONDS) as last:
            last.shutdown(socket.SHUT_WR)
            last.recv(1)
        with self._closed_one:
            assert self._closed_one.wait_for(lambda: not self._open, PATIENCE_SECONDS), "a connection is open"

    def stop(self):
        self._stopping = True
        socket.create_connection(self.server_address).close()
        self._thread.join()
        self.server_close()
        for connection in list(self._open):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Senders time out and get killed on purpose.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.receiver.answer(
            Received(self.command, self.path, headers, body, self.client_address[1])
        )
        if answer is HANG_UP:
            raise ConnectionAbortedError
        body, headers = answer.body, {}
        if isinstance(body, str):
            body, headers = body.encode(), {"Content-Type": "text/plain; charset=utf-8"}
        elif not isinstance(body, bytes):
            body, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        self.send_response(answer.status)
        for name, value in {"Content-Length": len(body), **headers, **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_POST

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver():
    receiver = Receiver()
    yield receiver
    receiver.close()


@pytest.fixture
def outside():
    """A second address beside the target's: a page, a precheck or a notifier."""
    outside = Receiver()
    yield outside
    outside.close()
