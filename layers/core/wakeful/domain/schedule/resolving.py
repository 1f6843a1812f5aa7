"""From what a caller gave to a stored schedule, with its warnings or all of its faults."""

import re
from dataclasses import replace
from datetime import datetime
from functools import cache

from pydantic.alias_generators import to_camel, to_snake

from wakeful.domain.base.errors import Refusal, combined, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import iso
from wakeful.domain.schedule.cron import Cron
from wakeful.domain.schedule.given import KindName, Limits, Reading, ScheduleInput, any_zone
from wakeful.domain.schedule.interval import Interval
from wakeful.domain.schedule.kinds import KINDS, Kind, Schedule
from wakeful.domain.schedule.manual import Manual
from wakeful.domain.schedule.once import Once
from wakeful.domain.schedule.recurring import NO_DATE_MATCHES
from wakeful.domain.schedule.rrule import RRule
from wakeful.domain.schedule.slots import next_slot
from wakeful.domain.schedule.wall_clock import EARLIEST
from wakeful.domain.schedule.words import listed

_NO_ZONE = (
    "schedule.timezone: no time zone is known, so times are in UTC. "
    'If the person is elsewhere, give their timezone, such as "Europe/Berlin".'
)


@frozen
class Resolved:
    """A schedule that is ready to be stored, with its first slot and the warnings for the caller."""

    schedule: Schedule
    first_slot: datetime | None
    warnings: tuple[str, ...]


def resolve(given: ScheduleInput, zone: str | None, limits: Limits, now: datetime) -> Resolved:
    """Read and check a caller's schedule, or refuse it. `zone` is the header's or the person's."""
    try:
        resolved = _resolve(given, zone, limits, now)
    except Refusal as refusal:
        raise at_given_fields(refusal, given) from None
    if not resolved.warnings:
        return resolved
    return replace(resolved, warnings=tuple(at_given_field(each, given) for each in resolved.warnings))


def at_given_fields(refusal: Refusal, given: ScheduleInput) -> Refusal:
    """Return a refusal whose problems all name fields that were sent."""
    problems = [at_given_field(problem, given) for problem in refusal.problems]
    return Refusal(refusal.code, " ".join(problems), problems=problems)


def at_given_field(message: str, given: ScheduleInput) -> str:
    """A phrase is read as another kind, and UNTIL as endAt. A message must name a field that was sent."""
    source = "text" if given.text else "rrule" if given.rrule else "cron" if given.cron else None
    named = re.match(r"schedule\.(\w+):", message)
    if not source or not named or named[1] in ("kind", "timezone"):
        return message
    if given.kind and KINDS[given.kind].field != source:
        return message
    if getattr(given, to_snake(named[1])) is not None:
        return message
    return f"schedule.{source}:{message[named.end() :]}"


def _resolve(given: ScheduleInput, zone: str | None, limits: Limits, now: datetime) -> Resolved:
    default_zone = zone or limits.timezone
    reading = reading_of(given, default_zone or "UTC", now)
    zone_is_known = not reading.faults
    kind, schedule = read_schedule(given, reading)
    first_slot = checked(schedule, _path(kind.field or "kind"), limits, reading, zone_is_known=zone_is_known)
    if reading.zone_matters and not (reading.zone_is_named or default_zone):
        reading.warnings.append(_NO_ZONE)
    return Resolved(schedule, first_slot, tuple(reading.warnings))


def checked(
    schedule: Schedule, field: str, limits: Limits, reading: Reading, *, zone_is_known: bool = True
) -> datetime | None:
    """Return a schedule's first slot, or refuse it with all of its faults. `field` holds its times."""
    # In a zone that was not understood, a time that seems to have passed may well be ahead.
    if zone_is_known or not isinstance(schedule, Once):
        reading.attempt(lambda: schedule.check(field, limits, reading))
    first_slot = schedule.at if isinstance(schedule, Once) else next_slot(schedule, reading.now)
    if first_slot is None and not isinstance(schedule, Once | Manual):
        reading.faults.append(_no_future_slot(schedule, field, reading))
    reading.raise_faults()
    return first_slot


