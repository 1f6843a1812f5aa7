"""The loopback webhook that every contender calls. It has its own process, and does as little as it can."""

import asyncio
import json
import re
import subprocess
import sys
import time
from typing import NamedTuple

import urllib3

_LENGTH = re.compile(rb"(?im)^content-length: *(\d+)")
_ID = re.compile(rb"(?im)^webhook-id: *(\S+)")


class Arrival(NamedTuple):
    at: float
    id: str


class Receiver:
    def __init__(self, delay_seconds: float = 0) -> None:
        command = [sys.executable, "-m", __name__, str(delay_seconds)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = f"http://127.0.0.1:{int(self._process.stdout.readline())}"
        self._http = urllib3.PoolManager()

    def __enter__(self) -> "Receiver":
        return self

    def __exit__(self, *error: object) -> None:
        self._process.kill()
        self._process.communicate()

    def arrivals(self) -> list[Arrival]:
        return [Arrival(*each) for each in self._http.request("GET", f"{self.url}/arrivals").json()]

    def wait_for(self, count: int, quiet_seconds: float = 30, every: float = 0.1) -> int:
        """Until so many different ids have come, or none has for `quiet_seconds`."""
        seen, since = 0, time.monotonic()
        while seen < count and time.monotonic() < since + quiet_seconds:
            time.sleep(every)
            now = self._http.request("GET", f"{self.url}/count").json()
            seen, since = now, since if now == seen else time.monotonic()
        return seen


async def _serve(delay_seconds: float) -> None:
    arrivals: list[Arrival] = []
    ids: set[str] = set()

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                if head.startswith(b"POST"):
                    await reader.readexactly(int(_LENGTH.search(head)[1]))
                    arrivals.append(Arrival(time.time(), _ID.search(head)[1].decode()))
                    ids.add(arrivals[-1].id)
                    if delay_seconds:
                        await asyncio.sleep(delay_seconds)
                    body = b'{"kind":"delivered","summary":"Done."}'
                else:
                    body = json.dumps(len(ids) if head.startswith(b"GET /count") else arrivals).encode()
                status = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
                writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (status, len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_serve(float(sys.argv[1])))
