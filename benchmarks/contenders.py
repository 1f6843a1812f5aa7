"""Each scheduler as a process that can be given one-shots, killed and started again."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import psutil

KEY = "benchmark-host-key-0123456789"
PEOPLE = 100
INTENT = "Summarise my open tickets, and say which of them need me today."


class Refused(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Contender:
    name: str
    process: subprocess.Popen

    def __init__(self, folder: Path, url: str) -> None:
        self.folder, self.url = folder, url
        self.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.kill()

    def start(self) -> None:
        raise NotImplementedError

    def create(self, count: int, at: int) -> float:
        """One-shots for the instant `at`, one after another. Gives the seconds that this took."""
        raise NotImplementedError

    def kill(self) -> None:
        self.process.kill()
        self.process.communicate()

    def megabytes(self) -> float:
        return psutil.Process(self.process.pid).memory_info().rss / 1e6

    def most_megabytes(self) -> float:
        """Since it started. Only Linux keeps that figure."""
        status = Path(f"/proc/{self.process.pid}/status")
        if not status.exists():
            return self.megabytes()
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) * 1024 / 1e6

    def _spawn(self, *arguments: object) -> str:
        """Gives the first line that the process prints."""
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | {"WAKEFUL_HOST_KEY": KEY, "XDG_STATE_HOME": str(self.folder)},
            )
        return self._line()

    def _line(self) -> str:
        if line := self.process.stdout.readline():
            return line
        raise RuntimeError(f"{self.name} has stopped:\n{(self.folder / 'log').read_text()[-2000:]}")


class Wakeful(Contender):
    """`wakeful serve` as users start it, called over one HTTP connection."""

    name = "Wakeful"
    port = 0
    _created = 0

    def start(self) -> None:
        first = not self.port
        line = self._spawn("wakeful", "serve", "--data", self.folder, "--port", self.port)
        self.port = int(re.search(r"127\.0\.0\.1:(\d+)", line)[1])
        self._connection = http.client.HTTPConnection("127.0.0.1", self.port)
        if first:
            self.call("PUT", "/v1/targets/default", {"kind": "webhook", "url": self.url})
            self.call("PUT", "/v1/settings", {"maxTasksPerPerson": 10_000})

    def call(self, method: str, path: str, body: object = None, who: str = "operator") -> Any:
        headers = {"Authorization": f"Bearer {KEY}", "Wakeful-Principal": who}
        self._connection.request(method, path, json.dumps(body or {}).encode(), headers)
        answer = json.loads(self._connection.getresponse().read())
        if not answer["ok"]:
            raise Refused(answer["code"], answer["error"])
        return answer

    def create(self, count: int, at: int) -> float:
        schedule = {"kind": "once", "at": datetime.fromtimestamp(at, UTC).isoformat(), "timezone": "UTC"}
        began = time.perf_counter()
        for number in range(self._created, self._created + count):
            task = {"title": f"Job {number}", "intent": INTENT, "schedule": schedule}
            self.call("POST", "/v1/tools/create_task", task, f"person-{number % PEOPLE}")
        self._created += count
        return time.perf_counter() - began


class Peer(Contender):
    """A library, called in its own process."""

    def start(self) -> None:
        self._spawn(f"benchmarks.peers.{self.name.lower()}_peer", self.folder, self.url)

    def create(self, count: int, at: int) -> float:
        print(count, at, file=self.process.stdin, flush=True)
        return float(self._line())


class APScheduler(Peer):
    name = "APScheduler"


class DBOS(Peer):
    name = "DBOS"


CONTENDERS = (Wakeful, APScheduler, DBOS)
