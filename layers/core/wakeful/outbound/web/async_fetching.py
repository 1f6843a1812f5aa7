"""Fetches a page on an event loop, with aiohttp and by the rules of `fetching.py`."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
from aiohttp.connector import Connection
from urllib3 import HTTPHeaderDict
from yarl import URL

from wakeful.domain.base.endpoint import Reply
from wakeful.outbound.async_http import FAILURES, drop_traceback, not_connected, session_on, without_retry
from wakeful.outbound.request import Origin
from wakeful.outbound.resolver import ThreadPerLookup
from wakeful.outbound.tls import shared_tls_context
from wakeful.outbound.web import fetching, network
from wakeful.outbound.web.fetching import MAX_PAGE_BYTES, Hop, NoAnswer, Page, Reach
from wakeful.outbound.web.places import Places, until

# The most pages that a fetcher holds in memory. Thousands that wait for a parser would take gigabytes.
MAX_HELD_PAGES = 400
MAX_HELD_PAGES_OF_SITE = 16
# This much of a body is read before it counts as such a page, so that one which hangs early holds up none.
FIRST_BYTES = 64 * 1024


class Fetcher:
    """Makes fetches on one event loop. One whose site hangs costs a socket, and no thread."""

    def __init__(self) -> None:
        self._pages = Places(MAX_HELD_PAGES, MAX_HELD_PAGES_OF_SITE)
        self._lookups: WeakValueDictionary[Origin, Future[list[str]]] = WeakValueDictionary()

    @asynccontextmanager
    async def fetched(
        self, url: str, reach: Reach, seconds: float, accept: str, max_bytes: int = MAX_PAGE_BYTES
    ) -> AsyncIterator[Page]:
        """Do what `fetching.fetch` does. The page counts as held until the block ends."""
        deadline, redirects = time.monotonic() + seconds, 0
        async with AsyncExitStack() as held:
            while True:
                hop = fetching.hop_to(url, reach, redirects)
                # The resolver is never asked. It keeps aiohttp from setting up one of its own for each hop.
                connector = _Connector(resolver=ThreadPerLookup())
                try:
                    async with session_on(connector) as session:
                        answer = await self._get(session, hop, accept, max_bytes, deadline, held)
                except FAILURES as error:
                    drop_traceback(error)
                    if connector.has_connected:
                        raise fetching.broke_off(error, seconds) from None
                    raise NoAnswer(not_connected(error)) from None
                if isinstance(answer, Reply):
                    break
                url, redirects = fetching.joined(url, answer), redirects + 1
            yield Page(url, answer)

    async def _get(
        self,
        session: aiohttp.ClientSession,
        hop: Hop,
        accept: str,
        max_bytes: int,
        deadline: float,
        held: AsyncExitStack,
    ) -> Reply | str:
        """Make one request. Return where it redirects to, or the answer, whose place is put in `held`."""
        async with until(deadline):
            ips = await self._resolve(hop.address.origin)
            hop.check(ips)
            response = await _first_response(session, hop, ips, accept)
        async with response:
            # As the blocking fetch has them: in Latin-1, and with a repeated header's values joined.
            headers = HTTPHeaderDict(
                [(name.decode("latin-1"), value.decode("latin-1")) for name, value in response.raw_headers]
            )
            if location := fetching.location_of(response.status, headers):
                return location
            received = bytearray()
            await _read_past(min(FIRST_BYTES, max_bytes), response, received, deadline)
            await held.enter_async_context(self._pages.held(hop.address.origin, deadline))
            await _read_past(max_bytes, response, received, deadline)
        # Megabytes of gzip would hold up the loop. Its own few threads do only work like this, which ends.
        return await asyncio.to_thread(fetching.decompressed, response.status, headers, received, max_bytes)

    async def _resolve(self, origin: Origin) -> list[str]:
        """Return a site's IP addresses. Its fetches share a lookup that is under way, and so one thread."""
        lookup = self._lookups.get(origin)
        if lookup is None or lookup.done():
            lookup = self._lookups[origin] = network.start_lookup(origin.host, origin.port)
        return await asyncio.wrap_future(lookup)


class _Connector(aiohttp.TCPConnector):
    """The connector of one request, which knows whether it got a connection."""

    has_connected = False

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        connection = await super().connect(*arguments, **options)
        self.has_connected = True
        if connection.transport is not None:
            # A plain close of TLS would keep the file until the other side has answered it.
            connection.add_callback(connection.transport.abort)
        return connection


async def _first_response(
    session: aiohttp.ClientSession, hop: Hop, ips: Sequence[str], accept: str
) -> aiohttp.ClientResponse:
    """Ask the first of the checked IP addresses that takes a connection, and return the answer's head."""
    for ip in ips[:-1]:
        try:
            return await _response(session, hop, ip, accept, fetching.NEXT_ADDRESS_SECONDS)
        except aiohttp.ClientSSLError:
            raise
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            continue
    return await _response(session, hop, ips[-1], accept, None)


async def _response(
    session: aiohttp.ClientSession, hop: Hop, ip: str, accept: str, connect_seconds: float | None
) -> aiohttp.ClientResponse:
    """Send the GET to an IP address. aiohttp gets the host's name only for the Host header and for TLS."""
    secure, host, port = hop.address.origin
    scheme = "https" if secure else "http"
    named = URL.build(scheme=scheme, host=host, port=port)
    return await session.get(
        # It is marked as encoded, or yarl would respell a signed query.
        URL(f"{scheme}://{network.authority(ip, port)}{hop.address.path}", encoded=True),
        headers={"Host": str(named.host_port_subcomponent)} | hop.headers(accept),
        allow_redirects=False,
        ssl=shared_tls_context() if secure else True,
        server_hostname=host,
        timeout=aiohttp.ClientTimeout(sock_connect=connect_seconds),
        middlewares=(without_retry,),
    )


async def _read_past(size: int, response: aiohttp.ClientResponse, body: bytearray, deadline: float) -> None:
    """Add to a body until it ends, or is just past a size."""
    async with until(deadline):
        while len(body) <= size and (piece := await response.content.readany()):
            body += piece
