"""Looks up host names for aiohttp, so that a lookup which hangs holds up no other host."""

import asyncio
import socket

from aiohttp.abc import AbstractResolver, ResolveResult

from wakeful.outbound.lookups import on_own_thread

_AS_NUMBERS = socket.NI_NUMERICHOST | socket.NI_NUMERICSERV


class ThreadPerLookup(AbstractResolver):
    """Gives each lookup a thread of its own.

    The system's lookup cannot be interrupted, and an event loop has only a few threads for it, which a few
    silent name servers would fill. aiohttp lets all calls to one host share a lookup, so there are only as
    many threads as hosts that are being looked up.
    """

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return await asyncio.wrap_future(on_own_thread(lambda: _addresses(host, port, family)))

    async def close(self) -> None:
        """Do nothing, because each thread ends with its lookup."""


def _addresses(host: str, port: int, wanted: socket.AddressFamily) -> list[ResolveResult]:
    return [
        ResolveResult(
            hostname=host,
            # Unlike the address's first part, this keeps the interface of a link-local IPv6 address.
            host=socket.getnameinfo(address, _AS_NUMBERS)[0],
            port=port,
            family=family,
            proto=protocol,
            flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
        )
        for family, _, protocol, _, address in socket.getaddrinfo(host, port, wanted, socket.SOCK_STREAM)
    ]
