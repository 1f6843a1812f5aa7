"""Has a page parsed by `parser.py`, in a process of its own.

A page can keep any parser busy for hours, and a thread cannot be stopped. A process can, it gives its memory
back, and it does not hold the interpreter's lock against the server's event loop.
"""

import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from wakeful.domain.base.charset import page_text
from wakeful.domain.base.endpoint import NoReply
from wakeful.outbound.web.fetching import NoAnswer, Page, PageError, body_of, too_many_pages

# An ordinary page takes under a second of CPU, and the function `fire` has a ninth of a CPU.
MAX_PARSE_SECONDS = 30
# Each takes 30 MB or more, and the function `fire` has 192.
MAX_PARSERS = 2

_parsers = threading.BoundedSemaphore(MAX_PARSERS)
_turns: WeakValueDictionary[str | None, threading.Semaphore] = WeakValueDictionary()
_turns_lock = threading.Lock()
# What Python needs in order to start. The parser gets none of the server's keys.
_PASSED_ON = ("PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT")
_NOT_TEXT = ("image/", "audio/", "video/", "font/", "application/pdf", "application/zip")

Wanted = Literal["text", "text with links", "css", "css for a number", "feed"]


def parse_page(page: Page, wanted: Wanted, deadline: float, css: str | None = None) -> Any:
    """Return a page's text, or a feed's entries, by a monotonic deadline. Raises `PageError`."""
    content_type = page.reply.content_type
    text = page_text(body_of(page.reply), content_type)
    if content_type.lower().startswith(_NOT_TEXT) or text.startswith("%PDF-") or "\0" in text[:1024]:
        raise PageError("It is not a page, a feed or text.")
    with _held(_turn_of_site(page.url), deadline), _held(_parsers, deadline):
        seconds = max(min(deadline - time.monotonic(), MAX_PARSE_SECONDS), 0.001)
        job = {"wanted": wanted, "url": page.url, "type": content_type, "css": css, "seconds": seconds}
        answer = json.loads(_run_parser(f"{json.dumps(job)}\n{text}".encode(errors="replace"), seconds))
    if "error" in answer:
        raise PageError(answer["error"])
    return answer["value"]


def _turn_of_site(url: str) -> threading.Semaphore:
    """Return what a site's pages take in turn, so that slow ones leave a parser to the other sites."""
    with _turns_lock:
        return _turns.setdefault(urlsplit(url).hostname, threading.Semaphore())


@contextmanager
def _held(semaphore: threading.Semaphore, deadline: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=max(deadline - time.monotonic(), 0)):
        raise too_many_pages()
    try:
        yield
    finally:
        semaphore.release()


def _run_parser(given: bytes, seconds: float) -> bytes:
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    # Lambda's runtime adds the layers to the path after Python has started.
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command = [sys.executable, "-P", "-m", "wakeful.outbound.web.parser"]
    try:
        return subprocess.run(
            command, input=given, env=environment, capture_output=True, timeout=seconds, check=True
        ).stdout
    except subprocess.TimeoutExpired:
        # A watch looks again, because the cause may be a burst of other pages.
        late = NoReply(f"It could not be read within {seconds:.0f} s.", may_have_arrived=True)
        raise NoAnswer(late) from None
    except subprocess.CalledProcessError as error:
        if missing := re.search(rb"^(?:ModuleNotFound|Import)Error: .{1,200}", error.stderr, re.MULTILINE):
            cause = missing[0].decode(errors="replace").strip()
            raise PageError(f"Its parser could not be started ({cause}).") from None
        raise PageError("It is too large or too tangled to be read.") from None
    except OSError as error:
        raise PageError(f"Its parser could not be started: {error.strerror}.") from None
