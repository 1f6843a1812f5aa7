"""Requests and responses as both Lambda and the local server present them, and the envelope of answers."""

from collections.abc import Callable, Mapping
from dataclasses import field
from datetime import datetime
from typing import Literal, NamedTuple

from typing_extensions import TypedDict

from wakeful.domain.base.errors import Code, Refusal
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.instants import Instant, iso
from wakeful.domain.base.text import compact

# Any answer's own fields, before `ok` and `now` are put in front. Every TypedDict is one of these.
AnswerFields = Mapping[str, object]

MAX_BODY_BYTES = 256 * 1024
# One record of an export can be a stored item of 390,000 bytes, and JSON may write a byte as six.
MAX_IMPORT_BYTES = 3 * 1024 * 1024

STATUS: Mapping[Code, int] = {
    "invalid": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "limit": 409,
    "too_large": 413,
    "key_reused": 422,
    "rate_limited": 429,
    "unavailable": 503,
}


@frozen
class Request:
    """An HTTP request, whichever server received it."""

    method: str
    # Already percent-decoded, as API Gateway hands it over.
    path: str
    # Names in lower case, repeats joined with commas.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    query: Mapping[str, str] = field(default_factory=dict)
    body: bytes = field(default=b"", repr=False)
    # Scheme and host as the caller reached them, without a closing slash.
    base_url: str = ""
    # Says whether the caller has hung up, or the server is stopping. On Lambda it never says so.
    is_abandoned: Callable[[], bool] = field(default=lambda: False, repr=False, compare=False)
    # Whether the server heeds a response's `wait`. If not, a route that waits must do so by itself.
    can_wait: bool = False


class Wait(NamedTuple):
    """Asks the server to hold a response back, and to repeat the request whenever a queue is signalled."""

    queue: str
    # Counted from the request's arrival. After that the response is sent as it is.
    seconds: float


@frozen
class Response:
    """An HTTP response, whichever server sends it."""

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    wait: Wait | None = None


def body_limit(path: str) -> int:
    """Return how many bytes the body of a request to this path may have."""
    return MAX_IMPORT_BYTES if path.rstrip("/") == "/v1/import" else MAX_BODY_BYTES


class Success(TypedDict):
    """The fields that every successful answer begins with."""

    ok: Literal[True]
    now: Instant


class Failure(TypedDict):
    """A refusal. `error` is written for a model. `problems` has the same faults one by one."""

    ok: Literal[False]
    code: Code
    error: str
    problems: list[str]
    now: Instant


def json_response(status: int, body: object, headers: Mapping[str, str] | None = None) -> Response:
    """Make a response with a JSON body that is not to be cached."""
    return Response(
        status,
        compact(body).encode(errors="replace"),
        {
            "Content-Type": "application/json",
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
            **(headers or {}),
        },
    )


def success_json(answer: AnswerFields, now: datetime) -> AnswerFields:
    """Put `ok` and the current time before an answer's own fields."""
    envelope: Success = {"ok": True, "now": iso(now)}
    return {**envelope, **answer}


def success(answer: AnswerFields, now: datetime, status: int = 200) -> Response:
    """Make the response that carries an answer."""
    return json_response(status, success_json(answer, now))


def refusal_json(refusal: Refusal, now: datetime) -> Failure:
    """Write a refusal as the body of an answer."""
    return {
        "ok": False,
        "code": refusal.code,
        "error": refusal.message,
        "problems": list(refusal.problems),
        "now": iso(now),
    }


def failure(refusal: Refusal, now: datetime) -> Response:
    """Make the response that carries a refusal, with the status and the headers of its code."""
    status, headers = STATUS[refusal.code], {}
    if status in (429, 503):
        headers["Retry-After"] = str(refusal.retry_after_seconds)
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return json_response(status, refusal_json(refusal, now), headers)
