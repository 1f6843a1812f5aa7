"""The interfaces through which the use cases reach the world, and `Ports`, which holds one of each."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import field
from datetime import datetime
from random import Random, SystemRandom
from typing import Protocol, runtime_checkable

from wakeful.domain.base.endpoint import Endpoint, NoReply, Reply
from wakeful.domain.base.frozen import frozen
from wakeful.service.ports.cache import Cache
from wakeful.service.ports.store import Key, Store
from wakeful.service.ports.uses import Uses


class Clock(Protocol):
    """The source of the time."""

    def now(self) -> datetime:
        """Return the time in UTC, in whole seconds."""

    def tick(self) -> int:
        """Return a number below 10**19 that grows with each call. It orders events within one second."""


@frozen
class StandingCron:
    """The schedule of an active cron task, for which the timers can keep one recurring rule."""

    cron: str
    timezone: str
    # Grows with each new schedule and each resume, so that a task never uses a rule's name twice.
    number: int


@frozen
class Alarm:
    """When one item wants to be woken, with what the timers need to know in order to choose how."""

    key: Key
    wake_at: datetime | None
    # Only tasks have the fields below. Other items never wake more than 15 minutes ahead.
    task_id: str | None = None
    # Grows whenever `wake_at` changes, so that a one-shot rule's name is never used twice.
    number: int = 0
    standing: StandingCron | None = None
    # `wake_at` is a slot of the schedule itself: not a retry, a lease or a rescheduled run.
    is_slot: bool = False
    # `wake_at` is the lease of a call in flight, which matters only after a crash.
    in_call: bool = False


class Timers(Protocol):
    """The means by which an item is woken at its time."""

    def sync(self, before: Alarm | None, after: Alarm | None) -> None:
        """Replace the timers for `before` with those for `after`. None means that the item does not exist.

        It is called after each commit of an item that can wake. The caller logs and survives an error,
        because the stored `wake_at` is the truth.
        """


class Sender(Protocol):
    """The means of calling one kind of target, notifier or precheck."""

    def send(self, endpoint: Endpoint, message_id: str, payload: bytes) -> Reply | NoReply:
        """Send JSON once, with no retry. Whatever the other side does, this returns and does not raise."""


class AsyncSender(Protocol):
    """A `Sender` for an event loop, on which a call costs a socket and not a thread."""

    async def send(
        self,
        endpoint: Endpoint,
        message_id: str,
        payload: bytes,
        on_connected: Callable[[], Awaitable[None]] | None = None,
    ) -> Reply | NoReply:
        """Send JSON once, as `Sender.send` does.

        `on_connected` is only for an endpoint with `once`. It is awaited when the new connection stands, and
        before any of the request is written. If it raises, nothing is sent and the error is passed on.
        """

    async def close(self) -> None:
        """Close the connections that are kept."""


@runtime_checkable
class ChecksAddresses(Protocol):
    """A sender that can tell, when an address is registered, that it will not work."""

    def problem_with(self, address: str) -> str | None:
        """Say what is wrong with an address, or return None if nothing is."""


@runtime_checkable
class ChecksModels(Protocol):
    """A sender that can tell, when a target is registered, that one of its models will not work."""

    def problem_with_model(self, model: str) -> str | None:
        """Say in a sentence what is wrong with `PROVIDER:MODEL`, or return None if nothing is."""


def no_metric(name: str, value: float) -> None:
    """Record nothing. This is the default outside AWS."""


@frozen
class Ports:
    """Everything outside that a use case can reach. Each use case takes it as its first argument."""

    store: Store
    timers: Timers
    clock: Clock
    # The senders by the `kind` of a target, notifier or precheck.
    senders: Mapping[str, Sender]
    host_keys: Callable[[], Sequence[str]]
    # The address to which a target reports back, without a closing slash. It is empty in the function
    # `api`, which takes the address from each request.
    base_url: str
    metric: Callable[[str, float], None] = no_metric
    random: Random = field(default_factory=SystemRandom)
    cache: Cache = field(default_factory=Cache)
    uses: Uses = field(default_factory=Uses)
    # Waits for this many seconds, between two tries of a store that is away.
    sleep: Callable[[float], None] = time.sleep
    # Connects to a notifier of this `kind`, and sends nothing. False says that no connection can be tried.
    probe: Callable[[str, Endpoint], NoReply | bool] = lambda kind, endpoint: False
