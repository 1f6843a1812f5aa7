"""Assembles a schedule from its pieces, wherever in the arguments they stood and under whatever name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from wakeful.domain.arguments.loose import (
    MAX_LAYERS,
    FieldCollector,
    choice,
    decoded,
    items,
    number,
    says_nothing,
    unlisted,
)
from wakeful.domain.arguments.shapes import shapes_of
from wakeful.domain.arguments.spellings import (
    REPEATING,
    SCHEDULE_FIELDS,
    SHORT_UNITS,
    SPANS,
    UNIT_MS,
    plain,
)
from wakeful.domain.base.errors import Refusal, invalid, shown
from wakeful.domain.base.instants import from_epoch, iso
from wakeful.domain.base.patterns import lazy_pattern
from wakeful.domain.base.values import Json
from wakeful.domain.schedule import ScheduleInput, parse_delay

FIELD_OF_KIND = {
    "cron": "cron",
    "once": "at",
    "delay": "delay",
    "interval": "everySeconds",
    "rrule": "rrule",
    "phrase": "text",
}
_KIND_OF_FIELD = {field: kind for kind, field in FIELD_OF_KIND.items()}
_NO_UNIT = frozenset({"every", "interval", "value", "in", "after", "schedule"})
_ONE_SHOTS = ("once", "delay")
# The years 2001 to 2286. As milliseconds they are a thousand times that, so no number can be both.
_EPOCH_FROM, _EPOCH_TO = 10**9, 10**10
# Far beyond any span, and small enough for a float to hold exactly.
_MAX_AMOUNT = 10**15

# Names with a unit: the field, unless the name is the unit alone, and the unit in milliseconds.
_AMOUNTS: dict[str, tuple[str | None, int]] = {
    **{unit: (None, size) for unit, size in UNIT_MS.items() if unit != "day"},
    **{
        start + unit: (field, size)
        for field, starts in SPANS.items()
        for start in starts
        for unit, size in UNIT_MS.items()
    },
}
_ROLES = {
    **dict.fromkeys(_AMOUNTS, "amount"),
    **{word: role for role, words in SCHEDULE_FIELDS.items() for word in words},
    **{word: role for role in (*shapes_of(ScheduleInput), *SCHEDULE_FIELDS) for word in (role, plain(role))},
}

_SCHEDULE_PREFIX = lazy_pattern(r"^schedule[._]?(?=(?!d)[a-z]|del)", re.I)
_ZONE_BEFORE = lazy_pattern(r"(?:CRON_)?TZ=(?P<zone>\S+)\s+(?P<cron>\S.*)", re.I | re.S)
_ZONE_AFTER = lazy_pattern(r"(?P<cron>(?:\S+\s+){4,6}\S+)\s+(?P<zone>UTC|[A-Z]{2,}/[A-Z]\S+)", re.I)
_ZONE_IN_BRACKETS = lazy_pattern(r"(?P<at>[^\[]+)\[(?P<zone>[^\]]+)\]")
_EVERY = lazy_pattern(r"@every\s+(\S.*)|rate ?\(([^()]+)\)", re.I)
_AT = lazy_pattern(r"at ?\(([^()]+)\)", re.I)
_SIX_OR_SEVEN_FIELDS = lazy_pattern(r"(?:[\w*?,/#-]+ ){5,6}[\w*?,/#-]+")
_ONE_DIGIT_HOUR = lazy_pattern(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}[T ])(?=[0-9]:)")
_UTC_AT_END = lazy_pattern(" ?UTC$")
# Which field a bare string is for, by how it begins. Anything else is a phrase.
_FIELD_BY_PATTERN = (
    (
        "cron",
        lazy_pattern(
            r"@(?! ?\d| |noon)|(CRON_)?TZ=|(cron|rate) ?\(|(?-i:H)([(/]\S+)? [\dH*]"
            r"|(- )?(cron|schedule|schedule_interval) ?[:=] ?[\"']?[\d*@]\S* [\d*]"
            r"|[\d*]\S* (?-i:H)\S* [\dH*]\S* \*"
            r"|([0-9*?][0-9*,/-]*(?<!,)\s+){2}[0-9*,/?LW-]+(\s|$)",
            re.I,
        ),
    ),
    ("rrule", lazy_pattern(r"RRULE:|DTSTART|EXDATE|BEGIN:V|([A-Z]+=[^\s;]*;)*FREQ=", re.I)),
    ("at", lazy_pattern(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}([T ][0-9:.,]+ ?(Z|UTC|[+-][0-9:]+)?)?$", re.I)),
    ("at", lazy_pattern(r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2,4}( [0-9:]+)?$")),
)


class Piece(NamedTuple):
    """One key and its value, from anywhere in the arguments."""

    key: str
    value: object
    # The path at which the caller wrote it, for error messages.
    source: str


def role_of(key: str) -> str | None:
    """Return the field or row of SCHEDULE_FIELDS that a key stands for, or `amount` if it names its unit."""
    return _ROLES.get(key) or _ROLES.get(plain(_SCHEDULE_PREFIX.sub("", key)))


def names_a_kind(value: object) -> bool:
    """Whether a value is a word for a kind of schedule, such as "cron" or "recurring"."""
    return isinstance(value, str) and (_kind(value) in _kinds() or plain(value) in REPEATING)


def tidy_schedule(pieces: Iterable[Piece]) -> Json:
    """Return the fields of a `ScheduleInput` that the pieces give. Refuses what has two meanings."""
    schedule, aside = FieldCollector("schedule."), FieldCollector("schedule.")
    rest: list[tuple[str, Piece]] = []
    for key, value, source in _flattened(pieces):
        role = role_of(key)
        if role is None:
            if value is not None:
                schedule.fields[key] = value
        elif role == "stagger":
            if not says_nothing(number(value)):
                raise invalid(
                    source, "cannot be kept: a task runs at its slot, with no random delay. Leave it out."
                )
        elif role != "display" and not says_nothing(number(value)) and (role, value) != ("timezone", "local"):
            if role == "kind" or (role == "value" and _is_kind_alone(value)):
                aside.put("kind", _kind(value), source)
            elif role in ("date", "time", "unit"):
                aside.put(role, value, source)
            else:
                rest.append((role, Piece(key, value, source)))

    kind, unit = aside.fields.get("kind"), aside.fields.get("unit")
    if halves := [name for name in ("date", "time") if name in aside.fields]:
        joined = " ".join(str(aside.fields[name]) for name in halves)
        rest.append(("at", Piece("at", joined, " with ".join(halves))))
    if unit is not None:
        rest = list(_with_unit(rest, unit))
    for role, piece in _summed(rest, kind):
        for name, value in _fields(role, piece, kind):
            # Zones are looked up in any letter case.
            zone = schedule.fields.get("timezone") if name == "timezone" else None
            if zone is None or plain(str(value)) != plain(str(zone)):
                schedule.put(name, value, piece.source)
    # A one-shot whose only time is in `text` or `startAt` means that as its `at`.
    whens = schedule.fields.keys() - {"timezone"}
    if kind == "once" and whens in ({"text"}, {"startAt"}):
        schedule.fields["at"] = schedule.fields.pop(whens.pop())
    if kind is not None:
        schedule.put("kind", _kind_beside(kind, schedule.fields), "kind")
    return schedule.fields


def _flattened(pieces: Iterable[Piece], depth: int = 0) -> Iterator[Piece]:
    """Lift nested pieces: {"interval": {"minutes": 30}} becomes {"kind": "interval", "minutes": 30}."""
    for key, written, source in pieces:
        value = written
        if role := role_of(key):
            key, value = _SCHEDULE_PREFIX.sub("", key), unlisted(decoded(written, source))
        if isinstance(value, dict) and value and role in ("value", *_KIND_OF_FIELD) and depth < MAX_LAYERS:
            if role != "value":
                yield Piece("kind", _KIND_OF_FIELD[role], source)
            inner = (Piece(name, each, f"{source}.{name[:60]}") for name, each in value.items())
            yield from _flattened(inner, depth + 1)
        else:
            yield Piece(key, value, source)


def _is_kind_alone(value: object) -> bool:
    """Whether a schedule's value only names its kind, as in {"schedule": "cron", "cron": "0 8 * * *"}."""
    return isinstance(value, str) and (plain(value) in _kinds() or _kind(value) == "manual")


