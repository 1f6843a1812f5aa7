"""Webhooks, Apprise and the agent follow the same variables for proxies and for trust."""

import asyncio
import json
import os
import select
import socket
import socketserver
import threading
from contextlib import suppress

import httpx2
import pytest

from tests.support.raw_server import raw_server
from tests.support.self_signed import self_signed_context
from wakeful.agent import tls as agent_tls
from wakeful.domain.base.endpoint import Endpoint, Reply
from wakeful.domain.lifecycle.watching import request_for
from wakeful.domain.registry.prechecks import Watch
from wakeful.outbound.async_senders import async_senders
from wakeful.outbound.senders import senders
from wakeful.outbound.tls import shared_tls_context

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}"
HOST = "hooks.test"
ITEM = json.dumps({"kind": "result", "title": "Tickets", "text": "Three."}).encode()


def webhook(url):
    return senders()["webhook"].send(Endpoint(url, 20), "m-1", b"{}")


def webhook_on_a_loop(url):
    return send_on_a_loop("webhook", Endpoint(url, 20), b"{}")


def send_on_a_loop(kind, endpoint, payload):
    async def call():
        by_kind = async_senders()
        try:
            return await by_kind[kind].send(endpoint, "m-1", payload)
        finally:
            for sender in by_kind.values():
                await sender.close()

    return asyncio.run(call())


def apprise(url):
    return senders()["apprise"].send(Endpoint(url.replace("http", "json", 1), 20), "m-1", ITEM)


def agent(url):
    """Makes its client as the agent does, for a model and for a connector."""
    with httpx2.Client(verify=agent_tls.tls_context()) as client, suppress(httpx2.TransportError):
        return Reply(client.post(url).status_code)


every_caller = pytest.mark.parametrize("call", [webhook, webhook_on_a_loop, apprise, agent])
both_webhooks = pytest.mark.parametrize("call", [webhook, webhook_on_a_loop])


def arrives(reply):
    return isinstance(reply, Reply) and reply.status == 200


def forget_contexts():
    shared_tls_context.cache_clear()
    for each in vars(agent_tls).values():
        getattr(each, "cache_clear", lambda: None)()


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    """No proxy is named, and every name is this machine."""
    before, resolve = dict(os.environ), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: resolve("127.0.0.1", *rest, **more))
    for name in before:
        if name.lower().endswith(("_proxy", "_ca_bundle")) or name.startswith("SSL_CERT_"):
            del os.environ[name]
    forget_contexts()
    yield os.environ
    os.environ.clear()
    os.environ.update(before)
    forget_contexts()


class _Forward(socketserver.StreamRequestHandler):
    """Notes a request's head. It opens a tunnel to a port of this machine, and answers all else itself."""

    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode()
        self.server.heads.append(head)
        method, address = head.split()[:2]
        if method != "CONNECT":
            self.rfile.read(int(head.lower().partition("content-length:")[2].split()[0]))
            self.wfile.write(OK)
            return
        with (
            socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2]))) as far,
            suppress(OSError),
        ):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.fixture
def proxy(environment):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Forward) as server:
        server.heads, server.daemon_threads = [], True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://ana:pw@127.0.0.1:{server.server_address[1]}"
        environment.update(HTTP_PROXY=url, HTTPS_PROXY=url, WAKEFUL_PROXY_WEBHOOKS="1")
        yield server
        server.shutdown()


@pytest.fixture
def secure(tmp_path):
    """The URL of a server whose self-signed certificate is in `tmp_path / "cert.pem"`."""
    context = self_signed_context(HOST, tmp_path / "cert.pem")
    with raw_server(OK, tls=context) as address:
        yield "https://" + address.replace("127.0.0.1", HOST)


@every_caller
def test_a_call_goes_through_the_proxy_and_signs_in(proxy, receiver, call):
    assert arrives(call(url := f"http://{HOST}:{receiver.port}/hook"))
    [head] = proxy.heads
    assert head.startswith(f"POST {url} ")
    assert "Proxy-Authorization: Basic YW5hOnB3" in head


@every_caller
def test_https_is_tunnelled(proxy, secure, environment, tmp_path, call):
    environment["SSL_CERT_FILE"] = str(tmp_path / "cert.pem")
    assert arrives(call(secure))
    assert [head.split()[:2] for head in proxy.heads] == [["CONNECT", secure.split("/")[2]]]


@every_caller
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", HOST])
def test_loopback_and_what_no_proxy_names_go_direct(proxy, receiver, environment, call, host):
    environment["NO_PROXY"] = HOST
    assert arrives(call(f"http://{host}:{receiver.port}/hook"))
    assert (proxy.heads, len(receiver.requests)) == ([], 1)


@both_webhooks
def test_a_webhook_goes_direct_unless_asked(proxy, receiver, environment, call):
    del environment["WAKEFUL_PROXY_WEBHOOKS"]
    assert arrives(call(f"http://{HOST}:{receiver.port}/hook"))
    assert proxy.heads == []


@both_webhooks
def test_a_webhook_does_not_go_around_a_proxy_that_it_cannot_use(proxy, receiver, environment, call):
    environment["HTTP_PROXY"] = f"socks5://127.0.0.1:{proxy.server_address[1]}"
    reply = call(f"http://{HOST}:{receiver.port}/hook")
    assert ("http://" in reply.error, reply.may_have_arrived, receiver.requests) == (True, False, [])


def test_a_watch_uses_no_proxy(proxy, receiver):
    url = f"http://{HOST}:{receiver.port}/page"
    job = request_for(Watch(url=url), [url])
    senders()["watch"].send(Endpoint(url, 20), "m-1", job)
    send_on_a_loop("watch", Endpoint(url, 20), job)
    assert proxy.heads == []


@every_caller
@pytest.mark.parametrize("is_named", [True, False])
def test_all_trust_what_ssl_cert_file_names(secure, environment, tmp_path, call, is_named):
    if is_named:
        environment["SSL_CERT_FILE"] = str(tmp_path / "cert.pem")
    assert arrives(call(secure)) is is_named


def test_apprise_still_trusts_what_requests_ca_bundle_names(secure, environment, tmp_path):
    environment["REQUESTS_CA_BUNDLE"] = str(tmp_path / "cert.pem")
    assert arrives(apprise(secure))
