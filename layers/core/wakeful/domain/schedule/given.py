"""A schedule as a caller gives it, and what is known while it is read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeVar

from pydantic import Field, ValidationInfo, field_validator

from wakeful.domain.base.errors import Refusal, combined, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import iso
from wakeful.domain.base.values import Input
from wakeful.domain.schedule.literals import placed
from wakeful.domain.schedule.zones import find_zone, is_zone, local_iso

T = TypeVar("T")

# Outlook names a zone by a list of up to six cities.
MAX_LONG_NAME_LENGTH = 100

KindName = Literal["cron", "once", "delay", "interval", "rrule", "phrase", "manual"]


# One flat model, because not every model provider takes a union in a tool's schema.
class ScheduleInput(Input):
    """When to run. Give kind and that kind's fields only."""

    kind: KindName | None = None
    cron: str | None = Field(None, description='cron: five fields, e.g. "0 8 * * 1-5"')
    at: str | None = Field(None, description="once: ISO 8601, local to timezone unless it has an offset")
    delay: str | float | None = Field(None, description='delay: from now, e.g. "20m", "1h30m", "2d"')
    every_seconds: int | None = Field(None, description="interval: seconds between runs")
    rrule: str | None = Field(None, description="rrule: RFC 5545 rule or VEVENT")
    text: str | None = Field(None, description='phrase: e.g. "every Monday at 9"')
    timezone: str | None = Field(None, description="IANA name. Default: the person's")
    start_at: str | None = Field(None, description="Recurring: start, ISO 8601")
    end_at: str | None = Field(None, description="Recurring: inclusive end, ISO 8601")
    skip_dates: list[str] | None = Field(None, description="Recurring: local dates, YYYY-MM-DD")
    skip_holidays: str | None = Field(None, description='Recurring: e.g. "US", "DE-BY"')

    @field_validator("*", mode="before")
    @classmethod
    def _tidy(cls, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool):
            # Pydantic would take true for the number 1.
            raise ValueError("cannot be true or false")
        if isinstance(value, str):
            return (value.lower() if info.field_name == "kind" else value).strip() or None
        return None if value == [] else value


def any_zone(name: str, field: str) -> str:
    """Return the zone that a schedule names: by its IANA name, or else as Windows or people call it."""
    # A bare word is no name of a zone here. "Berlin" and "EST" are refused, with what they may mean.
    is_long_name = " " in name or name.startswith("/")
    if is_long_name and not is_zone(name) and len(name) <= MAX_LONG_NAME_LENGTH:
        from wakeful.domain.schedule.dialects.zone_names import named_zone

        name = named_zone(name) or name
    return find_zone(name, field)


@frozen
class Limits:
    """The deployment's settings that bear on a schedule. Without a `timezone` it is UTC, with a warning."""

    min_interval_seconds: int
    max_ahead_days: int
    timezone: str | None = None


@dataclass(frozen=True)
class Habits:
    """What all slots of a task share. An edit of its schedule that leaves one of these unsaid keeps it."""

    # Seconds after midnight.
    time: int | None = None
    # 0 is Monday.
    weekday: int | None = None
    month_day: int | None = None
    # Whose holidays it skips.
    holidays: str | None = None


@dataclass
class Reading:
    """Gathers the faults and warnings of one schedule, so that a caller learns of them all at once."""

    zone: str
    now: datetime
    zone_is_named: bool = False
    zone_matters: bool = False
    start_is_default: bool = False
    # A phrase says "my time".
    means_speakers_zone: bool = False
    habits: Habits = Habits()
    warnings: list[str] = field(default_factory=list)
    faults: list[Refusal] = field(default_factory=list)

    def attempt(self, step: Callable[[], T]) -> T | None:
        """Return the step's result, or note its refusal as a fault and return None."""
        try:
            return step()
        except Refusal as refusal:
            self.faults.append(refusal)
            return None

    def raise_faults(self) -> None:
        if self.faults:
            raise combined(self.faults)

    def name_zone(self, name: str, field: str) -> None:
        """Take the zone from within a rule or a phrase."""
        zone = any_zone(name, field)
        if self.zone_is_named and zone != self.zone and not self.faults:
            raise invalid(field, f"names {zone}, but timezone is {self.zone}. Keep one of them.")
        self.zone, self.zone_is_named = zone, True

    def place(self, written: datetime, field: str) -> datetime:
        """Return the instant of a written time, and note whether the zone decided it."""
        self.zone_matters |= written.tzinfo is None
        return placed(written, self.zone, field)

    def current_time(self) -> str:
        local = "" if self.zone == "UTC" else f" ({local_iso(self.now, self.zone)} in {self.zone})"
        return f"It is now {iso(self.now)}{local}."
