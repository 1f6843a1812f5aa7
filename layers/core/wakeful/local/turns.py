"""Lets one wake compute at a time, while any number wait for the disk or a target.

Python runs one thread at a time anyway. But each SQLite call hands the interpreter lock to any thread
that wants it, and in a burst those switches cost more than the work itself.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from wakeful.domain.reply import Endpoint, NoReply, Reply
from wakeful.service.ports import ChecksAddresses, Sender

# A wake that keeps its turn for longer, which none should, holds up no other.
PATIENCE_SECONDS = 0.25

_turn = threading.Lock()


class _Thread(threading.local):
    has_turn = False


_this = _Thread()


def _take() -> None:
    _this.has_turn = _turn.acquire(timeout=PATIENCE_SECONDS)


def _give_up() -> bool:
    had_turn, _this.has_turn = _this.has_turn, False
    if had_turn:
        _turn.release()
    return had_turn


@contextmanager
def in_turn() -> Iterator[None]:
    _take()
    try:
        yield
    finally:
        _give_up()


@contextmanager
def waiting() -> Iterator[None]:
    """Around whatever blocks. It does nothing on a thread that has no turn."""
    had_turn = _give_up()
    try:
        yield
    finally:
        if had_turn:
            _take()


class OutOfTurn:
    """A sender whose calls hold up no other wake."""

    def __init__(self, sender: Sender) -> None:
        self._sender = sender

    def send(self, endpoint: Endpoint, message_id: str, payload: bytes) -> Reply | NoReply:
        with waiting():
            return self._sender.send(endpoint, message_id, payload)

    def problem_with(self, address: str) -> str | None:
        return self._sender.problem_with(address) if isinstance(self._sender, ChecksAddresses) else None
