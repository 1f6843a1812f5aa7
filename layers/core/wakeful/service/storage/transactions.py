"""Committing writes: the store first, the timers second, and a new decision after a lost race."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Generic, TypeVar

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch, from_epoch
from wakeful.service.ports.ports import Alarm, Ports
from wakeful.service.ports.store import ABSENT, Conflict, Item, Key, Put, Unavailable, Write
from wakeful.service.storage import keys

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
log = logging.getLogger(__name__)

# How often a lost race is tried again. One writer wins each round, so this is also how many writers of
# one item can be served at once.
MAX_ROUNDS = 100


@frozen
class Plan(Generic[T_co]):
    """A commit that has been decided on and is not yet made, so that many can be made together."""

    # What holds once the writes are stored.
    result: T_co
    writes: Sequence[Write] = ()
    # Sets the timers and writes the log. It is called only after the writes are stored.
    after_effects: Callable[[], None] = lambda: None

    def giving(self, result: T) -> "Plan[T]":
        """Return the same commit with another result."""
        return Plan(result, self.writes, self.after_effects)

    def along_with(self, *others: "Plan[object]") -> "Plan[T_co]":
        """Return one commit that also makes those of `others`, which must write other keys."""

        def after_effects() -> None:
            for each in (self, *others):
                each.after_effects()

        return Plan(self.result, [write for each in (self, *others) for write in each.writes], after_effects)


def carry_out(ports: Ports, plan: Plan[T]) -> T:
    """Make one planned commit and its after-effects, and return its result."""
    if plan.writes:
        ports.store.commit(plan.writes)
    plan.after_effects()
    return plan.result


def until_committed(attempt: Callable[[], T]) -> T:
    """Call `attempt`, and call it again whenever another write came first.

    `attempt` must read, decide and commit, so that each repeat decides on what is stored by then.
    """
    for _ in range(MAX_ROUNDS):
        try:
            return attempt()
        except Conflict:
            continue
    raise Unavailable("too many writers are changing one item")


def version_of(item: Item | None) -> int:
    """Return the version that a write must expect in order to replace this item, or to create it."""
    return item.version if item else ABSENT


def set_timers(ports: Ports, before: Alarm | None, after: Alarm | None) -> None:
    """Update the timers for an item that has been committed. A failure is logged, not raised."""
    try:
        ports.timers.sync(before, after)
    except Exception:
        # The commit stands, and the sweep will find the item by its `wake_at`.
        alarm = after or before
        log.exception("could not set a timer", extra={"item": alarm and alarm.key.partition})
        ports.metric("Errors", 1)


def commit_and_ring(ports: Ports, writes: Sequence[Write], quiet: Sequence[Write] = ()) -> None:
    """Commit `writes` and `quiet` together, and set a timer for each of `writes` that wakes."""
    ports.store.commit([*writes, *quiet])
    ring_for(ports, writes)


def ring_for(ports: Ports, writes: Sequence[Write]) -> None:
    """Set a timer for each of these committed writes that wakes.

    Tasks are passed over, because `tasks.commit` sets their timers with more than a `Put` can say.
    """
    for write in writes:
        if isinstance(write, Put) and write.wake_at is not None and keys.kind_of(write.key) != "task":
            set_timers(ports, None, Alarm(write.key, from_epoch(write.wake_at)))


def commit_config(ports: Ports, writes: Sequence[Write]) -> None:
    """Commit a change of the settings or of a registered thing, and clear this process's cache.

    The cache is cleared after a failure too, because the commit may have been written or have lost a race.
    """
    try:
        ports.store.commit(writes)
    finally:
        ports.cache.clear()
    # This comes last, or a long poll that it wakes could still read the old target from the cache.
    ring_for(ports, writes)


def signal_queue(queue: str, now: datetime) -> Put:
    """Return the write that has a queue looked at, because a run in it may now be able to start.

    The signal is a stored item, so a crash after the commit cannot lose it.
    """
    return Put(keys.queue_signal(queue), "", wake_at=epoch(now))


def own_signal(ports: Ports, queue: str, cause: Key) -> Put:
    """Return a write that does the same for a run's commit, which must share no item with other runs'."""
    return Put(keys.own_signal(queue, cause, ports.clock.tick()), "", wake_at=epoch(ports.clock.now()))


def resume_queue(target: str, now: datetime) -> Put:
    """Return the write that has a target's runs stop waiting out their backoff, because it is back."""
    return Put(keys.queue_resume(target), "", wake_at=epoch(now))
