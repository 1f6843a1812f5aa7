"""One suite for both HTTP senders: the blocking one, and the one for an event loop."""

import base64
import errno
import gzip
import logging
import socket
import subprocess
import sys
import threading
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.memory import bytes_kept_by
from tests.support.raw_server import raw_server
from tests.support.receiver import HANG_UP
from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.domain.lifecycle.watching import request_for
from wakeful.domain.registry.prechecks import Watch
from wakeful.local.event_loop import LoopThread
from wakeful.outbound import async_http, http, replies
from wakeful.outbound.async_senders import async_senders
from wakeful.outbound.senders import senders

OLD, NEW, OTHER = ("whsec_" + base64.b64encode(bytes([n]) * 32).decode() for n in range(3))
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


@pytest.fixture
def idle_seconds():
    """A loaded machine must not turn a reused connection into an idle one."""
    return 600


@pytest.fixture(params=["blocking", "async"])
def send(request, monkeypatch, idle_seconds):
    monkeypatch.setattr(http, "MAX_IDLE_SECONDS", idle_seconds)
    monkeypatch.setattr(async_http, "MAX_IDLE_SECONDS", idle_seconds)

    def send(url, timeout=20, payload=b"{}", kind="webhook", once=False):
        if kind == "watch":
            payload = request_for(Watch(url=url), [url.partition("?")[0]])
        result = table[kind].send(Endpoint(url, timeout, (OLD, NEW), once), "m-1", payload)
        return loop.run(result) if request.param == "async" else result

    async def made_on_the_loop():
        return async_senders()

    if request.param == "blocking":
        table = senders()
        yield send
        return
    loop = LoopThread("test-senders")
    table = loop.run(made_on_the_loop())
    yield send
    for sender in table.values():
        loop.run(sender.close())
    loop.close()


def test_each_secret_verifies_the_request(send, receiver):
    receiver.script({"kind": "skipped"})
    reply = send(receiver.url + "?a=b c", payload='{"intent": "Tee ☕"}'.encode())

    assert reply == Reply(200, b'{"kind": "skipped"}', "application/json")
    (request,) = receiver.requests
    assert (request.path, request.headers["webhook-id"]) == ("/hook?a=b%20c", "m-1")
    for secret in (OLD, NEW):
        assert Webhook(secret).verify(request.body, request.headers) == {"intent": "Tee ☕"}
    with pytest.raises(WebhookVerificationError):
        Webhook(OTHER).verify(request.body, request.headers)


def test_credentials_in_the_address_become_basic_auth(send, receiver):
    send(receiver.url.replace("//", "//ana:p%40%C3%A9@"))
    assert (
        receiver.requests[0].headers["authorization"]
        == "Basic " + base64.b64encode("ana:p@é".encode()).decode()
    )


@pytest.mark.parametrize("status", [204, 301, 307, 429, 500, 503])
def test_a_status_is_passed_on_without_a_second_request(send, receiver, status):
    receiver.script((status, b"", {"Location": receiver.url, "Retry-After": "7"}))
    assert send(receiver.url) == Reply(status, retry_after_seconds=7)
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (" 120 ", 120),
        ("Thu, 01 Jan 1970 00:02:00 GMT", 60),
        ("Thu Jan  1 00:02:00 1970", 60),
        ("Thu, 01 Jan 1970 00:00:00 GMT", 0),
        ("9" * 30, replies.MAX_RETRY_AFTER_SECONDS),
        *[(header, None) for header in (None, "", "-1", "soon", "²", "Thu, 99 Jan 1970 00:00:00 GMT")],
    ],
)
def test_retry_after(header, seconds):
    assert replies.retry_after_seconds(header, now=60) == seconds


