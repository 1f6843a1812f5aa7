"""The sender for a watch, which fetches its page and takes out what is watched."""

import json
import time

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.domain.base.text import compact
from wakeful.domain.lifecycle.watching import UNREADABLE
from wakeful.outbound.replies import MAX_REPLY_BYTES
from wakeful.outbound.web.fetching import MAX_PAGE_BYTES, NoAnswer, Page, PageError, Reach, fetch
from wakeful.outbound.web.parsing import parse_page

_ACCEPT = {
    None: "application/json, */*;q=0.8",
    "feed": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.8",
}
ACCEPT_PAGES = "text/html, */*;q=0.8"


class Look:
    """What one look fetches, and how it answers.

    `payload` is from `domain.lifecycle.watching.request_for`, and none of it is sent.
    """

    def __init__(self, endpoint: Endpoint, payload: bytes) -> None:
        job = json.loads(payload)
        self.wanted, self._css = job["wanted"], job["css"]
        self.deadline = time.monotonic() + endpoint.timeout_seconds
        self.reach = Reach(job["allow"], public=False)
        self.accept = _ACCEPT.get(self.wanted, ACCEPT_PAGES)
        self.max_bytes = MAX_PAGE_BYTES if self.wanted else MAX_REPLY_BYTES

    def needs_parser(self, page: Page) -> bool:
        """Say whether a page has to be parsed. Any other is the answer as it came, also if it failed."""
        return self.wanted is not None and 200 <= page.reply.status < 300

    def parse(self, page: Page) -> Reply:
        """Wait for a parser, and answer with what was wanted, as JSON. Raises `PageError`."""
        return Reply(200, compact(parse_page(page, self.wanted, self.deadline, self._css)).encode())


def answer_to(error: PageError) -> Reply | NoReply:
    """Answer for a look that failed. A fault that a repeat would not mend is `UNREADABLE`."""
    return error.no_reply if isinstance(error, NoAnswer) else Reply(UNREADABLE, str(error).encode())


def look(endpoint: Endpoint, payload: bytes) -> Reply | NoReply:
    """Look at a page on this thread."""
    job = Look(endpoint, payload)
    try:
        page = fetch(endpoint.address, job.reach, endpoint.timeout_seconds, job.accept, job.max_bytes)
        return job.parse(page) if job.needs_parser(page) else page.reply
    except PageError as error:
        return answer_to(error)
