"""Walks over a tool's arguments, and tidies each by the field of the pydantic model that it stands for."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from pydantic import BaseModel

from wakeful.domain.arguments import loose
from wakeful.domain.arguments.loose import MAX_LAYERS, FieldCollector, decoded, is_filler
from wakeful.domain.arguments.schedules import FIELD_OF_KIND, Piece, names_a_kind, role_of, tidy_schedule
from wakeful.domain.arguments.shapes import Shape, shapes_of
from wakeful.domain.arguments.spellings import BUNDLES, ENVELOPES, FIELDS, NEVER_NULL, meant, plain
from wakeful.domain.arguments.triggers import SHARED_WORDS, is_an_option
from wakeful.domain.base.errors import Refusal, combined
from wakeful.domain.base.parsing import MAX_PROBLEMS
from wakeful.domain.base.values import Json

# No tool has a fifth as many fields. An object with more is left for validation to refuse.
MAX_KEYS = 200
_SAYS_WHEN = frozenset({*FIELD_OF_KIND.values(), "value", "amount", "date", "time"})


def tidy(model: type[BaseModel], arguments: Mapping[str, object]) -> Json:
    """Return the arguments with the names, nesting and types of `model`. Refuses what has two meanings."""
    pieces = list(_unbundled(model, _unwrapped(arguments)))
    return _object(model, pieces, "")


def _object_in(value: object) -> Json | None:
    """Return the object that a value holds, even as JSON text or in a list of one, or else None."""
    if isinstance(value, dict):
        return value
    with suppress(Refusal):
        if isinstance(inner := loose.unlisted(decoded(value, "arguments")), dict):
            return inner
    return None


def _unwrapped(arguments: Mapping[str, object]) -> Mapping[str, object]:
    """Take the arguments out of an envelope, as in {"arguments": {...}}."""
    # Only a key that stands alone is an envelope: `args` is also a field, but never valid by itself.
    for _ in range(MAX_LAYERS):
        if len(arguments) != 1 or plain(key := next(iter(arguments))) not in ENVELOPES:
            break
        inner = decoded(arguments[key], key[:60])
        if is_filler(inner):
            return {}
        if not isinstance(inner, dict):
            break
        arguments = inner
    return arguments


def _unbundled(model: type[BaseModel], arguments: Mapping[str, object]) -> Iterator[Piece]:
    """Yield each argument, lifting those inside a bundle, as in {"task": {...}}, to the top level."""
    for key, value in arguments.items():
        is_bundle = key not in shapes_of(model) and plain(key) in BUNDLES
        if is_bundle and (inner := _object_in(value)) is not None:
            yield from _pieces(inner, f"{key[:60]}.")
        else:
            yield Piece(key, value, key[:60])


def _pieces(given: Mapping[str, object], prefix: str) -> list[Piece]:
    return [Piece(key, value, prefix + key[:60]) for key, value in given.items()]


def _field(key: str, shapes: Mapping[str, Shape]) -> str | None:
    """Return the field that a key stands for. A list may also be named in the singular."""
    if key in shapes:
        return key
    lists = [name for name, shape in shapes.items() if shape.kind == "list"]
    return meant(key, shapes, FIELDS) or meant(f"{key}s", lists, {})


def _object(model: type[BaseModel], pieces: list[Piece], prefix: str) -> Json:
    """Tidy the pieces of one object, and refuse with all their faults at once."""
    if len(pieces) > MAX_KEYS:
        return {piece.key: piece.value for piece in pieces}
    shapes, collector = shapes_of(model), FieldCollector(prefix)
    faults: list[Refusal] = []
    # Among permissions, `schedule` is a switch like the others.
    if "schedule" in shapes and shapes["schedule"].model is not None:
        pieces, of_schedule = _split_off_schedule(shapes, pieces)
        try:
            if schedule := tidy_schedule(of_schedule):
                collector.fields["schedule"] = schedule
        except Refusal as refusal:
            faults.append(refusal)

    for key, written, source in pieces:
        name = _field(key, shapes)
        if name is None:
            if written is not None:
                collector.fields[key] = written
            continue
        try:
            value = _value(shapes[name], written, prefix + name)
            if name == "clear" and isinstance(value, list):
                value = [_field(str(each), shapes) or each for each in value]
            if not is_filler(value) or _empty_counts(name, value, shapes, pieces):
                collector.put(name, value, source)
        except Refusal as refusal:
            faults.append(refusal)
    if faults:
        raise combined(faults[:MAX_PROBLEMS])
    return collector.fields


def _empty_counts(name: str, value: object, shapes: Mapping[str, Shape], pieces: list[Piece]) -> bool:
    """Whether an empty value is meant as empty here, and is not a filler for an argument not given."""
    if name == "connectors":
        # A new task with none may use none. In an update, an empty list is a filler like any other.
        return value == [] and not _is_update(shapes, pieces)
    if name == "itemIds":
        # An empty choice of items to mark must not mark them all.
        return value == []
    if name == "args" and value == {}:
        return any(plain(piece.key) == "handler" and not is_filler(piece.value) for piece in pieces)
    return False


def _is_update(shapes: Mapping[str, Shape], pieces: list[Piece]) -> bool:
    """Whether these are the arguments of an update, or of a preview that names a task."""
    names_task = any(_field(each.key, shapes) == "taskId" and not is_filler(each.value) for each in pieces)
    return names_task or ("clear" in shapes and "count" not in shapes)


def _split_off_schedule(shapes: Mapping[str, Shape], pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Separate the task's own pieces from its schedule's. Either may have been put among the other."""
    own: list[Piece] = []
    schedule: list[Piece] = []
    for piece in pieces:
        word = plain(piece.key)
        if word in SHARED_WORDS and word in shapes:
            is_option = is_an_option(piece, pieces)
            role = None if is_option else role_of(piece.key)
        else:
            role = _schedule_role(piece.key, shapes)
        if role == "value" and (inner := _object_in(piece.value)) is not None and len(inner) <= MAX_KEYS:
            for each in _pieces(inner, f"{piece.source}."):
                # Inside a schedule, `count` is not the length of a preview.
                misplaced = not role_of(each.key) and meant(each.key, shapes, {}) not in (None, "count")
                misplaced |= each.key == "after" and is_an_option(each, pieces)
                (own if misplaced else schedule).append(each)
        elif role is None or (word == "type" and not names_a_kind(piece.value)):
            own.append(piece)
        else:
            schedule.append(piece)

    # A loose `text` is a phrase, unless the time is said elsewhere and what to do is not.
    said = [piece for piece in schedule if role_of(piece.key) in _SAYS_WHEN and not is_filler(piece.value)]
    if len(said) < 2:
        return own, schedule
    text = next((piece for piece in said if plain(piece.source) == "text"), None)
    intents = (piece for piece in own if _field(piece.key, shapes) == "intent" and not is_filler(piece.value))
    if text and not any(intents):
        schedule.remove(text)
        own.append(text._replace(key="intent"))
    return own, schedule