@pytest.mark.parametrize("extra", [0, 1, 50_000])
def test_a_long_body_is_cut_and_does_not_leak_into_the_next_answer(send, receiver, extra):
    receiver.script((200, b"x" * (replies.MAX_REPLY_BYTES + extra)), "next")
    reply = send(receiver.url)
    assert (len(reply.body), reply.cut) == (replies.MAX_REPLY_BYTES, extra > 0)
    assert send(receiver.url).body == b"next"


@pytest.mark.parametrize(("idle_seconds", "connections"), [(600, 1), (-1, 2)])
def test_a_connection_is_reused_only_while_it_is_fresh(send, receiver, connections):
    send(receiver.url)
    send(receiver.url)
    assert len({request.client_port for request in receiver.requests}) == connections


def test_a_call_that_cannot_be_repeated_takes_a_connection_of_its_own(send, receiver):
    for once in (False, True, True, False):
        send(receiver.url, once=once)
    first, second, third, fourth = (request.client_port for request in receiver.requests)
    assert first == fourth
    assert len({first, second, third}) == 3


def test_no_approved_run_is_lost_to_a_receiver_that_closes_after_each_answer(send):
    with raw_server(OK) as address, ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda _: send(f"http://{address}", once=True), range(200))
        assert list(results) == [Reply(200, b"ok")] * 200


def test_a_connection_that_the_receiver_closed_is_not_an_unknown_result(send, receiver):
    send(receiver.url)
    receiver.stop()
    receiver.start()
    assert send(receiver.url) == Reply(200)
    receiver.stop()
    assert send(receiver.url) == NoReply("No connection: connection refused.", may_have_arrived=False)


def test_threads_get_their_own_answers(send, receiver):
    receiver.default = lambda request: (200, request.body)
    payloads = [b"%d" % n for n in range(100)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda payload: send(receiver.url, payload=payload).body, payloads)) == payloads


@pytest.mark.parametrize("kind", ["webhook", "watch"])
def test_a_request_that_got_no_answer_is_not_sent_again(send, receiver, kind):
    receiver.script(200, HANG_UP)
    send(receiver.url, kind=kind)
    assert send(receiver.url, kind=kind) == replies.CLOSED_EARLY
    assert len(receiver.requests) == 2


@pytest.mark.parametrize(
    ("first", "drip", "cause"),
    [
        pytest.param(b"HTTP/1.1 200 OK\r\nSlow: ", b"x", "Timeout", id="a dripping header"),
        pytest.param(b"HTTP/1.1 200 OK\r\n\r\n", b"x", "Timeout", id="a dripping body"),
        pytest.param(b"", b"HTTP/1.1 100 Continue\r\n\r\n", "Timeout", id="endless interim answers"),
        pytest.param(OK[:-1], b"", "closed", id="half a body"),
        pytest.param(
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nab", b"", "closed", id="half a chunk"
        ),
        pytest.param(b"hello\r\n", b"", "not valid HTTP", id="another protocol"),
    ],
)
def test_a_broken_answer_may_have_arrived(send, first, drip, cause):
    with raw_server(first, drip) as address:
        reply = send(f"http://{address}", timeout=0.3 if drip else 20)
    assert reply.may_have_arrived
    assert cause in reply.error
    assert "secret" not in reply.error


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.0 200 OK\r\n\r\nok",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n",
        b"HTTP/1.1 100 Continue\r\n\r\n" + OK,
        b"HTTP/1.1 102 Processing\r\n\r\n" * 2 + OK,
        pytest.param(OK.replace(b"OK", b"OK\r\nPolicy: " + b"x" * 20_000), id="a long header"),
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK,
    ],
)
def test_every_framing_is_read(send, answer):
    with raw_server(answer) as address:
        assert send(f"http://{address}") == Reply(200, b"ok")


@pytest.mark.parametrize("address", ["", "ftp://127.0.0.1/", "http://", "http://127.0.0.1:99999/"])
def test_a_bad_address_surely_did_not_start(send, address):
    assert send(address) == NoReply("The address is not an http or https URL.", may_have_arrived=False)


