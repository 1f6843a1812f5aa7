"""Serves `handle(Request) -> Response` over HTTP, with aiohttp."""

import asyncio
import re
import socket
from collections.abc import Callable, Hashable
from functools import partial
from typing import cast
from urllib.parse import unquote

from aiohttp import web

from wakeful.api.http import Request, Response, failure
from wakeful.domain.base.errors import Refusal
from wakeful.local.event_loop import LoopThread
from wakeful.local.http import wire
from wakeful.local.http.connections import Connection, Connections
from wakeful.local.http.long_polls import LongPolls
from wakeful.local.http.threads import THREADS_PER_CALLER, HandlerThreads
from wakeful.local.open_files import MAX_CONNECTIONS
from wakeful.service.ports.ports import Clock

# A connection whose request is being answered is never dropped, so such connections must leave room for
# newcomers. Long polls may take this part of all,
POLLS_PART = 3 / 4
# and once this part is taken, a caller whose requests already wait for a thread may add no more.
REQUESTS_PART = 7 / 8
# How long a stop waits for requests. It lets the longest poll of the moto backend end.
STOP_SECONDS = 25
# How long it then waits for callers to read their answers, and how often it looks whether they have.
LAST_ANSWERS_SECONDS = 1
STOP_STEP_SECONDS = 0.005

HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?", re.ASCII)


class HttpServer:
    """Serves HTTP on a listening socket, from `start` until `stop`."""

    def __init__(
        self,
        clock: Clock,
        base_url: str,
        *,
        follow_host: bool,
        max_connections: int = MAX_CONNECTIONS,
        threads_per_caller: int = THREADS_PER_CALLER,
    ) -> None:
        """With `follow_host`, a request's base URL is the one in its Host header."""
        self._clock = clock
        self._base_url = base_url
        self._follow_host = follow_host
        self._max_connections = max_connections
        self._thread = LoopThread("wakeful-http")
        self._loop = self._thread.loop
        self._threads = HandlerThreads(self._loop, threads_per_caller)
        self.connections = Connections(self._loop, max_connections)
        self.long_polls = LongPolls(self._loop)
        self._listening: asyncio.Server | None = None
        self._answering = 0
        self._stopping = False

    def start(self, listener: socket.socket, handle: Callable[[Request], Response]) -> None:
        self._handle = handle
        self._thread.run(self._listen(listener))

    def stop(self) -> None:
        """Take no more requests, let those in progress end, and close every connection."""
        self.long_polls.close()
        self._thread.run(self._shut_down())
        self._thread.close()

    async def _listen(self, listener: socket.socket) -> None:
        protocol = partial(Connection, web.Server(self._serve), self.connections, self._clock)
        self._listening = await self._loop.create_server(protocol, sock=listener, backlog=MAX_CONNECTIONS)

    async def _shut_down(self) -> None:
        self._stopping = True
        if self._listening is not None:
            self._listening.close()
        self.connections.drop_idle()
        await self._wait_while(lambda: self._answering > 0, STOP_SECONDS)
        await self._wait_while(lambda: len(self.connections) > 0, LAST_ANSWERS_SECONDS)
        self.connections.drop_all()
        self._threads.close()
        left = asyncio.all_tasks() - {asyncio.current_task()}
        for task in left:
            task.cancel()
        await asyncio.gather(*left, return_exceptions=True)

    async def _wait_while(self, condition: Callable[[], bool], seconds: float) -> None:
        end = self._loop.time() + seconds
        while condition() and self._loop.time() < end:
            await asyncio.sleep(STOP_STEP_SECONDS)

    async def _serve(self, received: web.BaseRequest) -> web.Response:
        connection = cast(Connection, received.protocol)
        path, query = wire.path_and_query(received)
        try:
            body = await wire.read_body(received, path)
        except Refusal as refusal:
            # Where a refused body ends is not certain, so no other request can follow it.
            sent = wire.web_response(failure(refusal, self._clock.now()))
            sent.force_close()
            return sent
        self.connections.mark_busy(connection.socket)
        self._answering += 1
        try:
            response = await self._answer(self._request(received, path, query, body), connection)
        except Refusal as refusal:
            response = failure(refusal, self._clock.now())
        finally:
            self._answering -= 1
            self.connections.mark_idle(connection.socket)
        sent = wire.web_response(response)
        if self._stopping:
            sent.force_close()
        return sent

    def _request(self, received: web.BaseRequest, path: str, query: dict[str, str], body: bytes) -> Request:
        connection, headers = cast(Connection, received.protocol), wire.headers_of(received)
        host = headers.get("host", "")
        base_url = f"http://{host}" if self._follow_host and HOST.fullmatch(host) else self._base_url

        def is_abandoned() -> bool:
            return connection.ended.done() or self.long_polls.closed

        return Request(received.method, path, headers, query, body, base_url, is_abandoned, can_wait=True)

    async def _answer(self, request: Request, connection: Connection) -> Response:
        caller = _caller(request)
        if self._answering > self._max_connections * REQUESTS_PART and self._threads.has_backlog(caller):
            raise Refusal("rate_limited", "Too many of your requests are waiting. Send fewer at once.")
        began = self._loop.time()
        response = await self._threads.run(caller, partial(self._handle, request))
        if response.wait is None:
            return response

        queue, seconds = response.wait
        if self.long_polls.closed:
            # An empty answer would bring the worker straight back, for as long as the stop takes.
            raise Refusal("unavailable", "Wakeful is stopping. Try again shortly.")
        if seconds and self.long_polls.count >= self._max_connections * POLLS_PART:
            raise Refusal("rate_limited", "Too many claims are waiting for a run. Try again shortly.")
        while await self.long_polls.wait(queue, began + seconds - self._loop.time(), connection.ended):
            response = await self._threads.run(caller, partial(self._handle, request))
            if response.wait is None or request.is_abandoned():
                self.long_polls.signal(queue)
                break
        return response


def _caller(request: Request) -> Hashable:
    """Return what tells one caller from another: the key, and the person for whom a host speaks.

    Neither is checked yet. A request with a false one is refused at once, so it holds no thread for long.
    """
    key = request.headers.get("authorization", "").partition(" ")[2].strip()
    return key, unquote(request.headers.get("wakeful-principal", "").strip())
