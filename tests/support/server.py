"""A real Wakeful server in the test's own process, and short ways to call it."""

import json as jsonlib
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import quote

import pytest
import urllib3

START = "2027-03-01T06:00:00Z"
HOST_KEY = "test-host-key-0123456789abcdef"


class Answered(NamedTuple):
    status: int
    headers: Any
    json: Any  # The bytes, if the answer is not JSON.


class Caller:
    """Calls the server at `url`. Safe to share among threads."""

    def __init__(self, url, key=HOST_KEY):
        self.url, self.key = url, key
        self._http = urllib3.PoolManager(maxsize=100, retries=False, timeout=200)

    def request(self, method, path, json=None, headers=None, key=..., body=None):
        """With the host key, unless `key` is another one or None. `body` sends bytes as they are."""
        key = self.key if key is ... else key
        sent = {} if key is None else {"Authorization": f"Bearer {key}"}
        if json is not None:
            body = jsonlib.dumps(json).encode()
        if body is not None:
            sent["Content-Type"] = "application/json"
        response = self._http.request(method, self.url + path, body=body, headers=sent | (headers or {}))
        is_json = response.data and "json" in response.headers.get("Content-Type", "")
        return Answered(response.status, response.headers, response.json() if is_json else response.data)

    def try_tool(self, name, /, who="ana", headers=None, **args):
        principal = {} if who is None else {"Wakeful-Principal": quote(who)}
        return self.request("POST", f"/v1/tools/{name}", args, principal | (headers or {}))

    def tool(self, name, /, who="ana", headers=None, **args):
        return _ok(self.try_tool(name, who, headers, **args))

    def host(self, method, path, json=None):
        """A call with the host key that must succeed."""
        return _ok(self.request(method, path, json))

    def now(self):
        return datetime.fromisoformat(self.host("GET", "/health")["now"])

    def advance(self, to=None, seconds=0, jump=False):
        """Move the clock, and do all that is due on the way. Without arguments, do what is due now."""
        to = datetime.fromisoformat(to) if isinstance(to, str) else to or self.now()
        to += timedelta(seconds=seconds)
        return self.host("POST", "/dev/clock", {"to": to.isoformat(), "jump": jump})

    def close(self):
        self._http.clear()


class Server(Caller):
    def __init__(self, running, data):
        super().__init__(running.url, running.key)
        self.running, self.data = running, data
        self.backend = running.backend
        self.ports = running.backend.ports

    def stop(self):
        self.close()
        self.running.stop()


def _ok(answered):
    assert answered.status == 200, answered.json
    assert answered.json["ok"] is True, answered.json
    return answered.json


@pytest.fixture
def serve(tmp_path_factory):
    """Start servers that stop with the test. `clock=None` is real time."""
    from wakeful.local.server import Options, start

    servers = []

    def serve(backend="sqlite", clock=START, sweep=True, data=None, **options):
        data = data or tmp_path_factory.mktemp("data")
        clock = datetime.fromisoformat(clock) if isinstance(clock, str) else clock
        options = {"port": 0, "host_key": HOST_KEY} | options
        running = start(Options(backend=backend, data=data, clock=clock, sweep=sweep, **options))
        servers.append(Server(running, data))
        return servers[-1]

    yield serve
    for server in reversed(servers):
        server.stop()


@pytest.fixture(params=["sqlite", "moto"])
def wakeful(request, serve):
    return serve(backend=request.param)


@pytest.fixture
def wakeful_sqlite(serve):
    return serve()
