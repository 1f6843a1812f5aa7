"""Runs the lookup of a name on a thread of its own, because the system's lookup has no timeout."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def on_own_thread(look_up: Callable[[], T]) -> Future[T]:
    """Start a lookup, and return the future of its result."""
    found: Future[T] = Future()
    # One who gives up waiting can then not cancel it for the others.
    found.set_running_or_notify_cancel()

    def run() -> None:
        try:
            found.set_result(look_up())
        except Exception as error:
            found.set_exception(error)

    threading.Thread(target=run, name="wakeful-lookup", daemon=True).start()
    return found