def _summed(rest: list[tuple[str, Piece]], kind: object) -> list[tuple[str, Piece]]:
    """Add up amounts in different units, since {"hours": 1, "minutes": 30} is one length of time."""
    parts = [piece for role, piece in rest if role == "amount" and plain(piece.key) in UNIT_MS]
    if len(parts) < 2 or len({UNIT_MS[plain(piece.key)] for piece in parts}) < len(parts):
        return rest
    total = Piece("seconds", sum(_amount(piece, kind)[1] for piece in parts), parts[0].source)
    return [*(pair for pair in rest if pair[1] not in parts), ("amount", total)]


def _kinds() -> tuple[str, ...]:
    return shapes_of(ScheduleInput)["kind"].choices


def _kind(value: object) -> object:
    return choice(value, _kinds())


def _kind_beside(kind: object, fields: Json) -> object:
    """Return the kind to use, given the stated one and the fields beside it.

    The kind of the only field wins, if the two agree on whether the schedule repeats.
    """
    implied = [_KIND_OF_FIELD[name] for name in fields if name in _KIND_OF_FIELD]
    if len(implied) == 1 and isinstance(kind, str):
        if kind in _ONE_SHOTS and implied[0] in _ONE_SHOTS:
            return implied[0]
        if kind == "phrase" and implied[0] in ("cron", "rrule"):
            return implied[0]
        if plain(kind) in REPEATING and implied[0] in ("cron", "interval", "rrule"):
            return implied[0]
    return kind


