"""The sender for a watch on an event loop. Lambda never imports it."""

import asyncio
from collections.abc import Awaitable, Callable
from urllib.parse import urlsplit

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.outbound.web.async_fetching import Fetcher
from wakeful.outbound.web.fetching import PageError
from wakeful.outbound.web.parsing import MAX_PARSERS
from wakeful.outbound.web.places import Places
from wakeful.outbound.web.watches import Look, answer_to


class AsyncWatchSender:
    """Looks at the page of a watch, and gives the answers of `watches.look`."""

    def __init__(self) -> None:
        # Each has its own room for pages, so that a look which needs no parser never waits for one.
        self._to_parse, self._plain = Fetcher(), Fetcher()
        # Looks wait here, so that only those whose turn it is take a thread. `parse_page` has the same limits
        # again, for the parsers that these share with the built-in agent.
        self._parsers = Places(MAX_PARSERS, for_one_site=1)

    async def send(
        self,
        endpoint: Endpoint,
        message_id: str,
        payload: bytes,
        on_connected: Callable[[], Awaitable[None]] | None = None,
    ) -> Reply | NoReply:
        assert on_connected is None, "a look can be repeated, so it is claimed before it starts"
        job = Look(endpoint, payload)
        fetcher = self._to_parse if job.wanted else self._plain
        try:
            async with fetcher.fetched(
                endpoint.address, job.reach, endpoint.timeout_seconds, job.accept, job.max_bytes
            ) as page:
                if not job.needs_parser(page):
                    return page.reply
                async with self._parsers.held(urlsplit(page.url).hostname, job.deadline):
                    return await asyncio.to_thread(job.parse, page)
        except PageError as error:
            return answer_to(error)

    async def close(self) -> None:
        """Do nothing, because no connection is kept."""
