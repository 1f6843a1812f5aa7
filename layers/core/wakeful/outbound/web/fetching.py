"""Fetches a page with plain GETs, bounded in time, size and redirects, and never through a proxy.

The rules are here, with the fetch that blocks. `async_fetching.py` applies them on an event loop.
"""

import http.client
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple
from urllib.parse import quote, urldefrag, urljoin

from urllib3.connection import HTTPConnection
from urllib3.exceptions import HTTPError

from wakeful.domain.base.endpoint import NoReply, Reply
from wakeful.domain.base.errors import shown
from wakeful.domain.fields import web_address
from wakeful.domain.registry.addresses import is_under
from wakeful.outbound import replies
from wakeful.outbound.http import cut_off_at, response_on
from wakeful.outbound.request import Address, Origin, parse_address
from wakeful.outbound.tls import shared_tls_context
from wakeful.outbound.web import network

# The pages of large shops and papers have 2 or 3 MB, most of it scripts. It holds after decompression too.
MAX_PAGE_BYTES = 5 * 1024 * 1024
# A page that has moved to https, to www and to a language takes three.
MAX_REDIRECTS = 5
# The wait for one of a host's addresses, if it has more. IPv6 is often listed where it does not work.
NEXT_ADDRESS_SECONDS = 4

_REDIRECTS = {301, 302, 303, 307, 308}
_FAILURES = (OSError, ValueError, OverflowError, HTTPError, http.client.HTTPException)
# What may stand in an address as it is. Servers also put spaces and raw UTF-8 into a Location.
_SAFE_IN_ADDRESS = "%/:=&?~#+!$,;'@()*[]"


class PageError(Exception):
    """A page could not be fetched or read. The message is a sentence for a person or a model."""


class NoAnswer(PageError):
    """The page's server was not reached or broke off, or the time ran out. A later try may go better."""

    def __init__(self, no_reply: NoReply) -> None:
        super().__init__(no_reply.error)
        self.no_reply = no_reply


def too_many_pages() -> NoAnswer:
    """Return the failure of a page whose time ran out while it waited for others. A watch looks again."""
    return NoAnswer(NoReply("Too many pages were being read at once.", may_have_arrived=True))


class Reach(NamedTuple):
    """Where a fetch may go: under the prefixes of `allow`, and with `public` to any public address too."""

    allow: Sequence[str]
    public: bool

    def allows(self, url: str) -> bool:
        return any(is_under(url, prefix) for prefix in self.allow)


class Page(NamedTuple):
    """The last answer of a fetch, of any status, with the address that gave it."""

    url: str
    reply: Reply


class Hop(NamedTuple):
    """One request of a fetch, which may be made once its host's IP addresses have been checked too."""

    address: Address
    # How an error names it.
    subject: str
    must_be_public: bool

    def check(self, ips: Sequence[str]) -> None:
        if self.must_be_public and not all(map(network.is_public, ips)):
            raise PageError(f"{self.subject} is not public, and is not under the target's `allow`.")

    def headers(self, accept: str) -> dict[str, str]:
        return self.address.headers | {"Accept": accept, "Accept-Encoding": "gzip"}


def fetch(url: str, reach: Reach, seconds: float, accept: str, max_bytes: int = MAX_PAGE_BYTES) -> Page:
    """Fetch a page and follow its redirects. Each hop is checked as the first is. Raises `PageError`."""
    deadline, redirects = time.monotonic() + seconds, 0
    while True:
        hop = hop_to(url, reach, redirects)
        origin = hop.address.origin
        try:
            ips = network.start_lookup(origin.host, origin.port).result(_left(deadline))
            hop.check(ips)
            connected = _connect(origin, ips, deadline)
        except _FAILURES as error:
            raise NoAnswer(replies.not_connected(error)) from None
        try:
            answer = _get(connected, hop, accept, max_bytes, deadline)
        except _FAILURES as error:
            raise broke_off(error, seconds) from None
        if isinstance(answer, Reply):
            return Page(url, answer)
        url, redirects = joined(url, answer), redirects + 1


