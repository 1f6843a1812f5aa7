"""Turns aiohttp's requests into the API's, and the API's responses into aiohttp's."""

import asyncio
import logging
import re
from urllib.parse import parse_qsl, unquote

from aiohttp import HttpVersion11, web
from aiohttp.http import HttpProcessingError

from wakeful.api.http import Response, body_limit
from wakeful.domain.base.errors import Refusal

logger = logging.getLogger(__name__)

# The longest first line or header. A browser sends the cookies of every program on the same host, which can
# pass aiohttp's own 8 KB.
MAX_LINE_BYTES = 64 * 1024
# This is aiohttp's default, and several times what a browser behind a proxy sends.
MAX_HEADERS = 128
# How long to wait for more of a chunked body. aiohttp gives no sign of a malformed chunk that comes after the
# headers, so this is also how long its sender waits for the refusal.
CHUNK_SECONDS = 10.0

# The scheme and the host, which a request that was meant for a proxy has before its path.
ORIGIN = re.compile(r"\Ahttps?://[^/?#]*", re.IGNORECASE)


async def read_body(request: web.BaseRequest, path: str) -> bytes:
    """Return the whole body. Raises a `Refusal` if it is too large, is malformed or breaks off.

    After a refusal aiohttp reads on for a while, because a caller who is cut off while sending misses it.
    """
    limit = body_limit(path)
    if (request.content_length or 0) > limit:
        raise _too_large(limit)
    content, body = request.content, bytearray()
    if not content.is_eof():
        if request.transport is None:
            raise unreadable()
        if request.version == HttpVersion11 and request.headers.get("Expect", "").lower() == "100-continue":
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    try:
        while not content.at_eof():
            if request.content_length is None:
                body += await asyncio.wait_for(content.readany(), CHUNK_SECONDS)
            else:
                body += await content.readany()
            if len(body) > limit:
                raise _too_large(limit)
    except (TimeoutError, OSError, web.RequestPayloadError, HttpProcessingError):
        raise unreadable() from None
    return bytes(body)


def headers_of(request: web.BaseRequest) -> dict[str, str]:
    """Return the headers, read as UTF-8, with their names in lower case and their repeats joined."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in request.raw_headers:
        name, value = raw_name.decode("latin-1").lower(), raw_value.strip().decode(errors="replace")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def path_and_query(request: web.BaseRequest) -> tuple[str, dict[str, str]]:
    """Return the path and the query, percent-decoded as API Gateway hands them over."""
    path, _, query_text = ORIGIN.sub("", request.raw_path).partition("#")[0].partition("?")
    query: dict[str, str] = {}
    if query_text:
        for name, value in parse_qsl(query_text, keep_blank_values=True):
            query[name] = f"{query[name]},{value}" if name in query else value
    # A base URL with a closing slash gives a path that begins with two.
    return "/" + unquote(path).lstrip("/"), query


def web_response(response: Response) -> web.Response:
    """Make the response for aiohttp to send. It sets the length, and leaves out the body after a HEAD."""
    sent = web.Response(status=response.status, body=response.body, headers=response.headers)
    sent.headers.popall("Content-Length", None)
    sent.headers["Server"] = "wakeful"
    return sent


def unreadable() -> Refusal:
    """Return the refusal of a request that is not well-formed. It quotes none of the request."""
    return Refusal(
        "invalid",
        "request: not HTTP that Wakeful can read. Send plain HTTP/1.1 with one Host header, a body of the"
        f" stated length, at most {MAX_HEADERS} headers, and no line over {MAX_LINE_BYTES // 1024} KB.",
    )


def logged(error: BaseException | None) -> Refusal:
    """Log an error of the server's own, and return the refusal that the caller gets in its place."""
    logger.error("A request failed", exc_info=error)
    return Refusal("unavailable", "Wakeful could not answer. Its log says why. Try again.")


def _too_large(limit: int) -> Refusal:
    return Refusal("too_large", f"body: over {limit // 1024} KB. Send a smaller one.")
