"""The HTTP sender for an event loop, on aiohttp. A call costs a socket, and thousands can be open at once.

A request is sent once and is bounded in time and size. A failure says whether it may have arrived.
"""

import asyncio
import errno
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import aiohttp
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from yarl import URL

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.outbound import replies
from wakeful.outbound.request import (
    BAD_PROXY,
    MAX_IDLE_SECONDS,
    REMEMBERED_ADDRESSES,
    Address,
    MakeRequest,
    Origin,
    Request,
    parse_address,
    parse_proxy,
)
from wakeful.outbound.resolver import ThreadPerLookup
from wakeful.outbound.tls import shared_tls_context

# What the blocking sender takes. aiohttp's own 8 KB is less than some sites' Content-Security-Policy.
MAX_HEADER_BYTES = 64 * 1024
# The most connections that are kept for reuse. Each is an open file that no call accounts for, so those that
# a burst leaves behind would otherwise take the files of the next calls. It is enough for a page of calls.
MAX_KEPT_CONNECTIONS = 64

# A RuntimeError is what uvloop raises for a closed socket, and Python when it can start no more threads.
FAILURES = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError, RuntimeError)


@dataclass(slots=True)
class _Call:
    """What a call and its connector tell each other."""

    deadline: asyncio.Timeout
    on_connected: Callable[[], Awaitable[None]] | None
    # None if the call's connection is not to be reused.
    kept: "KeptConnections | None"
    # The connection, from the moment that the request may be written to it.
    transport: asyncio.Transport | None = None


_current_call: ContextVar[_Call] = ContextVar("current_call")


class _Withdrawn(Exception):
    """Carries an error of `on_connected` past aiohttp, which would take an `OSError` for the network's."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class KeptConnections:
    """Bounds the connections that wait to be reused, over all senders of one event loop.

    aiohttp bounds only those that are in use. It passes over a kept one that has been closed.
    """

    def __init__(self) -> None:
        # The one that has waited longest is first. Some may have closed since.
        self._kept: dict[asyncio.Transport, None] = {}

    def lend(self, connection: Connection) -> None:
        """Note that a call uses this connection, until aiohttp takes it back."""
        if (transport := connection.transport) is not None:
            self._kept.pop(transport, None)
            connection.add_callback(partial(self._keep, transport))

    def _keep(self, transport: asyncio.Transport) -> None:
        self._kept[transport] = None
        if len(self._kept) > MAX_KEPT_CONNECTIONS:
            oldest = next(iter(self._kept))
            del self._kept[oldest]
            if not oldest.is_closing():
                # A plain close of TLS would keep the file until the other side has answered it.
                oldest.abort()


class AsyncHttpSender:
    """Sends one kind of request. It follows no redirect, keeps no cookie, and chooses no proxy itself."""

    def __init__(self, make_request: MakeRequest, kept: KeptConnections) -> None:
        self._make_request = make_request
        self._kept = kept
        self._reusing = _session(keepalive_timeout=MAX_IDLE_SECONDS)
        self._single_use = _session(force_close=True)

    async def send(
        self,
        endpoint: Endpoint,
        message_id: str,
        payload: bytes,
        on_connected: Callable[[], Awaitable[None]] | None = None,
    ) -> Reply | NoReply:
        """Send one request within the endpoint's timeout, which stands still during `on_connected`."""
        address = parse_address(endpoint.address)
        if address is None:
            return replies.BAD_ADDRESS
        request = self._make_request(endpoint, message_id, payload)
        if request.proxy and parse_proxy(request.proxy) is None:
            return BAD_PROXY
        session = self._single_use if endpoint.once else self._reusing
        call = _Call(
            asyncio.timeout(endpoint.timeout_seconds), on_connected, None if endpoint.once else self._kept
        )
        token = _current_call.set(call)
        try:
            async with call.deadline:
                return await _exchange(session, address, request)
        except _Withdrawn as withdrawn:
            raise withdrawn.error from None
        except FAILURES as error:
            drop_traceback(error)
            return _no_reply(error, call, endpoint)
        finally:
            _current_call.reset(token)

    async def close(self) -> None:
        await self._reusing.close()
        await self._single_use.close()


