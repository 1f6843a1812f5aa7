"""What the peers share: the job, and how they take orders. Each is started with a folder and a URL."""

import sys
import time
import uuid
from collections.abc import Callable

import urllib3

# As many as Wakeful has calls under way.
THREADS = 32
INTENT = "Summarise my open tickets, and say which of them need me today."

_http = urllib3.PoolManager(maxsize=THREADS, retries=False)


def deliver(job: str, intent: str) -> int:
    body = {"id": job, "intent": intent}
    return _http.request("POST", sys.argv[2], json=body, headers={"webhook-id": job}).status


def take_orders(create: Callable[[str, int], object]) -> None:
    """A line "COUNT AT" is answered with the seconds that so many creates took."""
    print("ready", flush=True)
    for line in sys.stdin:
        count, at = map(int, line.split())
        began = time.perf_counter()
        for _ in range(count):
            create(uuid.uuid4().hex, at)
        print(time.perf_counter() - began, flush=True)
