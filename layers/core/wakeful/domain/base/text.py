"""Reads, measures and cuts the text and JSON that come from outside."""

import json
import math
import re
from typing import Any

from pydantic import AfterValidator

from wakeful.domain.base.errors import Refusal, invalid

# How deeply JSON may nest. It is DynamoDB's limit, applied everywhere so that both backends agree.
MAX_DEPTH = 32
CUT_MARK = "\n[cut: the text was longer]"

_ENCODER = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def compact(value: object) -> str:
    """Return a value as JSON without spaces, and without escapes for non-ASCII characters."""
    return _ENCODER.encode(value)


def cut(text: str, max_bytes: int, mark: str = CUT_MARK) -> str:
    """Cut a text to `max_bytes` of UTF-8. If it was longer, it ends in `mark`, which counts too."""
    encoded = text.encode()
    if len(encoded) <= max_bytes:
        return text
    return encoded[: max_bytes - len(mark.encode())].decode(errors="ignore") + mark


def one_line(text: str) -> str:
    """Replace each run of whitespace, line breaks included, with one space."""
    return " ".join(text.split())


def at_most_kb(kilobytes: int) -> AfterValidator:
    """Return a validator that limits a field's size: that of its text, or else of its compact JSON."""

    def check(value: Any) -> Any:
        size = len((value if isinstance(value, str) else compact(value)).encode())
        if size > kilobytes * 1024:
            raise ValueError(f"is {size:,} bytes, and may be at most {kilobytes} KB")
        return value

    return AfterValidator(check)


def stored_within(
    max_bytes: int, problem: str = "has too many control characters to be stored"
) -> AfterValidator:
    """Return a validator that limits a field's size as JSON, where a control character takes six bytes."""

    def check(value: Any) -> Any:
        if len(compact(value).encode()) > max_bytes:
            raise ValueError(problem)
        return value

    return AfterValidator(check)


def read_json(data: bytes | str, field: str = "body", max_depth: int = MAX_DEPTH) -> Any:
    """Parse outside JSON into a value that can be stored and sent on as it is.

    It refuses deep nesting and numbers that are not finite, and replaces half a surrogate pair.
    """
    try:
        text = data if isinstance(data, str) else data.decode().removeprefix("\ufeff")
        value = _DECODER.decode(text)
    except RecursionError:
        raise _too_deep(field, max_depth) from None
    except ValueError as error:
        raise invalid(field, f"is not JSON in UTF-8 ({str(error)[:200]}).") from None
    if text.count("{") + text.count("[") > max_depth and _depth(value) > max_depth:
        raise _too_deep(field, max_depth)
    # Cutting a string in JavaScript can leave half an emoji, which UTF-8 cannot hold.
    if _ESCAPED_SURROGATE.search(text):
        return json.loads(_HALF_A_PAIR.sub("\ufffd", compact(value)))
    return value


def _too_deep(field: str, max_depth: int) -> Refusal:
    return Refusal("too_large", f"{field}: is nested deeper than {max_depth} levels. Flatten it.")


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise ValueError(f"{literal[:20]} is not a finite number")
    return number


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while containers := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [v for each in containers for v in (each.values() if isinstance(each, dict) else each)]
    return depth


class Loss(str):
    """A warning that an edit takes away something which it did not name. A person is asked about it first."""


class FinalLoss(Loss):
    """A warning that an edit ends its task."""