@pytest.mark.parametrize(("hangs", "cause"), [(False, "name was not found"), (True, "timed out")])
def test_a_failed_look_up_surely_did_not_start(send, monkeypatch, hangs, cause):
    ended = threading.Event()

    def look_up(*args, **kwargs):
        ended.wait(None if hangs else 0)
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    reply = send("http://secret.invalid/", timeout=0.1 if hangs else 20)
    ended.set()
    assert not reply.may_have_arrived
    assert cause in reply.error


@pytest.mark.parametrize(
    ("trusted", "host", "works"),
    [(True, "localhost", True), (False, "localhost", False), (True, "127.0.0.1", False)],
)
def test_https_checks_the_certificate(send, tls, tmp_path, monkeypatch, trusted, host, works):
    if trusted:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with raw_server(OK, tls=tls) as address:
        reply = send("https://" + address.replace("127.0.0.1", host))
    if works:
        assert reply == Reply(200, b"ok")
    else:
        assert not reply.may_have_arrived
        assert "certificate" in reply.error


@pytest.mark.parametrize("kind", ["webhook", "watch"])
def test_without_a_file_descriptor_it_surely_did_not_start(send, receiver, monkeypatch, kind):
    def exhausted(*arguments, **options):
        raise OSError(errno.EMFILE, "Too many open files")

    with monkeypatch.context() as patch:
        patch.setattr(socket.socket, "__init__", exhausted)
        reply = send(receiver.url, kind=kind)
    assert reply == NoReply("No connection: too many open files.", may_have_arrived=False)


def test_a_handshake_that_fails_or_hangs_surely_did_not_start(send):
    with raw_server(OK) as address:
        assert send(f"https://{address}") == NoReply("No connection: the TLS handshake failed.", False)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        reply = send(f"https://127.0.0.1:{silent.getsockname()[1]}", timeout=0.2)
    assert reply == NoReply("No connection: it timed out.", False)


def test_the_deadline_holds_over_tls(send, tls, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with raw_server(b"HTTP/1.1 200 OK\r\n\r\n", b"x", tls) as address:
        assert send("https://" + address.replace("127.0.0.1", "localhost"), 1) == replies.timed_out(1)


def test_a_watch_checks_the_certificate_against_the_name(send, tls, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with raw_server(OK, tls=tls) as address:
        assert send("https://" + address.replace("127.0.0.1", "localhost"), kind="watch").status == 200
        assert "certificate" in send(f"https://{address}", kind="watch").error


def test_the_deadline_holds_for_a_receiver_that_never_reads(send):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        reply = send(f"http://127.0.0.1:{deaf.getsockname()[1]}", 0.3, b"x" * 1_000_000)
    assert reply == replies.timed_out(0.3)


def test_an_answer_that_comes_before_the_request_was_read_counts(send):
    with raw_server(b"HTTP/1.1 429 Busy\r\nContent-Length: 0\r\n\r\n", reads_body=False) as address:
        assert send(f"http://{address}", payload=b"x" * 500_000) == Reply(429)


def test_a_watch_sends_nothing_of_the_task_and_no_cookie(send, receiver, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:1")
    receiver.script((200, b"", {"Set-Cookie": "session=ana"}))
    url = receiver.url.replace("127.0.0.1", "localhost") + "/a%2Fb?sig=a%2Bb%3D%2F&c=%7E"
    assert [send(url, kind="watch"), send(url, kind="watch")] == [Reply(200)] * 2
    request = receiver.requests[1]
    assert (request.method, request.path, request.body) == ("GET", "/hook/a%2Fb?sig=a%2Bb%3D%2F&c=%7E", b"")
    assert set(request.headers) == {"host", "user-agent", "accept", "accept-encoding"}


def test_a_malformed_header_does_not_get_the_address_logged(send, caplog):
    caplog.set_level(logging.DEBUG)
    with raw_server(OK.replace(b"2\r\n", b"2\r\nno colon\r\n")) as address:
        reply = send(f"http://{address}")
    assert "secret" not in caplog.text + repr(reply)


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(b"ok", mtime=0)),
        ("X-GZIP", gzip.compress(b"o", mtime=0) + gzip.compress(b"k", mtime=0)),
        ("deflate", zlib.compress(b"ok")),
        ("deflate", zlib.compress(b"ok", wbits=-15)),
        ("UTF-8", b"ok"),
    ],
)
@pytest.mark.parametrize("kind", ["webhook", "watch"])
def test_a_compressed_answer_is_decoded(send, receiver, kind, encoding, body):
    receiver.script((200, body, {"Content-Encoding": encoding, "Content-Type": "text/plain; charset=latin1"}))
    assert send(receiver.url, kind=kind) == Reply(200, b"ok", "text/plain; charset=latin1")


