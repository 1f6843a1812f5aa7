"""One TLS context for every client, because loading the certificates takes some 60 ms each time."""

from functools import cache
from ssl import SSLContext

import httpx2


@cache
def tls_context() -> SSLContext:
    return httpx2.create_ssl_context()