def _with_unit(rest: list[tuple[str, Piece]], unit: object) -> Iterator[tuple[str, Piece]]:
    """Join a separate unit to its amount: {"every": 30, "unit": "minutes"} becomes {"everyMinutes": 30}."""
    used, unit = False, SHORT_UNITS.get(str(unit), unit)
    for role, piece in rest:
        key = str(unit) if role == "value" else f"{piece.key}{unit}"
        if plain(key) in _AMOUNTS:
            used, role, piece = True, "amount", piece._replace(key=key)
        yield role, piece
    if not used:
        raise invalid(
            "schedule.unit", 'cannot be used here. Write {"delay": "20m"} or {"everySeconds": 1200}.'
        )


def _fields(role: str, piece: Piece, kind: object) -> Iterator[tuple[str, object]]:
    """Yield the schedule's field for one piece, and the timezone too if the value names one."""
    value = _unwrapped(piece.value) if role in ("value", "text", "cron", "rrule", "at") else piece.value
    was_named = role == "cron"
    if role == "amount":
        role, value = _amount(piece, kind)
    elif role == "value":
        role = _field_for(value, kind)
    if role == "text" and isinstance(value, str) and kind in (None, "phrase"):
        # "@ 9am" is a phrase.
        role = next(
            (field for field, pattern in _FIELD_BY_PATTERN[:2] if pattern.match(value) and value[0] != "@"),
            role,
        )
    if role in ("everySeconds", "delay") and plain(piece.key) in _NO_UNIT:
        _refuse_milliseconds(piece)
    if role == "at" and isinstance(value, str) and (zoned := _ZONE_IN_BRACKETS.fullmatch(value)):
        value = zoned["at"]
        yield "timezone", zoned["zone"]

    if role == "cron" and isinstance(value, str):
        if zoned := _ZONE_BEFORE.fullmatch(value) or _ZONE_AFTER.fullmatch(value):
            value = zoned["cron"]
            yield "timezone", zoned["zone"]
        value = " ".join(value.split())
        if kind is None and (every := _EVERY.fullmatch(value)):
            role, value = "everySeconds", every[1] or every[2]
        elif kind is None and not was_named and _SIX_OR_SEVEN_FIELDS.fullmatch(value):
            # The field `cron` is for five fields. As text, the line's own form may show its dialect.
            role = "text"

    if role in ("at", "startAt", "endAt"):
        value = _instant(value, f"schedule.{role}")
    elif role == "everySeconds" and isinstance(value := number(value), str):
        value = parse_delay(
            rate[2] or rate[1] if (rate := _EVERY.fullmatch(value)) else value, "schedule.everySeconds"
        )
    elif role == "skipDates" and not (value := items(value, role)):
        return
    yield role, value


