"""A task's week, day by day: what ran, what did not, and what is coming."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NotRequired

from typing_extensions import TypedDict

from wakeful.domain.base.errors import invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import SECOND, Instant, from_epoch, iso
from wakeful.domain.base.money import usd
from wakeful.domain.lifecycle.holds.stretches import (
    Hold,
    Reason,
    holds_on,
    is_pressing,
    slot_after,
    stretches,
)
from wakeful.domain.lifecycle.holds.timed_pause import as_resumed
from wakeful.domain.people.person import Person
from wakeful.domain.schedule import ending_by, zone_info
from wakeful.domain.schedule.wall_clock import DAY, first_pass
from wakeful.domain.task.record import Status, Task
from wakeful.domain.task.run import Ending, Entry, Phase
from wakeful.domain.views.past_slots import LAST_DUE, Pause, pauses, slots_of_entry, slots_of_pause

DAYS = 7
DAYS_BEFORE_TODAY = 3
# History is gone after 90 days, and slots are counted from the next one on.
MAX_WEEKS_AWAY = 13

# A mark gives its commonest reasons, each cut short. The task's page has them all.
MAX_REASONS = 3
MAX_REASON_LENGTH = 200
# A slot that is no later than this is only about to be taken.
_OVERDUE_AFTER = timedelta(minutes=1)

MarkStatus = Ending | Phase | Literal["coming"]
Cause = Reason | Literal["paused", "task_failed", "quiet_hours", "overdue"]
_HOLDS: dict[str | None, Reason] = {
    "snoozed": "snoozed",
    "skipped_by_person": "skipped_by_person",
    "away": "away",
}


@frozen
class Week:
    """Seven days in a person's time zone."""

    dates: tuple[date, ...]
    # The beginning of each day, and the end of the last. A day need not have 24 hours.
    edges: tuple[datetime, ...]

    @property
    def start(self) -> datetime:
        return self.edges[0]


@frozen
class Mark:
    """A number of runs or slots of one status, of which the first is at `at`."""

    status: MarkStatus
    at: datetime
    count: int
    cause: Cause | None = None
    reason: str | None = None
    cost_micros: int = 0


class MarkReason(TypedDict):
    """Why so many of a mark's runs or slots ended as they did."""

    reason: str
    count: int


class DayMark(TypedDict):
    """A day's runs or slots of one status and cause. `at` is the first one's time.

    `cause` says what keeps slots from running, or what is special about those that are coming.
    """

    status: MarkStatus
    at: Instant
    count: int
    costUsd: float
    cause: NotRequired[Cause]
    reasons: NotRequired[list[MarkReason]]


def week_around(now: datetime, zone: str, weeks_ahead: int) -> Week:
    """Return the week with today in its middle, moved by `weeks_ahead`.

    With today in the middle, one page shows both what ran and what is coming.
    """
    if abs(weeks_ahead) > MAX_WEEKS_AWAY:
        raise invalid("week", f"must be from -{MAX_WEEKS_AWAY} to {MAX_WEEKS_AWAY}.")
    local = zone_info(zone)
    first = now.astimezone(local).date() + timedelta(weeks=weeks_ahead, days=-DAYS_BEFORE_TODAY)
    dates = [first + timedelta(days=n) for n in range(DAYS + 1)]
    edges = (datetime.combine(day, time(), local).astimezone(UTC) for day in dates)
    return Week(tuple(dates[:DAYS]), tuple(edges))


def days_of(
    task: Task, creator: Person, entries: Iterable[Entry], week: Week, now: datetime
) -> list[list[DayMark]]:
    """Return for each day one mark for each status and cause, with every slot on its own day."""
    past = (mark for entry in entries for mark in _of_entry(task, entry, week))
    marks = [*past, *_at_rest(task, week), *_coming(as_resumed(task), creator, week, now)]
    days: list[dict[tuple[MarkStatus, Cause | None], list[Mark]]] = [{} for _ in week.dates]
    for mark in sorted(marks, key=lambda mark: mark.at):
        if week.start <= mark.at < week.edges[-1]:
            day = days[bisect_right(week.edges, mark.at) - 1]
            day.setdefault((mark.status, mark.cause), []).append(mark)
    return [[_as_one(marks) for marks in day.values()] for day in days]


def _as_one(marks: Sequence[Mark]) -> DayMark:
    one: DayMark = {
        "status": marks[0].status,
        "at": iso(marks[0].at),
        "count": sum(mark.count for mark in marks),
        "costUsd": usd(sum(mark.cost_micros for mark in marks)),
    }
    if marks[0].cause is not None:
        one["cause"] = marks[0].cause
    reasons: Counter[str] = Counter()
    for mark in marks:
        if mark.reason:
            reasons[_cut_short(mark.reason)] += mark.count
    if reasons:
        one["reasons"] = [{"reason": text, "count": n} for text, n in reasons.most_common(MAX_REASONS)]
    return one


