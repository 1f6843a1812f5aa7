"""The table of kinds. A new one is a module, a row in `KINDS` and, if stored, a member of `Schedule`."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.values import Json
from wakeful.domain.schedule.cron import Cron
from wakeful.domain.schedule.given import KindName, Reading, ScheduleInput
from wakeful.domain.schedule.interval import Interval, read_interval
from wakeful.domain.schedule.manual import Manual, read_manual
from wakeful.domain.schedule.once import Once, read_delay, read_once
from wakeful.domain.schedule.recurring import BOUND_FIELDS
from wakeful.domain.schedule.rrule import RRule

Schedule = Annotated[Cron | Once | Interval | RRule | Manual, Field(discriminator="kind")]


@frozen
class Kind:
    """How one kind is read. It needs `field`, if it has one, and may have `options` and a timezone."""

    field: str | None
    example: str
    read: Callable[[ScheduleInput, Reading], Schedule]
    options: tuple[str, ...] = ()


def _read_phrase(given: ScheduleInput, reading: Reading) -> Schedule:
    # The lexicon and its patterns stay off the path of a wake, which never reads a phrase.
    from wakeful.domain.schedule.phrase.reading import read_words

    return read_words(given, reading)


def _read_cron(given: ScheduleInput, reading: Reading) -> Schedule:
    # Like phrases, other systems' dialects are read only when a schedule is set.
    from wakeful.domain.schedule.dialects.cron_lines import read_cron_line

    return read_cron_line(given, reading, strict=True)


def _read_rule(given: ScheduleInput, reading: Reading) -> Schedule:
    from wakeful.domain.schedule.dialects.icalendar import read_icalendar

    return read_icalendar(given, reading)


def _read_one_shot(given: ScheduleInput, reading: Reading) -> Once:
    """Models also write "tomorrow at 9" in `at`, and "in 20 minutes" in `delay`."""
    is_delay = given.kind == "delay" or given.at is None
    try:
        return read_delay(given, reading) if is_delay else read_once(given, reading)
    except Refusal:
        from wakeful.domain.schedule.phrase.reading import read_one_time

        words = f"in {str(given.delay).lower().removeprefix('in ').lstrip('+')}" if is_delay else given.at
        if found := read_one_time(str(words), reading):
            return found
        raise


KINDS: dict[KindName, Kind] = {
    "cron": Kind("cron", '"0 8 * * 1-5"', _read_cron, BOUND_FIELDS),
    "once": Kind("at", '"2027-03-01T08:00"', _read_one_shot),
    "delay": Kind("delay", '"20m"', _read_one_shot),
    "interval": Kind("every_seconds", "3600", read_interval, BOUND_FIELDS),
    "rrule": Kind("rrule", '"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU;BYHOUR=9"', _read_rule, BOUND_FIELDS),
    "phrase": Kind("text", '"every Monday at 9"', _read_phrase, BOUND_FIELDS),
    "manual": Kind(None, "", read_manual),
}


def describe(schedule: Schedule) -> str:
    """Return the schedule in words."""
    return schedule.in_words()


def as_input(schedule: Schedule) -> Json:
    """Return the `schedule` argument that gives this schedule again."""
    return schedule.as_input()


def likeness(schedule: Schedule) -> str:
    """Return a text that is equal for schedules that a person would call the same.

    An interval's or rule's phase is left out.
    """
    return schedule.likeness()


def more_than_daily(schedule: Schedule) -> bool:
    return schedule.more_than_daily()
