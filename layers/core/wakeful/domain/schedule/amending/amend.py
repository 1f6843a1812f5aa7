"""From a stored schedule and an edit of it to the schedule afterwards.

An edit has one of three forms:

- With both `kind` and `timezone` it is a whole schedule, as `spec` shows one, and replaces the old one.
- With no times of its own, it changes only the zone or the bounds that it names.
- With new times, it replaces the old ones. If both repeat, the zone and the bounds stay.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypeVar

from pydantic.alias_generators import to_camel

from wakeful.domain.base.errors import Refusal, combined, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import epoch, from_epoch
from wakeful.domain.schedule.amending.differences import unasked_differences
from wakeful.domain.schedule.amending.rezoning import in_zone
from wakeful.domain.schedule.amending.starts import Repeating, habits_of, starting_as, with_start
from wakeful.domain.schedule.given import Limits, Reading, ScheduleInput
from wakeful.domain.schedule.kinds import KINDS, Schedule
from wakeful.domain.schedule.literals import is_date
from wakeful.domain.schedule.manual import Manual
from wakeful.domain.schedule.once import Once
from wakeful.domain.schedule.recurring import BOUND_FIELDS, MAX_SKIP_DATES, Recurring, read_bounds
from wakeful.domain.schedule.resolving import (
    Resolved,
    at_given_field,
    at_given_fields,
    checked,
    read_schedule,
    reading_of,
    resolve,
    same_schedule,
)
from wakeful.domain.schedule.rrule import RRule
from wakeful.domain.schedule.slots import next_slot
from wakeful.domain.schedule.wall_clock import DAY, local_date, start_of
from wakeful.domain.schedule.zones import local_iso

R = TypeVar("R", bound=Recurring)


@frozen
class ScheduleEdit:
    """What a call says about a task's schedule, and the circumstances in which it is read."""

    given: ScheduleInput
    # The bounds to remove, as in `BOUND_FIELDS`.
    cleared: Collection[str]
    speaker_zone: str | None
    limits: Limits
    # When the task was made. A start that Wakeful chose cannot stem from an earlier time.
    created_at: datetime
    now: datetime


class Amended(NamedTuple):
    """The schedule after an edit, or None if it stays as it is, and what to warn the person of."""

    resolved: Resolved | None
    warnings: tuple[str, ...]


def amend(old: Schedule, edit: ScheduleEdit) -> Amended:
    """Apply an edit to a schedule, or refuse it."""
    given = edit.given
    if both := [name for name in edit.cleared if getattr(given, name)]:
        raise invalid("clear", f"schedule.{to_camel(both[0])} is both given and cleared. Do one of the two.")
    if _names_no_times(given, old):
        return _with_fields(old, edit)
    is_whole = given.kind and given.timezone
    if is_whole or isinstance(old, Once | Manual):
        return _replaced(old, edit)
    return _with_new_times(old, edit)


def _names_no_times(given: ScheduleInput, old: Schedule) -> bool:
    """Say whether the edit holds nothing but a zone and bounds. It may repeat the task's own kind."""
    return _field_of_times(given) is None and given.kind in (None, old.kind)


def _replaced(old: Schedule, edit: ScheduleEdit) -> Amended:
    """Read the edit as the schedule of a new task is read, and warn of what that drops."""
    speaks_of_time = edit.given.kind != "manual"
    zone = (edit.speaker_zone if speaks_of_time else None) or old.timezone
    if "start_at" not in edit.cleared and same_schedule(edit.given, old, zone):
        return Amended(None, ())
    resolved = resolve(edit.given, zone, edit.limits, edit.now)
    differences = unasked_differences(old, resolved.schedule, edit.given, edit.cleared, edit.now)
    return Amended(resolved, (*resolved.warnings, *differences))


def _with_fields(old: Schedule, edit: ScheduleEdit) -> Amended:
    """Change the zone and the bounds that the edit names. The times stay as the wall clock shows them."""
    given = edit.given
    reading = reading_of(given, old.timezone, edit.now)
    reading.raise_faults()
    new = in_zone(old, reading.zone, edit.now)
    if isinstance(new, Once | Manual):
        problem = "is for schedules that repeat, and this task's does not. Give a whole new schedule."
        if named := [name for name in BOUND_FIELDS if getattr(given, name)]:
            raise combined([invalid(f"schedule.{to_camel(name)}", problem) for name in named])
        return _finished(old, new, edit, reading)

    bounds = read_bounds(given, reading)
    reading.raise_faults()
    stated = {name: value for name, value in bounds.items() if value and name != "start_at"}
    new = _without(new, edit.cleared).evolve(**stated)
    if given.start_at or "start_at" in edit.cleared:
        new = with_start(new, bounds["start_at"], edit.now, is_whole_day=is_date(given.start_at or ""))
    return _finished(old, new, edit, reading)


