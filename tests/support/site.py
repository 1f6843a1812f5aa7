"""A web site on loopback with pages as they really are, and a network in which only that site exists."""

import gzip
import socket

import pytest

from tests.support.receiver import Receiver

HTML = {"Content-Type": "text/html"}
# A name that the fake network resolves to a public address. Nothing ever connects to that.
PUBLIC_IP = "93.184.215.14"


def shop(price, *, scripts_kb=0, charset="utf-8", visits=0):
    """A product page, gzipped, with its charset only in a meta tag and with the tags that HTML may omit."""
    script = f'window.__STATE__={{"html":"<span class=price>1.00</span>","visits":{visits}}};' * 16
    page = f"""<!doctype html><html lang=de><head>
<meta http-equiv="Content-Type" content="text/html; charset={charset}"><title>Kaffeemühle</title>
<style>.price{{color:red}}</style><script>{script * scripts_kb}var visits={visits}</script>
<body><nav><a href="/cart">Warenkorb</a></nav><noscript>Bitte JavaScript einschalten</noscript>
<main><h1>Kaffeemühle „Größe 2“</h1><p>Sofort lieferbar<p><span class="price now">{price}</span>
<meta itemprop=price content=1299.00>
<ul><li>Stahl<li><a href="../manual?lang=de&amp;v=2#top">Anleitung</a></ul>
<table id=facts><tr><td>Gewicht<td>2 kg<tr><td>Farbe<td>Rot</table>
<svg><title>icon</title></svg></main><footer>Impressum</footer>"""
    return 200, gzip.compress(page.encode(charset), 1), HTML | {"Content-Encoding": "gzip"}


def rss(*numbers):
    items = "".join(
        f"<item><title>Café &amp; news {n}</title><link>/news/{n}</link><guid isPermaLink='false'>n{n}</guid>"
        f"<description><![CDATA[<p>Story <b>{n}</b></p><script>x()</script>]]></description></item>"
        for n in numbers
    )
    page = f'<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel>{items}</channel></rss>'
    return 200, page.encode("latin-1"), {"Content-Type": "text/xml"}


def atom(*numbers):
    entries = "".join(
        f'<entry><title>Café &amp; news {n}</title><link href="/news/{n}"/><id>urn:n:{n}</id>'
        f'<summary type="html">&lt;p&gt;Story {n}&lt;/p&gt;</summary></entry>'
        for n in numbers
    )
    page = f'<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{entries}</feed>'
    return 200, page.encode(), {"Content-Type": "application/atom+xml"}


def moved(location, status=301):
    return status, b"", {"Location": location}


class Site(Receiver):
    """`pages` has an answer for each path. `names` is the fake resolver's table.

    `connected` lists the addresses that were asked for. Whatever they are, the connection goes to this site.
    """

    def __init__(self):
        super().__init__()
        self.pages, self.connected = {}, []
        self.names = {"127.0.0.1": ["127.0.0.1"], "news.example": [PUBLIC_IP]}
        self.default = lambda request: self.pages.get(request.path, 404)
        self.root = f"http://127.0.0.1:{self.port}"

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def resolve(self, host, port):
        if host not in self.names:
            raise socket.gaierror
        found = self.names[host]
        return found() if callable(found) else found

    def connect(self, ip, port, seconds):
        self.connected.append(ip)
        return socket.create_connection(("127.0.0.1", self.port), seconds)

    def authority(self, ip, port):
        self.connected.append(ip)
        return f"127.0.0.1:{self.port}"


@pytest.fixture
def site(monkeypatch):
    site = Site()
    monkeypatch.setattr("wakeful.outbound.web.network.resolve", site.resolve)
    monkeypatch.setattr("wakeful.outbound.web.network.connect", site.connect)
    monkeypatch.setattr("wakeful.outbound.web.network.authority", site.authority)
    yield site
    site.close()
