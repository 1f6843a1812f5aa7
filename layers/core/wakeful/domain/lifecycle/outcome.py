"""Reading what a target answered: an outcome, a promise of one, or a failure.

An outcome is all that is left of a paid run. So one that answers a call is applied if its `kind` can be read,
without whatever else in it is bad. One that is posted is refused instead, since its worker can post another.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, JsonValue, StrictBool, ValidationInfo

from wakeful.domain.base.charset import in_utf8
from wakeful.domain.base.endpoint import NoReply, Reply
from wakeful.domain.base.errors import Refusal, combined, invalid
from wakeful.domain.base.frozen import frozen
from wakeful.domain.base.json_fields import JsonFields, beginning_of_text, read_fields
from wakeful.domain.base.lenient import (
    Lenient,
    Mark,
    cut_to_kb,
    marked,
    note_cut,
    read_leniently,
    spellings,
    unknown_fields,
)
from wakeful.domain.base.parsing import parse
from wakeful.domain.base.patterns import lazy_pattern
from wakeful.domain.base.text import at_most_kb, compact, read_json, stored_within
from wakeful.domain.base.values import Input, Json, Value
from wakeful.domain.fields import NUMBER, trimmed
from wakeful.domain.lifecycle.talk.traces import TRACE_LIMITS, Steps, fitted
from wakeful.domain.schedule import parse_delay, parse_instant
from wakeful.domain.task.run import Usage
from wakeful.domain.task.talk import Attachment

MAX_SUMMARY_BYTES = 32 * 1024
MAX_REASON_BYTES = 4 * 1024
MAX_QUESTION_BYTES = 32 * 1024
# JSON spells a control character in six bytes, and a stored item holds 390,000. A state has an item to
# itself. A task holds one question, and an inbox item holds a question and a draft.
MAX_STORED_STATE_BYTES = 384_000
MAX_STORED_QUESTION_BYTES = 128_000
MAX_NEXT_STEPS = 3
MAX_NEXT_STEP_LENGTH = 80
MAX_CHOICES = 5
MAX_CHOICE_LENGTH = 80
# With these, a request's inbox item and a run's history entry each still fit one stored item.
MAX_DATA_BYTES = 32 * 1024
MAX_ATTACHMENTS = 10

_AS_JSON = f"is over {MAX_DATA_BYTES // 1024} KB as JSON"
_PAGE = lazy_pattern(r"\s*<(!doctype\s+html|html|head|body)\b", re.IGNORECASE)
_TAG = lazy_pattern(r"<[A-Za-z!]")

Summary = Annotated[str, cut_to_kb(MAX_SUMMARY_BYTES // 1024)]
Reason = Annotated[str, cut_to_kb(MAX_REASON_BYTES // 1024)]
# This is never cut, because a person must see all that they approve.
Question = Annotated[str, at_most_kb(MAX_QUESTION_BYTES // 1024), stored_within(MAX_STORED_QUESTION_BYTES)]
Choices = Annotated[tuple[Annotated[str, trimmed(MAX_CHOICE_LENGTH)], ...], Field(max_length=MAX_CHOICES)]


def _few_and_short(given: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    """Trim the next steps to their limits. They are only suggestions, so too many fail no run."""
    steps = tuple(step.strip() for step in given if step.strip())
    kept = tuple(step[:MAX_NEXT_STEP_LENGTH] for step in steps[:MAX_NEXT_STEPS])
    if kept != steps:
        note_cut(info, f"{MAX_NEXT_STEPS} steps of {MAX_NEXT_STEP_LENGTH} characters")
    return kept


def _few_attachments(given: tuple[Attachment, ...], info: ValidationInfo) -> tuple[Attachment, ...]:
    if len(given) > MAX_ATTACHMENTS:
        note_cut(info, f"the first {MAX_ATTACHMENTS}")
    return given[:MAX_ATTACHMENTS]


def _short_trace(given: Steps, info: ValidationInfo) -> Steps:
    kept = fitted(given)
    if kept != given:
        note_cut(info, TRACE_LIMITS)
    return kept


class Reschedule(Input):
    """A run's wish for the time of the task's next slot."""

    delay: str | float | None = None
    at: str | None = None


def _names_one_time(wish: Reschedule) -> Reschedule:
    try:
        if wish.delay is not None and wish.at is None:
            parse_delay(wish.delay, "reschedule.delay")
        elif wish.at is not None and wish.delay is None:
            parse_instant(wish.at, "UTC", "reschedule.at")
        else:
            raise ValueError('needs one of delay and at, such as {"delay": "2h"}')
    except Refusal:
        # The refusal's own words would quote the value.
        raise ValueError('needs a delay such as "2h", or an at such as "2027-03-01T08:00:00Z"') from None
    return wish


class Outcome(Value):
    """How a run went, as its target reports it. docs/receivers.md describes each field."""

    # A further field needs only its type, its limits and perhaps a `Mark`. `base/lenient.py` does the rest.
    kind: Literal["delivered", "skipped", "stop", "failed", "retry", "busy", "ask"] = "delivered"
    summary: Annotated[Summary | None, Mark.BEGINNING_WILL_DO] = None
    reason: Annotated[Reason | None, Mark.BEGINNING_WILL_DO] = None
    error: Annotated[Reason | None, Mark.BEGINNING_WILL_DO] = None
    # Of a failed run: it has changed something outside, or may have, so `recover` must not repeat it.
    # Of a retry: the same, so the retry uses up an attempt, and an approved run is not sent again.
    acted: Literal["yes", "maybe"] | None = None
    memory: Annotated[JsonValue, at_most_kb(8)] = None
    next_steps: Annotated[tuple[str, ...], AfterValidator(_few_and_short)] | None = None
    suggested_routine: Annotated[JsonValue, at_most_kb(16)] = None
    reschedule: Annotated[Reschedule, AfterValidator(_names_one_time)] | None = None
    delay_ms: Annotated[float, Field(ge=0), NUMBER] | None = None
    question: Annotated[Question | None, Mark.ESSENTIAL_TO_ASK] = None
    draft: Annotated[Question | None, Mark.ESSENTIAL_TO_ASK] = None
    choices: Annotated[Choices | None, Mark.ESSENTIAL_TO_ASK] = None
    proposal: Annotated[StrictBool | None, Mark.ESSENTIAL_TO_ASK] = None
    state: Annotated[
        JsonValue, at_most_kb(64), stored_within(MAX_STORED_STATE_BYTES), Mark.ESSENTIAL_TO_ASK
    ] = None
    cost_usd: Annotated[float, Field(ge=0, le=1_000_000), NUMBER] | None = None
    usage: Usage | None = None
    # A text is measured without its quotes at first, and may have them on top.
    data: Annotated[
        JsonValue, at_most_kb(MAX_DATA_BYTES // 1024), stored_within(MAX_DATA_BYTES + 2, _AS_JSON)
    ] = None
    attachments: Annotated[tuple[Attachment, ...], AfterValidator(_few_attachments)] | None = None
    trace: Annotated[Steps, AfterValidator(_short_trace)] | None = None


@frozen
class Reported:
    """The target has given an outcome. The warnings say what was dropped from it, or cut."""

    outcome: Outcome
    warnings: tuple[str, ...] = ()


@frozen
class Accepted:
    """The target answered 202, and will report the outcome later."""


@frozen
class NotStarted:
    """The target has certainly not begun the work, so sending the run again is safe."""

    error: str
    busy: bool = False
    retry_after_seconds: int | None = None


@frozen
class FailedAttempt:
    """The target may have begun the work, and has given no outcome."""

    error: str


Verdict = Reported | Accepted | NotStarted | FailedAttempt


def read_body(body: bytes, content_type: str, *, whole: bool = True, strict: bool = False) -> Reported:
    """Read an outcome from a body, which may be JSON or plain text, or raise a `Refusal` if it holds none.

    `whole` is False if the body was cut. With `strict`, a bad field is refused and not dropped.
    """
    text = in_utf8(body, content_type).decode(errors="replace").removeprefix("\ufeff").strip()
    if not text:
        return Reported(Outcome())
    declared_json = "json" in content_type.lower()
    if declared_json or text.startswith("{"):
        try:
            if not whole:
                raise invalid("body", "is JSON of over 1 MB, which is more than is read.")
            value = read_json(text)
        except Refusal as refusal:
            if whole and not declared_json and '"kind"' not in text:
                return _read_text(text)
            if strict:
                raise
            return _read_in_part(text, refusal, whole=whole)
        return _read_value(value, strict=strict)
    # Some frameworks label every string as HTML, so the label alone does not make a page.
    if _PAGE.match(text) or ("html" in content_type.lower() and _TAG.search(text)):
        raise invalid("body", "is an HTML page, perhaps a sign-in or an error page. Answer JSON or text.")
    return _read_text(text)


def _read_text(text: str) -> Reported:
    read = read_leniently(Outcome, {"summary": text}, JsonFields({}))
    return Reported(read.value, read.warnings)


def _read_value(value: Any, *, strict: bool) -> Reported:
    """Read an outcome from any JSON value. One that is not meant as an outcome is the run's summary."""
    if isinstance(value, dict) and _is_outcome(given := JsonFields(value)):
        return _read_object(given, strict=strict)
    if value is None or value == {}:
        return Reported(Outcome())
    return _read_text(value if isinstance(value, str) else compact(value))