def _with_new_times(old: Repeating, edit: ScheduleEdit) -> Amended:
    """Give a repeating schedule new times. If those repeat too, it keeps its zone and its bounds."""
    given = edit.given
    habits = replace(habits_of(old, edit.now), holidays=old.skip_holidays)

    def read_in(zone: str) -> tuple[Schedule | None, Reading]:
        reading = replace(reading_of(given, zone, edit.now), habits=habits)
        try:
            return read_schedule(given, reading)[1], reading
        except Refusal as refusal:
            return None, replace(reading, faults=[refusal])

    # Only reading a phrase tells whether it repeats, and a single time is meant in the speaker's zone.
    new, reading = read_in(edit.speaker_zone or old.timezone)
    if reading.zone != old.timezone and not (reading.zone_is_named or reading.means_speakers_zone):
        in_own_zone = read_in(old.timezone)
        if isinstance(in_own_zone[0], Recurring):
            new, reading = in_own_zone
    if isinstance(new, Once | Manual):
        return _replaced(old, edit)
    if new is None:
        raise at_given_fields(combined(reading.faults), given)

    kept = _without(in_zone(old, new.timezone, edit.now), edit.cleared)
    new = _with_bounds_of(kept, new, given)
    names_start = new.start_at is not None and not reading.start_is_default
    if not names_start and "start_at" not in edit.cleared:
        new = starting_as(kept, new, edit.created_at, edit.now)
    return _finished(old, new, edit, reading, names_start=names_start)


def _without(schedule: R, cleared: Collection[str]) -> R:
    """Remove the end and the days to skip, as far as they are named. A start is for `starts.py`."""
    names = (name for name in cleared if name != "start_at")
    return schedule.evolve(**{name: Recurring.model_fields[name].default for name in names})


def _with_bounds_of(old: Repeating, new: Repeating, given: ScheduleInput) -> Repeating:
    """Give the new times the old end and the old days to skip, unless the edit has its own."""
    # The field is the whole list. An exception inside a phrase or a rule is one more.
    dates = new.skip_dates if given.skip_dates else tuple(sorted({*old.skip_dates, *new.skip_dates}))
    if len(dates) > MAX_SKIP_DATES:
        raise invalid(
            "schedule.skipDates",
            f"would have {len(dates)} dates with the task's own. Give the whole list, of at most "
            f"{MAX_SKIP_DATES}.",
        )
    has_count = isinstance(new, RRule) and new.rule.count is not None
    end = new.end_at or (old.end_at if has_count else _end_of(old))
    return new.evolve(end_at=end, skip_dates=dates, skip_holidays=new.skip_holidays or old.skip_holidays)


def _end_of(schedule: Repeating) -> datetime | None:
    """Return a schedule's end. A rule's COUNT does not fit other times, so its last day stands for it."""
    end = schedule.end()
    if end is None or end == schedule.end_at:
        return end
    next_day = local_date(epoch(end), schedule.timezone) + DAY
    return from_epoch(start_of(next_day, schedule.timezone) - 1)


def _finished(
    old: Schedule, new: Schedule, edit: ScheduleEdit, reading: Reading, *, names_start: bool = False
) -> Amended:
    """Check an amended schedule against the limits, unless it has turned out to be the old one."""
    given, speaker = edit.given, edit.speaker_zone
    warnings = [at_given_field(each, given) for each in reading.warnings]
    if reading.zone_matters and not reading.zone_is_named and speaker not in (None, new.timezone):
        warnings.append(
            f"schedule: it is read in the task's zone, {new.timezone}, and the person is in {speaker}. "
            f'If they meant their own time, add timezone "{speaker}".'
        )
    if _is_same(old, new) and not reading.faults:
        return Amended(None, tuple(warnings))

    _refuse_if_kept_end_has_passed(old, new, edit)
    try:
        first_slot = checked(new, _field_of_times(given) or "schedule", edit.limits, reading)
    except Refusal as refusal:
        raise at_given_fields(refusal, given) from None
    named = {*edit.cleared, *(["start_at"] if names_start else [])}
    before = in_zone(old, new.timezone, edit.now)
    warnings += unasked_differences(before, new, given, named, edit.now, keeps_bounds=True)
    return Amended(Resolved(new, first_slot, ()), tuple(warnings))


def _field_of_times(given: ScheduleInput) -> str | None:
    """Return the path of the field in which the edit gives new times, if it does."""
    fields = (kind.field for kind in KINDS.values() if kind.field and getattr(given, kind.field) is not None)
    return next((f"schedule.{to_camel(field)}" for field in fields), None)


def _is_same(old: Schedule, new: Schedule) -> bool:
    if isinstance(old, Recurring) and isinstance(new, Recurring) and old.start_at != new.start_at:
        return False
    return (old.timezone, old.likeness()) == (new.timezone, new.likeness())


def _refuse_if_kept_end_has_passed(old: Schedule, new: Schedule, edit: ScheduleEdit) -> None:
    """Name the cause when an end that the caller did not send leaves no slot."""
    if not (isinstance(old, Recurring) and isinstance(new, Recurring)) or edit.given.end_at:
        return
    if new.end_at is None or old.end() is None or next_slot(new, edit.now):
        return
    if next_slot(new.evolve(end_at=None), edit.now):
        raise invalid(
            "schedule.endAt",
            f"the schedule ends at {local_iso(new.end_at, new.timezone)}, which leaves no future slot. "
            'Give a later endAt, or add clear ["schedule.endAt"].',
        )
