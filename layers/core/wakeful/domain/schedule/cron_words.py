"""A cron expression in words. Where words would lose something, the expression itself is shown."""

from wakeful.domain.schedule.cron_syntax import HOUR, LAST_DAY, MINUTE, Days, Expression, Unit
from wakeful.domain.schedule.words import (
    COUNTS,
    MAX_LISTED,
    MONTHS,
    WEEKDAYS,
    every,
    listed,
    ordinal,
    time_of_day,
)

_EVERY_DAY = "every day"


def cron_in_words(expression: Expression) -> str:
    days = _days(expression.days)
    if days and expression.fixed and len(expression.times) <= MAX_LISTED:
        return f"{days} at {listed(map(time_of_day, expression.times))}"
    if days and not expression.fixed and (rhythm := _rhythm(expression)):
        return rhythm if days == _EVERY_DAY else f"{days}, {rhythm}"
    return f"cron {expression.text}"


def _days(days: Days) -> str | None:
    months = listed(MONTHS[month - 1] for month in days.months)
    if days.any_day_of_month and not days.nth:
        return _weekdays(days) + ("" if days.any_month else f" in {months}")
    if days.any_day_of_month and not days.weekdays:
        which = listed(f"the {COUNTS[count - 1]} {WEEKDAYS[weekday]}" for weekday, count in days.nth)
    elif days.any_weekday and len(days.of_month) <= MAX_LISTED:
        which = listed("the last day" if day == LAST_DAY else f"the {ordinal(day)}" for day in days.of_month)
    else:
        return None
    return f"every month on {which}" if days.any_month else f"every year on {which} of {months}"


def _weekdays(days: Days) -> str:
    if days.any_weekday:
        return _EVERY_DAY
    if days.weekdays == (1, 2, 3, 4, 5):
        return "every weekday"
    from_monday = sorted(days.weekdays, key=lambda weekday: weekday or 7)
    return f"every {listed(WEEKDAYS[weekday] for weekday in from_monday)}"


def _rhythm(expression: Expression) -> str | None:
    """The words "on the clock" tell these from an interval, which starts at any time and ignores zones."""
    minutes, hours, times = expression.minutes, expression.hours, expression.times
    minute_step, hour_step = _even_step(minutes, MINUTE), _even_step(hours, HOUR)
    if minute_step and hour_step == 1:
        return f"{every(minute_step * 60)} on the clock"
    if len(minutes) == 1 and hour_step and len(hours) > 1:
        return f"{every(hour_step * 3600)} on the clock" + (f" at minute {minutes[0]}" if minutes[0] else "")
    if minute_step and len(times) > 1 and hours[-1] - hours[0] == len(hours) - 1:
        span = f"from {time_of_day(times[0])} to {time_of_day(times[-1])}"
        return f"{every(minute_step * 60)} on the clock {span}"
    return None


def _even_step(values: tuple[int, ...], unit: Unit) -> int | None:
    step, left_over = divmod(len(unit.values), len(values))
    return step if not left_over and values == tuple(unit.values[::step]) else None