def same_schedule(given: ScheduleInput, schedule: Schedule, zone: str | None) -> bool:
    """Whether `given` would leave `schedule` as it is, even one that `resolve` would refuse by now."""
    if given.delay is not None:
        return False
    # No time is needed. A default start is not compared, and "tomorrow" then matches nothing stored.
    reading = reading_of(given, zone or schedule.timezone, EARLIEST)
    read = reading.attempt(lambda: read_schedule(given, reading))
    if read is None or reading.faults:
        return False
    _, other = read
    if (reading.zone_is_named or reading.zone_matters) and other.timezone != schedule.timezone:
        return False
    if isinstance(other, Interval | RRule) and isinstance(schedule, Interval | RRule):
        if not reading.start_is_default and other.start_at != schedule.start_at:
            return False
        if reading.start_is_default and isinstance(other, RRule) and isinstance(schedule, RRule):
            other = other.evolve(start_wall=schedule.start_wall)
    return other.likeness() == schedule.likeness()


def reading_of(given: ScheduleInput, default_zone: str, now: datetime) -> Reading:
    """Begin to read a schedule. With a bad zone the rest is still read, in UTC, for its own faults."""
    reading = Reading("UTC", now, zone_is_named=given.timezone is not None)
    reading.zone = (
        reading.attempt(lambda: any_zone(given.timezone or default_zone, "schedule.timezone")) or "UTC"
    )
    return reading


def read_schedule(given: ScheduleInput, reading: Reading) -> tuple[Kind, Schedule]:
    """Raise, with all faults so far, only if no schedule can be made. Lesser faults stay in `reading`."""
    try:
        kind = _kind(given, reading)
        return kind, kind.read(given, reading)
    except Refusal as refusal:
        raise combined([refusal, *reading.faults]) from None


def _kind(given: ScheduleInput, reading: Reading) -> Kind:
    stated = vars(given).items()
    present = [field for field, value in stated if value is not None and field not in ("kind", "timezone")]
    name = given.kind or _implied_kind(present)
    kind = KINDS[name]
    takes = tuple(filter(None, (kind.field, *kind.options, "timezone")))
    if strays := [field for field in present if field not in takes]:
        problem = (
            f'does not belong to kind "{name}", which takes {listed(map(to_camel, takes))}. Leave it out.'
        )
        reading.faults.extend(invalid(_path(field), problem) for field in strays)
    if kind.field and kind.field not in present:
        raise invalid(_path(kind.field), f'is needed for kind "{name}", such as {kind.example}.')
    return kind


def _implied_kind(present: list[str]) -> KindName:
    by_field = {kind.field: name for name, kind in KINDS.items()}
    fields = [field for field in present if field in by_field]
    if len(fields) > 1:
        raise invalid(
            "schedule", f"has {listed(map(to_camel, fields))}, which are different schedules. Keep one."
        )
    if not fields:
        choices = (
            f'"{name}"' + (f" with {to_camel(kind.field)}" if kind.field else "")
            for name, kind in KINDS.items()
        )
        raise invalid("schedule.kind", f"is needed: {listed(choices, 'or')}.")
    return by_field[fields[0]]


def _no_future_slot(schedule: Cron | Interval | RRule, field: str, reading: Reading) -> Refusal:
    if schedule.skip_dates and next_slot(schedule.evolve(skip_dates=()), reading.now):
        return invalid("schedule.skipDates", "leaves no future slot. Skip fewer dates, or end later.")
    if schedule.skip_holidays and next_slot(schedule.evolve(skip_dates=(), skip_holidays=None), reading.now):
        return invalid("schedule.skipHolidays", "leaves no future slot. Leave it out, or choose other days.")
    if schedule.end_at and (slot := next_slot(schedule.evolve(end_at=None), reading.now)):
        return invalid(
            "schedule.endAt",
            f"leaves no future slot: the next would be at {iso(slot)}. {reading.current_time()} "
            "Give a later end, or none.",
        )
    if isinstance(schedule, RRule) and not schedule.end_at and (last := schedule.end()):
        return invalid(
            field,
            f"has no future slot: its COUNT ran out at {iso(last)}. Give a later start or a higher COUNT.",
        )
    return invalid(field, NO_DATE_MATCHES)


@cache
def _path(field: str) -> str:
    return f"schedule.{to_camel(field)}"
