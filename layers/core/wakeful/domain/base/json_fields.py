"""Reads a JSON object field by field, so that a field which cannot be read does not take the rest with it."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import field

from wakeful.domain.base.errors import Refusal
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.patterns import lazy_pattern
from wakeful.domain.base.text import MAX_DEPTH, read_json
from wakeful.domain.base.values import Json

# An object with more fields than this is no answer that is worth saving, and reading it would take long.
MAX_FIELDS = 1000

# A text, which may lack its end, a run of brackets, or a comma.
_TOKEN = lazy_pattern(r'"(?:[^"\\]++|\\.)*+"?|[\[{]++|[\]}]++|,', re.DOTALL)
_NAME = lazy_pattern(r'\s*+"((?:[^"\\]++|\\.)*+)"\s*+:\s*+')
# A text up to its last whole character or escape.
_BEGINNING = lazy_pattern(r'"(?:[^"\\]++|\\u[0-9a-fA-F]{4}|\\[^u])*+')


@frozen
class JsonFields:
    """What could be read of a JSON object."""

    values: Json
    # Why each of the other fields could not be read. This quotes nothing of them.
    unreadable: dict[str, str] = field(default_factory=dict)
    # The object was cut short, so it may have had fields that are not known here.
    is_cut: bool = False
    # If the cut fell within a text, this is that field's beginning, by its name.
    beginnings: dict[str, str] = field(default_factory=dict)


def read_fields(text: str, wanted: Collection[str], *, whole: bool) -> JsonFields | None:
    """Read the wanted fields of an object that `read_json` refuses, or of which `text` is the beginning.

    It returns None for a text that is no JSON object, because nothing then says where its fields end.
    """
    if not text.startswith("{") or (whole and not _has_json_syntax(text)):
        return None
    sources: dict[str, str] = {}
    last = None
    for number, (source, has_end) in enumerate(_split(text)):
        if number == MAX_FIELDS:
            return None
        if named := _NAME.match(source):
            name = beginning_of_text(f'"{named[1]}') if "\\" in named[1] else named[1]
            if name is not None and name in wanted:
                sources[name], last = source[named.end() :], None if has_end else name

    fields = JsonFields({}, is_cut=not whole)
    for name, source in sources.items():
        if name == last:
            fields.unreadable[name] = "goes past the end of what is read"
            if (beginning := beginning_of_text(source)) is not None:
                fields.beginnings[name] = beginning
            continue
        try:
            fields.values[name] = read_json(source, max_depth=MAX_DEPTH - 1)
        except Refusal as refusal:
            fields.unreadable[name] = (
                f"is nested deeper than {MAX_DEPTH} levels"
                if refusal.code == "too_large"
                else "holds NaN, an endless number or something else that JSON does not allow"
            )
    return fields


def beginning_of_text(source: str) -> str | None:
    """Return what there is of a JSON string that was cut short, or None if `source` begins no string."""
    if begun := _BEGINNING.match(source):
        with suppress(Refusal):
            return str(read_json(f'{begun[0]}"'))
    return None


def _has_json_syntax(text: str) -> bool:
    """Say whether the text is JSON, if any number and any depth are allowed."""
    try:
        json.loads(text, parse_int=len)
    except RecursionError:
        return all(has_end for _, has_end in _split(text))
    except ValueError:
        return False
    return True


def _split(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the source of each field of an object, and whether the text holds its end.

    It counts brackets and does not recurse, so that no depth is too much for it.
    """
    depth, start = 0, 1
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark[0] in "[{":
            depth += len(mark)
        elif mark[0] in "]}":
            if len(mark) >= depth:
                yield text[start : token.start() + depth - 1], True
                return
            depth -= len(mark)
        elif mark == "," and depth == 1:
            yield text[start : token.start()], True
            start = token.end()
    yield text[start:], False
