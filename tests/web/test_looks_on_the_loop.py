"""Many looks at once under `wakeful serve`, where a look costs a socket and not a thread."""

import asyncio
import json
import socket
import threading
from contextlib import ExitStack, closing

import pytest

from tests.local.dispatch.test_dispatcher import create, endings, move, start
from tests.support.receiver import PATIENCE_SECONDS
from tests.support.site import shop
from tests.support.sockets import eventually
from wakeful.domain.base.endpoint import Endpoint, Reply
from wakeful.local.dispatch.calls import MAX_THREADS
from wakeful.local.event_loop import LoopThread
from wakeful.outbound.web import async_fetching, fetching, network, parsing
from wakeful.outbound.web.async_watches import AsyncWatchSender
from wakeful.service.delivery import turns
from wakeful.service.tasks.commit import find_task


def test_more_hanging_looks_than_there_are_threads_hold_none_and_delay_no_other_watch(
    serve, receiver, outside
):
    server = start(serve, receiver)
    outside.default = shop("$5")
    with ExitStack() as hanging:
        silent = hanging.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1024))
        silent.settimeout(PATIENCE_SECONDS)
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        server.host("PUT", "/v1/prechecks/page", {"kind": "watch", "allow": [url, outside.url]})
        create(server, MAX_THREADS + 20, precheck={"name": "page", "args": {"url": url}})
        create(server, delay="61s", precheck={"name": "page", "args": {"url": outside.url, "css": ".price"}})
        before = threading.active_count()

        move(server, 60)
        for _ in range(MAX_THREADS + 20):
            hanging.enter_context(silent.accept()[0])
            assert threading.active_count() < before + 10
        move(server, 1)
        assert receiver.wait_for(1)[0].json["finding"]["value"] == "$5"


def test_looks_that_need_a_parser_wait_unclaimed_beyond_their_limit_and_none_fails(
    serve, receiver, outside, monkeypatch
):
    monkeypatch.setattr(turns, "MAX_LOOKS_TO_PARSE", 2)
    server, may_end = start(serve, receiver), threading.Event()
    monkeypatch.setattr(
        parsing, "_run_parser", lambda *_: may_end.wait(PATIENCE_SECONDS) and b'{"value": "read"}'
    )
    outside.default = shop("$5")
    server.host("PUT", "/v1/prechecks/page", {"kind": "watch", "allow": [outside.url]})
    parsed = create(server, 6, precheck={"name": "page", "args": {"url": outside.url, "css": ".price"}})
    create(server, delay="61s", precheck={"name": "page", "args": {"url": outside.url}})

    moving = move(server, 61)
    receiver.wait_for(1)
    assert sum(find_task(server.ports, each).run is not None for each in parsed) == 1

    may_end.set()
    moving.join(PATIENCE_SECONDS)
    assert endings(server, parsed) == {("delivered", 1): 6}
    assert len(outside.requests) == 7


@pytest.fixture
def start_look(site):
    """Starts a look at a host, which the test's site stands for, and returns the future of its answer."""
    site.names["other.example"], site.default = site.names["news.example"], "page"
    sender = AsyncWatchSender()

    def start_look(host, wanted="text", seconds=PATIENCE_SECONDS):
        url = f"http://{host}/"
        job = json.dumps({"wanted": wanted, "css": None, "allow": [url]}).encode()
        return asyncio.run_coroutine_threadsafe(sender.send(Endpoint(url, seconds), "m-1", job), loop.loop)

    with closing(LoopThread("test-looks")) as loop:
        yield start_look


def test_looks_that_wait_for_a_parser_hold_few_pages_no_thread_and_no_other_look(
    start_look, site, monkeypatch
):
    may_end, parsing_now, held = threading.Event(), [], []
    parse_page, decompressed = parsing.parse_page, fetching.decompressed

    def counted_parse(page, *arguments):
        parsing_now.append(page.url)
        return parse_page(page, *arguments)

    def run_parser(given, seconds):
        if b"news.example" in given:
            may_end.wait(PATIENCE_SECONDS)
        return b'{"value": "read"}'

    monkeypatch.setattr(parsing, "_run_parser", run_parser)
    monkeypatch.setattr("wakeful.outbound.web.watches.parse_page", counted_parse)
    monkeypatch.setattr(fetching, "decompressed", lambda *given: held.append(1) or decompressed(*given))
    read = Reply(200, b'"read"')
    slow = [start_look("news.example") for _ in range(40)]
    try:
        site.wait_for(40)
        eventually(lambda: parsing_now and len(held) >= async_fetching.MAX_HELD_PAGES_OF_SITE)
        too_many = "Too many pages were being read at once."
        eventually(lambda: start_look("news.example", seconds=0.3).result().error == too_many)
        assert (len(held), len(parsing_now)) == (async_fetching.MAX_HELD_PAGES_OF_SITE, 1)

        assert start_look("other.example").result() == read
        assert start_look("news.example", wanted=None).result().body == b"page"
        assert not any(each.done() for each in slow)
    finally:
        may_end.set()
    assert [each.result() for each in slow] == [read] * 40


def test_the_looks_at_a_site_share_a_lookup_and_outlast_one_that_gives_up(start_look, site, monkeypatch):
    may_end, asked = threading.Event(), []

    def resolve(host, port):
        asked.append(host)
        may_end.wait(PATIENCE_SECONDS if host == "news.example" else 0)
        return site.resolve(host, port)

    monkeypatch.setattr(network, "resolve", resolve)
    waiting = [start_look("news.example", None) for _ in range(10)]
    assert start_look("news.example", None, seconds=0.05).result().error == "No connection: it timed out."
    assert start_look("other.example", None).result().body == b"page"
    may_end.set()

    assert [each.result().body for each in waiting] == [b"page"] * 10
    assert asked == ["news.example", "other.example"]
