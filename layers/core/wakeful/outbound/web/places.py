"""Lets the pages on an event loop wait, without a thread, for something of which there is little."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakValueDictionary

from wakeful.outbound.web.fetching import too_many_pages


class Places:
    """A number of places, of which one site may hold only a part, so that it cannot starve the others."""

    def __init__(self, in_all: int, for_one_site: int) -> None:
        self._all = asyncio.Semaphore(in_all)
        self._for_one_site = for_one_site
        self._by_site: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def held(self, site: Hashable, deadline: float) -> AsyncIterator[None]:
        """Hold a place during the block. Raises `PageError` if none is free by a monotonic deadline."""
        of_site = self._by_site.setdefault(site, asyncio.Semaphore(self._for_one_site))
        async with AsyncExitStack() as taken:
            try:
                async with until(deadline):
                    await taken.enter_async_context(of_site)
                    await taken.enter_async_context(self._all)
            except TimeoutError:
                raise too_many_pages() from None
            yield


def until(deadline: float) -> asyncio.Timeout:
    """Return a timeout that ends at a monotonic deadline. The event loop's own clock may be another."""
    return asyncio.timeout(deadline - time.monotonic())