def hop_to(url: str, reach: Reach, redirects: int) -> Hop:
    """Return the request for an address that a number of redirects have led to, or raise `PageError`."""
    if redirects > MAX_REDIRECTS:
        raise PageError(f"It redirects more than {MAX_REDIRECTS} times.")
    subject = f"It redirects to {shown(url)}, which" if redirects else "The address"
    address = _parsed(url, subject)
    is_allowed = reach.allows(url)
    if not is_allowed and not reach.public:
        raise PageError(f"{subject} is not under `allow`.")
    return Hop(address, subject, must_be_public=not is_allowed)


def location_of(status: int, headers: Mapping[str, str]) -> str | None:
    """Return where an answer redirects to, if it does."""
    return headers.get("Location") if status in _REDIRECTS else None


def joined(url: str, location: str) -> str:
    """Return the address that a Location leads to. The header's bytes have been read as Latin-1."""
    try:
        return urldefrag(urljoin(url, quote(location.strip(), _SAFE_IN_ADDRESS, "latin-1"))).url
    except ValueError:
        raise PageError("It redirects to something that is no address.") from None


def broke_off(error: Exception, seconds: float) -> NoAnswer:
    """Return the failure of a fetch that had its connection, and that was given `seconds` in all."""
    is_late = isinstance(error, TimeoutError)
    return NoAnswer(replies.timed_out(round(seconds, 1)) if is_late else replies.CLOSED_EARLY)


def decompressed(status: int, headers: Mapping[str, str], received: bytearray, max_bytes: int) -> Reply:
    """Make the reply from a page as it arrived, or raise `PageError`."""
    reply = replies.reply_from(status, headers, received, max_bytes)
    if isinstance(reply, NoReply):
        raise PageError("It could not be decompressed.")
    return reply


def body_of(reply: Reply) -> bytes:
    """Return the body of a page that came whole and with a status of success, or raise `PageError`."""
    if not 200 <= reply.status < 300:
        raise PageError(f"It answered HTTP {reply.status}.")
    if reply.cut:
        raise PageError(f"It is over {len(reply.body) // 2**20} MB.")
    return reply.body


def _parsed(url: str, subject: str) -> Address:
    """Parse an address. One with a user name or a backslash is refused, as parsers differ on its host."""
    with suppress(ValueError):
        if address := parse_address(web_address(url)):
            return address
    raise PageError(f"{subject} is not a plain http or https address.")


def _left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return left


def _connect(origin: Origin, ips: Sequence[str], deadline: float) -> socket.socket:
    """Connect to one of the addresses that were checked. TLS is verified against the host's name."""
    plain = _first_connection(ips, origin.port, deadline)
    if not origin.secure:
        return plain
    with plain:
        plain.settimeout(_left(deadline))
        return shared_tls_context().wrap_socket(plain, server_hostname=origin.host.rstrip("."))


def _first_connection(ips: Sequence[str], port: int, deadline: float) -> socket.socket:
    for ip in ips[:-1]:
        with suppress(OSError):
            return network.connect(ip, port, min(_left(deadline), NEXT_ADDRESS_SECONDS))
    return network.connect(ips[-1], port, _left(deadline))


def _get(connected: socket.socket, hop: Hop, accept: str, max_bytes: int, deadline: float) -> Reply | str:
    """Make one request and close the connection. Return the answer, or where it redirects to."""
    origin = hop.address.origin
    connection = HTTPConnection(origin.host, origin.port)
    # The port decides only how the Host header is written. The connection is the one that is given.
    connection.default_port = 443 if origin.secure else 80  # type: ignore[misc]
    connection.sock = connected
    with closing(connection), cut_off_at(deadline, connection):
        connection.request("GET", hop.address.path, headers=hop.headers(accept), preload_content=False)
        with closing(response_on(connection)) as response:
            if location := location_of(response.status, response.headers):
                return location
            received = replies.read_bounded(response, decompress=False, max_bytes=max_bytes)
    return decompressed(response.status, response.headers, received, max_bytes)
