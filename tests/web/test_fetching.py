"""The bounds of a fetch, and the rule on private addresses. Every connection goes to the test's own site."""

import gzip
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support.raw_server import raw_server
from tests.support.receiver import HANG_UP
from tests.support.site import HTML, PUBLIC_IP, moved
from wakeful.domain.base.endpoint import Reply
from wakeful.local.event_loop import LoopThread
from wakeful.outbound.web import fetching, network, parsing
from wakeful.outbound.web.async_fetching import Fetcher
from wakeful.outbound.web.fetching import MAX_PAGE_BYTES, Page, PageError, Reach, body_of, fetch

PRIVATE = [
    *("127.0.0.1", "127.8.8.8", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
    *("100.64.0.1", "192.0.0.100", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::1", "::", "fe80::1%eth0"),
    *("fd00::1", "fec0::1", "ff0e::1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
]


@pytest.fixture(params=["blocking", "async"])
def get(request):
    async def on_the_loop(*arguments):
        async with Fetcher().fetched(*arguments) as page:
            return page

    def get(url, allow=(), seconds=20):
        arguments = (url, Reach(allow, public=True), seconds, "*/*")
        page = fetch(*arguments) if request.param == "blocking" else loop.run(on_the_loop(*arguments))
        return body_of(page.reply)

    with closing(LoopThread("test-fetches")) as loop:
        yield get


def test_which_addresses_are_public():
    assert [ip for ip in PRIVATE if network.is_public(ip)] == []
    assert all(map(network.is_public, [PUBLIC_IP, "2606:2800::1", f"64:ff9b::{PUBLIC_IP}"]))


@pytest.mark.parametrize("ips", [["10.0.0.1"], [PUBLIC_IP, "::1"]])
def test_a_name_that_resolves_to_a_private_address_is_not_connected_to(get, site, ips):
    site.names["news.example"] = ips
    with pytest.raises(PageError, match="not public"):
        get("http://news.example/")
    assert site.connected == []


def test_the_connection_goes_to_the_address_that_was_checked(get, site):
    answers = iter([[PUBLIC_IP], ["10.0.0.1"]])
    site.names["news.example"], site.default = lambda: next(answers), "news"

    assert get("http://news.example/") == b"news"
    assert (site.connected, site.requests[0].headers["host"]) == ([PUBLIC_IP], "news.example")


def test_each_hop_is_checked_and_allow_opens_only_its_prefix(get, site):
    site.names["wiki.example"] = ["10.0.0.1"]
    site.pages = {"/": moved("http://wiki.example/team/a"), "/team/a": "ours", "/team/b": moved("../admin")}
    allow = ["http://wiki.example/team/"]
    with pytest.raises(PageError, match=r"redirects to .* not public"):
        get("http://news.example/")
    assert site.connected == [PUBLIC_IP]

    assert get("http://news.example/", allow) == b"ours"
    with pytest.raises(PageError, match="not public"):
        get("http://wiki.example/team/b", allow)
    assert "/admin" not in site.paths


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (moved("/"), "more than 5 times"),
        (moved("ftp://news.example/"), "not a plain http"),
        (moved("http://ana:secret@news.example/"), "not a plain http"),
        (moved("http://[bad"), "no address"),
        (moved("http://unknown.example/"), "name was not found"),
        ((200, b"plain", {"Content-Encoding": "gzip"}), "decompressed"),
        (lambda _: (200, bytes(MAX_PAGE_BYTES + 1)), "over 5 MB"),
        (
            lambda _: (200, gzip.compress(bytes(6 * MAX_PAGE_BYTES), 1), {"Content-Encoding": "gzip"}),
            "over 5 MB",
        ),
        (403, "HTTP 403"),
    ],
)
def test_a_page_that_cannot_be_had_says_why(get, site, answer, cause):
    site.default = answer
    with pytest.raises(PageError, match=cause):
        get("http://news.example/")


def test_a_location_in_raw_utf8_is_followed(get, site):
    site.pages = {"/": moved("/grüße da".encode().decode("latin-1")), "/gr%C3%BC%C3%9Fe%20da": "here"}
    assert get("http://news.example/") == b"here"


def test_an_address_that_does_not_answer_gives_way_to_the_next(get, site, outside, monkeypatch):
    outside.stop()
    # A listener whose queue is full leaves further connections unanswered.
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
    ):
        ports = {"2606:2800::1": full.getsockname()[1], "2606:2800::2": outside.port, PUBLIC_IP: site.port}

        def connect(ip, port, seconds):
            return socket.create_connection(("127.0.0.1", ports[ip]), seconds)

        monkeypatch.setattr(network, "connect", connect)
        monkeypatch.setattr(network, "authority", lambda ip, port: f"127.0.0.1:{ports[ip]}")
        monkeypatch.setattr(fetching, "NEXT_ADDRESS_SECONDS", 0.05)
        site.names["news.example"], site.default = list(ports), "news"
        assert get("http://news.example/") == b"news"