def _read_in_part(text: str, refusal: Refusal, *, whole: bool) -> Reported:
    """Read an outcome from JSON that cannot be read as a whole, or else raise the refusal that says why."""
    if not whole and (beginning := beginning_of_text(text)) is not None:
        return _read_text(beginning)
    given = read_fields(text, spellings(Outcome), whole=whole)
    if given is None or not _is_outcome(given):
        raise refusal
    return _read_object(given, strict=False)


def _is_outcome(given: JsonFields) -> bool:
    """Say whether an object has a `kind`, or has a summary and certainly no `kind`."""
    if given.values.get("kind") is not None:
        return True
    kind_may_be_lost = given.is_cut or "kind" in given.unreadable
    return isinstance(given.values.get("summary"), str) and not kind_may_be_lost


def _read_object(given: JsonFields, *, strict: bool) -> Reported:
    values = _without_blanks(given.values)
    # A worker may name its claim in the body.
    values.pop("generation", None)
    given, kind = JsonFields(values, given.unreadable, given.is_cut, given.beginnings), values.get("kind")
    if kind is None:
        # Without `kind` the other fields need not be meant for us, so none is refused or called unknown.
        read = read_leniently(Outcome, {}, given)
        return Reported(read.value, read.warnings)

    required = {"kind": parse(Outcome, {"kind": kind}).kind}
    read = read_leniently(Outcome, required, given)
    obstacles = _obstacles_to_asking(read, given) if kind == "ask" else []
    if strict and (read.faults or obstacles):
        refusals = [invalid(each.place, f"{each.problem}.") for each in read.faults]
        raise combined(refusals or obstacles)

    outcome, warnings = read.value, read.warnings + unknown_fields(Outcome, values)
    if obstacles:
        error = f"malformed outcome: the person could not be asked. {combined(obstacles).message}"
        outcome = failed_instead(outcome, error)
    elif kind == "failed" and _acted_is_lost(read, given):
        outcome = outcome.evolve(acted="yes")
        warnings = ("acted could not be read, so the run is taken to have acted.", *warnings)
    return Reported(outcome, warnings)


