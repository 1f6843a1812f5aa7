"""Debian's cron in EventBridge Scheduler's dialect, where one rule can say the same.

A translation never decides when a task runs. Each slot is checked with `rings_at`, and one for which
the rule stays silent gets a doorbell of its own.
"""

import calendar
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from zoneinfo import ZoneInfo

# Scheduler's limit.
MAX_EXPRESSION_CHARS = 256

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_TERM = re.compile(r"(?:\*|(?P<first>\w+)(?:-(?P<last>\w+))?)(?:/(?P<step>[1-9]\d*))?", re.ASCII)
_NTH_WEEKDAY = re.compile(r"(\w+)#([1-5])", re.ASCII)
_LAST_WEEKDAY = re.compile(r"L(\w+)|(\w+)L", re.ASCII)


class _Inexpressible(Exception):
    pass


class _Field(NamedTuple):
    low: int
    high: int
    names: Sequence[str] = ()

    @property
    def everything(self) -> frozenset[int]:
        return frozenset(range(self.low, self.high + 1))

    def value(self, word: str) -> int:
        if word in self.names:
            return self.low + self.names.index(word)
        highest = 7 if self is _WEEKDAY else self.high
        if not word.isdigit() or not self.low <= int(word) <= highest:
            raise _Inexpressible
        return int(word)

    def values(self, text: str) -> frozenset[int]:
        size = self.high - self.low + 1
        found: set[int] = set()
        for term in text.split(","):
            if not (match := _TERM.fullmatch(term)):
                raise _Inexpressible
            first = self.value(match["first"]) if match["first"] else self.low
            if match["last"]:
                last = self.value(match["last"])
            else:
                last = first if match["first"] and not match["step"] else self.high
            unwrapped = range(first, last + 1 + (size if last < first else 0), int(match["step"] or 1))
            found.update(self.low + (value - self.low) % size for value in unwrapped)
        return frozenset(found)

    def written(self, values: frozenset[int]) -> str:
        """As lists and rising ranges only, which mean the same in every dialect."""
        if values == self.everything:
            return "*"
        terms = []
        for _, pairs in groupby(enumerate(sorted(values)), lambda pair: pair[1] - pair[0]):
            words = [self.names[value - self.low] if self.names else str(value) for _, value in pairs]
            terms.append(words[0] if len(words) == 1 else f"{words[0]}-{words[-1]}")
        return ",".join(terms)


_MINUTE = _Field(0, 59)
_HOUR = _Field(0, 23)
_DAY = _Field(1, 31)
_MONTH = _Field(1, 12, _MONTHS)
_WEEKDAY = _Field(0, 6, _WEEKDAYS)


class _Days(NamedTuple):
    of_month: str
    of_week: str
    include: Callable[[date], bool]


_EVERY_DAY = _Days("*", "?", lambda day: True)


@dataclass(frozen=True, slots=True)
class SchedulerCron:
    expression: str
    minutes: frozenset[int]
    hours: frozenset[int]
    months: frozenset[int]
    days: Callable[[date], bool]

    def rings_at(self, slot: datetime, timezone: str) -> bool:
        """Scheduler follows the wall clock, and in a repeated hour rings on the first pass only."""
        local = slot.astimezone(ZoneInfo(timezone))
        return (
            local.fold == 0
            and local.second == 0
            and local.minute in self.minutes
            and local.hour in self.hours
            and local.month in self.months
            and self.days(local.date())
        )


@lru_cache(maxsize=256)
def translate(cron: str) -> SchedulerCron | None:
    minute, hour, day, month, weekday = cron.upper().replace("?", "*").split()
    try:
        minutes, hours, months = _MINUTE.values(minute), _HOUR.values(hour), _MONTH.values(month)
        days = _days(day, weekday)
    except _Inexpressible:
        return None
    times = f"{_MINUTE.written(minutes)} {_HOUR.written(hours)}"
    expression = f"cron({times} {days.of_month} {_MONTH.written(months)} {days.of_week} *)"
    if len(expression) > MAX_EXPRESSION_CHARS:
        return None
    return SchedulerCron(expression, minutes, hours, months, days.include)


def _days(day: str, weekday: str) -> _Days:
    """Scheduler takes one of the two day fields. Debian takes either, or both if one starts with `*`."""
    by_month, by_week = _days_of_month(day), _days_of_week(weekday)
    if by_month is not _EVERY_DAY and by_week is not _EVERY_DAY:
        raise _Inexpressible
    if not day.startswith("*") and not weekday.startswith("*"):
        return _EVERY_DAY
    return by_week if by_month is _EVERY_DAY else by_month


def _days_of_month(text: str) -> _Days:
    if text == "L":
        return _Days("L", "?", lambda day: _days_left(day) == 0)
    values = _DAY.values(text)
    if values == _DAY.everything:
        return _EVERY_DAY
    return _Days(_DAY.written(values), "?", lambda day: day.day in values)


def _days_of_week(text: str) -> _Days:
    # Scheduler documents `#` and `L` with numbers only, and counts Sunday as 1.
    if match := _NTH_WEEKDAY.fullmatch(text):
        wanted, nth = _WEEKDAY.value(match[1]) % 7, int(match[2])
        return _Days(
            "?", f"{wanted + 1}#{nth}", lambda day: _weekday(day) == wanted and (day.day + 6) // 7 == nth
        )
    if match := _LAST_WEEKDAY.fullmatch(text):
        wanted = _WEEKDAY.value(match[1] or match[2]) % 7
        return _Days("?", f"{wanted + 1}L", lambda day: _weekday(day) == wanted and _days_left(day) < 7)
    values = _WEEKDAY.values(text)
    if values == _WEEKDAY.everything:
        return _EVERY_DAY
    return _Days("?", _WEEKDAY.written(values), lambda day: _weekday(day) in values)


def _weekday(day: date) -> int:
    return day.isoweekday() % 7


def _days_left(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1] - day.day