def _unwrapped(value: object) -> object:
    """Take a schedule out of what another system writes around it."""
    if isinstance(value, list) and all(re.match("RRULE|DTSTART|EXDATE|RDATE", str(line)) for line in value):
        # Google Calendar gives a rule as a list of lines.
        return "\n".join(map(str, value))
    return at[1] if isinstance(value, str) and (at := _AT.fullmatch(value)) else value


def _field_for(value: object, kind: object) -> str:
    """Return the field that a bare value is for, by the stated kind or else by the value's form."""
    if kind == "once" and is_span(value):
        return "delay"
    if isinstance(kind, str) and kind in FIELD_OF_KIND:
        return FIELD_OF_KIND[kind]
    if _epoch_seconds(value) is not None:
        return "at"
    if isinstance(value, str) and (
        field := next((f for f, pattern in _FIELD_BY_PATTERN if pattern.match(value)), None)
    ):
        return field
    if is_span(value):
        if isinstance(kind, str) and plain(kind) in REPEATING:
            return "everySeconds"
        raise _once_or_every(shown(value), parse_delay(value, "schedule"))
    if not isinstance(value, str):
        raise invalid("schedule", 'must be one JSON object, such as {"kind": "cron", "cron": "0 8 * * 1-5"}.')
    return "text"


def _refuse_milliseconds(piece: Piece) -> None:
    """Refuse a number without a unit that may be meant as milliseconds.

    Whole minutes in milliseconds are seldom a round number of seconds, and the other way round.
    """
    amount = number(piece.value)
    if isinstance(amount, int) and 0 < amount < _MAX_AMOUNT and amount % UNIT_MS["minute"] == 0:
        raise invalid(
            piece.source,
            f"{amount} is ambiguous: seconds or milliseconds? "
            f'Add the unit, as in "{amount // UNIT_MS["minute"]}m" or "{amount}s".',
        )


def is_span(value: object) -> bool:
    with suppress(Refusal):
        return _epoch_seconds(value) is None and parse_delay(value, "schedule") > 0
    return False


def _once_or_every(written: str, seconds: object) -> Refusal:
    return invalid(
        "schedule",
        f'{written} is ambiguous: once, or every? For once give {{"kind": "delay", "delay": {seconds}}}, '
        f'and for every {{"kind": "interval", "everySeconds": {seconds}}}.',
    )


def _amount(piece: Piece, kind: object) -> tuple[str, float]:
    """Return the field and the seconds of a piece whose name has a unit, such as delayMinutes."""
    (field, unit_ms), amount = _AMOUNTS[plain(piece.key)], number(piece.value)
    if isinstance(amount, bool) or not isinstance(amount, int | float) or not 0 < amount < _MAX_AMOUNT:
        raise invalid(piece.source, f"must be a number above 0, such as 30, not {shown(piece.value)}.")
    whole, part = divmod(round(amount * unit_ms), 1000)
    seconds = whole + part / 1000 if part else whole
    if field is not None:
        return field, seconds
    if kind in _ONE_SHOTS:
        return "delay", seconds
    if kind == "interval":
        return "everySeconds", seconds
    raise _once_or_every(piece.source, seconds)


def _epoch_seconds(value: object) -> float | None:
    amount = number(value)
    if isinstance(amount, int | float):
        for scale in (1, 1000):
            if _EPOCH_FROM * scale <= amount < _EPOCH_TO * scale:
                return amount / scale
    return None


def _instant(value: object, place: str) -> object:
    """Return an epoch number, or a time that is nearly ISO 8601, as ISO 8601."""
    if (seconds := _epoch_seconds(value)) is not None:
        return iso(from_epoch(seconds))
    if isinstance(value, str):
        return _UTC_AT_END.sub("Z", _ONE_DIGIT_HOUR.sub(lambda start: f"{start[1]}0", value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        raise invalid(
            place,
            f"{shown(value)} is not a time in epoch seconds or milliseconds. "
            'Write ISO 8601, such as "2027-03-01T08:00".',
        )
    return value