def _schedule_role(key: str, shapes: Mapping[str, Shape]) -> str | None:
    """Return the key's role in a schedule, unless it also stands for another of the tool's fields."""
    if key in shapes:
        return role_of(key) if key == "schedule" else None
    role = role_of(key)
    if role and plain(key) != "schedule" and _field(key, shapes):
        return None
    return role


def _value(shape: Shape, value: object, place: str) -> object:
    """Convert one value to its field's shape, where it has only one meaning."""
    if place in NEVER_NULL and isinstance(value, str) and plain(value) in ("", "null", "undefined"):
        return None
    if shape.kind in ("text", "any"):
        return value
    value = decoded(value, place)
    if shape.kind == "boolean":
        return loose.boolean(value)
    if is_filler(value):
        return value
    if shape.kind in ("number", "object", "map") and isinstance(value, str) and loose.says_nothing(value):
        return None
    if shape.kind == "number":
        return loose.number(value)
    if shape.kind == "choice":
        return loose.choice(value, shape.choices)
    if shape.model:
        return _inner_object(shape.model, value, place)
    assert shape.item is not None
    if shape.kind == "list":
        return [_value(shape.item, each, place) for each in loose.items(value, place)]
    if isinstance(value, dict) and shape.item.kind != "any":
        return {key: _value(shape.item, each, place) for key, each in value.items() if not is_filler(each)}
    return value


def _inner_object(model: type[BaseModel], value: object, place: str) -> object:
    """Tidy a nested object. A bare string stands for its one required field, if it has just one."""
    required = [field.alias or name for name, field in model.model_fields.items() if field.is_required()]
    if isinstance(value, str) and len(required) == 1:
        value = {required[0]: value}
    return _object(model, _pieces(value, f"{place}."), f"{place}.") if isinstance(value, dict) else value
