"""The slots of any stored schedule."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch, from_epoch
from wakeful.domain.schedule.kinds import Schedule
from wakeful.domain.schedule.recurring import Recurring
from wakeful.domain.schedule.wall_clock import EARLIEST, Batch


@frozen
class Passed:
    """How many slots have come due, and the last two of them."""

    count: int
    latest: datetime
    before_latest: datetime | None


def next_slot(schedule: Schedule, after: datetime) -> datetime | None:
    """The first slot strictly after `after`."""
    return next(_slots(schedule, after), None)


def upcoming(schedule: Schedule, first_slot: datetime | None, count: int) -> list[datetime]:
    """At most `count` slots, starting with `first_slot`, which need not be on the schedule."""
    if first_slot is None:
        return []
    return list(islice(chain([first_slot], _slots(schedule, first_slot)), max(count, 0)))


def passed(schedule: Schedule, first: datetime, now: datetime) -> Passed:
    """The slots from `first` to `now`, both included. `first` counts even if a run was rescheduled to it."""
    assert first <= now
    count, last_two, end = 1, [epoch(first)], epoch(now)
    for batch in _batches(schedule, first):
        due = batch[: bisect_right(batch, end)]
        count += len(due)
        last_two = [*last_two, *due[-2:]][-2:]
        if batch[-1] >= end:
            break
    return Passed(count, from_epoch(last_two[-1]), from_epoch(last_two[0]) if count > 1 else None)


def ending_by(schedule: Schedule, end: datetime) -> Schedule:
    """Return a repeating schedule without its slots after `end`, so that no search goes further."""
    if not isinstance(schedule, Recurring):
        return schedule
    return schedule.evolve(end_at=min(schedule.end_at or end, end))


def _slots(schedule: Schedule, after: datetime) -> Iterator[datetime]:
    return map(from_epoch, chain.from_iterable(_batches(schedule, after)))


def _batches(schedule: Schedule, after: datetime) -> Iterator[Batch]:
    return schedule.batches(max(epoch(after), epoch(EARLIEST) - 1))
