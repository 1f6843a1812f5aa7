"""Single values as models write them, and one field given under two names."""

import re
from collections.abc import Collection
from contextlib import suppress

from wakeful.domain.arguments.spellings import GROUPS, VALUES, meant, plain
from wakeful.domain.errors import Refusal, invalid
from wakeful.domain.text import read_json
from wakeful.domain.values import Json

# A model encodes once, and a framework or two may each do so again.
MAX_LAYERS = 4
_NUMBER = re.compile(r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})?")


def is_filler(value: object) -> bool:
    """Models that must fill in every field give these for "not given"."""
    return not isinstance(value, bool) and value in (None, "", 0, [], {})


def decoded(value: object, place: str) -> object:
    """For a field that is not free text: the JSON that a string holds, or else the string, trimmed."""
    for _ in range(MAX_LAYERS):
        if not isinstance(value, str):
            break
        value = text = value.strip()
        if text.lower() == "null":
            return None
        if text.startswith(("{", "[")):
            return read_json(text, place)
        if not text.startswith('"'):
            break
        with suppress(Refusal):
            value = read_json(text, place)
    return value


def number(value: object) -> object:
    if isinstance(value, str) and (match := _NUMBER.fullmatch(value.strip())):
        return float(value) if match[1] else int(value)
    return value


def choice(value: object, choices: Collection[str]) -> object:
    return (meant(str(value), choices, VALUES) or value) if isinstance(value, str | bool) else value


def boolean(value: object) -> object:
    word = meant(str(value), ("true", "false"), VALUES) if isinstance(value, str | int) else None
    return value if word is None else word == "true"


def items(value: object, name: str) -> list[object]:
    """No list holds free text, so a comma always separates."""
    if isinstance(value, str):
        value = [part.strip() for part in value.split(",")]
    found: list[object] = []
    for each in value if isinstance(value, list) else [value]:
        found += GROUPS.get((name, plain(each)), [each]) if isinstance(each, str) else [each]
    return [each for each in found if not is_filler(each)]


class Gathered:
    """The fields of one object. Two names for one field must agree."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.fields: Json = {}
        self._sources: dict[str, str] = {}

    def put(self, name: str, value: object, source: str) -> None:
        # The values are not quoted, because they may be the person's own words.
        if self.fields.setdefault(name, value) != value:
            raise invalid(
                self.prefix + name,
                f"is given twice with different values, as {self._sources[name]} and as {source[:60]}. "
                "Keep one.",
            )
        self._sources.setdefault(name, source[:60])