def test_a_request_that_an_address_took_is_not_sent_to_the_next(get, site):
    site.names["news.example"], site.default = ["2606:2800::1", PUBLIC_IP], HANG_UP
    with pytest.raises(PageError, match="closed before"):
        get("http://news.example/")
    assert len(site.requests) == 1


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("news.example:80", "news.example"),
        ("News.example.:8080", "news.example:8080"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("[2606:2800::1]:81", "[2606:2800::1]:81"),
    ],
)
def test_the_host_header_names_the_site(get, site, monkeypatch, given, sent):
    monkeypatch.setattr(network, "resolve", lambda host, port: [PUBLIC_IP])
    site.default = "news"
    get(f"http://{given}/")
    assert site.requests[0].headers["host"] == sent


def test_a_redirect_carries_no_cookie(get, site):
    site.script((302, b"", {"Location": "/next", "Set-Cookie": "session=ana"}), "here")
    assert get("http://news.example/") == b"here"
    assert "cookie" not in site.requests[1].headers


def test_a_page_that_drips_runs_out_of_time(get):
    with raw_server(b"HTTP/1.1 200 OK\r\n\r\n", b"x") as address, pytest.raises(PageError, match="Timeout"):
        get(f"http://{address}", [f"http://{address}"], seconds=0.5)


def test_a_lookup_that_hangs_runs_out_of_time(get, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: time.sleep(2))
    with pytest.raises(PageError, match="timed out"):
        get("http://news.example/", seconds=0.1)


def parse(body, content_type=HTML["Content-Type"], seconds=60):
    page = Page("http://news.example/", Reply(200, body, content_type))
    return parsing.parse_page(page, "text", time.monotonic() + seconds)


def test_a_page_that_takes_too_long_to_parse_is_given_up():
    with pytest.raises(PageError, match=r"could not be read within|too tangled"):
        parse(b"<div>" * 1_000_000 + b"x", seconds=0.5)


def test_the_slow_pages_of_one_site_leave_a_parser_to_the_others(monkeypatch):
    started, may_end = threading.Event(), threading.Event()

    def run_parser(given, seconds):
        if given.endswith(b"slow"):
            started.set()
            may_end.wait(60)
        return b'{"value": "read"}'

    monkeypatch.setattr(parsing, "_run_parser", run_parser)
    with ThreadPoolExecutor(4) as pool:
        slow = [pool.submit(parse, b"slow") for _ in range(4)]
        started.wait(60)
        try:
            other = Page("http://other.example/", Reply(200, b"quick"))
            assert parsing.parse_page(other, "text", time.monotonic() + 1) == "read"
        finally:
            may_end.set()
    assert [each.result() for each in slow] == ["read"] * 4


def test_a_parser_that_lacks_a_package_says_so_and_does_not_blame_the_page(monkeypatch, tmp_path):
    (tmp_path / "markdownify.py").write_text("import a_missing_package")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(PageError, match="No module named 'a_missing_package'"):
        parse(b"<p>Fine")


@pytest.mark.parametrize(("body", "kind"), [(b"%PDF-1.7", "text/html"), (b"GIF89a", "image/gif")])
def test_what_is_not_text_is_refused(body, kind):
    with pytest.raises(PageError, match="not a page"):
        parse(body, kind)
