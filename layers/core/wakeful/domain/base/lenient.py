"""Reads an answer into a model, and leaves out the optional parts that do not fit.

This is for answers that cannot be asked for again, such as a run's outcome. A field needs only its type and
its limits. A bad part of an object or of a list is dropped alone, and the rest of the field is kept. What
this module says of a field never quotes its value, which may be a secret.
"""

import re
from contextlib import suppress
from copy import deepcopy
from enum import Enum
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ValidationError, ValidationInfo

from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.json_fields import JsonFields
from wakeful.domain.base.text import CUT_MARK, cut
from wakeful.domain.base.values import Json

M = TypeVar("M", bound=BaseModel)

# A field with more bad parts than this is dropped whole, which bounds the work of mending it.
MAX_BAD_PARTS = 20
# Dropping a part can leave its object without a required one, and that goes in the next round.
MAX_ROUNDS = 3
MAX_UNKNOWN_NAMED = 5

# A name of any other form is not quoted, because it may be a key or a token.
_PLAIN_NAME = re.compile(r"[A-Za-z_]{1,24}")


class Mark(Enum):
    """What a field may say of itself, in its outermost `Annotated`."""

    # The beginning of its text is worth keeping, if the answer was cut there.
    BEGINNING_WILL_DO = "beginning will do"
    # A request to the person would mean something else without all of it.
    ESSENTIAL_TO_ASK = "essential to ask"


@frozen
class Fault:
    """One part of an answer that was dropped. `place` is its dotted path, which begins with `field`."""

    field: str
    place: str
    problem: str


@frozen
class Lenient(Generic[M]):
    """What was kept of an answer, what was dropped, and a sentence for each thing that was cut."""

    value: M
    faults: tuple[Fault, ...]
    cuts: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*(f"{each.place} was dropped: {each.problem}." for each in self.faults), *self.cuts)


def note_cut(info: ValidationInfo, limit: str) -> None:
    """Record that a validator has cut its field to this limit, such as "4 KB"."""
    if info.context is not None:
        info.context.append((info.field_name, limit))


def cut_to_kb(kilobytes: int) -> AfterValidator:
    """Return a validator that cuts a text to this size, and records that it did."""

    def shorten(text: str, info: ValidationInfo) -> str:
        kept = cut(text, kilobytes * 1024)
        if kept != text:
            note_cut(info, f"{kilobytes} KB")
        return kept

    return AfterValidator(shorten)


@cache
def spellings(model: type[BaseModel]) -> dict[str, str]:
    """Map each name under which a model takes a field to that field's name in JSON."""
    return {
        spelling: field.alias or name
        for name, field in model.model_fields.items()
        for spelling in (name, field.alias or name)
    }


def marked(model: type[BaseModel], mark: Mark) -> list[str]:
    """Return the JSON names of the model's fields that have this mark."""
    return [field.alias or name for name, field in model.model_fields.items() if mark in field.metadata]


def read_leniently(model: type[M], required: Json, given: JsonFields) -> Lenient[M]:
    """Read a model from `required`, which must be valid, and from as much of `given` as fits."""
    names = spellings(model)
    values = {names[name]: value for name, value in given.values.items() if name in names} | required
    faults = []
    for name, problem in given.unreadable.items():
        if name in given.beginnings and names[name] in marked(model, Mark.BEGINNING_WILL_DO):
            values[names[name]] = given.beginnings[name] + CUT_MARK
        else:
            faults.append(Fault(names[name], names[name], problem))

    limits: list[tuple[str, str]] = []
    try:
        value = model.model_validate(values, context=limits)
    except ValidationError:
        kept = dict(required)
        for name in [name for name in values if name not in required]:
            kept |= _what_fits(model, required, name, values[name], faults)
        limits.clear()
        value = model.model_validate(kept, context=limits)

    cuts = [f"{names.get(name, name)} was cut to {limit}." for name, limit in limits]
    if given.is_cut:
        cuts.insert(0, "The answer is over 1 MB, and any field after that was not read.")
    return Lenient(value, tuple(faults), tuple(cuts))


def _what_fits(model: type[BaseModel], required: Json, name: str, value: Any, faults: list[Fault]) -> Json:
    """Return one field without its bad parts, or nothing if it is bad as a whole. It adds to `faults`."""
    field = {name: value}
    for _ in range(MAX_ROUNDS):
        try:
            model.model_validate(required | field)
        except ValidationError as error:
            if error.error_count() > MAX_BAD_PARTS:
                break
            # A union reports each of its members, and the first will do.
            bad: dict[tuple[int | str, ...], str] = {}
            # The context would hold a validator's error, whose traceback keeps the whole answer in a cycle.
            for detail in error.errors(include_url=False, include_context=False):
                bad.setdefault(_part_at(field, detail["loc"]) or (name,), _problem(detail["msg"]))
            faults += [Fault(name, ".".join(map(_quotable, path)), problem) for path, problem in bad.items()]
            if (name,) in bad:
                return {}
            field = _without(field, list(bad))
        else:
            return field
    faults.append(Fault(name, name, "too many of its parts are malformed"))
    return {}


def _part_at(value: Any, location: tuple[int | str, ...]) -> tuple[int | str, ...]:
    """Return as much of an error's location as exists. The rest is a missing part, or a union's member."""
    for depth, step in enumerate(location):
        in_object = isinstance(value, dict) and step in value
        if not in_object and not (isinstance(value, list) and isinstance(step, int)):
            return location[:depth]
        value = value[step]
    return location


def _without(field: Json, paths: list[tuple[int | str, ...]]) -> Json:
    field = deepcopy(field)
    # The last goes first, so that the places of the others in a list still hold.
    for *parents, last in sorted(paths, reverse=True):
        holder: Any = field
        with suppress(LookupError):
            for step in parents:
                holder = holder[step]
            del holder[last]
    return field


def _problem(message: str) -> str:
    """Reword one of pydantic's messages, none of which quotes the input."""
    if message.startswith("Extra inputs"):
        return "is not a known field"
    if message.startswith("Field required"):
        return "lacks a required field"
    message = message.removeprefix("Value error, ").removeprefix("Input ").replace("valid tuple", "list")
    return re.sub(r"valid dictionary.*", "JSON object", message).rstrip(".")


def _quotable(name: int | str) -> str:
    return str(name) if isinstance(name, int) or _PLAIN_NAME.fullmatch(name) else "(a name not shown)"


def unknown_fields(model: type[BaseModel], values: Json) -> tuple[str, ...]:
    """Return a warning if the answer has fields that the model does not know."""
    unknown = [name for name in values if name not in spellings(model)]
    if not unknown:
        return ()
    more = f" and {len(unknown) - MAX_UNKNOWN_NAMED:,} more" if len(unknown) > MAX_UNKNOWN_NAMED else ""
    return (f"Unknown fields were dropped: {', '.join(map(_quotable, unknown[:MAX_UNKNOWN_NAMED]))}{more}.",)
