"""From what a caller gave to a stored schedule, with its warnings or all of its faults."""

from dataclasses import dataclass
from datetime import datetime

from pydantic.alias_generators import to_camel

from wakeful.domain.errors import Refusal, combined, invalid
from wakeful.domain.instants import iso
from wakeful.domain.schedule.cron import Cron
from wakeful.domain.schedule.given import KindName, Limits, Reading, ScheduleInput
from wakeful.domain.schedule.interval import Interval
from wakeful.domain.schedule.kinds import KINDS, Kind, Schedule
from wakeful.domain.schedule.manual import Manual
from wakeful.domain.schedule.once import Once
from wakeful.domain.schedule.slots import next_slot
from wakeful.domain.schedule.wall_clock import EARLIEST
from wakeful.domain.schedule.words import listed
from wakeful.domain.schedule.zones import find_zone

_NO_ZONE = (
    "schedule.timezone: no time zone is known, so times are in UTC. "
    'If the person is elsewhere, give their timezone, such as "Europe/Berlin".'
)
_FIELDS_TO_COME: dict[str, KindName] = {"rrule": "rrule", "text": "phrase"}


@dataclass(frozen=True)
class Resolved:
    schedule: Schedule
    first_slot: datetime | None
    warnings: tuple[str, ...]


def resolve(given: ScheduleInput, zone: str | None, limits: Limits, now: datetime) -> Resolved:
    """`zone` is the header's or the person's."""
    default_zone = zone or limits.timezone
    reading = _reading(given, default_zone or "UTC", now)
    zone_is_known = not reading.faults
    kind, schedule = _read(given, reading)

    field = _path(kind.field or "kind")
    # In a zone that was not understood, a time that seems to have passed may well be ahead.
    if zone_is_known or not isinstance(schedule, Once):
        reading.attempt(lambda: schedule.check(field, limits, reading))
    first_slot = schedule.at if isinstance(schedule, Once) else next_slot(schedule, now)
    if first_slot is None and not isinstance(schedule, Once | Manual):
        reading.faults.append(_no_future_slot(schedule, field, reading))
    reading.raise_faults()

    if reading.zone_matters and not (given.timezone or default_zone):
        reading.warnings.append(_NO_ZONE)
    return Resolved(schedule, first_slot, tuple(reading.warnings))


def same_schedule(given: ScheduleInput, schedule: Schedule, zone: str | None) -> bool:
    """Whether `given` would leave `schedule` as it is, even one that `resolve` would refuse by now."""
    if given.delay is not None:
        return False
    # No time is needed: the one thing that it decides, an interval's default start, is not compared.
    reading = _reading(given, zone or schedule.timezone, EARLIEST)
    read = reading.attempt(lambda: _read(given, reading))
    if read is None or reading.faults:
        return False
    _, other = read
    if (given.timezone or reading.zone_matters) and other.timezone != schedule.timezone:
        return False
    if isinstance(other, Interval) and isinstance(schedule, Interval) and given.start_at:
        return other.start_at == schedule.start_at and other.likeness() == schedule.likeness()
    return other.likeness() == schedule.likeness()


def _reading(given: ScheduleInput, default_zone: str, now: datetime) -> Reading:
    # With a bad zone the rest is still read, in UTC, for its own faults.
    reading = Reading("UTC", now)
    reading.zone = (
        reading.attempt(lambda: find_zone(given.timezone or default_zone, "schedule.timezone")) or "UTC"
    )
    return reading


def _read(given: ScheduleInput, reading: Reading) -> tuple[Kind, Schedule]:
    """Raises, with all faults so far, only if no schedule can be made. Lesser faults stay in `reading`."""
    try:
        kind = _kind(given, reading)
        return kind, kind.read(given, reading)
    except Refusal as refusal:
        raise combined([refusal, *reading.faults]) from None


def _kind(given: ScheduleInput, reading: Reading) -> Kind:
    present = [field for field, value in given if value is not None and field not in ("kind", "timezone")]
    name = given.kind or _implied_kind(present)
    if name not in KINDS:
        raise invalid("schedule.kind", f'"{name}" is not supported yet. Use {listed(KINDS, "or")}.')
    kind = KINDS[name]
    takes = tuple(filter(None, (kind.field, *kind.options, "timezone")))
    problem = f'does not belong to kind "{name}", which takes {listed(map(to_camel, takes))}. Leave it out.'
    reading.faults.extend(invalid(_path(field), problem) for field in present if field not in takes)
    if kind.field and kind.field not in present:
        raise invalid(_path(kind.field), f'is needed for kind "{name}", such as {kind.example}.')
    return kind


def _implied_kind(present: list[str]) -> KindName:
    by_field = _FIELDS_TO_COME | {kind.field: name for name, kind in KINDS.items()}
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


def _no_future_slot(schedule: Cron | Interval, field: str, reading: Reading) -> Refusal:
    if next_slot(schedule.evolve(skip_dates=()), reading.now):
        return invalid("schedule.skipDates", "leaves no future slot. Skip fewer dates, or end later.")
    if schedule.end_at and (slot := next_slot(schedule.evolve(end_at=None), reading.now)):
        return invalid(
            "schedule.endAt",
            f"leaves no future slot: the next would be at {iso(slot)}. {reading.current_time()} "
            "Give a later end, or none.",
        )
    return invalid(field, "has no future slot: no date matches it. Check that the day exists in that month.")


def _path(field: str) -> str:
    return f"schedule.{to_camel(field)}"