def _obstacles_to_asking(read: Lenient[Outcome], given: JsonFields) -> list[Refusal]:
    """Say why an `ask` cannot be put to the person as the run meant it."""
    essential = marked(Outcome, Mark.ESSENTIAL_TO_ASK)
    if bad := [invalid(each.place, f"{each.problem}.") for each in read.faults if each.field in essential]:
        return bad
    if given.is_cut and (unseen := [name for name in essential if name not in given.values]):
        return [invalid("body", f"is over 1 MB, and the part that is not read may hold {', '.join(unseen)}.")]
    if not (read.value.question or "").strip():
        return [invalid("question", "is required in an outcome of kind ask.")]
    return []


def _acted_is_lost(read: Lenient[Outcome], given: JsonFields) -> bool:
    """Say whether a failed run may have tried to say that it acted. `recover` must then not repeat it."""
    if read.value.acted is not None or given.values.get("acted") in (False, "no"):
        return False
    return given.is_cut or any(each.field == "acted" for each in read.faults)


def failed_instead(ask: Outcome, error: str) -> Outcome:
    """Turn an `ask` that cannot be put to the person into a failure. The work before it has been done."""
    return ask.evolve(kind="failed", error=error, acted="yes")


def _without_blanks(fields: Json) -> Json:
    """Drop the fields that are null, and turn a structured error into text.

    Neither is a reason to have finished work done again.
    """
    kept = {name: value for name, value in fields.items() if value is not None}
    for name in ("usage", "reschedule"):
        if isinstance(inner := kept.get(name), dict):
            kept[name] = {key: value for key, value in inner.items() if value is not None} or None
    if isinstance(kept.get("error"), dict | list):
        kept["error"] = compact(kept["error"])
    return kept


def judge(reply: Reply | NoReply) -> Verdict:
    """Decide what the answer to a call, or the lack of one, means for the run."""
    if isinstance(reply, NoReply):
        return FailedAttempt(reply.error) if reply.may_have_arrived else NotStarted(reply.error)
    if reply.status == 202:
        return Accepted()
    if reply.status == 429:
        return NotStarted("the target is busy (HTTP 429)", True, reply.retry_after_seconds)
    if reply.status == 503:
        return NotStarted("the target is unavailable (HTTP 503)")
    if not 200 <= reply.status < 300:
        hint = ", and redirects are not followed" if 300 <= reply.status < 400 else ""
        return FailedAttempt(f"the target answered HTTP {reply.status}{hint}")
    try:
        return read_body(reply.body, reply.content_type, whole=not reply.cut)
    except Refusal as refusal:
        return FailedAttempt(f"malformed outcome: {refusal.message}")