class _Connector(aiohttp.TCPConnector):
    """A connector that tells the current call when its connection stands.

    aiohttp's trace hooks could too, but they slow every call, and leave the socket open if one raises.
    """

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        connection = await super().connect(*arguments, **options)
        call = _current_call.get()
        if call.kept is not None:
            call.kept.lend(connection)
        try:
            if call.on_connected is not None:
                await _outside_deadline(call.on_connected, call.deadline)
            if connection.closed:
                raise ConnectionResetError(errno.ECONNRESET, "closed before the request was written")
        except BaseException:
            connection.close()
            raise
        call.transport = connection.transport
        return connection


async def _outside_deadline(on_connected: Callable[[], Awaitable[None]], deadline: asyncio.Timeout) -> None:
    """Await `on_connected` with the clock stopped. It commits a claim, which must not be cut off halfway."""
    loop, end = asyncio.get_running_loop(), deadline.when()
    assert end is not None
    seconds_left = end - loop.time()
    deadline.reschedule(None)
    try:
        await on_connected()
    except Exception as error:
        raise _Withdrawn(error) from None
    deadline.reschedule(loop.time() + seconds_left)


def _session(**keeping: Any) -> aiohttp.ClientSession:
    # The dispatcher limits the calls. Addresses are tried in turn, so that a call never holds two sockets.
    connector = _Connector(limit=0, resolver=ThreadPerLookup(), happy_eyeballs_delay=None, **keeping)
    return session_on(connector)


def session_on(connector: aiohttp.BaseConnector) -> aiohttp.ClientSession:
    """Return a session that keeps no cookie, chooses no proxy, and gives each body as it arrives."""
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        # No timeout of aiohttp's own, since each call has a deadline.
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
        read_bufsize=replies.PIECE_BYTES,
        max_line_size=MAX_HEADER_BYTES,
        max_field_size=MAX_HEADER_BYTES,
    )


async def _exchange(session: aiohttp.ClientSession, address: Address, request: Request) -> Reply | NoReply:
    async with session.request(
        request.method,
        _url(address.origin, address.path),
        headers=address.headers | request.headers,
        data=request.body,
        allow_redirects=False,
        proxy=request.proxy,
        ssl=shared_tls_context() if address.origin.secure else True,
        middlewares=(without_retry,) if request.method == "GET" else None,
    ) as response:
        received = bytearray()
        while len(received) <= replies.MAX_REPLY_BYTES and (piece := await response.content.readany()):
            received += piece
    return replies.reply_from(response.status, response.headers, received)


async def without_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """Replace the errors after which aiohttp would send a GET again."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError from error


@lru_cache(maxsize=REMEMBERED_ADDRESSES)
def _url(origin: Origin, path: str) -> URL:
    """Return the URL for aiohttp. It is marked as encoded, or yarl would respell a signed query."""
    host = f"[{origin.host}]" if ":" in origin.host else origin.host
    return URL(f"{'https' if origin.secure else 'http'}://{host}:{origin.port}{path}", encoded=True)


def drop_traceback(error: Exception) -> None:
    """Let the bodies of a call that failed be freed at once.

    aiohttp keeps the error, or its cause, in objects that the traceback holds along with the bodies. Only the
    garbage collector frees such a cycle, and hundreds of calls can fail between two of its runs.
    """
    error.__traceback__ = None
    if error.__cause__ is not None:
        error.__cause__.__traceback__ = None


def not_connected(error: Exception) -> NoReply:
    """Say why there was no connection, from an error that aiohttp may have wrapped."""
    wrapped = isinstance(error, aiohttp.ClientError)
    return replies.not_connected(error.__cause__ if wrapped and error.__cause__ else error)


def _no_reply(error: Exception, call: _Call, endpoint: Endpoint) -> NoReply:
    if call.transport is None:
        return not_connected(error)
    if call.deadline.expired():
        # A plain close waits until the request is written, which is for ever if the other side never reads.
        if call.transport.is_closing():
            call.transport.abort()
        return replies.timed_out(endpoint.timeout_seconds)
    if isinstance(error, aiohttp.ClientResponseError | HttpProcessingError):
        return replies.NOT_HTTP
    return replies.CLOSED_EARLY