def _cut_short(reason: str) -> str:
    return reason if len(reason) <= MAX_REASON_LENGTH else f"{reason[:MAX_REASON_LENGTH]}…"


def _of_entry(task: Task, entry: Entry, week: Week) -> list[Mark]:
    """Return the marks of a history entry, which may count the slots of many days."""
    cause = _HOLDS.get(entry.reason) if entry.status is Ending.SKIPPED else None
    reason = None if cause else entry.reason
    if entry.count > 1 and entry.trigger == "schedule":
        days = slots_of_entry(task, entry, week.edges)
        if days is not None:
            reason = reason and LAST_DUE.sub("", reason)
            return [Mark(entry.status, each.first, each.number, cause, reason) for each in days]
    return [Mark(entry.status, entry.scheduled_for, entry.count, cause, reason, entry.cost_micros or 0)]


def _at_rest(task: Task, week: Week) -> Iterator[Mark]:
    """Yield the slots that fall into a pause, or into the time since the task has failed."""
    rests: list[tuple[Pause, Cause]] = [(pause, "paused") for pause in pauses(task, week.edges[-1])]
    if task.status is Status.FAILED and task.failed_at is not None:
        rests.append((Pause(task.failed_at, week.edges[-1]), "task_failed"))
    for pause, cause in rests:
        for slots in slots_of_pause(task, pause, week.edges):
            yield Mark(Ending.SKIPPED, slots.first, slots.number, cause)


def _coming(task: Task, creator: Person, week: Week, now: datetime) -> Iterator[Mark]:
    """Yield marks for the slots that history does not have yet, the held ones among them.

    Those before the week are not shown, but they use up `maxRuns` too.
    """
    # The first slot after this week may be years of skipped dates away.
    task = task.evolve(schedule=ending_by(task.schedule, week.edges[-1]))
    slot, max_runs = task.next_slot, task.options.max_runs
    counted = task.delivered_runs + (task.run is not None)
    holds, overdue = holds_on(task, creator), now.replace(microsecond=0) - _OVERDUE_AFTER
    quiet = _quiet_times(task, creator, week)

    def cause_at(instant: datetime) -> Cause | None:
        if instant < overdue:
            return "overdue"
        return "quiet_hours" if any(start <= instant < end for start, end in quiet) else None

    if (snooze := task.live_snooze) is not None:
        # A slot at the end of the snooze is the same run.
        holds.append(Hold(snooze.until, snooze.until + SECOND, "snoozed"))
        if snooze.skipped:
            yield Mark(Ending.SKIPPED, snooze.until, 1, "skipped_by_person")
        else:
            yield Mark("coming", snooze.until, 1, cause_at(snooze.until))
            counted += not task.is_one_shot
    around_snooze = (snooze.until, snooze.until + SECOND) if snooze else ()
    edges = {*week.edges, overdue, *around_snooze, *(edge for times in quiet for edge in times)}
    for edge in sorted(each for each in edges if each <= week.edges[-1]):
        if slot is None or slot >= edge:
            continue
        for stretch in stretches(task.evolve(next_slot=slot), holds, edge - SECOND):
            count = stretch.slots if max_runs is None else min(stretch.slots, max_runs - counted)
            if count <= 0:
                return
            if stretch.reason is None:
                yield Mark("coming", stretch.first, count, cause_at(stretch.first))
                counted += count
            elif snooze is None or stretch.first != snooze.until:
                yield Mark(Ending.SKIPPED, stretch.first, stretch.slots, stretch.reason)
        slot = slot_after(task, edge - SECOND)


def _quiet_times(task: Task, creator: Person, week: Week) -> list[tuple[datetime, datetime]]:
    """Return the beginning and the end of each time in the week in which the task's pushes wait."""
    hours, zone = creator.availability.quiet_hours, creator.timezone or creator.quiet_zone or "UTC"
    if hours is None or is_pressing(task):
        return []
    # The person's zone need not be the reader's, and a night begins on the day before.
    days = (week.dates[0] + n * DAY for n in range(-2, DAYS + 1))
    clock = time.fromisoformat(hours.start)
    starts = (from_epoch(first_pass(datetime.combine(day, clock), zone)) for day in days)
    return [(start, end) for start in starts if (end := hours.end_after(start, zone))]
