"""A phrase that means one time, as a `once` or a `delay`."""

from collections.abc import Iterator
from datetime import date, datetime, time

from wakeful.domain.instants import seconds
from wakeful.domain.schedule.given import ScheduleInput
from wakeful.domain.schedule.phrase.clocks import on_named_day, times_of
from wakeful.domain.schedule.phrase.dates import after, dates_from, next_monday, weekday_from
from wakeful.domain.schedule.phrase.meaning import EXAMPLES, Meaning, refused
from wakeful.domain.schedule.wall_clock import DAY, DAY_SECONDS
from wakeful.domain.schedule.words import WEEKDAYS

_ANY_DAY = ("once", "clocks", "parts")


def one_shot(meaning: Meaning) -> ScheduleInput:
    if meaning.instant:
        meaning.allow_only("instant", "once")
        return ScheduleInput(kind="once", at=meaning.instant)
    if (delay := meaning.delay) and (delay.seconds % DAY_SECONDS or not (meaning.clocks or meaning.parts)):
        meaning.allow_only("delay", "once")
        if delay.months:
            return ScheduleInput(kind="once", at=after(meaning.now, delay).isoformat())
        return ScheduleInput(kind="delay", delay=max(delay.seconds, 1))
    if not meaning.said.keys() - {"once"}:
        raise refused(f"does not say when. Write it like {EXAMPLES}.")

    days = _days(meaning)
    first = next(days)
    times = times_of(meaning)
    if len(times) > 1:
        raise refused('has several times for one run. Keep one, or repeat it, as in "every day at 9 and 17".')
    is_tonight = first == meaning.now.date() and meaning.said.keys() <= {"day", *_ANY_DAY}
    if is_tonight and (times[0] >= DAY_SECONDS or any(clock.midnight for clock in meaning.clocks)):
        times, days = [times[0] % DAY_SECONDS], iter([first + DAY])
    else:
        on_named_day(times, meaning)
    at = datetime.combine(first, time()) + seconds(times[0])
    if at < meaning.now.replace(second=0):
        at = datetime.combine(next(days, first), at.time())
    return ScheduleInput(kind="once", at=at.isoformat())


def _days(meaning: Meaning) -> Iterator[date]:
    """The dates that may be meant. A second one counts if the time has passed on the first."""
    today = meaning.now.date()
    weekday = min(meaning.weekdays, default=None)
    if len(meaning.weekdays) > 1:
        raise refused('names several days for one run. Name one, or write "every" before them.')
    if meaning.delay:
        meaning.allow_only("delay", *_ANY_DAY)
        yield after(meaning.now, meaning.delay).date()
    elif meaning.next_week:
        meaning.allow_only("next_week", "weekdays", *_ANY_DAY)
        if weekday is None:
            meaning.warn('it names no weekday, so Monday is used. Add one, as in "Friday next week".')
        yield weekday_from(next_monday(today), weekday or 0)
    elif meaning.day or meaning.month_days:
        for day in _dates(meaning):
            if weekday not in (None, day.weekday()):
                raise refused(
                    f"{day} is a {WEEKDAYS[day.isoweekday() % 7]}. Correct the weekday or the date."
                )
            yield day
    elif weekday is not None:
        meaning.allow_only("weekdays", *_ANY_DAY)
        yield from (weekday_from(today, weekday), weekday_from(today + DAY, weekday))
    elif others := [clause for name, clause in meaning.said.items() if name not in _ANY_DAY]:
        raise refused(f'"{others[0]}" needs a day or a repeat, as in "every day" or "of every month".')
    else:
        yield from (today, today + DAY)


def _dates(meaning: Meaning) -> Iterator[date]:
    if meaning.day:
        meaning.allow_only("day", "weekdays", *_ANY_DAY)
        return iter([meaning.day])
    meaning.allow_only("month_days", "months", "year", "weekdays", *_ANY_DAY)
    if len(meaning.month_days) > 1 or len(meaning.months) > 1:
        raise refused('names several dates for one run. Name one, or add "of every month" or "every year".')
    month = min(meaning.months, default=None)
    return dates_from(meaning.now.date(), min(meaning.month_days), month, meaning.year)