@pytest.mark.parametrize("encoding", ["gzip", "br", "gzip, gzip"])
def test_an_answer_that_cannot_be_decompressed_is_not_delivered(send, receiver, encoding):
    receiver.script(*[(status, b"garbage", {"Content-Encoding": encoding}) for status in (200, 429)])
    assert [send(receiver.url), send(receiver.url)] == [replies.UNDECODABLE, Reply(429)]


def test_the_limit_holds_after_decompression(send, receiver):
    receiver.script((200, gzip.compress(bytes(5 * replies.MAX_REPLY_BYTES)), {"Content-Encoding": "gzip"}))
    assert send(receiver.url) == Reply(200, bytes(replies.MAX_REPLY_BYTES), cut=True)


def test_the_limit_holds_for_compressed_data_that_gives_nothing(send):
    head = b"HTTP/1.1 200 OK\r\nContent-Encoding: deflate\r\n\r\n"
    with raw_server(head + zlib.compress(b"ok"), bytes(500_000)) as address:
        assert send(f"http://{address}") == Reply(200, b"ok", cut=True)


@pytest.mark.parametrize("with_the_head", [True, False])
def test_a_negative_chunk_size_ends_the_answer(send, with_the_head):
    chunk = b"-1\r\n" + b"x" * 100_000
    with raw_server(CHUNKED + (chunk if with_the_head else b""), chunk) as address:
        reply = send(f"http://{address}", timeout=0.5)
    # Once it has given out the head, aiohttp closes the socket but tells nobody, so the time runs out.
    assert reply in (replies.NOT_HTTP, replies.timed_out(0.5))


def test_what_follows_a_negative_chunk_size_is_not_kept(send):
    with raw_server(CHUNKED + b"-1\r\n" + b"x" * 20_000_000) as address:
        tracemalloc.start()
        try:
            reply = send(f"http://{address}", timeout=2)
            most_bytes = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert isinstance(reply, NoReply)
    assert most_bytes < 8_000_000


@pytest.mark.parametrize("kind", ["webhook", "watch"])
def test_an_answer_that_breaks_off_is_freed_at_once(send, kind):
    def call():
        assert send(f"http://{address}", kind=kind) == replies.CLOSED_EARLY

    with raw_server(b"HTTP/1.1 200 OK\r\nContent-Length: 1000000\r\n\r\n" + b"x" * 900_000) as address:
        assert bytes_kept_by(call, times=10) < 3_000_000


@pytest.mark.parametrize("send", ["async"], indirect=True)
def test_a_request_that_finds_no_connection_is_freed_at_once(send):
    def call():
        reply = send(f"http://127.0.0.1:{unused.getsockname()[1]}/", payload=bytes(300_000))
        assert reply.error == "No connection: connection refused."

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert bytes_kept_by(call, times=10) < 1_500_000


def test_the_blocking_senders_do_not_import_aiohttp():
    code = "import sys, wakeful.outbound.senders; print('aiohttp' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
